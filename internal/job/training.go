package job

import (
	"context"
	"fmt"
	"slices"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/cli"
	"github.com/citestream/citestream/internal/input"
	"github.com/citestream/citestream/psvm"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// Training gathers a stream's judged observations, and fits models to them.
// Its memory follows the judgments, not the stream.
type Training struct {
	Watch *filter.Watchlist
	// Judgments may refer to documents by the user's own ids until Gather has run.
	Judgments []trec.Judgment
	Options   filter.TrainOptions
	// Refine corrects the built-in models, where Options has no Base.
	Refine    bool
	OnProblem input.Handler

	judged []filter.Observation
}

// Hooks let a job see more of the stream while Training gathers. Either may be nil.
type Hooks struct {
	// JudgedDocument gets each document that is judged, and the ids of the entities it is judged for.
	JudgedDocument func(doc *stream.Document, entities []string)
	Observations   func([]filter.Observation) error
}

// Gather reads the source once.
func (t *Training) Gather(ctx context.Context, source Source, hooks Hooks) (filter.Counts, error) {
	trec.Respell(t.Judgments, t.Watch.IDs())
	resolver := trec.NewResolver(t.Judgments)
	see := func(doc *stream.Document) {
		if entities := resolver.Observe(doc.StreamID, doc.ID, doc.URL); len(entities) > 0 && hooks.JudgedDocument != nil {
			hooks.JudgedDocument(doc, entities)
		}
	}
	counts, err := source.Observe(ctx, t.Watch, see, func(observations []filter.Observation) error {
		for _, o := range observations {
			if slices.Contains(resolver.Observe(o.StreamID, o.DocumentID, o.URL), o.Entity) && t.Watch.InTraining(o.Entity, o.Time, t.Options.Until) {
				t.judged = append(t.judged, o)
			}
		}
		if hooks.Observations == nil {
			return nil
		}
		return hooks.Observations(observations)
	})
	if err == nil {
		t.Judgments, err = resolver.Resolve(t.OnProblem)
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
		return filter.Train(ctx, t.Watch, t.judged, t.Judgments, opts, scenarios...)
	}
	var models []*filter.Model
	for _, scenario := range scenarios {
		var err error
		if opts.Base, err = filter.Builtin(scenario); err != nil {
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
	if info.Solver.Stop == psvm.IterationLimit {
		log.Warn().Msg("the solver stopped at its iteration limit, short of the optimum; a lower --cost helps")
	}
}

func describeModel(info filter.Info) string {
	text := fmt.Sprintf("%s with C = %.3g, γ = %.3g", info.Learner, info.Params.C, info.Params.Gamma)
	if sampling := info.Params.Sampling; info.Solver.Pairs > 0 {
		text += fmt.Sprintf(", C′ = %.3g, %d %s pairs", info.Params.PairC, info.Solver.Pairs, sampling.Sampler)
		if sampling.WithinGroup {
			text += " within entities"
		}
	}
	return text
}
