package kafkajob

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/internal/app/kafka"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/trec"
)

// CollectFlags are those of scorer collect.
type CollectFlags struct {
	Out             string          `required:"" placeholder:"RUN" help:"The TREC run file to write: compressed if it ends in .gz, - for standard output."`
	Scenario        filter.Scenario `placeholder:"S" help:"The scenario to write, if rank scored both: central or central+relevant."`
	Since           cli.Time        `placeholder:"TIME" help:"Write only documents from this time on."`
	broker.Flags    `embed:""`
	kafka.ReadFlags `embed:""`
	job.RunFlags    `embed:""`
}

// Collect writes the scores topic as a run file.
func (f *CollectFlags) Collect(ctx context.Context) error {
	out, err := atomicfile.Create(f.Out)
	if err != nil {
		return err
	}
	defer out.Discard()
	cluster, err := broker.Open(ctx, f.Flags)
	if err != nil {
		return err
	}
	defer cluster.Close()
	run, used := job.NewRun(), map[string]bool{}
	defer run.Reset()
	scoring, err := kafka.ReadScores(ctx, cluster, f.ReadFlags, func(score kafka.Score) error {
		if f.Scenario != "" && score.Scenario != f.Scenario || score.Time.Before(f.Since.Time) {
			return nil
		}
		used[score.Model] = true
		return run.Add(score.Row())
	})
	if err != nil {
		return err
	}
	model, err := f.headerModel(cluster, scoring.Models, used)
	if err != nil {
		return err
	}
	if err := f.checkScoring(ctx, scoring, model); err != nil {
		return err
	}
	rows := 0
	if err := run.Write(out, f.RunFlags, model, func(trec.Row) { rows++ }); err != nil {
		return err
	}
	if err := out.Commit(); err != nil {
		return err
	}
	log := zerolog.Ctx(ctx)
	if len(used) > 1 {
		log.Warn().Strs("models", slices.Sorted(maps.Keys(used))).Msg("the scores come from several models; the header names the latest")
	}
	if rows == 0 {
		log.Warn().Msg("the run is empty: check the entities' names, and --since here and in scorer rank")
	}
	log.Info().Int("rows", rows).Int("repeats", run.Repeats).Str("scenario", string(model.Scenario)).Msg("wrote " + f.Out)
	return nil
}

// checkScoring reports scores that the user would expect and that no worker wrote: a worker lacked the scenario, or the
// newest model came too late to score anything.
func (f *CollectFlags) checkScoring(ctx context.Context, scoring *kafka.Scoring, model filter.Info) error {
	log := zerolog.Ctx(ctx)
	if scoring.Lacks(model.Scenario) {
		lack := fmt.Sprintf("a rank worker with no model for %s took part of the input, so scores are missing", model.Scenario)
		if !f.AcceptLoss {
			return fmt.Errorf("%s: give each worker all the models under a new --topic-prefix, or go on with --accept-loss", lack)
		}
		log.Warn().Msg(lack)
	}
	newest := model
	for _, other := range scoring.Models {
		if other.Scenario == model.Scenario {
			newest = other
		}
	}
	if newest.ID != model.ID {
		log.Warn().Str("model", newest.ID).
			Msg("rank's latest model gave none of these scores; to score the input again, use a new --topic-prefix")
	}
	return nil
}

// headerModel returns the latest model that gave one of the scores.
func (f *CollectFlags) headerModel(cluster *broker.Cluster, models []filter.Info, used map[string]bool) (filter.Info, error) {
	models = slices.DeleteFunc(slices.Clone(models), func(model filter.Info) bool {
		return f.Scenario != "" && model.Scenario != f.Scenario || len(used) > 0 && !used[model.ID]
	})
	if len(models) == 0 {
		return filter.Info{}, fmt.Errorf("%s has no scores for this scenario: run scorer rank with a model for it, "+
			"under a new --topic-prefix if rank has already run", cluster.Name(broker.Scores))
	}
	latest := models[len(models)-1]
	if slices.ContainsFunc(models, func(model filter.Info) bool { return model.Scenario != latest.Scenario }) {
		return latest, cli.Usagef("%s has scores for both scenarios: choose one with --scenario", cluster.Name(broker.Scores))
	}
	return latest, nil
}
