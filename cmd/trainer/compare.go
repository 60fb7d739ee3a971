package main

import (
	"context"
	"os"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/job"
)

type compareCommand struct {
	job.InputFlags `embed:""`
	job.TrainFlags `embed:""`
	cli.SweepFlags `embed:""`
	Micro          bool   `group:"Evaluation" help:"Report micro averages, which suit entities with few judgments each."`
	Seed           uint64 `group:"Training" help:"The seed of the random pairs."`
}

func (*compareCommand) Help() string {
	return `Tunes and trains PSVM with 10 to 300 two-layer and random pairs, SVM, RankingSVM and SVM+ on the same features,
and evaluates each on the test period.

Example:

	trainer compare --docs news/ --entities entities.jsonl --judgments judgments.tsv --train-until 2012-01-01 --require-positives 0`
}

func (c *compareCommand) Run(ctx context.Context) error {
	defer c.LogSummary(ctx)
	comparison := job.Comparison{Micro: c.Micro, Seed: c.Seed}
	var err error
	comparison.Settings, _, err = c.Settings()
	if err != nil {
		return err
	}
	files, err := c.Files(ctx)
	if err != nil {
		return err
	}
	watch, err := c.Watchlist(ctx)
	if err != nil {
		return err
	}
	comparison.Training, err = c.Training(watch, c.Handler(ctx))
	if err != nil {
		return err
	}
	if c.Refine || c.Learner != filter.PSVM || comparison.Options.Pairs != nil {
		return cli.Usagef("compare sets the learner and the pairs itself: leave out --learner, --refine, --sampler, --pairs and --pair-cost")
	}
	comparison.Options.AnyUp = c.AnyUp
	if err := c.ForTraining(ctx, &files, &c.InputFlags, comparison.Training, true); err != nil {
		return err
	}
	comparison.OwnFeatures = len(c.Features) > 0
	local := job.NewLocal(files, comparison.InTest)
	defer local.Close()
	return comparison.Run(ctx, local, os.Stdout)
}
