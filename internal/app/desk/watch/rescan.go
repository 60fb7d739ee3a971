package watch

import (
	"cmp"
	"context"
	"slices"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/stream"
)

// When an entity's names change, the stored documents are searched for it again. The change is committed first, with a note
// that the search is owed, so that a crash loses neither. The search then runs beside the ingests. They
// hand it their batches, and it stops them only to take the last of those and to store the new histories.

const (
	// rescanChunk is how many documents are searched as one batch, and how many rows are written in one transaction.
	rescanChunk = 256
	// catchUps is how often a search takes the new batches before it stops the ingests.
	catchUps = 3
)

// changeEntities commits a change to the entities, and updates the rows that it affects.
func (w *Watcher) changeEntities(ctx context.Context, change desk.EntityChange) error {
	w.changing.Lock()
	renamed, err := w.commitChange(ctx, change, func(*store.Tx) {})
	if err == nil {
		err = w.rescan(ctx, renamed)
		if err != nil {
			w.rescanDue.Raise()
		}
	}
	w.changing.Unlock()
	defer w.Learner.RescoreSoon()
	for _, entity := range renamed {
		if err == nil && len(renamed) <= maxAdded { // nobody is waiting for more than can be typed
			err = w.Learner.Rescore(ctx, entity.ID)
		}
	}
	return err
}

// commitChange publishes a change together with what save does, and returns the entities for which the stored documents must be
// searched again.
func (w *Watcher) commitChange(ctx context.Context, change desk.EntityChange, save func(*store.Tx)) (renamed []entities.Entity, err error) {
	old := w.Roster()
	roster, err := old.Changed(change)
	if err != nil {
		return nil, err
	}
	var rescore []string
	for _, id := range roster.Differences() {
		now, watched := roster.Entity(id)
		was, wasWatched := old.Entity(id)
		switch {
		case !watched:
		case !wasWatched || old.Digest(id) != roster.Digest(id):
			renamed = append(renamed, now)
		case was.Text != now.Text || !slices.Equal(was.Namesakes, now.Namesakes):
			rescore = append(rescore, id)
		}
	}
	defer w.Learner.FollowVerdictsSoon()
	// A batch that was matched with the old roster must be stored before the search begins.
	w.ingesting.Lock()
	defer w.ingesting.Unlock()
	return renamed, w.PublishRoster(ctx, roster, func(tx *store.Tx) {
		save(tx)
		for _, id := range rescore {
			tx.Outdate(id)
			tx.Rejudge(id)
		}
		for _, entity := range renamed {
			tx.SetSearched(entity.ID, "")
		}
	})
}

// rescanOwed searches for the entities whose search was interrupted, or was made by another version
// of citestream, which may have matched other names and recorded other facts.
func (w *Watcher) rescanOwed(ctx context.Context) error {
	w.changing.Lock()
	defer w.changing.Unlock()
	searched, err := w.Store.Searched(ctx)
	if err != nil {
		return err
	}
	roster := w.Roster()
	owed := slices.DeleteFunc(slices.Clone(roster.Entities()), func(e entities.Entity) bool {
		return searched[e.ID] != "" && searched[e.ID] == roster.Digest(e.ID)
	})
	defer w.Learner.RescoreSoon()
	w.catchingUp.Store(len(owed) > 0)
	defer w.catchingUp.Store(false)
	return w.rescan(ctx, owed)
}

// CatchingUp reports whether the stored documents are being searched in the background, as they are after an upgrade.
func (w *Watcher) CatchingUp() bool { return w.catchingUp.Load() }

// A scan searches the stored documents for some entities, starting from empty histories.
// Entities are independent, so the other entities' rows are not affected.
type scan struct {
	db       *store.Store
	watch    *filter.Watchlist
	observer filter.Observer
	// found holds the entity and stream id of each row that the scan has made.
	found map[[2]string]bool
}

// rescan replaces some entities' rows and histories, and leaves the rows stale. The caller holds the changing lock.
func (w *Watcher) rescan(ctx context.Context, list []entities.Entity) error {
	if len(list) == 0 {
		return nil
	}
	w.takeArrivals(true)
	defer w.takeArrivals(false)
	s := &scan{db: w.Store, watch: w.Roster().Narrowed(list), found: map[[2]string]bool{}}
	// The documents come in order of time, so batches of any size give the same observations.
	var batch []store.Item
	read, nextScoring := 0, 2*rescanChunk
	err := w.Store.Documents(ctx, func(doc *stream.Document) (err error) {
		// In a search for a whole list, the first stories show long before the end.
		if read++; read == nextScoring && len(list) > maxAdded {
			nextScoring *= 2
			w.Learner.RescoreSoon()
		}
		batch = append(batch, store.Item{Document: doc})
		if len(batch) == rescanChunk {
			batch, err = nil, s.search(ctx, batch)
		}
		return err
	})
	if err := cmp.Or(err, s.search(ctx, batch)); err != nil {
		return err
	}
	// The rows are listed before the new batches are taken, so a listed row that is then not found is not just too new.
	listed := make([]map[string]int64, len(list))
	for i, entity := range list {
		listed[i], err = w.Store.UndecidedRows(ctx, entity.ID)
		if err != nil {
			return err
		}
	}
	for range catchUps {
		if err := s.search(ctx, w.takeArrivals(true)...); err != nil {
			return err
		}
	}
	if err := s.dropUnfound(ctx, list, listed); err != nil {
		return err
	}
	return w.finishScan(ctx, s, list)
}

// takeArrivals returns the batches that were stored since the last call, and says whether to go on keeping them.
func (w *Watcher) takeArrivals(keep bool) [][]store.Item {
	w.ingesting.Lock()
	defer w.ingesting.Unlock()
	batches := w.arrivals
	w.arrivals, w.keepsArrivals = nil, keep
	return batches
}

// search observes batches one after the other, and stores their rows without scores.
func (s *scan) search(ctx context.Context, batches ...[]store.Item) error {
	for _, batch := range batches {
		observations, err := desk.ObserveItems(ctx, s.watch, &s.observer, batch, nil)
		if err != nil {
			return err
		}
		for chunk := range slices.Chunk(observations, rescanChunk) {
			err := s.db.Update(ctx, func(tx *store.Tx) error {
				for _, row := range desk.PutUnscored(tx, chunk, true) {
					s.found[[2]string{row.Entity, row.StreamID}] = true
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// dropUnfound deletes the listed rows of documents that no longer name their entity.
func (s *scan) dropUnfound(ctx context.Context, list []entities.Entity, listed []map[string]int64) error {
	var unfound []int64
	for i, entity := range list {
		for streamID, id := range listed[i] {
			if !s.found[[2]string{entity.ID, streamID}] {
				unfound = append(unfound, id)
			}
		}
	}
	for chunk := range slices.Chunk(unfound, rescanChunk) {
		err := s.db.Update(ctx, func(tx *store.Tx) error {
			for _, id := range chunk {
				tx.DropRow(id)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// finishScan takes the last batches, and stores the histories from which the next ingest goes on.
func (w *Watcher) finishScan(ctx context.Context, s *scan, list []entities.Entity) error {
	digests := make([]string, len(list))
	for i, entity := range list {
		digests[i] = w.Roster().Digest(entity.ID)
	}
	defer w.Learner.FollowVerdictsSoon()
	w.ingesting.Lock()
	defer w.ingesting.Unlock()
	if err := s.search(ctx, w.arrivals...); err != nil {
		return err
	}
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		for i, entity := range list {
			tx.PutHistory(entity.ID, s.observer.History(entity.ID))
			tx.SetSearched(entity.ID, digests[i])
			tx.Rejudge(entity.ID)
		}
		return nil
	})
}

// writingLock keeps out both the searches and the ingests.
type writingLock struct{ w *Watcher }

func (l writingLock) Lock() {
	l.w.changing.Lock()
	l.w.ingesting.Lock()
}

func (l writingLock) Unlock() {
	l.w.ingesting.Unlock()
	l.w.changing.Unlock()
}
