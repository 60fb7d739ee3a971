package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/evaluation"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/internal/entityid"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/trec"
)

type convertCommand struct {
	Input string   `arg:"" help:"A run or judgments in any layout, or - for standard input."`
	To    string   `required:"" enum:"trec-run,qrels,kba" placeholder:"LAYOUT" help:"trec-run or qrels for trec_eval and ir_measures, or kba for the eleven columns of TREC KBA."`
	Out   string   `required:"" placeholder:"FILE" help:"The file to write: compressed if it ends in .gz, - for standard output."`
	Since cli.Time `placeholder:"TIME" help:"Keep only the rows or judgments from this time on, such as those of the test period."`

	AnyUp              bool     `group:"Judgments" help:"In qrels, give a pair that was judged several times its highest level, not its lowest."`
	MinLenCleanVisible int      `group:"Judgments" default:"100" help:"In qrels, leave out judgments whose 12th column states a shorter text, as scorer eval does."`
	Docs               []string `group:"Judgments" sep:"none" placeholder:"PATH" help:"The documents, to turn your own ids into stream ids. May repeat."`
	IDsOf              string   `group:"Judgments" name:"ids-of" placeholder:"RUN" help:"Spell the entities' ids as this run does, since trec_eval compares them byte for byte."`

	cli.JudgmentFlags `embed:""`
	cli.DocumentFlags `embed:""`
	cli.Problems      `embed:""`
}

func (*convertCommand) Help() string {
	return `Keeps the levels and the confidences, so that scorer eval gives the same F for the result. Scores that are not
from 1 to 1000 are scaled for --to kba, and its header says how.

Examples:

	scorer convert --to trec-run --out central.trec central.run.gz
	scorer convert --to qrels --since 2012-01-01 --out test.qrels judgments.tsv
	scorer convert --to kba --out bm25.run.gz bm25.trec`
}

func (c *convertCommand) Run(ctx context.Context) error {
	defer c.LogSummary(ctx)
	if err := cli.CheckOutputs([]string{c.Out}, append([]string{c.Input, c.IDsOf}, c.Docs...)...); err != nil {
		return err
	}
	file, err := input.Open(c.Input)
	if err != nil {
		return err
	}
	defer file.Close()
	content := bufio.NewReaderSize(file, input.HeadBytes)
	start, _ := content.Peek(input.HeadBytes) // a read error comes back on the next read
	head, _ := io.ReadAll(input.Text(bytes.NewReader(start)))
	switch run, judgments := trec.Recognise(head); {
	case c.To == "qrels" && !judgments:
		return fmt.Errorf("%s is a run: convert it with --to trec-run", input.Name(c.Input))
	case c.To == "trec-run" && !run:
		return fmt.Errorf("%s holds judgments: convert them with --to qrels", input.Name(c.Input))
	case c.To == "qrels" || !run:
		return c.convertJudgments(ctx, content)
	}
	return c.convertRun(ctx, content)
}

func (c *convertCommand) isEarly(streamID string) bool {
	when, ok := trec.StreamTime(streamID)
	return ok && !c.Since.IsZero() && when.Before(c.Since.Time)
}

func (c *convertCommand) convertRun(ctx context.Context, content io.Reader) error {
	if c.AnyUp || len(c.Docs) > 0 || c.IDsOf != "" {
		return cli.Usagef("--any-up, --docs and --ids-of are for judgments, and %s is read as a run", input.Name(c.Input))
	}
	all, err := trec.DecodeRun(content, c.Input, c.Handler(ctx))
	if err != nil {
		return err
	}
	run := &trec.Run{Header: all.Header, Scaling: all.Scaling}
	for i, row := range all.Rows {
		if c.isEarly(row.StreamID) {
			continue
		}
		run.Rows = append(run.Rows, row)
		if all.Scores != nil {
			run.Scores = append(run.Scores, all.Scores[i])
		}
	}
	if len(run.Rows) == 0 {
		zerolog.Ctx(ctx).Warn().Msg("the run has no rows to write")
	}
	write := trec.WriteStandardRun
	if c.To == "kba" {
		write = trec.WriteRun
		if run.Scaling != nil {
			zerolog.Ctx(ctx).Warn().Msg(evaluation.ScalingRemark(run.Scaling))
		}
	}
	if err := atomicfile.Write(c.Out, func(w io.Writer) error { return write(w, run) }); err != nil {
		return err
	}
	zerolog.Ctx(ctx).Info().Int("rows", len(run.Rows)).Int("before_since", len(all.Rows)-len(run.Rows)).Msg("wrote " + c.Out)
	return nil
}

func (c *convertCommand) convertJudgments(ctx context.Context, content io.Reader) error {
	judgments, err := c.readJudgments(ctx, content)
	if err != nil {
		return err
	}
	var early, short, ownIDs, highGrades int
	judgments = slices.DeleteFunc(judgments, func(j trec.Judgment) bool {
		if c.isEarly(j.StreamID) {
			early++
			return true
		}
		if c.To == "qrels" && j.HasTextLength && j.TextLength < c.MinLenCleanVisible {
			short++
			return true
		}
		if _, ok := trec.StreamTime(j.StreamID); !ok {
			ownIDs++
		}
		highGrades += min(j.AboveCentral, 1)
		return false
	})
	log := zerolog.Ctx(ctx)
	switch {
	case len(judgments) == 0:
		return fmt.Errorf("no judgment is left: %d are before --since, and %d are of short texts", early, short)
	case ownIDs > 0 && (c.To == "kba" || !c.Since.IsZero()):
		return fmt.Errorf("%d judgments name their document by no stream id, so their time is not known; "+
			"give the documents with --docs", ownIDs)
	case ownIDs > 0:
		log.Warn().Int("judgments", ownIDs).
			Msg("some judgments name their document by no stream id, and will match no row of a run; give the documents with --docs")
	case highGrades > 0 && c.To == "kba":
		log.Warn().Int("judgments", highGrades).Msg("grades above 2 became 2, which is KBA's highest level")
	}
	err = atomicfile.Write(c.Out, func(w io.Writer) error {
		if c.To == "kba" {
			return trec.WriteJudgments(w, judgments)
		}
		return trec.WriteQrels(w, judgments, c.AnyUp)
	})
	if err == nil {
		log.Info().Int("judgments", len(judgments)).Int("before_since", early).Int("short_text", short).Msg("wrote " + c.Out)
	}
	return err
}

// readJudgments reads the judgments. With --ids-of it spells their entities as that run does, and with --docs it
// replaces the user's own document ids by stream ids.
func (c *convertCommand) readJudgments(ctx context.Context, content io.Reader) ([]trec.Judgment, error) {
	onProblem := c.Handler(ctx)
	judgments, err := trec.JudgmentReader{Encoding: string(c.JudgmentsEncoding), OnProblem: onProblem}.Decode(content, c.Input)
	if err != nil {
		return nil, err
	}
	if c.IDsOf != "" {
		run, err := trec.ReadRun(c.IDsOf, onProblem)
		if err != nil {
			return nil, err
		}
		entityid.Respell(judgments, entityid.InRows(run.Rows))
	}
	if len(c.Docs) == 0 {
		return judgments, nil
	}
	options, err := c.Options(onProblem)
	if err != nil {
		return nil, err
	}
	return job.ResolveJudgments(ctx, judgments, c.Docs, options, nil)
}
