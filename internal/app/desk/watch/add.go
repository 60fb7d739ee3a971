package watch

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/wiki"
	"github.com/citestream/citestream/trec"
)

const (
	// addTimeout is how long an editor waits for profiles. Those that take longer are fetched in the background.
	addTimeout = 20 * time.Second
	maxAdded   = 1000
	// maxSearched limits the mistyped titles in one list that get suggestions, since each costs a request to the wiki.
	maxSearched = 5
)

// Addition is the result of adding one title that the editor typed.
type Addition struct {
	Typed string
	// ID is the entity's id. It is empty if the title was refused, and Refusal then says why.
	ID      string
	Refusal error
	// Choices are titles that may have been meant.
	Choices []string
	// NoArticle means that the wiki has no such article, and IsFeed that the text is the address of a feed or a site.
	NoArticle, IsFeed bool
	// IsList means that the title is that of a category or another list.
	IsList bool
	// Replaced is the id of an entity that a correction has removed, because the new title is another subject.
	Replaced string
}

var (
	wikiLink   = regexp.MustCompile(`\[\[:?([^\]|#]+)[^\]]*\]\]`)
	listMarker = regexp.MustCompile(`^(?:[*#:]+|[•-]\s)\s*`)
	// An entity may be an account on Twitter, as some of TREC's are.
	account     = regexp.MustCompile(`^(?i)https?://(?:www\.)?(?:twitter|x)\.com/\w+/?$`)
	feedAddress = regexp.MustCompile(`^(?i)(?:(?:https?|feed)://\S+|www\.\S+|[\w.-]+\.[a-z]{2,}/\S*(?:rss|feed|atom|xml)\S*)$`)
)

// IsFeedAddress reports whether what was typed for a title is the address of a feed or a site.
func IsFeedAddress(typed string) bool {
	ref, _ := wiki.ParseRef(typed)
	return ref.Site == "" && feedAddress.MatchString(typed) && !account.MatchString(typed)
}

// SplitTitles reads a pasted list: a title on each line, or any number of [[links]].
func SplitTitles(text string) (titles []string) {
	lines := strings.Split(strings.ReplaceAll(text, "\r", "\n"), "\n")
	withoutNumber := wiki.Unnumber(lines)
	for _, line := range lines {
		line = withoutNumber(strings.Trim(line, " \t\ufeff\u200e\u200f"))
		links := wikiLink.FindAllStringSubmatch(line, -1)
		for _, link := range links {
			titles = append(titles, strings.TrimSpace(link[1]))
		}
		isHeading := strings.HasPrefix(line, "==") && strings.HasSuffix(line, "==")
		if title := strings.TrimRight(listMarker.ReplaceAllString(line, ""), ",; \t"); links == nil && title != "" && !isHeading {
			titles = append(titles, title)
		}
	}
	return titles
}

// A request is a typed title that may become a watched entity.
type request struct {
	*Addition
	entity entities.Entity
	record store.Entity
	// exact means that record is a removed entity with exactly this title.
	exact bool
}

// AddEntities starts watching titles or URLs, and searches the stored documents for them. A known entity
// keeps its id, however its title is spelled. A title without an article is refused, unless byName is set.
// While the wiki cannot be reached, an entity is matched by its name alone.
func (w *Watcher) AddEntities(ctx context.Context, titles []string, byName bool) ([]Addition, error) {
	if len(titles) == 0 || len(titles) > maxAdded {
		return nil, desk.Refusef("give from 1 to %d titles, one on each line", maxAdded)
	}
	additions := make([]Addition, len(titles))
	var requests []*request
	var unfetched []*store.Entity
	lists := w.ListTitles(ctx, titles, false)
	for i, title := range titles {
		additions[i].Typed = title
		if slices.Contains(lists, title) {
			additions[i] = OfferOfList(title)
		} else if r := w.newRequest(&additions[i]); r != nil {
			requests, unfetched = append(requests, r), append(unfetched, &r.record)
		}
	}
	limited, cancel := context.WithTimeout(ctx, addTimeout)
	defer cancel()
	searched := 0
	for i, err := range w.fetchProfiles(limited, unfetched) {
		r := requests[i]
		_, isKnown := w.Roster().Record(r.entity.ID)
		isAmbiguous := errors.As(err, new(*wiki.AmbiguousError))
		if errors.Is(err, wiki.ErrNoArticle) && !byName && !r.exact && (!isKnown || isAmbiguous) {
			w.refuse(limited, r.Addition, err, searched < maxSearched)
			searched++
		}
	}
	requests = slices.DeleteFunc(requests, func(r *request) bool { return r.Refusal != nil })
	if len(requests) == 0 {
		return additions, nil
	}
	return additions, w.changeEntities(ctx, func(roster *desk.Roster, records map[string]store.Entity) error {
		// Two titles of one list may lead to the same article.
		ids := map[string]string{}
		for _, r := range requests {
			record := w.resolve(roster, r)
			if record.Article != nil {
				page := desk.PageKey(record.Article.Ref)
				if id, added := ids[page]; added {
					r.ID = id
					continue
				}
				ids[page] = record.Given.ID
			}
			// An entity from the user's files keeps that origin, so that it is removed when the files no longer list it.
			if record.Added == "" || record.Added == store.InList || record.Removed != "" {
				record.Added, record.Removed = store.OnPage, ""
			}
			r.ID, records[record.Given.ID] = record.Given.ID, record
		}
		return nil
	})
}

// OfferOfList is the result for a title that names a list.
func OfferOfList(typed string) Addition {
	typed = secret.Redact(typed)
	return Addition{Typed: typed, IsList: true, Refusal: desk.Refusef("%.80q is a list of articles, so add it to the lists", typed)}
}

// newRequest prepares to add a title. It returns nil if the title is already watched, or is refused without asking the wiki.
func (w *Watcher) newRequest(addition *Addition) *request {
	entity, err := entities.FromTitle(addition.Typed)
	entity.Language = w.config.Language
	known, isKnown := w.Roster().Record(entity.ID)
	exact := err == nil && isKnown && trec.Key(known.Given.ID) == trec.Key(entity.ID)
	switch {
	case exact && leftBehind(known, entity):
		return w.requestAnew(addition, entity)
	case exact && known.Removed == "" && known.Added != store.InList:
		addition.ID = known.Given.ID
	case exact:
		return &request{addition, entity, known, true}
	case IsFeedAddress(addition.Typed):
		addition.IsFeed = true
		addition.Refusal = desk.Refusef("%.80q is the address of a feed or a site, not a title: add it to the sources",
			secret.Redact(addition.Typed))
	case err != nil:
		addition.Refusal = desk.Refuse(err)
	default:
		return &request{addition, entity, store.Entity{Given: entities.Merge([]entities.Entity{entity})[0]}, false}
	}
	return nil
}

// leftBehind reports whether an entity has a typed title as its id only, because it was corrected to another.
func leftBehind(known store.Entity, typed entities.Entity) bool {
	ref, isPage := typed.Page()
	return known.Renamed && isPage && desk.PageKey(ref) != desk.PageKey(*known.Page)
}

// requestAnew prepares to add a title whose id another entity has kept. The new entity gets the id with a number.
func (w *Watcher) requestAnew(addition *Addition, entity entities.Entity) *request {
	ref, _ := entity.Page()
	record := store.Entity{Given: entities.Merge([]entities.Entity{entity})[0], Page: &ref, Renamed: true}
	for n := 2; ; n++ {
		record.Given.ID = fmt.Sprintf("%s_(%d)", entity.ID, n)
		known, isKnown := w.Roster().Record(record.Given.ID)
		switch {
		case !isKnown:
			entity.ID = record.Given.ID
			return &request{addition, entity, record, false}
		case known.Renamed && !leftBehind(known, entity):
			return &request{addition, entity, known, true}
		}
	}
}

// refuse records that a title has no article, with the titles that the editor may have meant.
func (w *Watcher) refuse(ctx context.Context, addition *Addition, cause error, search bool) {
	addition.Refusal, addition.NoArticle = desk.Refuse(cause), true
	if ambiguous := new(wiki.AmbiguousError); errors.As(cause, &ambiguous) {
		addition.Refusal, addition.Choices = desk.Refusef("%q is a disambiguation page", ambiguous.Title), ambiguous.Choices
	} else if search {
		addition.Choices, _ = w.Suggest(ctx, addition.Typed) // suggestions are optional
	}
}

// resolve returns the record for a request: that of a known entity with the same article, or else a new one.
func (w *Watcher) resolve(roster *desk.Roster, r *request) store.Entity {
	if r.exact {
		return r.record
	}
	typed, isPage := r.record.Ref()
	if r.record.Article == nil {
		if known, isKnown := roster.Record(r.entity.ID); isKnown {
			return known
		}
		if corrected, found := w.entityForPage(roster, typed, nil); found && isPage && corrected.Renamed {
			return corrected
		}
		return r.record
	}
	other, found := w.entityForPage(roster, r.record.Article.Ref, nil)
	if !found {
		other, found = w.entityForPage(roster, typed, nil)
	}
	if !found {
		return r.record
	}
	if other.Article == nil {
		other.Page = &typed
	}
	other.Article, other.Fetched, other.Problem = r.record.Article, r.record.Fetched, r.record.Problem
	return other
}

// RestoreEntity watches a removed entity again, with its rows and judgments.
func (w *Watcher) RestoreEntity(ctx context.Context, id string) error {
	defer w.profilesDue.Raise()
	return w.changeEntities(ctx, func(roster *desk.Roster, records map[string]store.Entity) error {
		record, found := roster.Record(id)
		if !found {
			return desk.Refusef("%.80q was never watched", id)
		}
		if record.Removed != "" {
			record.Added, record.Removed = store.OnPage, ""
			records[record.Given.ID] = record
		}
		return nil
	})
}
