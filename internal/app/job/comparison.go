package job

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/evaluation"
	"github.com/citestream/citestream/psvm"
	"github.com/citestream/citestream/trec"
)

// Comparison is the work of trainer compare: the PSVM paper's Table 7.
type Comparison struct {
	*Training
	// Settings say how to evaluate. The scenario and the test period are filled in for each run.
	Settings cutoff.Settings
	// Micro reports micro averages in place of macro ones.
	Micro bool
	// Seed draws the random pairs.
	Seed uint64
	// OwnFeatures adds a row in which the reference method is trained without the user's own features.
	OwnFeatures bool
}

// method is one learner with its settings and results, which make one row of the table.
type method struct {
	name              string
	options           filter.TrainOptions
	results           map[filter.Scenario]*cutoff.Result
	took              map[filter.Scenario]time.Duration
	hitIterationLimit bool
}

// reference is the method against which the paper tests all others: PSVM with 300 two-layer pairs.
const reference = "PSVM-2L_300"

// pairCounts are the numbers of preference pairs with which PSVM is compared.
var pairCounts = []int{10, 30, 50, 100, 250, 300}

func (c *Comparison) methods() []*method {
	var all []*method
	add := func(name string, learner filter.Learner, pairs ...psvm.PairSetting) {
		options := c.Options
		options.Learner, options.Pairs = learner, pairs
		all = append(all, &method{
			name: name, options: options,
			results: map[filter.Scenario]*cutoff.Result{}, took: map[filter.Scenario]time.Duration{},
		})
	}
	abbreviations := map[psvm.Sampler]string{psvm.TwoLayer: "2L", psvm.Random: "R"}
	for _, sampler := range []psvm.Sampler{psvm.TwoLayer, psvm.Random} {
		for _, count := range pairCounts {
			sampling := psvm.Sampling{Sampler: sampler, Count: count, Seed: c.Seed}
			add(fmt.Sprintf("PSVM-%s_%d", abbreviations[sampler], count), filter.PSVM, withRatios(sampling, 1, 0.25, 4)...)
		}
	}
	for _, learner := range []filter.Learner{filter.SVM, filter.RankingSVM, filter.SVMPlus} {
		add(learner.Title(), learner)
	}
	if c.OwnFeatures {
		with := all[slices.IndexFunc(all, func(row *method) bool { return row.name == reference })]
		add(reference+" without own", filter.PSVM, with.options.Pairs...)
		all[len(all)-1].options.Without = append(slices.Clone(c.Options.Without), features.Own)
	}
	return all
}

// Run reads the stream once, trains and evaluates each method, and prints the table.
func (c *Comparison) Run(ctx context.Context, transport Transport, out io.Writer) error {
	if _, err := c.Gather(ctx, transport, Hooks{}); err != nil {
		return err
	}
	progress := cli.StartProgress(ctx, "comparing learners")
	all := c.methods()
	var err error
	for i := 0; i < len(all) && err == nil; i++ {
		progress.Set(i, len(all))
		err = c.measure(ctx, transport, all[i])
	}
	progress.Stop()
	if err != nil {
		return err
	}
	return c.write(out, all)
}

func (c *Comparison) measure(ctx context.Context, transport Transport, row *method) error {
	row.options.Fitted = func(scenario filter.Scenario, took time.Duration) { row.took[scenario] = took }
	models, err := c.fit(ctx, row.options, filter.Scenarios())
	if err != nil {
		return err
	}
	rows := map[filter.Scenario][]trec.Row{}
	err = transport.Score(ctx, c.Watch, models, func(score filter.Score) error {
		rows[score.Scenario] = append(rows[score.Scenario], score.Row())
		return nil
	})
	for _, model := range models {
		if info := model.Info(); err == nil {
			row.hitIterationLimit = row.hitIterationLimit || info.Solver.Stop == psvm.IterationLimit
			row.results[info.Scenario], err = cutoff.Evaluate(rows[info.Scenario], c.Judgments, c.testSettings(c.Settings, info.Scenario))
		}
	}
	return err
}

func (c *Comparison) write(out io.Writer, all []*method) error {
	var baseline *method
	for _, row := range all {
		if row.name == reference {
			baseline = row
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\tcentral\t\t\t\t\tcentral+relevant\nmethod", strings.Repeat("\tF1\tSU\tσ\tms\tp", 2), "\n")
	for _, row := range all {
		fmt.Fprint(table, row.name)
		for _, scenario := range filter.Scenarios() {
			result := row.results[scenario]
			// Only the t-test is shown, so the bootstrap draws as few samples as it can.
			comparison, err := cutoff.Bootstrap{Samples: 1}.Compare(result, baseline.results[scenario])
			if err != nil {
				return err
			}
			best := result.Macro
			if c.Micro {
				best = result.Micro
			}
			fmt.Fprintf(table, "\t%.3f\t%.3f\t%.3f\t%d\t%s",
				best.F, best.SU, result.Sigma, row.took[scenario].Milliseconds(), evaluation.PValue(comparison.TTest))
		}
		if row.hitIterationLimit {
			fmt.Fprint(table, "\tstopped at the iteration limit")
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintf(table, "\nms is the final fit's time. p is from a paired, two-tailed t-test of the entities' F against %s.\n", reference)
	for _, scenario := range filter.Scenarios() {
		run := evaluation.Run{Result: baseline.results[scenario]}
		fmt.Fprintf(table, "Settings: %v. %v.\n", run.Settings, run.Covered())
	}
	return table.Flush()
}
