package desk

import (
	"context"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/observe"
	"github.com/citestream/citestream/stream"
)

// ObserveItems turns a batch into observations. It calls load, unless that is nil, before it first uses an entity's history.
func ObserveItems(ctx context.Context, watch *filter.Watchlist, observer *filter.Observer, items []store.Item,
	load func(ctx context.Context, entity string, into *observe.History) error,
) ([]filter.Observation, error) {
	docs, replaced, loaded := make([]*stream.Document, len(items)), map[string]bool{}, map[string]bool{}
	for i, item := range items {
		docs[i], replaced[item.StreamID] = item.Document, item.Replaces
	}
	return watch.Observe(ctx, observer, docs, func(c *filter.Candidate) (err error) {
		history := observer.History(c.Entity)
		if load != nil && !loaded[c.Entity] {
			loaded[c.Entity] = true
			err = load(ctx, c.Entity, history)
		}
		if replaced[c.StreamID] {
			history.Forget(c.StreamID)
		}
		return err
	})
}

// Score scores and explains a document, for each entity that it names and each scenario. It stores nothing.
func (d *Desk) Score(ctx context.Context, doc *stream.Document) ([]filter.Explanation, error) {
	roster, explanations := d.Roster(), []filter.Explanation{}
	// Replaces keeps a document that is already stored from being dropped as a duplicate of itself.
	items := []store.Item{{Document: doc, Replaces: true}}
	observations, err := ObserveItems(ctx, roster.Watchlist, &filter.Observer{}, items, d.Store.LoadHistory)
	if err != nil {
		return nil, err
	}
	var explained []filter.Observation
	for i := range observations {
		models := d.Learner.active.Load().of(observations[i].Entity)
		for _, scenario := range filter.Scenarios() {
			explanations = append(explanations, models[scenario].Explain(roster.Watchlist, &observations[i]))
			explained = append(explained, observations[i])
		}
	}
	best, _ := d.comparer(roster)
	return explanations, best.Complete(ctx, explanations, explained)
}
