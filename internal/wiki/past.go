package wiki

// This file fetches pages as they were at Config.AsOf, since TREC forbids knowledge from after a date. The API gives
// each page's history, but only today's titles and redirects, so these are checked against the history.

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"
)

// fetchPast returns the page that title led to at the configured time. Now is the title that its history has today.
func (s site) fetchPast(ctx context.Context, title, now string, today lookup) (page, error) {
	then := spaced(title) // the page's title at that time
	if today.Wiki.Capitalises || today.Title == canonical(title) {
		then, now = canonical(title), canonical(now)
	}
	for range 2 * maxHops {
		past, existed, err := s.revision(ctx, now)
		wikitext := past.Wikitext
		r, isRedirect := parseRedirect(then, wikitext)
		switch {
		case err != nil:
			return page{}, err
		case past.Absent != "":
			return past, nil
		case isRedirect && r.Section != "":
			return onlySection(r), nil
		case isRedirect:
			then, now = r.To, r.To
			if today.Title != now {
				var found map[string]lookup
				found, err = s.lookUp(ctx, []string{now}, withoutText)
				today = found[now]
			}
		case existed:
			p := page{Site: s.host, Title: then, ID: past.ID, Wikitext: wikitext, Wiki: today.Wiki, Warning: past.Warning}
			p.Wiki.MarksDisambiguation = false // the marks are today's
			if today.Title == now {
				p.Redirects, err = s.earlyRedirects(ctx, p, today.Redirects)
			}
			return p, err
		case today.missing || today.Title == now || today.via.Section != "":
			return tooNew(title, s.config.AsOf), nil
		default:
			// A page that is renamed takes its history along, and leaves a new redirect.
			now = today.Title
		}
		if err != nil {
			return page{}, err
		}
	}
	return circular(title), nil
}

// earlyRedirects returns those of today's redirects that were redirects at the
// configured time too. Each costs a request, so it asks only about the few that
// would add an alias.
func (s site) earlyRedirects(ctx context.Context, p page, titles []string) ([]string, error) {
	stated := p.aliases()
	p.Redirects = titles
	all := p.aliases()
	var early []string
	for _, title := range titles {
		isName := func(alias string) bool { return strings.EqualFold(alias, trimName(title)) }
		if slices.ContainsFunc(stated, isName) || !slices.ContainsFunc(all, isName) {
			continue
		}
		past, _, err := s.revision(ctx, title)
		if err != nil {
			return nil, err
		}
		if r, isRedirect := parseRedirect(title, past.Wikitext); isRedirect && r.Section == "" {
			early = append(early, title)
		}
	}
	return early, nil
}

func (p page) aliases() []string {
	if a, err := p.article(); err == nil {
		return a.Aliases
	}
	return nil
}

// revision returns the page of that title with the text that it had at the configured time. If the wiki hides that
// text, it takes the last one before it that can be read, with a warning.
func (s site) revision(ctx context.Context, title string) (p page, existed bool, err error) {
	// The reply's continuation is not followed, because it leads only to older revisions.
	for _, limit := range []string{"1", "20"} {
		reply, err := s.query(ctx, url.Values{
			"action": {"query"}, "titles": {title}, "prop": {"revisions"}, "rvprop": {"content"}, "rvslots": {"main"},
			"rvlimit": {limit}, "rvdir": {"older"}, "rvstart": {s.config.AsOf.UTC().Format(time.RFC3339)},
		})
		if err != nil || len(reply.Query.Pages) == 0 || len(reply.Query.Pages[0].Revisions) == 0 {
			return page{}, false, err
		}
		p.ID = reply.Query.Pages[0].PageID
		for _, revision := range reply.Query.Pages[0].Revisions {
			if wikitext, given := revision.text(); given {
				p.Wikitext = wikitext
				return p, true, nil
			}
		}
		p.Warning = "the wiki hides the article's text of that time, so an earlier revision is used"
	}
	return page{Title: title, Absent: "the wiki hides its text of that time"}, true, nil
}
