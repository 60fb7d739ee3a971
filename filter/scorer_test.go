package filter_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/stream"
)

func newScorer(t *testing.T) *filter.Scorer {
	t.Helper()
	scorer, err := filter.NewScorer(firms, trainedModel())
	if err != nil {
		t.Fatal(err)
	}
	return scorer
}

func TestScorerGivesTheScoresOfAFileRun(t *testing.T) {
	docs, _ := generate(200)
	want := trainedModel().ScoreAll(watch, observeDocs(t, docs, batching.ReadOptions{}))
	scorer := newScorer(t)
	var got []filter.Score
	for batch := range slices.Chunk(docs, 70) {
		slices.Reverse(batch)
		results, err := scorer.Score(t.Context(), batch)
		if err != nil {
			t.Fatal(err)
		}
		for _, result := range results {
			if batch[result.Document].StreamID != result.StreamID || result.Sentence == "" {
				t.Fatalf("%+v is not of its document", result)
			}
			got = append(got, result.Score)
		}
	}
	slices.SortStableFunc(got, func(a, b filter.Score) int { return a.Time.Compare(b.Time) })
	if !slices.Equal(got, want) {
		t.Errorf("got %d scores that differ from the %d of a file run", len(got), len(want))
	}
}

func TestScorerDropsNoDocumentUnderConcurrentUse(t *testing.T) {
	scorer := newScorer(t)
	docs := []stream.Document{{Text: "Acme rose."}, {Text: "Nothing here."}, {Title: "Acme and Borel"}, {Text: "Acme rose."}}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			results, err := scorer.Score(t.Context(), docs)
			var got []int
			for _, result := range results {
				got = append(got, result.Document)
			}
			if err != nil || !slices.Equal(got, []int{0, 2, 2, 3}) || results[0].StreamID == results[1].StreamID {
				t.Errorf("got %+v, %v", results, err)
			}
		})
	}
	group.Wait()
	if docs[0].StreamID != "" {
		t.Error("the caller's documents were changed")
	}
}

func TestScorerErrorsAreTyped(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	score := func(ctx context.Context, doc stream.Document) error {
		_, err := newScorer(t).Score(ctx, []stream.Document{doc})
		return err
	}
	_, noModel := filter.NewScorer(firms, nil)
	_, noName := filter.NewScorer([]entities.Entity{{Text: "A firm."}}, trainedModel())
	for i, c := range [][2]error{
		{noModel, filter.ErrNoModel},
		{noName, filter.ErrInvalidEntity},
		{score(ended, stream.Document{Text: "Acme"}), context.Canceled},
		{score(t.Context(), stream.Document{}), stream.ErrInvalidDocument},
		{score(t.Context(), stream.Document{Text: "Acme \xff"}), stream.ErrInvalidDocument},
		{score(t.Context(), stream.Document{Text: "Acme", StreamID: "story-1"}), stream.ErrInvalidDocument},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
}
