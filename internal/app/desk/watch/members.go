package watch

// This file keeps the entities in step with the members of the lists.

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/wiki"
	"github.com/citestream/citestream/trec"
)

// pageFinder finds the entity of a list's member: by the id of its page, which survives a move, or else by its title.
type pageFinder struct {
	byID    map[int64]string
	byTitle map[string]string
	// keys holds the keys of the ids that are in use.
	keys map[string]bool
}

func newPageFinder(records map[string]store.Entity, site string) pageFinder {
	f := pageFinder{map[int64]string{}, map[string]string{}, map[string]bool{}}
	// Where two entities have one page, the choice must be the same each day.
	isBetter := func(id, other string) bool {
		watched, otherWatched := records[id].Removed == "", records[other].Removed == ""
		return other == "" || watched && !otherWatched || watched == otherWatched && id < other
	}
	for id, record := range records {
		f.keys[trec.Key(id)] = true
		ref, isPage := record.Ref()
		if a := record.Article; a != nil && a.Site == site {
			if ref, isPage = a.Ref, true; a.ID != 0 && isBetter(id, f.byID[a.ID]) {
				f.byID[a.ID] = id
			}
		}
		if ref.Site == site {
			ref.Site = ""
		}
		if key := desk.PageKey(ref); isPage && isBetter(id, f.byTitle[key]) {
			f.byTitle[key] = id
		}
	}
	return f
}

// recordOf returns a member's record, which is a new one if the desk does not know the page.
func (f pageFinder) recordOf(records map[string]store.Entity, member wiki.Member) (store.Entity, error) {
	title := wiki.Ref{Title: member.Title}
	if id, known := f.byID[member.ID]; known {
		return records[id], nil
	}
	if id, known := f.byTitle[desk.PageKey(title)]; known {
		return records[id], nil
	}
	entity, err := entities.FromTitle(member.Title)
	if err != nil {
		return store.Entity{}, err
	}
	record := store.Entity{Given: entities.Merge([]entities.Entity{entity})[0], Added: store.InList}
	for n := 2; f.keys[trec.Key(record.Given.ID)]; n++ {
		record.Given.ID = fmt.Sprintf("%s_(%d)", entity.ID, n)
	}
	if ref, _ := record.Ref(); ref != title {
		record.Page = &title
	}
	f.keys[trec.Key(record.Given.ID)] = true
	return record, nil
}

// setMembers puts exactly these articles on a list. One that the owner has removed stays removed, and one that the owner or a
// file has added stays when it leaves the list. The profile of one with another revision becomes outdated.
func setMembers(records map[string]store.Entity, list int64, members []wiki.Member) error {
	before, listed := countWatched(records), map[string]bool{}
	var finder pageFinder
	if len(members) > 0 {
		finder = newPageFinder(records, members[0].Site)
	}
	// The articles that the desk has fetched come first. If one has moved, its old title may be another member's now.
	for _, fetched := range []bool{true, false} {
		for _, member := range members {
			if _, known := finder.byID[member.ID]; known != fetched {
				continue
			}
			record, err := finder.recordOf(records, member)
			if listed[record.Given.ID] {
				delete(finder.byTitle, desk.PageKey(wiki.Ref{Title: member.Title}))
				record, err = finder.recordOf(records, member)
			}
			if err != nil || listed[record.Given.ID] {
				continue // the wiki's title cannot be an entity's
			}
			records[record.Given.ID], listed[record.Given.ID] = joined(record, list, member.Revision), true
		}
	}
	for id, record := range records {
		if !listed[id] && slices.Contains(record.Lists, list) {
			records[id] = left(record, list)
		}
	}
	if after := countWatched(records); after > MaxEntities && after > before {
		return desk.Refusef("with that list the desk would watch %s articles, and it can watch up to %s",
			humanize.Comma(int64(after)), humanize.Comma(MaxEntities))
	}
	return nil
}

func joined(record store.Entity, list, revision int64) store.Entity {
	if !slices.Contains(record.Lists, list) {
		record.Lists = append(slices.Clip(record.Lists), list)
	}
	if record.Removed == store.InList || record.Removed == store.InFile {
		record.Added, record.Removed = store.InList, ""
	}
	switch {
	case revision == 0 || revision == record.Listed || record.Article != nil && revision == record.Article.Revision:
	default:
		record.Listed, record.Outdated = revision, true
	}
	return record
}

func left(record store.Entity, list int64) store.Entity {
	record.Lists = slices.DeleteFunc(slices.Clone(record.Lists), func(id int64) bool { return id == list })
	if len(record.Lists) == 0 && record.Added == store.InList && record.Removed == "" {
		record.Removed = store.InList
	}
	return record
}

// fitted returns the record of a list's member once the wiki has answered for it. A list does not always tell a redirect or a
// disambiguation page from an article. Such a page is not watched, until an edit makes it an article.
func fitted(old, fresh store.Entity) store.Entity {
	if fresh.Added != store.InList || fresh.Fetched.Equal(old.Fetched) || fresh.Removed != "" && fresh.Removed != store.NoArticle {
		return fresh
	}
	asked, _ := fresh.Ref()
	a := fresh.Article
	isOwnPage := a != nil && (a.Title == asked.Title || old.Article != nil && a.ID == old.Article.ID && a.ID != 0)
	switch {
	case !isOwnPage:
		fresh.Removed, fresh.Article = store.NoArticle, nil
	case len(fresh.Lists) > 0:
		fresh.Removed = ""
	}
	return fresh
}

// isDue reports whether a profile is to be fetched. A list tells each day which of its articles have changed, so their age
// does not count.
func (w *Watcher) isDue(record store.Entity, staleBefore time.Time) bool {
	switch {
	case record.Removed == store.NoArticle:
		return record.Outdated && len(record.Lists) > 0
	case record.Removed != "":
		return false
	case record.Outdated || record.Fetched.IsZero() || record.Fetched.Before(staleBefore):
		return true
	}
	return record.Added != store.InList && time.Since(record.Fetched) >= w.config.ProfileLifetime
}

func countWatched(records map[string]store.Entity) (n int) {
	for _, record := range records {
		if record.Removed == "" {
			n++
		}
	}
	return n
}

var limitGarbage = sync.OnceFunc(cli.LimitGarbage)

// paceCollector keeps the heap of a large desk from doubling between two collections. Nearly all of it is articles, which stay.
func paceCollector(watched int) {
	const manyEntities = 5000
	if watched >= manyEntities {
		limitGarbage()
	}
}
