package main

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/internal/cli"
	"github.com/citestream/citestream/internal/evaluation"
	"github.com/citestream/citestream/internal/input"
	"github.com/citestream/citestream/internal/report"
	"github.com/citestream/citestream/trec"
)

type evalCommand struct {
	Runs      []string `arg:"" name:"run" help:"Run files, or folders of them. The first is compared with each of the others."`
	Judgments []string `required:"" sep:"none" placeholder:"FILE" help:"Judgments in a TREC layout, or CSV with the columns document, entity and level. May repeat."`
	Docs      []string `sep:"none" placeholder:"PATH" help:"The documents, for their text in the report and for judgments that use your own ids. May repeat."`

	Since            cli.Time `group:"Evaluation" placeholder:"TIME" help:"The start of the test period: earlier judgments and rows are dropped."`
	SinceTrainingEnd bool     `group:"Evaluation" help:"Start each entity's test period where --topics-path ends its training (2014)."`
	IncludeUseful    bool     `group:"Evaluation" help:"Count relevant (useful) pairs as positives, beside central (vital) ones."`
	IncludeNeutral   bool     `group:"Evaluation" help:"Count relevant and neutral pairs as positives too."`
	cli.SweepFlags   `embed:""`
	RunNameFilter    string `group:"Evaluation" placeholder:"PREFIX" help:"Evaluate only the runs whose file names start so."`
	IncludeTraining  bool   `group:"Evaluation" help:"No effect, as in the official scorer: without --since, all judgments count."`

	evalOutput        `embed:""`
	cli.JudgmentFlags `embed:""`
	cli.DocumentFlags `embed:""`
	cli.Problems      `embed:""`
}

func (*evalCommand) Help() string {
	return `Sweeps a cutoff over the confidences as the official TREC KBA scorer does, with its flags and defaults, and prints the best F and the best scaled utility (SU).

Examples:

	scorer eval --judgments judgments.tsv --since 2012-01-01 central.run.gz
	scorer eval --judgments judgments.tsv --include-useful --report report.html new.run.gz old.run.gz`
}

func (c *evalCommand) Run(ctx context.Context) error {
	settings, err := c.settings()
	if err != nil {
		return err
	}
	if err := c.check(); err != nil {
		return err
	}
	paths := slices.Concat(c.Runs, c.Judgments, c.Docs)
	if i := slices.Index(paths, input.Stdin); i >= 0 && slices.Contains(paths[i+1:], input.Stdin) {
		return cli.Usagef("only one input can be standard input")
	}
	defer c.LogSummary(ctx)
	in, err := c.read(ctx, settings)
	if err != nil {
		return err
	}
	set := &evaluation.Set{}
	for i, rows := range in.runs {
		name := input.Name(in.files[i])
		result, err := cutoff.Evaluate(rows, in.judgments, settings)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, warning := range result.Warnings {
			zerolog.Ctx(ctx).Warn().Msgf("%s: %s", name, warning)
		}
		set.Runs = append(set.Runs, evaluation.NewRun(in.files[i], result))
	}
	return c.write(ctx, set, in)
}

func (c *evalCommand) settings() (cutoff.Settings, error) {
	settings, topics, err := c.Settings()
	if err != nil {
		return settings, err
	}
	settings.Since = c.Since.Time
	switch {
	case c.IncludeNeutral:
		settings.Positive = trec.Neutral
	case c.IncludeUseful:
		settings.Positive = trec.Relevant
	}
	if c.SinceTrainingEnd {
		if topics == nil {
			return settings, cli.Usagef("--since-training-end needs --topics-path")
		}
		if settings.EntitySince = topics.TestStarts(); len(settings.EntitySince) == 0 {
			return settings, fmt.Errorf("%s gives no entity a training_time_range_end; use --since instead", c.TopicsPath)
		}
	}
	return settings, nil
}

// evalInput is what was read.
type evalInput struct {
	files     []string
	runs      [][]trec.Row
	judgments []trec.Judgment
	excerpts  report.Excerpts // nil without --docs
}

func (c *evalCommand) read(ctx context.Context, settings cutoff.Settings) (in evalInput, err error) {
	bad := c.Handler(ctx)
	if in.files, err = evaluation.RunFiles(c.Runs, c.RunNameFilter); err != nil {
		return in, err
	}
	if err := cli.CheckOutputs([]string{c.CSV, c.Report}, slices.Concat(in.files, c.Judgments, c.Docs, []string{c.TopicsPath, c.RestrictedEntityList})...); err != nil {
		return in, err
	}
	// Reading is most of the work, so the judgments are read beside the runs.
	judgments := sync.OnceValues(func() ([]trec.Judgment, error) { return c.ReadJudgments(c.Judgments, bad) })
	go func() { _, _ = judgments() }()
	var ids []string
	var unjudgedErrors []trec.Row // rows that the report may show without a judgment
	for _, file := range in.files {
		if err := ctx.Err(); err != nil {
			return in, err
		}
		run, err := trec.ReadRun(file, bad)
		if err != nil {
			return in, err
		}
		in.runs, ids = append(in.runs, run.Rows), append(ids, trec.EntityIDs(run.Rows)...)
		if c.Report != "" && settings.UnjudgedAreNegative {
			unjudgedErrors = append(unjudgedErrors, run.Rows...)
		}
	}
	if in.judgments, err = judgments(); err != nil {
		return in, err
	}
	trec.Respell(in.judgments, ids) // once for all runs, so that they share their entities
	if len(c.Docs) == 0 {
		return in, nil
	}

	options, err := c.Options(bad)
	if err != nil {
		return in, err
	}
	progress := cli.StartProgress(ctx, "reading documents")
	defer progress.Stop()
	resolver := trec.NewResolver(in.judgments)
	if in.excerpts, err = report.ReadExcerpts(ctx, c.Docs, options, resolver, unjudgedErrors, func() { progress.Add(1) }); err != nil {
		return in, err
	}
	if len(in.excerpts) == 0 {
		zerolog.Ctx(ctx).Warn().Msg("none of the documents given with --docs is judged; check that they are the run's stream")
	}
	in.judgments, err = resolver.Resolve(bad)
	return in, err
}
