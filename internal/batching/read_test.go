package batching

import (
	"context"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/observe"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
)

func TestChunksAreObservedAsSingleCandidatesAre(t *testing.T) {
	ctx := context.Background()
	list, err := entities.Load(ctx, []string{testbed.Shared(t, "reuters/entities.jsonl")}, entities.Options{})
	if err != nil {
		t.Fatal(err)
	}
	watch := filter.NewWatchlist(list).WithoutQuotes()
	read := func(countsOnly bool) (all []filter.Observation) {
		opts := ReadOptions{Options: stream.Options{OnProblem: func(*stream.Problem) error { return nil }}, CountsOnly: countsOnly}
		_, err := Read(ctx, watch, []string{testbed.Shared(t, "reuters/documents.jsonl.gz")}, opts, func(chunk []filter.Observation) error {
			all = append(all, chunk...)
			return nil
		})
		if err != nil || len(all) <= chunkLength {
			t.Fatalf("%d observations, %v", len(all), err)
		}
		return all
	}
	whole, counted := read(false), read(true)
	if len(counted) != len(whole) {
		t.Fatalf("got %d observations with counts only, and %d without", len(counted), len(whole))
	}
	var observer filter.Observer
	for i := range whole {
		o, _ := observer.Observe(&whole[i].Candidate)
		want := o.Past
		counts := observe.Past{Earlier: want.Earlier, Hours: want.Hours, LastDay: want.LastDay, Background: want.Background}
		if whole[i].Past != want || counted[i].Past != counts {
			t.Fatalf("got %+v, and with counts only %+v; want %+v", whole[i].Past, counted[i].Past, want)
		}
	}
}
