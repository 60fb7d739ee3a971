package desk

import (
	"context"
	"slices"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/stream"
)

// changeEntities commits a change to the entities, and updates the rows that it affects.
func (w *Watcher) changeEntities(ctx context.Context, change entityChange) error {
	return w.changeAndRescan(ctx, change, false)
}

// changeAndRescan commits a change, and searches the stored documents again for each
// entity whose names have changed. With rescanAll, it searches for every entity.
func (w *Watcher) changeAndRescan(ctx context.Context, change entityChange, rescanAll bool) error {
	by, rows, err := w.storeChange(ctx, change, rescanAll)
	if err != nil {
		return err
	}
	w.Learner.scoreNew(ctx, by, rows)
	w.Learner.rescoreDue.raise()
	return nil
}

// storeChange commits a change with the unscored rows that its rescan finds. It returns the rows, with the scorer for them.
func (w *Watcher) storeChange(ctx context.Context, change entityChange, rescanAll bool) (scorer, []store.Row, error) {
	w.editing.Lock()
	defer w.editing.Unlock()
	old := w.Roster()
	roster, err := old.changed(change)
	if err != nil {
		return scorer{}, nil, err
	}
	var rescan []entities.Entity
	var rescore []string
	for _, now := range roster.Entities() {
		was, watched := old.Entity(now.ID)
		switch {
		case rescanAll || !watched || names.Digest(was) != names.Digest(now):
			rescan = append(rescan, now)
		case was.Text != now.Text || !slices.Equal(was.Namesakes, now.Namesakes):
			rescore = append(rescore, now.ID)
		}
	}
	observations, observer, err := w.scan(ctx, rescan)
	if err != nil {
		return scorer{}, nil, err
	}
	var rows []store.Row
	err = w.publishRoster(ctx, roster, func(tx *store.Tx) {
		for _, id := range rescore {
			tx.Outdate(id)
			tx.Rejudge(id)
		}
		for _, entity := range rescan {
			tx.Outdate(entity.ID)
			tx.Rejudge(entity.ID)
			tx.PutHistory(entity.ID, observer.History(entity.ID))
		}
		rows = putUnscored(tx, observations)
		for _, entity := range rescan {
			tx.DropOutdated(entity.ID)
		}
	})
	return w.Learner.scorer(), rows, err
}

// scan searches all stored documents for some entities, starting from empty histories.
// Entities are independent, so the other entities' rows are not affected.
func (w *Watcher) scan(ctx context.Context, list []entities.Entity) ([]filter.Observation, *filter.Observer, error) {
	if len(list) == 0 {
		return nil, nil, nil
	}
	watch, observer := filter.NewWatchlist(list), &filter.Observer{}
	var observations []filter.Observation
	// The documents come in order of time, so batches of any size give the same observations.
	const batchSize = 256
	var batch []*stream.Document
	observeBatch := func() error {
		found, err := watch.Observe(ctx, observer, batch, nil)
		observations, batch = append(observations, found...), batch[:0]
		return err
	}
	err := w.Store.Documents(ctx, func(doc *stream.Document) error {
		batch = append(batch, doc)
		if len(batch) < batchSize {
			return nil
		}
		return observeBatch()
	})
	if err == nil {
		err = observeBatch()
	}
	return observations, observer, err
}
