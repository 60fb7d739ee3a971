package desk

import (
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/entityid"
	"github.com/citestream/citestream/internal/text/urlkey"
)

// Roster is an immutable snapshot of the desk's entities. Its Watchlist holds those that are watched.
type Roster struct {
	*filter.Watchlist
	// records also includes the entities that were removed.
	records map[string]store.Entity
	ids     []string
	removed []string
	index   *entityid.Index
	// unchecked counts the watched entities for which the wiki has only failed.
	unchecked int
	cited     sync.Map // entity id → set of URL keys
	// pages maps a PageKey to entity ids. withoutArticle does the same for the
	// entities that have no article, with keys in lower case.
	pages, withoutArticle map[string][]string
}

func newRoster(records map[string]store.Entity) *Roster {
	r := &Roster{records: records, ids: slices.Sorted(maps.Keys(records))}
	var watched []entities.Entity
	for _, id := range r.ids {
		if records[id].Removed == "" {
			watched = append(watched, records[id].Profile())
			if records[id].Unchecked() {
				r.unchecked++
			}
		} else {
			r.removed = append(r.removed, id)
		}
	}
	r.Watchlist, r.index = filter.NewWatchlist(watched), entityid.NewIndex(r.ids)
	r.indexPages()
	return r
}

// Roster returns the entities as they are now.
func (d *Desk) Roster() *Roster { return d.roster.Load() }

// settledRoster returns a roster that is no older than any rows that the caller has read. Roster may return
// the old one for a moment after a change has been committed.
func (d *Desk) settledRoster() *Roster {
	d.publishing.Lock()
	defer d.publishing.Unlock()
	return d.Roster()
}

// Record returns an entity's record by any spelling of its id, even if the entity was removed.
func (r *Roster) Record(id string) (store.Entity, bool) {
	if record, found := r.records[id]; found {
		return record, true
	}
	if i, found := r.index.Find(id); found {
		return r.records[r.ids[i]], true
	}
	return store.Entity{}, false
}

// Watched returns an entity's record, or a Refusal if the entity is not watched.
func (r *Roster) Watched(id string) (store.Entity, error) {
	record, found := r.Record(id)
	if !found || record.Removed != "" {
		return record, Refusef("%.80q is not a watched entity", id)
	}
	return record, nil
}

// All yields the records in the order of their ids, those of the removed entities too.
func (r *Roster) All() iter.Seq[store.Entity] {
	return func(yield func(store.Entity) bool) {
		for _, id := range r.ids {
			if !yield(r.records[id]) {
				return
			}
		}
	}
}

// Removed returns the ids of the entities that are no longer watched.
func (r *Roster) Removed() []string { return slices.Clone(r.removed) }

// Unchecked counts the watched titles that could not be looked up yet, because the wiki has not answered.
func (r *Roster) Unchecked() int { return r.unchecked }

// IsEmpty reports whether no entity was ever watched.
func (r *Roster) IsEmpty() bool { return len(r.ids) == 0 }

// Name returns an entity's name.
func (r *Roster) Name(id string) string {
	if entity, watched := r.Entity(id); watched {
		return entity.Name
	}
	if record, found := r.records[id]; found {
		return record.Profile().Name
	}
	return id
}

// Cites reports whether an entity's article cites a URL.
func (r *Roster) Cites(id, address string) bool {
	keys, found := r.cited.Load(id)
	if !found {
		entity, _ := r.Entity(id)
		set := map[string]bool{}
		for _, citation := range entity.Citations {
			set[urlkey.Of(citation)] = true
		}
		keys, _ = r.cited.LoadOrStore(id, set)
	}
	return address != "" && keys.(map[string]bool)[urlkey.Of(address)]
}

// judgedIn returns the entities of some judged rows, including removed ones, in the form that training needs.
func (r *Roster) judgedIn(rows []store.Row) []entities.Entity {
	judged := map[string]bool{}
	for _, row := range rows {
		judged[row.Entity] = true
	}
	var list []entities.Entity
	for _, id := range r.ids {
		if judged[id] {
			profile := r.records[id].Profile()
			profile.TrainUntil = time.Time{} // a run's training period would exclude every judgment made at the desk
			list = append(list, profile)
		}
	}
	return list
}
