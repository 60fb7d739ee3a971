package desk

import (
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/entityid"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/names"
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
	// differences are the ids of the records that differ from those of the roster before.
	differences []string
	// prepared is in the order of Entities, in which positions finds an id. All rosters share the profiles.
	prepared  []*prepared
	positions map[string]int
	profiles  extract.ProfileCache
	nameRanks func() []int
	// unchecked counts the watched entities for which the wiki has only failed.
	unchecked int
	cited     sync.Map // entity id → set of URL keys
	// pages maps a PageKey to entity ids. withoutArticle does the same for the
	// entities that have no article, with keys in lower case.
	pages, withoutArticle map[string][]string
}

// prepared is what is derived from one version of a watched entity.
type prepared struct {
	names  *extract.Prepared
	fields searchFields
	digest func() string
}

// newRoster takes from the roster before it, if any, all that it can, so that a change to a few of many entities is quick.
func newRoster(records map[string]store.Entity, before *Roster) *Roster {
	if before == nil {
		before = &Roster{profiles: extract.NewProfileCache()}
	}
	r := &Roster{records: records, ids: slices.Sorted(maps.Keys(records)), profiles: before.profiles, positions: map[string]int{}}
	watched, spellings := make([]entities.Entity, 0, len(records)), make([]*extract.Prepared, 0, len(records))
	for _, id := range r.ids {
		record := records[id]
		isSame := reflect.DeepEqual(record, before.records[id])
		if !isSame {
			r.differences = append(r.differences, id)
		}
		if record.Removed != "" {
			r.removed = append(r.removed, id)
			continue
		}
		if record.Unchecked() {
			r.unchecked++
		}
		r.positions[id] = len(watched)
		if at, was := before.positions[id]; was && isSame {
			watched, r.prepared = append(watched, before.Entities()[at]), append(r.prepared, before.prepared[at])
		} else {
			profile := record.Profile()
			watched, r.prepared = append(watched, profile), append(r.prepared, prepare(profile))
		}
		spellings = append(spellings, r.prepared[len(r.prepared)-1].names)
	}
	r.Watchlist, r.index = filter.WatchWith(watched, r.profiles.Extractor(watched, spellings)), before.index
	if r.index == nil || len(r.ids) != len(before.ids) { // no record is ever deleted
		r.index = entityid.NewIndex(r.ids)
	}
	r.nameRanks = sync.OnceValue(func() []int { return ranksByName(watched) })
	r.indexPages()
	return r
}

func prepare(entity entities.Entity) *prepared {
	return &prepared{extract.Prepare(entity), searchFieldsOf(entity), sync.OnceValue(func() string {
		return fmt.Sprint(extract.FactsVersion, " ", names.Digest(entity))
	})}
}

// Digest sums up all that decides a watched entity's rows. An ordinary edit to its article leaves it unchanged.
// A release that matches or records anything differently gives another digest.
func (r *Roster) Digest(id string) string {
	if at, watched := r.positions[id]; watched {
		return r.prepared[at].digest()
	}
	return ""
}

// Narrowed returns a watchlist of some of the watched entities.
func (r *Roster) Narrowed(list []entities.Entity) *filter.Watchlist {
	spellings := make([]*extract.Prepared, len(list))
	for i, entity := range list {
		spellings[i] = r.prepared[r.positions[entity.ID]].names
	}
	return filter.WatchWith(list, r.profiles.Extractor(list, spellings))
}

// Position returns the index in Entities of the entity with exactly that id.
func (r *Roster) Position(id string) (at int, watched bool) {
	at, watched = r.positions[id]
	return at, watched
}

// NameRanks gives each of Entities its place in the order of their names. The caller must not change the result.
func (r *Roster) NameRanks() []int { return r.nameRanks() }

func ranksByName(list []entities.Entity) []int {
	keys, order, ranks := make([]string, len(list)), make([]int, len(list)), make([]int, len(list))
	for i := range list {
		keys[i], order[i] = strings.ToLower(list[i].Name), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return strings.Compare(keys[a], keys[b]) })
	for rank, i := range order {
		ranks[i] = rank
	}
	return ranks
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
