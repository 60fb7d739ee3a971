package watch

import (
	"context"
	"errors"
	"strings"

	"github.com/blevesearch/bleve/v2/search"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/wiki"
)

// RetitleEntity corrects an entity's title. If that keeps the subject, the entity keeps its id, its verdicts and its own aliases.
// Otherwise it is removed with them, and the new title is watched as an entity of its own.
func (w *Watcher) RetitleEntity(ctx context.Context, id, title string) (Addition, error) {
	titles := SplitTitles(title)
	addition := Addition{Typed: title}
	own, err := w.Roster().Watched(id)
	if err != nil {
		return addition, err
	}
	if len(titles) != 1 {
		return addition, desk.Refusef("give one title")
	}
	ref, isPage := wiki.ParseRef(titles[0])
	if !isPage {
		return addition, desk.Refusef("%.80q is not a title, which has up to 255 bytes and none of # < > [ ] { } |", titles[0])
	}
	fresh := store.Entity{Page: &ref, Renamed: true}
	limited, cancel := context.WithTimeout(ctx, addTimeout)
	defer cancel()
	switch err := w.fetchProfiles(limited, []*store.Entity{&fresh})[0]; {
	case errors.Is(err, wiki.ErrNoArticle):
		w.refuse(limited, &addition, err, true)
		return addition, addition.Refusal
	case err != nil && fresh.Article == nil:
		return addition, desk.Refusef("the wiki does not answer, so the title cannot be checked; try again later (%s)", fresh.Problem)
	case fresh.Article != nil:
		ref.Title = fresh.Article.Title
	}
	roster := w.Roster()
	if other, found := w.entityForPage(roster, ref, map[string]bool{own.Given.ID: true}); found && other.Removed == "" {
		return addition, desk.Refusef("%s is watched already: stop watching one of the two", roster.Name(other.Given.ID))
	}
	if !keepsSubject(own, fresh) {
		return w.replaceEntity(ctx, own.Given.ID, titles[0])
	}
	addition.ID = own.Given.ID
	return addition, w.changeEntity(ctx, id, func(record *store.Entity) {
		record.Page, record.Renamed, record.MovedFrom = &ref, true, ""
		record.Article, record.Fetched, record.Problem = fresh.Article, fresh.Fetched, fresh.Problem
	})
}

// keepsSubject reports whether a new title means the same subject as an entity. If both have articles, those decide.
// Otherwise the new title must be the old name with a typing error mended, or with words or a qualifier added.
func keepsSubject(old, fresh store.Entity) bool {
	if old.Article != nil && fresh.Article != nil {
		return old.Article.ID != 0 && old.Article.ID == fresh.Article.ID && old.Article.Site == fresh.Article.Site ||
			desk.PageKey(old.Article.Ref) == desk.PageKey(fresh.Article.Ref)
	}
	// A typing error changes at most this many letters, and at most one in lettersPerError.
	const maxErrors, lettersPerError = 2, 4
	was, wasQualifier := entities.SplitName(strings.ToLower(old.Profile().Name))
	now, qualifier := entities.SplitName(strings.ToLower(fresh.Page.Title))
	isTypo := func(a, b string) bool {
		return search.LevenshteinDistance(a, b) <= min(maxErrors, len(a)/lettersPerError)
	}
	if wasQualifier != "" && qualifier != "" && !isTypo(wasQualifier, qualifier) {
		return false
	}
	return isTypo(was, now) || len(without(strings.Fields(was), strings.Fields(now))) == 0
}

// replaceEntity watches a title in place of an entity, which keeps its verdicts and can be restored.
func (w *Watcher) replaceEntity(ctx context.Context, id, title string) (Addition, error) {
	additions, err := w.AddEntities(ctx, []string{title}, false)
	if err != nil {
		return Addition{Typed: title}, err
	}
	addition := additions[0]
	if addition.Refusal != nil || addition.ID == id {
		return addition, addition.Refusal
	}
	addition.Replaced = id
	return addition, w.RemoveEntity(ctx, id)
}
