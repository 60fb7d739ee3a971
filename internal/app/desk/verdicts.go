package desk

import (
	"context"
	"maps"
	"time"

	"github.com/citestream/citestream/internal/app/desk/store"
)

const (
	// maxVerdictWait is how long a list waits for the scores to follow the verdicts before it, and verdictPoll how often it checks.
	maxVerdictWait = 2 * time.Second
	verdictPoll    = 2 * time.Millisecond
)

// Decide changes a row's verdict, which is on the disk when it returns. The entity's rows are rescored in the background.
func (d *Desk) Decide(ctx context.Context, id int64, change func(*store.Verdict)) (before, after store.Verdict, err error) {
	before, after, err = d.Store.Decide(ctx, id, change)
	if err == nil && d.CanLearn() {
		d.Learner.FollowVerdictsSoon()
		d.Learner.retrainDue.Raise()
	}
	return before, after, err
}

// FollowVerdictsSoon has the background task call FollowVerdicts.
func (l *Learner) FollowVerdictsSoon() {
	l.verdicts.Add(1)
	l.verdictsDue.Raise()
}

// AwaitScores waits briefly until the scores follow all verdicts so far, and reports whether they do.
func (d *Desk) AwaitScores(ctx context.Context) bool {
	if !d.CanLearn() {
		return true
	}
	wanted, deadline := d.Learner.verdicts.Load(), time.Now().Add(maxVerdictWait)
	for d.Learner.followed.Load() < wanted {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
		time.Sleep(verdictPoll)
	}
	return true
}

// FollowVerdicts corrects the identity estimates of the entities whose judgments have changed, and rescores their rows.
func (l *Learner) FollowVerdicts(ctx context.Context) error {
	defer l.followed.Store(l.verdicts.Load())
	rejudged, err := l.desk.Store.Rejudged(ctx)
	if err != nil {
		return err
	}
	for entity, changes := range rejudged {
		if err := l.applyJudgments(ctx, entity, changes); err != nil {
			return err
		}
		if err := l.Rescore(ctx, entity); err != nil {
			l.RescoreSoon()
			return err
		}
	}
	return nil
}

// applyJudgments corrects an entity's identity estimate with its judgments, and makes its rows stale.
func (l *Learner) applyJudgments(ctx context.Context, entity string, changes int) error {
	l.correcting.Lock()
	defer l.correcting.Unlock()
	judged, err := l.desk.Store.JudgedFor(ctx, entity)
	if err != nil {
		return err
	}
	next := *l.active.Load()
	next.byEntity = maps.Clone(next.byEntity)
	next.byEntity[entity], err = next.trained.corrected(l.desk.settledRoster().Watchlist, judged)
	if err != nil {
		return err
	}
	return l.publish(ctx, &next, func(tx *store.Tx) { tx.ApplyJudgments(entity, changes) })
}

// publish makes models the active ones, together with a change to the database. The caller holds the correcting lock.
func (l *Learner) publish(ctx context.Context, models *activeModels, change func(*store.Tx)) error {
	l.desk.publishing.Lock()
	defer l.desk.publishing.Unlock()
	err := l.desk.Store.Update(ctx, func(tx *store.Tx) error {
		change(tx)
		return nil
	})
	if err == nil {
		l.active.Store(models)
	}
	return err
}
