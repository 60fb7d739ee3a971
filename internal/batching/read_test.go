package batching

import (
	"context"
	"slices"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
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
	read := func(noEvents bool) (all []filter.Observation) {
		opts := ReadOptions{Options: stream.Options{OnProblem: func(*stream.Problem) error { return nil }}, NoEvents: noEvents}
		_, err := Read(ctx, watch, []string{testbed.Shared(t, "reuters/documents.jsonl.gz")}, opts, func(chunk []filter.Observation) error {
			all = append(all, chunk...)
			return nil
		})
		if err != nil || len(all) <= chunkLength {
			t.Fatalf("%d observations, %v", len(all), err)
		}
		return all
	}
	grouped, ungrouped := read(false), read(true)
	if slices.EqualFunc(grouped, ungrouped, func(a, b filter.Observation) bool { return a.Past.Event == b.Past.Event }) {
		t.Error("NoEvents changed no event")
	}
	var observer filter.Observer
	for i := range grouped {
		want, _ := observer.Observe(&grouped[i].Candidate)
		ungrouped[i].Past.Event = want.Past.Event
		if grouped[i].Past != want.Past || ungrouped[i].Past != want.Past {
			t.Fatalf("got %+v, and without events %+v; want %+v", grouped[i].Past, ungrouped[i].Past, want.Past)
		}
	}
}
