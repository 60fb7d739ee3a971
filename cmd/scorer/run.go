package main

import (
	"context"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/job"
)

type runCommand struct {
	job.InputFlags   `embed:""`
	job.ModelFlags   `embed:""`
	job.FeatureFlags `embed:""`
	Since            cli.Time `placeholder:"TIME" help:"Write only documents from this time on. Earlier ones still build history."`
	Out              string   `required:"" placeholder:"RUN" help:"The TREC run file to write: compressed if it ends in .gz, - for standard output."`
	Scores           string   `placeholder:"FILE" help:"Also write the scores as JSON Lines, with your own ids, titles and story ids. A pipe, or - for standard output, gets each batch as it closes."`
	Explain          string   `placeholder:"FILE" help:"Also write them with the evidence sentence, the reasons and, if recommended, what they add to the article."`
	NoAdds           bool     `help:"With --explain, do not compare documents with articles."`
	cli.EncoderFlags `embed:""`
	job.RunFlags     `embed:""`
}

func (*runCommand) Help() string {
	return `Gives each document that names an entity a confidence from 1 to 1000.

Examples:

	scorer run --docs news/ --entities entities.jsonl --out central.run.gz --explain why.jsonl
	scorer run --docs news/ --entities entities.jsonl --model central.model --since 2012-01-01 --out central.run.gz
	tail -f news.jsonl | scorer run --docs - --batch hour --entities entities.jsonl --out central.run --scores -`
}

func (c *runCommand) Run(ctx context.Context) error {
	defer c.LogSummary(ctx)
	if c.Encoder != "" && c.Explain == "" {
		zerolog.Ctx(ctx).Warn().Msg("--encoder changes no score, and has no effect without --explain")
	}
	if err := cli.CheckOutputs([]string{c.Out, c.Scores, c.Explain}, append(c.Paths(c.Model), c.Features...)...); err != nil {
		return err
	}
	files, err := c.Files(ctx)
	if err != nil {
		return err
	}
	scoring := job.Scoring{Since: c.Since.Time, RunPath: c.Out, ScoresPath: c.Scores, ExplainPath: c.Explain, RunFlags: c.RunFlags}
	scoring.Model, err = c.LoadModel()
	if err != nil {
		return err
	}
	scoring.Watch, err = c.Watchlist(ctx)
	if err != nil {
		return err
	}
	files.CountsOnly = c.Scores == "" && c.Explain == "" && !scoring.Model.NeedsEarlier()
	if c.Explain == "" {
		scoring.Watch = scoring.Watch.WithoutQuotes()
	} else if !c.NoAdds {
		scoring.Checker, err = c.Checker(ctx)
		if err != nil {
			return err
		}
	}
	if err := c.ForScoring(ctx, &files, &c.InputFlags, scoring); err != nil {
		return err
	}
	scoring.TakeTopicSet(scoring.Watch)
	cli.LimitGarbage()
	return scoring.Run(ctx, files)
}
