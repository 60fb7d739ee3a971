package desk

import (
	"context"
	"maps"
	"sync/atomic"
	"time"

	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/trec"
)

const (
	// maxVerdictWait is how long after a verdict a list waits for the scores to follow it, and verdictPoll how often it checks.
	maxVerdictWait = 2 * time.Second
	verdictPoll    = 2 * time.Millisecond
	// A page waits only for briefVerdictWait, unless stories may sink. Other verdicts change few scores, and those little.
	briefVerdictWait = 10 * time.Millisecond
)

// verdictClock holds times in epoch nanoseconds.
type verdictClock struct {
	// given is that of the last verdict, and sinking that of the last which gave or took back the level Garbage.
	given, sinking atomic.Int64
	// followed is the time up to which the scores follow the verdicts.
	followed atomic.Int64
}

// DecideAs changes a row's verdict, which is on the disk when it returns. The entity's rows are rescored in the background.
func (d *Desk) DecideAs(ctx context.Context, by store.Actor, id int64, change func(*store.Verdict),
) (before, after store.Verdict, err error) {
	before, after, err = d.Store.DecideAs(ctx, by, id, change)
	if err != nil || !d.CanLearn() {
		return before, after, err
	}
	isGarbage := func(v store.Verdict) bool { return v.Level != nil && *v.Level == trec.Garbage }
	now := time.Now().UnixNano()
	d.Learner.verdicts.given.Store(now)
	if isGarbage(before) != isGarbage(after) {
		d.Learner.verdicts.sinking.Store(now)
	}
	d.Learner.FollowVerdictsSoon()
	d.Learner.retrainDue.Raise()
	return before, after, nil
}

// FollowVerdictsSoon has the background task call FollowVerdicts.
func (l *Learner) FollowVerdictsSoon() { l.verdictsDue.Raise() }

// AwaitScores waits briefly until the scores follow all verdicts so far, and reports whether they do.
func (d *Desk) AwaitScores(ctx context.Context) bool {
	return !d.CanLearn() || d.Learner.verdicts.await(ctx, d.Learner.verdicts.given.Load(), maxVerdictWait)
}

// AwaitPageScores is AwaitScores for a page, which an editor is waiting for.
func (d *Desk) AwaitPageScores(ctx context.Context) {
	if d.CanLearn() {
		clock := &d.Learner.verdicts
		clock.await(ctx, clock.sinking.Load(), maxVerdictWait)
		clock.await(ctx, clock.given.Load(), briefVerdictWait)
	}
}

func (c *verdictClock) await(ctx context.Context, verdict int64, patience time.Duration) bool {
	for c.followed.Load() < verdict {
		if ctx.Err() != nil || time.Since(time.Unix(0, verdict)) > patience {
			return false
		}
		time.Sleep(verdictPoll)
	}
	return true
}

// giveWay pauses a long rescoring that has just worked for some time, if an editor is giving verdicts and no story may sink.
func (c *verdictClock) giveWay(worked time.Duration) {
	const active, restPerWork, longestRest = time.Second, 3, 300 * time.Millisecond
	if time.Since(time.Unix(0, c.given.Load())) < active && c.followed.Load() >= c.sinking.Load() {
		time.Sleep(min(restPerWork*worked, longestRest))
	}
}

// FollowVerdicts corrects the identity estimates of the entities whose judgments have changed, and rescores their rows.
func (l *Learner) FollowVerdicts(ctx context.Context) error {
	defer l.verdicts.followed.Store(l.verdicts.given.Load())
	rejudged, err := l.desk.Store.Rejudged(ctx)
	if err != nil {
		return err
	}
	for entity, changes := range rejudged {
		if err := l.followJudgments(ctx, entity, changes); err != nil {
			return err
		}
	}
	return nil
}

// followJudgments rescores all of an entity's rows with its judgments. A judgment changes few scores, so the rows are not made
// stale, which would write each twice. Instead the entity stays rejudged until the end, and after a crash this starts again.
func (l *Learner) followJudgments(ctx context.Context, entity string, changes int) error {
	if err := l.applyJudgments(ctx, entity); err != nil {
		return err
	}
	err := l.rescore(ctx, false, func(_ Scorer, before int64) ([]store.Row, error) {
		return l.desk.Store.ToRescore(ctx, entity, before, scoredAtOnce)
	})
	if err != nil {
		return err
	}
	return l.desk.Store.Update(ctx, func(tx *store.Tx) error {
		tx.Followed(entity, changes)
		return nil
	})
}

// applyJudgments corrects an entity's identity estimate with its judgments.
func (l *Learner) applyJudgments(ctx context.Context, entity string) error {
	l.correcting.Lock()
	defer l.correcting.Unlock()
	judged, err := l.desk.Store.JudgedFor(ctx, entity)
	if err != nil {
		return err
	}
	next := *l.active.Load()
	next.byEntity = maps.Clone(next.byEntity)
	next.byEntity[entity], err = next.trained.corrected(l.desk.settledRoster().Watchlist, judged)
	if err == nil {
		l.desk.publishing.Lock()
		defer l.desk.publishing.Unlock()
		l.active.Store(&next)
	}
	return err
}
