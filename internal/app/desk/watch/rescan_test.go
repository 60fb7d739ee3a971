package watch

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// rowsOf describes all of a desk's rows, by entity and document.
func rowsOf(t *testing.T, w *Watcher) map[string]string {
	t.Helper()
	catchUp(t, w)
	described := map[string]string{}
	for _, id := range w.Roster().IDs() {
		ids, err := w.Store.UndecidedRows(t.Context(), id)
		check(t, err)
		for _, rowID := range ids {
			row, err := w.Store.Row(t.Context(), rowID)
			check(t, err)
			described[id+": "+row.Title] = fmt.Sprint(row.Story, row.Scores, row.Observation.Facts.Mentions)
		}
	}
	return described
}

func openEmpty(t *testing.T) *Watcher {
	t.Helper()
	models, err := desk.LoadModels(nil)
	check(t, err)
	w, err := Open(t.Context(), Config{Path: filepath.Join(t.TempDir(), "desk.db"), Base: models})
	check(t, err)
	t.Cleanup(func() { w.Close() })
	return w
}

// Each edit changes what an entity is called in some way. The documents use all those names.
var entityEdits = []func(*entities.Entity){
	func(e *entities.Entity) { e.Aliases = []string{"Map House"} },
	func(e *entities.Entity) { e.Aliases = nil },
	func(e *entities.Entity) { e.Names = map[string]string{"de": "Kartenhaus Ostrey"} },
	func(e *entities.Entity) { e.Names = nil },
	func(e *entities.Entity) {
		e.Text = "The " + e.Name + ", also known as the Old Customs House, is in Ostrey."
	},
	func(e *entities.Entity) { e.Text = "The " + e.Name + " is by the harbour." },
	func(e *entities.Entity) { e.Exclude = []string{"glacier"} },
	func(e *entities.Entity) { e.Exclude = nil },
}

func TestAfterAnyEditsADeskHasTheRowsOfANewOne(t *testing.T) {
	item := func(number int) store.Item {
		name := []string{museum, "Map House", "Old Customs House", "Kartenhaus Ostrey", "Dunmarrow Ferries"}[number%5]
		doc := desktest.Story(number, name, number%2 == 0)
		if name == "Kartenhaus Ostrey" {
			doc.Language, doc.Text = "de", fmt.Sprintf("Das %s hat am Montag den Saal %d eröffnet, und die Stadt ist froh.", name, number)
		}
		return store.Item{Document: doc}
	}
	for seed := range uint64(3) {
		source, w := rand.New(rand.NewPCG(seed, 1)), openEmpty(t)
		list := []entities.Entity{{ID: "museum", Name: museum}, {ID: "ferries", Name: "Dunmarrow Ferries"}}
		var items []store.Item
		for step := range 10 {
			entityEdits[source.IntN(len(entityEdits))](&list[source.IntN(2)])
			// The batch arrives at any moment of the search.
			batch := []store.Item{item(2 * step), item(2*step + 1)}
			var ingesting sync.WaitGroup
			ingesting.Go(func() {
				if err := w.Ingest(t.Context(), batch, storeNothingElse); err != nil {
					t.Error(err)
				}
			})
			check(t, w.UseList(t.Context(), slices.Clone(list[:2-step%4/3])))
			ingesting.Wait()
			items = append(items, batch...)
			if step%5 != 4 {
				continue
			}
			fresh := openEmpty(t)
			check(t, fresh.UseList(t.Context(), slices.Clone(list)))
			check(t, fresh.Ingest(t.Context(), items, storeNothingElse))
			if got, want := rowsOf(t, w), rowsOf(t, fresh); len(want) == 0 || !maps.Equal(got, want) {
				t.Fatalf("seed %d, step %d, with %+v:\ngot  %v\nwant %v", seed, step, list, got, want)
			}
		}
	}
}

func TestARestartSearchesNothingAgain(t *testing.T) {
	dir := t.TempDir()
	w := watchMuseum(t, dir)
	check(t, w.Ingest(t.Context(), stories(0, 2), storeNothingElse))
	check(t, w.Close())
	w = watchMuseum(t, dir)
	before := w.Store.Commits()
	check(t, w.rescanOwed(t.Context()))
	if w.Store.Commits() != before {
		t.Error("the documents were searched again")
	}
}
