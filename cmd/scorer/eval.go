package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/evaluation"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/internal/app/report"
	"github.com/citestream/citestream/internal/entityid"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

type evalCommand struct {
	Runs      []string `arg:"" name:"run" help:"Runs in a KBA layout or trec_eval's, or folders of them. The first is compared with each of the others; of a folder, the best."`
	Judgments []string `required:"" sep:"none" placeholder:"FILE" help:"Qrels, judgments in a KBA layout, or CSV with the columns document, entity and level. May repeat."`
	Docs      []string `sep:"none" placeholder:"PATH" help:"The documents, for their text in the report and for judgments that use your own ids. May repeat."`

	Since            cli.Time `group:"Evaluation" placeholder:"TIME" help:"The start of the test period: earlier judgments and rows are dropped."`
	SinceTrainingEnd bool     `group:"Evaluation" help:"Start each entity's test period where --topics-path ends its training (2014)."`
	IncludeUseful    bool     `group:"Evaluation" help:"Count relevant (useful) pairs as positives, beside central (vital) ones."`
	IncludeNeutral   bool     `group:"Evaluation" help:"Count relevant and neutral pairs as positives too."`
	cli.SweepFlags   `embed:""`
	RunNameFilter    string `group:"Evaluation" placeholder:"PREFIX" help:"Evaluate only the runs whose file names start so."`
	IncludeTraining  bool   `group:"Evaluation" help:"No effect, as in the official scorer: without --since, all judgments count."`

	Depth []int `group:"Evaluation" short:"k" placeholder:"K" help:"The depths of P@k and nDCG@k (default: 5,10,20)."`

	evalOutput        `embed:""`
	evalEvidence      `embed:""`
	cli.JudgmentFlags `embed:""`
	cli.DocumentFlags `embed:""`
	cli.Problems      `embed:""`
}

func (*evalCommand) Help() string {
	return `Sweeps a cutoff over the confidences as the official TREC KBA scorer does, with its flags and defaults, and
prints the best F and the best scaled utility (SU). It adds MAP, R-precision, P@k and nDCG@k as trec_eval gives them.

Examples:

	scorer eval --judgments judgments.tsv --since 2012-01-01 central.run.gz
	scorer eval --judgments judgments.tsv --include-useful --report report.html new.run.gz old.run.gz
	scorer eval --judgments test.qrels -k 10,100 runs/`
}

func (c *evalCommand) Run(ctx context.Context) error {
	settings, err := c.settings()
	if err != nil {
		return err
	}
	if err := c.check(); err != nil {
		return err
	}
	paths := slices.Concat(c.Runs, c.Judgments, c.Docs, c.Entities, c.Explain)
	if i := slices.Index(paths, input.Stdin); i >= 0 && slices.Contains(paths[i+1:], input.Stdin) {
		return cli.Usagef("only one input can be standard input")
	}
	if len(c.Depth) == 0 {
		c.Depth = evaluation.DefaultDepths
	}
	if slices.Min(c.Depth) < 1 {
		return cli.Usagef("--depth must be at least 1")
	}
	if c.Report == "" && len(c.Explain) > 0 {
		return cli.Usagef("--explain is for --report")
	}
	defer c.LogSummary(ctx)
	in := &evalInput{texts: report.NewTexts()}
	defer in.texts.Close()
	if err := c.read(ctx, in, settings); err != nil {
		return err
	}
	set := &evaluation.Set{}
	for i, run := range in.runs {
		name := input.Name(in.files[i])
		result, err := evaluation.Evaluate(in.files[i], run, in.judgments, settings, c.Depth)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, warning := range result.Warnings {
			zerolog.Ctx(ctx).Warn().Str("run", name).Msg(warning)
		}
		set.Runs = append(set.Runs, result)
	}
	if warning := set.MacroWarning(); warning != "" {
		zerolog.Ctx(ctx).Warn().Msg(warning)
	}
	set.ShortenNames()
	if info, err := os.Stat(c.Runs[0]); c.BestFirst || err == nil && info.IsDir() {
		set.SortByF()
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
		settings.EntitySince = testStarts(topics)
		if len(settings.EntitySince) == 0 {
			return settings, fmt.Errorf("%s gives no entity a training_time_range_end; use --since instead", c.TopicsPath)
		}
	}
	return settings, nil
}

// evalInput holds the runs, judgments and documents that scorer eval has read.
type evalInput struct {
	files     []string
	runs      []*trec.Run
	judgments []trec.Judgment
	// texts has the documents that the report may show.
	texts *report.Texts
	// notes are the warnings about the input, for the report.
	notes []string
}

func (c *evalCommand) read(ctx context.Context, in *evalInput, settings cutoff.Settings) (err error) {
	onProblem := c.Handler(ctx)
	in.files, err = evaluation.RunFiles(c.Runs, c.RunNameFilter)
	if err != nil {
		return err
	}
	inputs := slices.Concat(in.files, c.Judgments, c.Docs, c.Entities, c.Explain, []string{c.TopicsPath, c.RestrictedEntityList})
	if err := cli.CheckOutputs([]string{c.CSV, c.Report}, inputs...); err != nil {
		return err
	}
	// Reading takes most of the time, so the judgments are read concurrently with the runs.
	judgments := sync.OnceValues(func() ([]trec.Judgment, error) { return c.ReadJudgments(c.Judgments, onProblem) })
	go func() { _, _ = judgments() }()
	var ids []string
	for _, file := range in.files {
		if err := ctx.Err(); err != nil {
			return err
		}
		run, err := trec.ReadRun(file, onProblem)
		if err != nil {
			return err
		}
		in.runs, ids = append(in.runs, run), append(ids, entityid.InRows(run.Rows)...)
	}
	in.judgments, err = judgments()
	if err != nil {
		return err
	}
	entityid.Respell(in.judgments, ids) // once for all runs, so that all are evaluated on the same entities
	if len(c.Docs) == 0 {
		return nil
	}
	return c.readDocuments(ctx, in, settings)
}

// readDocuments replaces the user's own document ids in the judgments by stream ids. It also keeps the documents that
// the report may list as errors.
func (c *evalCommand) readDocuments(ctx context.Context, in *evalInput, settings cutoff.Settings) error {
	options, err := c.Options(c.Handler(ctx))
	if err != nil {
		return err
	}
	inRuns := map[string]bool{}
	if c.Report != "" && settings.UnjudgedAreNegative {
		for _, run := range in.runs {
			for _, row := range run.Rows {
				inRuns[row.StreamID] = true
			}
		}
	}
	judged := 0
	in.judgments, err = job.ResolveJudgments(ctx, in.judgments, c.Docs, options, func(doc *stream.Document, isJudged bool) error {
		if isJudged {
			judged++
		}
		if c.Report == "" || !isJudged && !inRuns[doc.StreamID] {
			return nil
		}
		return in.texts.Add(doc)
	})
	if err == nil && judged == 0 {
		const warning = "None of the documents given with --docs is judged; check that they are the run's stream."
		zerolog.Ctx(ctx).Warn().Msg(warning)
		in.notes = append(in.notes, warning)
	}
	return err
}

// testStarts returns the start of the test period, by id, for the entities
// that have their own.
func testStarts(t *trec.Topics) map[string]time.Time {
	starts := map[string]time.Time{}
	for _, target := range t.Targets {
		if !target.TrainUntil.IsZero() {
			starts[target.ID] = target.TrainUntil
		}
	}
	return starts
}
