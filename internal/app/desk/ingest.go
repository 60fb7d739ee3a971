package desk

import (
	"context"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/dedupe"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/stream"
)

// Ingest implements feeds.Sink. It stores the items as one batch, and scores their rows. A
// fuller copy of a stored document replaces it and is scored again; its rows keep their verdicts.
func (w *Watcher) Ingest(ctx context.Context, items []store.Item, finish func(tx *store.Tx, added int)) error {
	by, rows, err := w.storeBatch(ctx, items, finish)
	if err == nil {
		w.Learner.scoreNew(ctx, by, rows)
	}
	return err
}

// storeBatch commits a batch's documents, histories and unscored rows. It returns the rows, with the scorer for them.
func (w *Watcher) storeBatch(ctx context.Context, items []store.Item, finish func(*store.Tx, int)) (scorer, []store.Row, error) {
	w.editing.Lock()
	defer w.editing.Unlock()
	batch, err := dedupe.NewBatch(ctx, w.Store, items)
	if err != nil {
		return scorer{}, nil, err
	}
	observations, observer, err := w.observe(ctx, w.Roster().Watchlist, batch.Items)
	if err != nil {
		return scorer{}, nil, err
	}
	var rows []store.Row
	err = w.Store.Update(ctx, func(tx *store.Tx) error {
		batch.Put(tx)
		rows = putUnscored(tx, observations)
		saved := map[string]bool{}
		for _, row := range rows {
			if !saved[row.Entity] {
				saved[row.Entity] = true
				tx.PutHistory(row.Entity, observer.History(row.Entity))
			}
		}
		finish(tx, batch.Added)
		return nil
	})
	return w.Learner.scorer(), rows, err
}

// observe turns a batch into observations. It updates copies of the stored
// histories, so nothing changes until the caller commits them.
func (d *Desk) observe(ctx context.Context, watch *filter.Watchlist, items []store.Item) ([]filter.Observation, *filter.Observer, error) {
	docs, replaced := make([]*stream.Document, len(items)), map[string]bool{}
	for i, item := range items {
		docs[i], replaced[item.StreamID] = item.Document, item.Replaces
	}
	observer, loaded := &filter.Observer{}, map[string]bool{}
	observations, err := watch.Observe(ctx, observer, docs, func(c *filter.Candidate) (err error) {
		history := observer.History(c.Entity)
		if !loaded[c.Entity] {
			loaded[c.Entity] = true
			err = d.Store.LoadHistory(ctx, c.Entity, history)
		}
		if replaced[c.StreamID] {
			history.Forget(c.StreamID)
		}
		return err
	})
	return observations, observer, err
}

// Score scores and explains a document, for each entity that it names and each scenario. It stores nothing.
func (d *Desk) Score(ctx context.Context, doc *stream.Document) ([]filter.Explanation, error) {
	roster, explanations := d.Roster(), []filter.Explanation{}
	// Replaces keeps a document that is already stored from being dropped as a duplicate of itself.
	observations, _, err := d.observe(ctx, roster.Watchlist, []store.Item{{Document: doc, Replaces: true}})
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
