package desk

import (
	"context"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/desk/background"
	"github.com/citestream/citestream/internal/app/desk/store"
)

const (
	// MaxDays is the highest value of any setting that counts days.
	MaxDays = 36500
	day     = 24 * time.Hour
	// removalGrace is how long a removed entity keeps all its rows, in case the editor restores it.
	removalGrace = 7 * day
	// removalsSetting maps each removed entity to the time at which its removal was first noticed.
	removalsSetting = "removed_since"
	// expiredAtOnce limits the rows deleted in one transaction, so that a verdict never waits long.
	expiredAtOnce = 1000
)

// Expiry deletes old rows and documents, for the desks that take in rows without end.
type Expiry struct {
	desk *Desk
	// keep is how long a document that names no entity is kept.
	keep time.Duration
	due  background.Signal
	// writing is held while rows and documents are deleted.
	writing sync.Locker
	// keysChecked is when the keys of old items were last looked through.
	keysChecked time.Time
}

// NewExpiry returns a desk's Expiry. The lock must keep out whatever reads stored documents in order to write rows.
func NewExpiry(d *Desk, keep time.Duration, writing sync.Locker) *Expiry {
	return &Expiry{desk: d, keep: keep, due: background.NewSignal(), writing: writing}
}

// Days returns how long rows without a verdict are kept. Zero means for ever.
func (e *Expiry) Days(ctx context.Context) (days int, err error) {
	err = e.desk.Store.Get(ctx, store.ExpirySetting, &days)
	return days, err
}

// SetDays saves the setting, and has the background task apply it.
func (e *Expiry) SetDays(ctx context.Context, days int) error {
	if days < 0 || days > MaxDays {
		return Refusef("the days must be from 0, which is for ever, to %d", MaxDays)
	}
	defer e.due.Raise()
	return e.desk.Store.Put(ctx, store.ExpirySetting, days)
}

// Run deletes what has expired once an hour, until the context ends.
func (e *Expiry) Run(ctx context.Context) {
	background.Repeat(ctx, "expiry", time.Hour, e.due, func(ctx context.Context) error { return e.ExpireAt(ctx, time.Now()) })
}

// ExpireAt deletes what has expired by a time.
func (e *Expiry) ExpireAt(ctx context.Context, now time.Time) error {
	days, err := e.Days(ctx)
	if err != nil {
		return err
	}
	longRemoved, err := e.longRemoved(ctx, now)
	if err != nil {
		return err
	}
	steps := []func(*store.Tx) int{func(tx *store.Tx) int {
		tx.Expire(now.Add(-e.keep))
		return 0
	}}
	if days > 0 {
		steps = append(steps, func(tx *store.Tx) int { return tx.ExpireRows(now.AddDate(0, 0, -days), expiredAtOnce) })
		for _, entity := range longRemoved {
			steps = append(steps, func(tx *store.Tx) int { return tx.ExpireEntity(entity, expiredAtOnce) })
		}
	}
	expired := 0
	for _, step := range steps {
		for count := expiredAtOnce; count == expiredAtOnce; expired += count {
			e.writing.Lock()
			err := e.desk.Store.Update(ctx, func(tx *store.Tx) error {
				count = step(tx)
				return nil
			})
			e.writing.Unlock()
			if err != nil {
				return err
			}
		}
	}
	if expired > 0 {
		zerolog.Ctx(ctx).Info().Int("rows", expired).Int("expire_days", days).Msg("deleted old rows that had no verdict")
	}
	if now.Sub(e.keysChecked) >= day {
		if err := e.desk.Store.ForgetKeys(ctx, now); err != nil {
			return err
		}
		e.keysChecked = now
	}
	return e.desk.Store.Shrink(ctx)
}

// longRemoved returns the entities that were removed at least removalGrace ago. It also records the time for newly removed ones.
func (e *Expiry) longRemoved(ctx context.Context, now time.Time) (ids []string, err error) {
	before, since := map[string]time.Time{}, map[string]time.Time{}
	if err := e.desk.Store.Get(ctx, removalsSetting, &before); err != nil {
		return nil, err
	}
	for id, record := range e.desk.Roster().records {
		if record.Removed == "" {
			continue
		}
		since[id] = now
		if earlier, known := before[id]; known {
			since[id] = earlier
		}
		if now.Sub(since[id]) >= removalGrace {
			ids = append(ids, id)
		}
	}
	return ids, e.desk.Store.Put(ctx, removalsSetting, since)
}
