package desk

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/background"
	"github.com/citestream/citestream/internal/app/desk/learning"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// The names under which a Learner keeps its state in the settings table.
const (
	// modelsSetting is a list of encoded models in the order of filter.Scenarios, with null for a base model.
	modelsSetting      = "models"
	retrainingsSetting = "retrainings"
)

const (
	retrainingsKept = 10
	// maxRetrainingWait is how long a round of the teach queue waits for a retraining, and retrainingPoll how often it checks.
	maxRetrainingWait = 2 * time.Second
	retrainingPoll    = 20 * time.Millisecond
)

// Learner owns a desk's models. It retrains them on the editor's judgments, and keeps the rows' scores current.
type Learner struct {
	// Base holds the models from before any judgment.
	Base Models

	desk   *Desk
	active atomic.Pointer[activeModels]
	// history lists the last retrainings, the latest first.
	history atomic.Pointer[[]Retraining]

	retrainDue, rescoreDue, verdictsDue background.Signal
	// training is set before requested is cleared, so that a requested retraining never appears to be over early.
	requested, training atomic.Bool
	// rescoring counts the long rescorings that are under way.
	rescoring atomic.Int32
	verdicts  verdictClock
	// correcting is held while the next active models are made from the current ones. No verdict or ingest needs it.
	correcting sync.Mutex
}

// Retraining describes one attempt to learn from the judgments.
type Retraining struct {
	Time    time.Time         `json:"time"`
	Judged  int               `json:"judged"`
	Results []learning.Result `json:"results,omitempty"`
	Error   string            `json:"error,omitempty"`
}

// Replaced reports whether a new model took over.
func (r Retraining) Replaced() bool {
	return slices.ContainsFunc(r.Results, func(result learning.Result) bool { return result.Outcome == learning.Replaced })
}

// Learning is the state of the models.
type Learning struct {
	// Busy means that a retraining, with its rescoring, is under way.
	Busy   bool          `json:"busy"`
	Models []filter.Info `json:"-"`
	// Retrainings are the last few, the latest first.
	Retrainings []Retraining `json:"retrainings"`
}

// Learning returns the state of the models. It is empty for a desk that has none.
func (d *Desk) Learning() Learning {
	state := Learning{Retrainings: []Retraining{}}
	if !d.CanLearn() {
		return state
	}
	state.Busy = d.Learner.busy()
	trained := d.Learner.active.Load().trained
	for _, scenario := range filter.Scenarios() {
		state.Models = append(state.Models, trained[scenario].Info())
	}
	state.Retrainings = append(state.Retrainings, *d.Learner.history.Load()...)
	return state
}

// newLearner restores the retrained models. One that was trained from another base model is dropped, and trained again.
func newLearner(ctx context.Context, d *Desk, base Models) (*Learner, error) {
	var saved [][]byte
	var history []Retraining
	if err := cmp.Or(d.Store.Get(ctx, modelsSetting, &saved), d.Store.Get(ctx, retrainingsSetting, &history)); err != nil {
		return nil, err
	}
	l := &Learner{
		Base: base, desk: d,
		retrainDue: background.NewSignal(), rescoreDue: background.NewSignal(), verdictsDue: background.NewSignal(),
	}
	l.history.Store(&history)
	trained := maps.Clone(base)
	for i, scenario := range filter.Scenarios() {
		if base[scenario] == nil {
			return nil, fmt.Errorf("there is no model for the %s scenario", scenario)
		}
		if i >= len(saved) || saved[i] == nil {
			continue
		}
		model, err := filter.DecodeModel(bytes.NewReader(saved[i]))
		if err == nil && model.Info().Refines == base[scenario].Info().ID {
			trained[scenario] = model
			continue
		}
		zerolog.Ctx(ctx).Info().Str("scenario", string(scenario)).Msg("the model has changed, and will learn from your judgments again")
		l.requested.Store(true)
	}
	active, err := l.prepare(ctx, trained)
	if err != nil {
		return nil, err
	}
	l.active.Store(active)
	return l, nil
}

// prepare corrects the identity estimates of trained models with all judgments.
func (l *Learner) prepare(ctx context.Context, trained Models) (*activeModels, error) {
	judged, err := l.desk.Store.Judged(ctx)
	if err != nil {
		return nil, err
	}
	corrected, err := trained.corrected(l.desk.Roster().Watchlist, judged)
	return &activeModels{trained: trained, corrected: corrected, byEntity: map[string]Models{}}, err
}

// run retrains and rescores in the background, until the context ends.
func (l *Learner) run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { background.Repeat(ctx, "retraining", time.Minute, l.retrainDue, l.retrainIfDue) })
	tasks.Go(func() { background.Repeat(ctx, "following the verdicts", time.Minute, l.verdictsDue, l.FollowVerdicts) })
	tasks.Go(func() {
		background.Repeat(ctx, "rescoring", time.Hour, l.rescoreDue, func(ctx context.Context) error { return l.Rescore(ctx, "") })
	})
	tasks.Wait()
}

// Retrain starts a retraining in the background.
func (l *Learner) Retrain() {
	l.requested.Store(true)
	l.retrainDue.Raise()
}

func (l *Learner) busy() bool { return l.requested.Load() || l.training.Load() }

// isDue reports whether a round has been judged since the last retraining.
func (l *Learner) isDue(totals store.Totals) bool {
	before := 0
	if history := *l.history.Load(); len(history) > 0 {
		before = history[0].Judged
	}
	return totals.Judged >= before+learning.Round && totals.HeldOut >= learning.MinHeldOut
}

// awaitRetraining waits briefly for a retraining that is due or under way, so
// that the next round asks about the rows that the new models are unsure of.
func (l *Learner) awaitRetraining(ctx context.Context) error {
	totals, err := l.desk.Store.Totals(ctx)
	deadline := time.Now().Add(maxRetrainingWait)
	for err == nil && (l.isDue(totals) || l.busy()) && time.Now().Before(deadline) {
		time.Sleep(retrainingPoll)
		err = ctx.Err()
	}
	return err
}

func (l *Learner) retrainIfDue(ctx context.Context) error {
	totals, err := l.desk.Store.Totals(ctx)
	if err != nil || !l.requested.Load() && !l.isDue(totals) {
		return err
	}
	l.training.Store(true)
	defer l.training.Store(false)
	l.requested.Store(false)

	next, results, err := l.train(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	attempt := Retraining{Time: time.Now().UTC(), Judged: totals.Judged, Results: results}
	if err != nil {
		next, attempt.Error = l.active.Load().trained, err.Error()
	}
	history := append([]Retraining{attempt}, *l.history.Load()...)
	if err := l.adopt(ctx, next, history[:min(len(history), retrainingsKept)]); err != nil {
		return err
	}
	return l.Rescore(ctx, "")
}

// train retrains each scenario's model, and returns whichever of the old and the new one is to be used.
func (l *Learner) train(ctx context.Context) (Models, []learning.Result, error) {
	rows, err := l.desk.Store.Judged(ctx)
	if err != nil {
		return nil, nil, err
	}
	var examples []learning.Example
	for _, row := range rows {
		examples = append(examples, learning.Example{Observation: *row.Observation, Level: *row.Level, HeldOut: row.HeldOut})
	}
	watch := filter.NewWatchlist(l.desk.Roster().judgedIn(rows))
	current, next := l.active.Load().trained, Models{}
	var results []learning.Result
	for _, scenario := range filter.Scenarios() {
		model, result, err := learning.Retrain(ctx, watch, l.Base[scenario], current[scenario], examples)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", scenario, err)
		}
		if scenario == filter.Central && result.Outcome == learning.Replaced {
			if silent, err := l.recommendsTooLittle(ctx, model); err != nil {
				return nil, nil, err
			} else if silent {
				model, result.Outcome = current[scenario], learning.RecommendsTooLittle
			}
		}
		next[scenario] = model
		results = append(results, result)
		zerolog.Ctx(ctx).Info().Str("scenario", string(scenario)).Str("outcome", string(result.Outcome)).
			Int("judgments", len(rows)).Msg("retrained")
	}
	return next, results, nil
}

// recommendsTooLittle reports whether a Central model recommends fewer than half as many of the best open stories as the base
// model does. Most verdicts are rejections, so a model that recommends nothing may well have the least error on them.
func (l *Learner) recommendsTooLittle(ctx context.Context, model *filter.Model) (bool, error) {
	const sample = 200
	rows, err := l.desk.Store.List(ctx, store.Query{Boxes: []store.Box{store.ToReview}, Order: store.ByCentral, Limit: sample})
	if err != nil {
		return false, err
	}
	watch := l.desk.settledRoster().Watchlist
	recommended := func(m *filter.Model) int {
		return len(slices.DeleteFunc(m.ScoreAll(watch, observationsOf(rows)), func(s filter.Score) bool { return !s.Recommended }))
	}
	return 2*recommended(model) < recommended(l.Base[filter.Central]), nil
}

// adopt saves trained models with the history of retrainings, and makes them the active ones.
func (l *Learner) adopt(ctx context.Context, trained Models, history []Retraining) error {
	saved := make([][]byte, len(trained))
	for i, scenario := range filter.Scenarios() {
		if trained[scenario] == l.Base[scenario] {
			continue
		}
		var encoded bytes.Buffer
		if err := trained[scenario].Encode(&encoded); err != nil {
			return err
		}
		saved[i] = encoded.Bytes()
	}
	l.correcting.Lock()
	defer l.correcting.Unlock()
	active, err := l.prepare(ctx, trained)
	if err != nil {
		return err
	}
	l.desk.publishing.Lock()
	defer l.desk.publishing.Unlock()
	err = l.desk.Store.Update(ctx, func(tx *store.Tx) error {
		tx.Set(modelsSetting, saved)
		tx.Set(retrainingsSetting, history)
		return nil
	})
	if err == nil {
		l.active.Store(active)
		l.history.Store(&history)
	}
	return err
}
