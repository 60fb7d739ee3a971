package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/resolver"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/entityid"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/psvm"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// maxUnjudgedHeld is how many unjudged observations may build up before they are thinned to a sample.
const maxUnjudgedHeld = 8 * filter.MaxUnjudged

// Training gathers a stream's judged observations, and fits models to them. Its memory grows with the number of
// judgments, not with the length of the stream.
type Training struct {
	Watch *filter.Watchlist
	// Judgments may refer to documents by the user's own ids until Gather has run.
	Judgments []trec.Judgment
	Options   filter.TrainOptions
	// Refine corrects an existing model instead of training a new one: Options.Base if it is set, or else the built-in
	// model.
	Refine    bool
	OnProblem input.Handler

	judged, unjudged []filter.Observation
}

// Hooks let a job see more of the stream while Training gathers. Either may be nil.
type Hooks struct {
	// JudgedDocument gets each document that is judged, and the ids of the entities it is judged for.
	JudgedDocument func(doc *stream.Document, entities []string)
	Observations   func([]filter.Observation) error
}

// Gather reads the stream once. It keeps the observations to train on, and gives the judgments stream ids.
func (t *Training) Gather(ctx context.Context, reader ObservationReader, hooks Hooks) (batching.Counts, error) {
	entityid.Respell(t.Judgments, t.Watch.IDs())
	judgedIDs := resolver.New(t.Judgments)
	onDocument := func(doc *stream.Document) {
		if entities := judgedIDs.Observe(doc.StreamID, doc.ID, doc.URL); len(entities) > 0 && hooks.JudgedDocument != nil {
			hooks.JudgedDocument(doc, entities)
		}
	}
	named := namedEntities{}
	counts, err := reader.Observe(ctx, t.Watch, onDocument, func(observations []filter.Observation) error {
		named.add(observations)
		for _, o := range observations {
			switch judged := slices.Contains(judgedIDs.Observe(o.StreamID, o.DocumentID, o.URL), o.Entity); {
			case !t.Watch.InTraining(o.Entity, o.Time, t.Options.Until):
			case judged:
				t.judged = append(t.judged, o)
			case t.Options.Learner == filter.SelfTrainingSVM:
				t.unjudged = append(t.unjudged, o)
				if len(t.unjudged) > maxUnjudgedHeld {
					t.unjudged = filter.SampleUnjudged(t.unjudged)
				}
			}
		}
		if hooks.Observations == nil {
			return nil
		}
		return hooks.Observations(observations)
	})
	if err == nil {
		named.warn(ctx, t.Watch)
		t.Judgments, err = judgedIDs.Resolve(t.OnProblem)
	}
	return counts, err
}

// Fit trains a model for each scenario from what was gathered.
func (t *Training) Fit(ctx context.Context, scenarios ...filter.Scenario) ([]*filter.Model, error) {
	progress := cli.StartProgress(ctx, "training")
	opts := t.Options
	opts.Progress = func(scenario filter.Scenario, done, total int) {
		progress.Set(slices.Index(scenarios, scenario)*total+done, len(scenarios)*total)
	}
	models, err := t.fit(ctx, opts, scenarios)
	progress.Stop()
	for _, model := range models {
		if len(t.Judgments) > 0 {
			logModel(ctx, model.Info())
		}
	}
	return models, err
}

func (t *Training) fit(ctx context.Context, opts filter.TrainOptions, scenarios []filter.Scenario) ([]*filter.Model, error) {
	if !t.Refine || opts.Base != nil {
		return filter.Train(ctx, t.Watch, slices.Concat(t.judged, t.unjudged), t.Judgments, opts, scenarios...)
	}
	var models []*filter.Model
	for _, scenario := range scenarios {
		var err error
		opts.Base, err = filter.Builtin(scenario)
		if err != nil {
			return nil, err
		}
		refined, err := filter.Train(ctx, t.Watch, t.judged, t.Judgments, opts, scenario)
		if err != nil {
			return nil, err
		}
		models = append(models, refined...)
	}
	return models, nil
}

func logModel(ctx context.Context, info filter.Info) {
	log := zerolog.Ctx(ctx).With().Str("scenario", string(info.Scenario)).Logger()
	log.Info().Int("rows", info.Training.Rows).Int("positives", info.Training.Positives).
		Int("positives_without_candidate", info.Training.MissedPositives).Int("cutoff", info.Cutoff).
		Msg("trained " + describeModel(info))
	if len(info.Trials) == 0 && info.Refines == "" {
		log.Warn().Msg("too few judgments to choose settings or to calibrate, so the defaults stand; --refine makes more of a few")
	}
	if info.Learner == filter.SelfTrainingSVM && info.Training.Unjudged == 0 {
		log.Warn().Msg("every candidate of the training period is judged, so us-svm had no unlabelled rows")
	}
	if info.Solver.Stop == psvm.IterationLimit {
		log.Warn().Msg("the solver stopped at its iteration limit, short of the optimum; a lower --cost helps")
	}
}

func describeModel(info filter.Info) string {
	text := fmt.Sprintf("%s with C = %.3g, γ = %.3g", info.Learner.Title(), info.Params.C, info.Params.Gamma)
	if sampling := info.Params.Sampling; info.Solver.Pairs > 0 {
		text += fmt.Sprintf(", C′ = %.3g, %d %s pairs", cmp.Or(info.Params.PairC, info.Params.C), info.Solver.Pairs, sampling.Sampler)
		if sampling.WithinGroup {
			text += " within entities"
		}
	}
	return text
}

// InTest reports whether a time is in an entity's test period.
func (t *Training) InTest(entity string, at time.Time) bool {
	return !at.Before(t.Watch.TrainUntil(entity, t.Options.Until))
}

// testSettings completes the settings of an evaluation with a scenario and the test period.
func (t *Training) testSettings(settings cutoff.Settings, scenario filter.Scenario) cutoff.Settings {
	settings.Positive, settings.Since = scenario.Level(), t.Options.Until
	for _, id := range t.Watch.IDs() {
		if own := t.Watch.TrainUntil(id, time.Time{}); !own.IsZero() {
			if settings.EntitySince == nil {
				settings.EntitySince = map[string]time.Time{}
			}
			settings.EntitySince[id] = own
		}
	}
	return settings
}
