package report

import (
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/entityid"
	"github.com/citestream/citestream/internal/plumbing/spill"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// textMemory is how many bytes of documents Texts holds in memory.
const textMemory = 64 << 20

// Texts keeps documents until the evaluation shows which ones the report will quote. Past textMemory they go to disk.
type Texts struct {
	kept *spill.Sorter[stream.Document]
}

// NewTexts starts an empty store. Call Close when done.
func NewTexts() *Texts {
	asAdded := func(_, _ *stream.Document) int { return 0 }
	size := func(doc *stream.Document) int {
		return len(doc.Text) + len(doc.Title) + len(doc.URL) + len(doc.StreamID)
	}
	return &Texts{spill.NewSorter(asAdded, size, textMemory)}
}

// Add keeps a document.
func (t *Texts) Add(doc *stream.Document) error { return t.kept.Add(doc) }

// Close removes what was kept.
func (t *Texts) Close() { t.kept.Reset() }

// Details finds the cases' documents, and in each the passage that the filter
// takes as evidence. An entity that is not in list is matched by the name in its id.
func (t *Texts) Details(cases []Case, list []entities.Entity) (map[Case]Details, error) {
	byDocument := map[string][]Case{}
	for _, c := range cases {
		byDocument[c.StreamID] = append(byDocument[c.StreamID], c)
	}
	watch := watchlistOf(cases, list)
	details := map[Case]Details{}
	for doc, err := range t.kept.All() {
		if err != nil {
			return nil, err
		}
		if len(byDocument[doc.StreamID]) == 0 {
			continue
		}
		candidates := watch.Extract(doc)
		for _, c := range byDocument[doc.StreamID] {
			found := Details{Document: doc}
			for _, candidate := range candidates {
				if candidate.Entity == c.Entity {
					found.Evidence = candidate.Facts.Evidence
				}
			}
			details[c] = found
		}
		delete(byDocument, doc.StreamID)
	}
	return details, nil
}

func indexOf(list []entities.Entity) *entityid.Index {
	ids := make([]string, len(list))
	for i, entity := range list {
		ids[i] = entity.ID
	}
	return entityid.NewIndex(ids)
}

// watchlistOf watches the cases' entities, under the ids that the cases use.
func watchlistOf(cases []Case, list []entities.Entity) *filter.Watchlist {
	index, seen := indexOf(list), map[string]bool{}
	var watched []entities.Entity
	for _, c := range cases {
		if seen[c.Entity] {
			continue
		}
		seen[c.Entity] = true
		entity := entities.Entity{Name: DisplayName(c.Entity)}
		if i, ok := index.Find(c.Entity); ok {
			entity = list[i]
		}
		entity.ID = c.Entity
		watched = append(watched, entity)
	}
	return filter.NewWatchlist(watched)
}

// DisplayName is the title in an entity's id, or the last part of its URL.
func DisplayName(id string) string {
	name := trec.Key(id)
	if !strings.HasPrefix(name, "//") && !strings.Contains(id, "/wiki/") {
		name = id
	} else if strings.HasPrefix(name, "//") {
		name = name[strings.LastIndexByte(name, '/')+1:]
	}
	name = strings.TrimSpace(strings.ReplaceAll(name, "_", " "))
	if name == "" {
		return id
	}
	return name
}
