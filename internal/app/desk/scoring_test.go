package desk

import (
	"math"
	"path/filepath"
	"sync"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/trec"
)

const museum = "Quillon Museum"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// watchMuseum opens a desk that watches one entity, without its background tasks.
func watchMuseum(t *testing.T, dir string) *Watcher {
	t.Helper()
	models, err := LoadModels(nil)
	check(t, err)
	w, err := OpenWatcher(t.Context(), WatchConfig{Path: filepath.Join(dir, "desk.db"), Base: models})
	check(t, err)
	t.Cleanup(func() { w.Close() })
	check(t, w.UseList(t.Context(), []entities.Entity{{ID: "museum", Name: museum, Text: "The Quillon Museum shows swords."}}))
	return w
}

func stories(first, end int) (items []store.Item) {
	for i := first; i < end; i++ {
		items = append(items, store.Item{Document: desktest.Story(i, museum, true)})
	}
	return items
}

func storeNothingElse(*store.Tx, int) {}

func judgeGarbage(v *store.Verdict) { v.Level = new(trec.Garbage) }

// checkScores checks the number of listed rows, and that each has the scores that the active models give it.
func checkScores(t *testing.T, w *Watcher, want int) {
	t.Helper()
	query := store.Query{Boxes: []store.Box{store.ToReview, store.Dismissed}, Order: store.ByArrival, Limit: want + 1}
	rows, err := w.Store.List(t.Context(), query)
	check(t, err)
	if len(rows) != want {
		t.Fatalf("%d rows are listed, want %d", len(rows), want)
	}
	for i, scores := range w.Learner.active.Load().score(w.Roster().Watchlist, observationsOf(rows)) {
		if rows[i].Scores != scores {
			t.Errorf("row %d has %+v, want %+v", rows[i].ID, rows[i].Scores, scores)
		}
	}
}

func TestUnscoredRowsAreHiddenAndScoredAfterARestart(t *testing.T) {
	dir := t.TempDir()
	w := watchMuseum(t, dir)
	_, _, err := w.storeBatch(t.Context(), stories(0, 3), storeNothingElse)
	check(t, err)
	checkScores(t, w, 0)
	check(t, w.Close())

	w = watchMuseum(t, dir)
	check(t, w.Learner.rescore(t.Context()))
	checkScores(t, w, 3)
}

func TestABatchIsListedEvenIfARescanOvertakesItsScoring(t *testing.T) {
	w := watchMuseum(t, t.TempDir())
	batchScorer, batch, err := w.storeBatch(t.Context(), stories(0, 3), storeNothingElse)
	check(t, err)
	rescanScorer, rescanned, err := w.storeChange(t.Context(), func(*Roster, map[string]store.Entity) error { return nil }, true)
	check(t, err)

	w.Learner.scoreNew(t.Context(), batchScorer, batch)
	listed, err := w.Store.List(t.Context(), store.Query{Boxes: []store.Box{store.ToReview}, Order: store.ByArrival, Limit: 10})
	if err != nil || len(listed) != 3 {
		t.Errorf("%d rows are listed, %v", len(listed), err)
	}
	w.Learner.scoreNew(t.Context(), rescanScorer, rescanned)
	checkScores(t, w, 3)
}

func TestLateScoresDoNotOutlastAChange(t *testing.T) {
	for name, change := range map[string]func(*testing.T, *Watcher){
		"a verdict": func(t *testing.T, w *Watcher) {
			_, _, err := w.Decide(t.Context(), 1, judgeGarbage)
			check(t, err)
		},
		"a new profile": func(t *testing.T, w *Watcher) {
			check(t, w.changeEntity(t.Context(), "museum", func(e *store.Entity) { e.Given.Text = stories(0, 1)[0].Text }))
		},
		"a fuller copy": func(t *testing.T, w *Watcher) {
			fuller := stories(0, 1)
			fuller[0].Text += desktest.Story(9, "The council", true).Text
			check(t, w.Ingest(t.Context(), fuller, storeNothingElse))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := watchMuseum(t, t.TempDir())
			check(t, w.Ingest(t.Context(), stories(0, 3), storeNothingElse))
			check(t, w.Store.Update(t.Context(), func(tx *store.Tx) error {
				tx.Outdate("museum")
				return nil
			}))
			by, rows, err := w.Learner.staleRows(t.Context(), 0)
			check(t, err)
			change(t, w)
			check(t, w.Learner.scoreRows(t.Context(), by, rows))
			check(t, w.Learner.rescore(t.Context()))
			checkScores(t, w, 3)
		})
	}
}

func TestConcurrentBatchesAndVerdictsEndWithCurrentScores(t *testing.T) {
	const batches, perBatch = 8, 5
	w := watchMuseum(t, t.TempDir())
	check(t, w.Ingest(t.Context(), stories(0, batches), storeNothingElse))
	var work sync.WaitGroup
	for i := range batches {
		work.Go(func() {
			first := batches + i*perBatch
			if err := w.Ingest(t.Context(), stories(first, first+perBatch), storeNothingElse); err != nil {
				t.Error(err)
			}
		})
		work.Go(func() {
			if _, _, err := w.Decide(t.Context(), int64(i+1), judgeGarbage); err != nil {
				t.Error(err)
			}
		})
	}
	work.Wait()
	check(t, w.Learner.rescore(t.Context()))
	checkScores(t, w, batches+batches*perBatch)
}

func TestATopicsScoresAreMostUncertainAtEvenOdds(t *testing.T) {
	for confidence, want := range map[int]float64{1: 0.002, 250: 0.5, 500: 1, 900: 0.2, 1000: 0} {
		if got := filter.Uncertainty(confidence, assumedCutoff); math.Abs(got-want) > 1e-12 {
			t.Errorf("a confidence of %d has the uncertainty %v, want %v", confidence, got, want)
		}
	}
}
