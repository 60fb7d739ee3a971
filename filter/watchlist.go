package filter

import (
	"slices"
	"sync"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/index"
)

// Watchlist is the entities to find documents for. It is safe for concurrent use.
type Watchlist struct {
	ids       []string
	extractor *extract.Extractor
	// list is nil for a catalog.
	list []entities.Entity
	// position finds an id in ids.
	position func(id string) (int, bool)
	all      func() []entities.Entity
	summary  func() (index.Summary, error)
	// trainUntil holds the ends of the entities' own training periods.
	trainUntil map[string]time.Time
	topicSets  []string
}

// NewWatchlist watches the entities of a list, whose ids must differ.
func NewWatchlist(list []entities.Entity) *Watchlist {
	return WatchWith(list, extract.NewExtractor(list))
}

// WatchWith is NewWatchlist with an extractor that was made for that list.
func WatchWith(list []entities.Entity, extractor *extract.Extractor) *Watchlist {
	w := &Watchlist{
		ids: make([]string, len(list)), extractor: extractor, list: list, trainUntil: map[string]time.Time{},
		all:     func() []entities.Entity { return list },
		summary: sync.OnceValues(func() (index.Summary, error) { return index.Summarise(list) }),
	}
	positions := make(map[string]int, len(list))
	for i, entity := range list {
		w.ids[i], positions[entity.ID] = entity.ID, i
		if entity.TopicSet != "" && !slices.Contains(w.topicSets, entity.TopicSet) {
			w.topicSets = append(w.topicSets, entity.TopicSet)
		}
		if !entity.TrainUntil.IsZero() {
			w.trainUntil[entity.ID] = entity.TrainUntil
		}
	}
	w.position = func(id string) (int, bool) {
		i, watched := positions[id]
		return i, watched
	}
	return w
}

// WatchCatalog watches the entities of an index, and reads each only when it is
// needed. It gives the same candidates and scores as NewWatchlist does.
func WatchCatalog(catalog *index.Catalog) *Watchlist {
	ids := catalog.IDs()
	return &Watchlist{
		ids: ids, extractor: extract.NewCatalogExtractor(catalog), trainUntil: catalog.Summary().TrainUntil,
		topicSets: catalog.Summary().TopicSets,
		position:  func(id string) (int, bool) { return slices.BinarySearch(ids, id) },
		summary:   func() (index.Summary, error) { return catalog.Summary(), nil },
		all: func() []entities.Entity {
			list := make([]entities.Entity, len(ids))
			for i := range list {
				list[i], _ = catalog.Entity(i)
			}
			return list
		},
	}
}

// WithoutQuotes returns a copy of the watchlist for programs that do not explain scores. Its candidates have
// no evidence sentence and no passage, which saves time and memory. The scores are the same.
func (w *Watchlist) WithoutQuotes() *Watchlist {
	plain := *w
	plain.extractor = w.extractor.WithoutQuotes()
	return &plain
}

// Entities returns all watched entities. For a catalog, that reads every one from the index. The caller must
// not change the result.
func (w *Watchlist) Entities() []entities.Entity { return w.all() }

// Summary returns what index.Summarise gives for the list.
func (w *Watchlist) Summary() (index.Summary, error) { return w.summary() }

// TopicSets returns the ids of the topics files that the entities came from, sorted.
func (w *Watchlist) TopicSets() []string { return slices.Sorted(slices.Values(w.topicSets)) }

// Entity returns the entity with exactly that id.
func (w *Watchlist) Entity(id string) (entities.Entity, bool) {
	if i, watched := w.position(id); watched && w.list != nil {
		return w.list[i], true
	} else if watched {
		return w.extractor.Profile(i).Entity, true
	}
	return entities.Entity{}, false
}

// IDs returns the entities' ids.
func (w *Watchlist) IDs() []string { return slices.Clone(w.ids) }

// TrainUntil returns the end of an entity's training period: its own if it has
// one, else general.
func (w *Watchlist) TrainUntil(entity string, general time.Time) time.Time {
	if own, found := w.trainUntil[entity]; found {
		return own
	}
	return general
}

// profile returns an entity's profile, or an empty profile if the entity is no longer watched.
func (w *Watchlist) profile(id string) *extract.Profile {
	if i, watched := w.position(id); watched {
		return w.extractor.Profile(i)
	}
	return extract.NewProfile(entities.Entity{ID: id})
}
