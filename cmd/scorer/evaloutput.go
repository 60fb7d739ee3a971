package main

import (
	"context"
	"encoding/json"
	"io"
	"os"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/evaluation"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/trec"
)

type evalOutput struct {
	JSON      bool   `group:"Output" help:"Print everything as JSON."`
	CSV       string `group:"Output" placeholder:"FILE" help:"Write the table of all cutoffs as CSV; - is standard output."`
	Report    string `group:"Output" placeholder:"FILE" help:"Write an HTML page with charts, the entities and the worst errors."`
	PerEntity bool   `group:"Output" help:"Add each entity's figures to the printed table and the CSV."`
	BestFirst bool   `group:"Output" help:"Order the runs by their best F and compare them with the best, as for a folder."`
	AtCutoff  *int   `group:"Output" placeholder:"N" help:"Also give the figures at this cutoff."`
	Intervals bool   `group:"Output" help:"Add 95% bootstrap intervals. Several runs and --report always have them."`
	Samples   int    `group:"Output" default:"1000" help:"The number of bootstrap samples."`
	Seed      uint64 `group:"Output" default:"0" help:"The seed of the bootstrap samples."`
	Debug     bool   `group:"Output" help:"Log what became of each run's rows and of the judgments."`
}

// These limit the number of bootstrap samples.
const minSamples, maxSamples = 100, 1_000_000

func (o *evalOutput) check() error {
	switch {
	case o.Samples < minSamples || o.Samples > maxSamples:
		return cli.Usagef("--samples must be from %d to %d", minSamples, maxSamples)
	case o.AtCutoff != nil && (*o.AtCutoff < 0 || *o.AtCutoff > trec.MaxConfidence):
		return cli.Usagef("--at-cutoff must be from 0 to %d", trec.MaxConfidence)
	case o.JSON && (o.CSV == "-" || o.Report == "-"):
		return cli.Usagef("--json, --csv and --report each need an output of their own")
	}
	return nil
}

func (c *evalCommand) write(ctx context.Context, set *evaluation.Set, in *evalInput) error {
	for _, run := range set.Runs {
		if c.AtCutoff != nil {
			run.Choose(*c.AtCutoff)
		}
		if c.Debug {
			zerolog.Ctx(ctx).Info().Interface("coverage", run.Coverage).Msg(run.Name)
		}
	}
	if c.Intervals || c.Report != "" || len(set.Runs) > 1 {
		if err := set.Resample(cutoff.Bootstrap{Samples: c.Samples, Seed: c.Seed}); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if c.CSV != "" {
		if err := atomicfile.Write(c.CSV, func(w io.Writer) error { return set.WriteCSV(w, c.PerEntity) }); err != nil {
			return err
		}
	}
	if c.Report != "" {
		if err := c.writeReport(ctx, set, in); err != nil {
			return err
		}
	}
	return c.print(set)
}

func (c *evalCommand) print(set *evaluation.Set) error {
	switch {
	case c.CSV == "-" || c.Report == "-":
		return nil
	case !c.JSON:
		return set.WriteText(os.Stdout, c.PerEntity)
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		*evaluation.Set
		Warning string         `json:"warning,omitempty"`
		Skipped map[string]int `json:"skipped_records,omitempty"`
	}{set, set.MacroWarning(), c.Skipped()})
}
