package watch

import (
	"path/filepath"
	"sync"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk"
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
	models, err := desk.LoadModels(nil)
	check(t, err)
	w, err := Open(t.Context(), Config{Path: filepath.Join(dir, "desk.db"), Base: models})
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
	var observations []filter.Observation
	for _, row := range rows {
		observations = append(observations, *row.Observation)
	}
	for i, scores := range w.Learner.Scorer().Score(observations) {
		if rows[i].Level != nil {
			scores.Lasting = rows[i].Lasting
		}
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
	catchUp(t, w)
	checkScores(t, w, 3)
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
			if _, _, err := w.DecideAs(t.Context(), owner, int64(i+1), judgeGarbage); err != nil {
				t.Error(err)
			}
		})
	}
	work.Wait()
	catchUp(t, w)
	checkScores(t, w, batches+batches*perBatch)
}

// catchUp does the work of the background tasks.
func catchUp(t *testing.T, w *Watcher) {
	t.Helper()
	check(t, w.rescanOwed(t.Context()))
	check(t, w.Learner.FollowVerdicts(t.Context()))
	check(t, w.Learner.Rescore(t.Context(), ""))
}

func TestLateScoresDoNotOutlastAChange(t *testing.T) {
	for name, change := range map[string]func(*testing.T, *Watcher){
		"a verdict": func(t *testing.T, w *Watcher) {
			_, _, err := w.DecideAs(t.Context(), owner, 1, judgeGarbage)
			check(t, err)
			check(t, w.Learner.FollowVerdicts(t.Context()))
		},
		"a new profile": func(t *testing.T, w *Watcher) {
			check(t, w.changeEntity(t.Context(), "museum", func(e *store.Entity) { e.Given.Text = stories(0, 1)[0].Text }))
		},
		"a new alias": func(t *testing.T, w *Watcher) { check(t, w.SetAliases(t.Context(), "museum", "Map House", "")) },
		"a fuller copy": func(t *testing.T, w *Watcher) {
			fuller := stories(0, 1)
			fuller[0].Text += desktest.Story(9, "The council", true).Text
			check(t, w.Ingest(t.Context(), fuller, storeNothingElse))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := watchMuseum(t, t.TempDir())
			by, rows, err := w.storeBatch(t.Context(), stories(0, 3), storeNothingElse)
			check(t, err)
			change(t, w)
			by.ScoreNew(t.Context(), rows)
			catchUp(t, w)
			checkScores(t, w, 3)
		})
	}
}

// A search holds the changing lock for as long as it runs.
func TestASearchHoldsUpNoIngestAndNoVerdict(t *testing.T) {
	w := watchMuseum(t, t.TempDir())
	w.changing.Lock()
	defer w.changing.Unlock()
	check(t, w.Ingest(t.Context(), stories(0, 3), storeNothingElse))
	_, _, err := w.DecideAs(t.Context(), owner, 1, judgeGarbage)
	check(t, err)
	check(t, w.Learner.FollowVerdicts(t.Context()))
	checkScores(t, w, 3)
}

func TestAnInterruptedSearchIsFinishedAfterARestart(t *testing.T) {
	dir := t.TempDir()
	w := watchMuseum(t, dir)
	check(t, w.Ingest(t.Context(), []store.Item{{Document: desktest.Story(1, "Map House", true)}}, storeNothingElse))
	_, err := w.commitChange(t.Context(), func(_ *desk.Roster, records map[string]store.Entity) error {
		record := records["museum"]
		record.AddedAliases = []string{"Map House"}
		records["museum"] = record
		return nil
	}, func(*store.Tx) {})
	check(t, err)
	check(t, w.Close())

	w = watchMuseum(t, dir)
	checkScores(t, w, 0)
	catchUp(t, w)
	checkScores(t, w, 1)
}

// owner gives the verdicts in tests, whatever others have done.
var owner = store.Overruling(store.Owner)
