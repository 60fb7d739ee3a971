package watch

import (
	"context"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/dedupe"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// Ingest implements feeds.Sink. It stores the items as one batch, and scores their rows. A
// fuller copy of a stored document replaces it and is scored again; its rows keep their verdicts.
func (w *Watcher) Ingest(ctx context.Context, items []store.Item, finish func(tx *store.Tx, added int)) error {
	by, rows, err := w.storeBatch(ctx, items, finish)
	if err == nil {
		by.ScoreNew(context.WithoutCancel(ctx), rows)
	}
	return err
}

// storeBatch commits a batch's documents, histories and unscored rows. It returns the rows, with the scorer for them.
func (w *Watcher) storeBatch(ctx context.Context, items []store.Item, finish func(*store.Tx, int)) (desk.Scorer, []store.Row, error) {
	w.ingesting.Lock()
	defer w.ingesting.Unlock()
	batch, err := dedupe.NewBatch(ctx, w.Store, items)
	if err != nil {
		return desk.Scorer{}, nil, err
	}
	// The observer works on copies of the stored histories, so nothing changes until the commit.
	observer := &filter.Observer{}
	observations, err := desk.ObserveItems(ctx, w.Roster().Watchlist, observer, batch.Items, w.Store.LoadHistory)
	if err != nil {
		return desk.Scorer{}, nil, err
	}
	var rows []store.Row
	err = w.Store.Update(ctx, func(tx *store.Tx) error {
		batch.Put(tx)
		rows = desk.PutUnscored(tx, observations, false)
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
	if err == nil && w.keepsArrivals {
		w.arrivals = append(w.arrivals, batch.Items)
	}
	return w.Learner.Scorer(), rows, err
}
