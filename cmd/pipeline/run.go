package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/internal/app/kafka/kafkajob"
	"github.com/citestream/citestream/internal/app/sample"
	"github.com/citestream/citestream/trec"
)

type runCommand struct {
	job.InputFlags `embed:""`
	job.TrainFlags `embed:""`

	Out string `default:"out" placeholder:"DIR" help:"The folder for the runs, the models, the metrics and the report (default: out)."`

	job.RunFlags   `embed:""`
	cli.SweepFlags `embed:""`
	NoWiki         bool `group:"Entities" help:"Fetch no profiles, whatever the other flags or the environment say."`

	Kafka kafkajob.PipelineFlags `embed:""`
}

func (*runCommand) Help() string {
	return "Reads the documents once, trains a model for each scenario on the training period, scores the test period, and " +
		"evaluates both runs. Without any input it uses a small invented sample." + `

Examples:

	pipeline run
	pipeline run --brokers localhost:9092
	pipeline run --docs news/ --entities entities.jsonl --judgments judgments.tsv --train-until 2012-01-01 --out out`
}

func (c *runCommand) Run(ctx context.Context) error {
	pipeline := job.Pipeline{Dir: c.Out, RunFlags: c.RunFlags, Skipped: c.Summary}
	if c.Out == "-" {
		return cli.Usagef("--out names a folder; scorer run can write a run to standard output")
	}
	err := cli.CheckOutputs([]string{c.Out}, append(c.Paths(c.Judgments...), c.Features...)...)
	if err != nil {
		return err
	}
	var topics *trec.Topics
	pipeline.Settings, topics, err = c.Settings()
	if err != nil {
		return err
	}
	if topics != nil {
		pipeline.TopicSet = cmp.Or(pipeline.TopicSet, topics.SetID)
	}
	if len(c.Docs)+len(c.Entities)+len(c.Judgments) == 0 {
		pipeline.Notes, err = c.useSample()
		if err != nil {
			return err
		}
	}
	files, err := c.Files(ctx)
	if err != nil {
		return err
	}
	files.OnNamed = pipeline.KeepText
	pipeline.Inputs, err = c.Inputs(&c.TrainFlags)
	if err != nil {
		return err
	}
	if c.NoWiki {
		c.FetchNothing()
	}
	watch, err := c.Watchlist(ctx)
	if err != nil {
		return err
	}
	pipeline.TakeTopicSet(watch)
	pipeline.Training, err = c.Training(watch, c.Handler(ctx))
	if err != nil {
		return err
	}
	pipeline.Options.AnyUp = c.AnyUp
	if len(c.Kafka.Brokers) > 0 {
		if err := c.NotOverKafka(nil); err != nil {
			return err
		}
		return c.Kafka.Run(ctx, &pipeline, files, os.Stdout)
	}
	if err := c.ForTraining(ctx, &files, &c.InputFlags, pipeline.Training, true); err != nil {
		return err
	}
	pipeline.MissingFeatures = files.MissingFeatures
	local := job.NewLocal(files, pipeline.InTest)
	defer local.Close()
	return pipeline.Run(ctx, local, os.Stdout)
}

// useSample writes the sample where the user can read it, and points the flags at it.
func (c *runCommand) useSample() (notes []string, err error) {
	dir := filepath.Join(c.Out, "sample")
	files, err := sample.Write(dir)
	c.Docs, c.Entities, c.Judgments = []string{files.Documents}, []string{files.Entities}, []string{files.Judgments}
	if c.TrainUntil.IsZero() {
		c.TrainUntil.Time = sample.TrainUntil
	}
	return []string{sample.Note + " Its files are in " + dir + "."}, err
}
