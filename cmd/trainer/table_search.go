package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/table"
	"github.com/citestream/citestream/psvm"
)

type tableSearchCommand struct {
	Data     string    `arg:"" help:"A LIBSVM-format or CSV file, or - for standard input."`
	Model    string    `arg:"" optional:"" help:"Train on all rows with the best setting, and write the model here."`
	Grid     string    `default:"small" enum:"small,paper" help:"small: 20 cells, then the costs of pairs in the best. paper: 273 cells, each with 21 costs of pairs."`
	Cost     []float64 `short:"c" placeholder:"C" help:"The values of C to try, in place of the grid's."`
	Gamma    []float64 `short:"g" placeholder:"GAMMA" help:"The values of gamma to try, in place of the grid's."`
	PairCost []float64 `placeholder:"C" group:"Preferences" help:"The costs of a violated pair to try (small grid: C, C/4 and 4C)."`
	Folds    int       `default:"3" help:"The number of stratified folds."`
	Memory   int64     `default:"2048" help:"The megabytes that the search may use."`
	JSON     bool      `help:"Print every trial as JSON."`
	tableTrainingFlags
}

func (*tableSearchCommand) Help() string {
	return `Examples:

	trainer table search --scale train.libsvm best.model
	trainer table search --scale --threshold median --pairs 150 --grid paper concrete.csv`
}

func (c *tableSearchCommand) Run(ctx context.Context, command *kong.Context) error {
	if err := c.refuseUnused(command); err != nil {
		return err
	}
	notPositive := func(v float64) bool { return !(v > 0) } // NaN is refused too
	if c.Folds < 2 || c.Memory < 1 || slices.ContainsFunc(slices.Concat(c.Cost, c.Gamma, c.PairCost), notPositive) {
		return cli.Usagef("--folds must be at least 2, and --memory, -c, -g and --pair-cost positive")
	}
	if c.PairCost != nil && !c.hasPairs() {
		return cli.Usagef(pairCostAlone)
	}
	if c.PairCost != nil && c.Learner == "ranking-svm" {
		return cli.Usagef("ranking-svm has only the cost of pairs: search it with -c")
	}
	training, err := c.prepare(ctx, c.Data, c.Model, c.params())
	if err != nil {
		return err
	}
	search, progress := c.search(), cli.StartProgress(ctx, "cross-validating")
	search.Folds, search.Progress = training.Data.Folds(c.Folds, c.Seed), progress.Set
	tuning, err := training.Tune(ctx, search)
	progress.Stop()
	if err != nil {
		return err
	}
	unconverged := 0
	for _, trial := range tuning.Trials {
		unconverged += trial.Unconverged
	}
	if unconverged > 0 {
		zerolog.Ctx(ctx).Warn().Int("fits", unconverged).
			Msg("some fits stopped at a limit, short of the optimum; try --scale or more --max-iterations")
	}
	result := tableSearchResult{Tuning: tuning}
	if c.Model != "" {
		result.Fit, err = c.train(ctx, training, tuning.Best.Params, c.Model)
		if err != nil {
			return err
		}
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	return result.print()
}

func (c *tableSearchCommand) search() psvm.Search {
	s := psvm.Search{Learner: c.learner(), Base: c.params(), C: c.Cost, Gamma: c.Gamma, Scaling: c.scaling(), MemoryBytes: c.Memory << 20}
	sampling, pairCosts := s.Base.Sampling, c.PairCost
	if c.Grid == "paper" {
		costs, gammas := table.PaperGrid()
		s.C, s.Gamma, pairCosts, s.Exhaustive = orElse(s.C, costs), orElse(s.Gamma, gammas), orElse(pairCosts, costs), true
	}
	switch {
	case !c.hasPairs():
	case c.Learner == "ranking-svm": // it learns from pairs alone, so C is already their cost
		s.Pairs, s.Exhaustive = []psvm.PairSetting{{Sampling: sampling}}, true
	case pairCosts == nil:
		s.Pairs = []psvm.PairSetting{{Sampling: sampling}, {Sampling: sampling, Ratio: 0.25}, {Sampling: sampling, Ratio: 4}}
	default:
		for _, cost := range pairCosts {
			s.Pairs = append(s.Pairs, psvm.PairSetting{Sampling: sampling, C: cost})
		}
	}
	return s
}

func orElse(given, otherwise []float64) []float64 {
	if len(given) > 0 {
		return given
	}
	return otherwise
}

type tableSearchResult struct {
	*psvm.Tuning
	Fit *tableFitResult `json:"fit,omitempty"`
}

func (r tableSearchResult) print() error {
	const maxShown = 10
	trials := slices.Clone(r.Trials)
	slices.SortStableFunc(trials, func(a, b psvm.Trial) int { return cmp.Compare(b.Score, a.Score) })
	shown := trials[:min(maxShown, len(trials))]
	fmt.Printf("The best %d of %d settings:\n", len(shown), len(trials))
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "accuracy\tC\tgamma\tpair cost")
	for _, trial := range shown {
		pairCost := "no pairs"
		if trial.Setting >= 0 {
			pairCost = fmt.Sprint(trial.Params.PairC)
		}
		fmt.Fprintf(w, "%.2f%%\t%g\t%.4g\t%s\n", 100*trial.Score, trial.Params.C, trial.Params.Gamma, pairCost)
	}
	fmt.Fprintf(w, "\nChosen, at %s\n", describe(r.Best))
	if k := slices.IndexFunc(trials, func(t psvm.Trial) bool { return t.Setting < 0 }); k >= 0 && r.Best.Setting >= 0 {
		fmt.Fprintf(w, "Without pairs, %s\n", describe(trials[k]))
	}
	err := w.Flush()
	if r.Fit != nil {
		r.Fit.print()
	}
	return err
}

// describe returns a trial's accuracy, and the flags with which trainer table fit would repeat the trial.
func describe(trial psvm.Trial) string {
	text := fmt.Sprintf("%.2f%%: -c %g", 100*trial.Score, trial.Params.C)
	if trial.Params.Kernel != psvm.Linear {
		text += fmt.Sprintf(" -g %g", trial.Params.Gamma)
	}
	if trial.Setting >= 0 {
		text += fmt.Sprintf(" --pair-cost %g", trial.Params.PairC)
	}
	return text
}
