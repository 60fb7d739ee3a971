package desk

import (
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/wiki"
	"github.com/citestream/citestream/trec"
)

// An entity keeps its first id, because its rows and judgments refer to it. This file
// recognises when another title means an entity that the desk already has.

// PageKey is equal for two titles that name the same wiki page without a redirect.
func PageKey(ref wiki.Ref) string {
	if !ref.OnWikipedia() || ref.Site == "en.wikipedia.org" {
		ref.Site = ""
	}
	return ref.Site + "/" + trec.Key(ref.Title)
}

// PageOfTitle returns the wiki page of an entity that was given only as a title or URL, without a profile of its own.
func PageOfTitle(entity entities.Entity) (wiki.Ref, bool) {
	ref, found := entity.Page()
	own, isPage := wiki.ParseRef(entity.ID)
	return ref, found && isPage && own == ref && entity.Text == ""
}

// indexPages lists each entity under its corrected title and under its fetched article. Watched entities come before removed ones.
func (r *Roster) indexPages() {
	r.pages, r.withoutArticle = map[string][]string{}, map[string][]string{}
	for _, removed := range []bool{false, true} {
		for _, id := range r.ids {
			record := r.records[id]
			if (record.Removed != "") != removed {
				continue
			}
			if record.Page != nil {
				r.pages[PageKey(*record.Page)] = append(r.pages[PageKey(*record.Page)], id)
			}
			if record.Article != nil {
				r.pages[PageKey(record.Article.Ref)] = append(r.pages[PageKey(record.Article.Ref)], id)
			} else if ref, isTitle := PageOfTitle(record.Given); isTitle && !record.Renamed {
				key := strings.ToLower(PageKey(ref))
				r.withoutArticle[key] = append(r.withoutArticle[key], id)
			}
		}
	}
}

// Twin returns another watched entity that has the same article, or "".
func (r *Roster) Twin(id string) string {
	if article := r.records[id].Article; article != nil {
		for _, other := range r.pages[PageKey(article.Ref)] {
			if other != id && r.records[other].Removed == "" {
				return other
			}
		}
	}
	return ""
}

// ForPage returns the known entity that a wiki page stands for, ignoring those in taken. That is one which
// has this page, or else one without an article whose title differs only in letter case.
func (r *Roster) ForPage(ref wiki.Ref, taken map[string]bool, hasWiki bool) (store.Entity, bool) {
	key := PageKey(ref)
	for _, id := range r.pages[key] {
		if !taken[id] {
			return r.records[id], true
		}
	}
	for _, id := range r.withoutArticle[strings.ToLower(key)] {
		// Until the wiki has answered, the other title may have an article of its own: "Red meat" is not "Red Meat".
		if record := r.records[id]; !taken[id] && (!hasWiki || !record.Fetched.IsZero()) {
			return record, true
		}
	}
	return store.Entity{}, false
}
