package main

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/job"
)

type featuresCommand struct {
	job.InputFlags    `embed:""`
	Judgments         []string `sep:"none" placeholder:"FILE" help:"Judgments, for the level column. Features learn from those of the training period only. May repeat."`
	TrainUntil        cli.Time `placeholder:"TIME" help:"The exclusive end of the training period, for entities whose topics give them none."`
	AnyUp             bool     `help:"Give a pair that was judged several times its highest level, not its lowest."`
	cli.JudgmentFlags `embed:""`

	Out        string `required:"" placeholder:"FILE" help:"The table to write: compressed if it ends in .gz, - for standard output."`
	Format     string `enum:"auto,csv,libsvm" default:"auto" help:"One of ${enum}. Auto is libsvm for a name that ends in .libsvm, .svm or .svmlight."`
	Period     string `enum:"all,training,test" default:"all" help:"The candidates to write: ${enum}."`
	JudgedOnly bool   `help:"Leave out the candidates that have no judgment."`
}

func (*featuresCommand) Help() string {
	return `Writes a row for each candidate, with its stream id, entity, time, level and features, for other learners. Give
their scores back to trainer fit with --features.

Examples:

	trainer features --docs news/ --entities entities.jsonl --judgments judgments.tsv --train-until 2012-01-01 --out features.csv
	trainer features --docs news/ --entities entities.jsonl --judgments judgments.tsv ` +
		`--train-until 2012-01-01 --period training --judged-only --out train.libsvm`
}

func (c *featuresCommand) Run(ctx context.Context) error {
	defer c.LogSummary(ctx)
	if len(c.Judgments) == 0 && (c.JudgedOnly || c.AnyUp) {
		return cli.Usagef("--judged-only and --any-up need --judgments")
	}
	if err := cli.CheckOutputs([]string{c.Out}, c.Paths(c.Judgments...)...); err != nil {
		return err
	}
	files, err := c.Files(ctx)
	if err != nil {
		return err
	}
	training := &job.Training{OnProblem: c.Handler(ctx)}
	training.Options.Until, training.Options.AnyUp = c.TrainUntil.Time, c.AnyUp
	training.Watch, err = c.Watchlist(ctx)
	if err != nil {
		return err
	}
	for _, id := range training.Watch.IDs() {
		if (len(c.Judgments) > 0 || c.Period != "all") && training.Watch.TrainUntil(id, c.TrainUntil.Time).IsZero() {
			return cli.Usagef("missing flags: --train-until=TIME (%s has no training period of its own)", id)
		}
	}
	if len(c.Judgments) > 0 {
		training.Judgments, err = c.ReadJudgments(c.Judgments, training.OnProblem)
		if err != nil {
			return err
		}
		if err := training.Watch.CheckJudgments(training.Judgments, c.TrainUntil.Time); err != nil {
			return err
		}
	}
	export := job.FeatureExport{Training: training, Path: c.Out, LIBSVM: c.isLIBSVM(), JudgedOnly: c.JudgedOnly}
	export.Wanted = func(entity string, at time.Time) bool {
		return c.Period == "all" || training.InTest(entity, at) == (c.Period == "test")
	}
	return export.Run(ctx, files)
}

func (c *featuresCommand) isLIBSVM() bool {
	extension := strings.ToLower(filepath.Ext(strings.TrimSuffix(c.Out, ".gz")))
	return c.Format == "libsvm" || c.Format == "auto" && slices.Contains([]string{".libsvm", ".svm", ".svmlight"}, extension)
}
