package main

import (
	"context"
	"slices"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/internal/app/kafka/kafkajob"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
)

type fitCommand struct {
	job.InputFlags `embed:""`
	job.TrainFlags `embed:""`
	Scenario       filter.Scenario `required:"" placeholder:"S" help:"What is worth citing: central or central+relevant."`
	Out            string          `required:"" placeholder:"MODEL" help:"The model file to write."`

	AnyUp    bool   `group:"Training" help:"Give a pair that was judged several times its highest level, not its lowest."`
	Base     string `group:"Training" placeholder:"MODEL" help:"Correct this model instead of starting afresh, as --refine does the built-in one."`
	Portable bool   `group:"Training" help:"Make a model for other streams and entities, like the built-in ones."`

	Kafka kafkajob.InputTopicFlags `embed:""`
}

func (*fitCommand) Help() string {
	return `Example:

	trainer fit --docs news/ --entities entities.jsonl --judgments judgments.tsv ` +
		`--train-until 2012-01-01 --scenario central --out central.model`
}

func (c *fitCommand) Run(ctx context.Context) error {
	defer c.LogSummary(ctx)
	if err := cli.CheckOutputs([]string{c.Out}, slices.Concat(c.Paths(c.Judgments...), c.Features, []string{c.Base})...); err != nil {
		return err
	}
	reader, err := c.Kafka.Reader(ctx, &c.InputFlags)
	if err != nil {
		return err
	}
	training, err := c.training(ctx)
	if err != nil {
		return err
	}
	if files, isFiles := reader.(job.Files); isFiles {
		err = c.ForTraining(ctx, &files, &c.InputFlags, training, false)
		reader = files
	} else {
		err = c.NotOverKafka(training.Options.Base)
	}
	if err != nil {
		return err
	}
	out, err := atomicfile.Create(c.Out)
	if err != nil {
		return err
	}
	defer out.Discard()
	if _, err := training.Gather(ctx, reader, job.Hooks{}); err != nil {
		return err
	}
	models, err := training.Fit(ctx, c.Scenario)
	if err != nil {
		return err
	}
	if err := models[0].Encode(out); err != nil {
		return err
	}
	if err := out.Commit(); err != nil {
		return err
	}
	zerolog.Ctx(ctx).Info().Msg("wrote " + c.Out)
	return nil
}

func (c *fitCommand) training(ctx context.Context) (*job.Training, error) {
	watch, err := c.Watchlist(ctx)
	if err != nil {
		return nil, err
	}
	c.Refine = c.Refine || c.Base != ""
	if c.Refine && c.Portable {
		return nil, cli.Usagef("--portable starts afresh: leave out --refine and --base")
	}
	training, err := c.Training(watch, c.Handler(ctx))
	if err != nil {
		return nil, err
	}
	training.Options.AnyUp, training.Options.Portable = c.AnyUp, c.Portable
	if c.Base != "" {
		training.Options.Base, err = (&job.ModelFlags{Model: c.Base, Scenario: c.Scenario}).LoadModel()
	}
	return training, err
}
