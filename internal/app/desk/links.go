package desk

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/citestream/citestream/internal/app/desk/store"
)

// Links are the addresses of an entity's article and of its edit page. Either may be empty.
type Links struct{ Article, Edit string }

// Diff returns the address that shows a revision's changes or, if since is not 0, all the changes after that revision.
func (l Links) Diff(revision, since int64) string {
	page, found := strings.CutSuffix(l.Edit, "action=edit")
	switch {
	case !found:
		return ""
	case since != 0:
		return fmt.Sprintf("%sdiff=%d&oldid=%d", page, revision, since)
	}
	return fmt.Sprintf("%sdiff=prev&oldid=%d", page, revision)
}

// Links returns an entity's links. Until its article is fetched, they are derived from its title.
func (d *Desk) Links(id string) Links {
	record, _ := d.Roster().Record(id)
	ref, found := record.Ref()
	if record.Article != nil {
		ref, found = record.Article.Ref, true
	}
	api, _ := url.Parse(cmp.Or(d.WikiSettings().API, DefaultAPI)) // the client has checked it
	if !found || ref.Site != "" && !ref.OnWikipedia() && !strings.EqualFold(ref.Site, api.Host) {
		links := Links{Article: cmp.Or(store.Card{URL: record.Given.Article}.Link(), store.Card{URL: id}.Link())}
		if page, err := url.Parse(links.Article); found && links.Article != "" && err == nil { // a page of another MediaWiki
			page.RawQuery, page.Fragment = strings.TrimPrefix(page.RawQuery+"&action=edit", "&"), ""
			links.Edit = page.String()
		}
		return links
	}
	ref.Site = cmp.Or(ref.Site, api.Host)
	title := strings.ReplaceAll(ref.Title, " ", "_")
	if ref.OnWikipedia() {
		page := url.URL{Scheme: "https", Host: ref.Site, Path: "/wiki/" + title}
		return Links{page.String(), "https://" + ref.Site + "/w/index.php?title=" + url.QueryEscape(title) + "&action=edit"}
	}
	api.User = nil
	page := api.ResolveReference(&url.URL{Path: "index.php", RawQuery: "title=" + url.QueryEscape(title)}).String()
	return Links{page, page + "&action=edit"}
}
