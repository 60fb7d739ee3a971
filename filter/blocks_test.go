package filter_test

import (
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestScoresInBlocksAndWithoutQuotesAreThoseOfOneAtATime(t *testing.T) {
	list, err := entities.Load(t.Context(), []string{testbed.Shared(t, "bbc/entities.jsonl")}, entities.Options{})
	if err != nil {
		t.Fatal(err)
	}
	model, err := filter.Builtin(filter.CentralRelevant)
	if err != nil {
		t.Fatal(err)
	}
	read := func(w *filter.Watchlist) (all []filter.Observation) {
		docs := []string{testbed.Shared(t, "bbc/documents.jsonl.gz")}
		_, err := batching.Read(t.Context(), w, docs, batching.ReadOptions{}, func(chunk []filter.Observation) error {
			all = append(all, chunk...)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		return all
	}
	w := filter.NewWatchlist(list)
	quoted, plain := read(w), read(w.WithoutQuotes())
	scores, sharing := model.ScoreAll(w, plain), 0
	if len(scores) != len(quoted) {
		t.Fatalf("%d scores for %d observations", len(scores), len(quoted))
	}
	for i, score := range scores {
		if want := model.Score(w, &quoted[i]); score != want {
			t.Fatalf("got %+v, want %+v", score, want)
		}
		if plain[i].Facts.Passage+plain[i].Facts.Evidence.Sentence != "" || quoted[i].Facts.Evidence.Sentence == "" {
			t.Fatalf("%s: %+v without quotes, and %+v with them", score.Title, plain[i].Facts.Evidence, quoted[i].Facts.Evidence)
		}
		if i > 0 && plain[i].Facts.Document == plain[i-1].Facts.Document {
			sharing++
		}
	}
	if sharing == 0 {
		t.Error("no two observations share a document")
	}
}
