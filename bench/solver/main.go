// Command solver times psvm beside LIBSVM and oneDAL, and prints the ratios.
//
// It needs svm-train (Debian's libsvm-tools) and a Python that has
// scikit-learn-intelex:
//
//	go run ./bench/solver -python venv/bin/python
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/citestream/citestream/bench/internal/timing"
	"github.com/citestream/citestream/internal/app/table"
	"github.com/citestream/citestream/psvm"
)

type bench struct {
	data, python, scratch, sets string
	repeats                     int
}

func main() {
	var b bench
	flag.StringVar(&b.data, "data", "../shared/data/svm", "the folder of the data sets")
	flag.StringVar(&b.python, "python", "python3", "a Python that has scikit-learn-intelex")
	flag.StringVar(&b.sets, "sets", "a9a,w8a,ailerons.gz,kin8nm.gz", "the files of the part fits")
	flag.IntVar(&b.repeats, "repeats", 3, "the runs of which the median is taken")
	parts := flag.String("parts", "fits,pairs,grid,full-grid", "what to measure")
	flag.Parse()
	if err := b.run(context.Background(), strings.Split(*parts, ",")); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(ctx context.Context, parts []string) (err error) {
	b.scratch, err = os.MkdirTemp("", "solver-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	fmt.Printf("%d cores, median of %d runs, in seconds\n", runtime.GOMAXPROCS(0), b.repeats)
	known := map[string]func(context.Context) error{"fits": b.fits, "pairs": b.pairs, "grid": b.grid, "full-grid": b.fullGrid}
	for _, part := range parts {
		if known[part] == nil || b.repeats < 1 {
			return fmt.Errorf("cannot run the part %q %d times", part, b.repeats)
		}
		fmt.Println()
		if err := known[part](ctx); err != nil {
			return err
		}
	}
	return nil
}

// load reads a set. A CSV set is standardised, and split at its target's median.
func (b *bench) load(ctx context.Context, name string) (psvm.Data, float64, error) {
	rows, err := table.Read(ctx, filepath.Join(b.data, name), table.ReadOptions{})
	if err != nil {
		return psvm.Data{}, 0, err
	}
	var task table.Task
	if rows.Columns != nil {
		scaler, err := psvm.FitScaler(rows.X, psvm.Standardised)
		if err != nil {
			return psvm.Data{}, 0, err
		}
		rows.X, task.Threshold = scaler.Rows(rows.X), "median"
	}
	training, err := task.Prepare(rows)
	if err != nil {
		return psvm.Data{}, 0, err
	}
	return training.Data, training.Gamma(), nil
}

type contender func() (measurement, error)

// race runs the contenders in turn, again and again, and returns their medians.
func race(repeats int, contenders ...contender) ([]measurement, error) {
	results, err := timing.Turns(repeats, contenders...)
	var medians []measurement
	for _, runs := range results {
		medians = append(medians, measurement{
			Fit:       timing.Median(runs, func(m measurement) float64 { return m.Fit }),
			Predict:   timing.Median(runs, func(m measurement) float64 { return m.Predict }),
			Objective: runs[len(runs)-1].Objective,
		})
	}
	return medians, err
}

func ours(ctx context.Context, data psvm.Data, p psvm.Params) contender {
	return func() (m measurement, err error) {
		var model *psvm.Model
		var report psvm.Report
		m.Fit = timing.Seconds(func() { model, report, err = psvm.Fit(ctx, data, p) })
		if err != nil {
			return m, err
		}
		m.Predict, m.Objective = timing.Seconds(func() { model.Decisions(data.X) }), report.Objective
		return m, nil
	}
}

func (b *bench) fits(ctx context.Context) error {
	fmt.Println("| Fit | psvm | LIBSVM | oneDAL | × LIBSVM | × oneDAL | Objective off LIBSVM's: psvm | oneDAL |\n" +
		"|---|---|---|---|---|---|---|---|")
	var overLIBSVM, overOneDAL []float64
	var notes string
	for k, name := range strings.Split(b.sets, ",") {
		data, gamma, err := b.load(ctx, "libsvm/"+name)
		if err != nil {
			return err
		}
		p := psvm.Params{C: cmp.Or(map[string]float64{"ailerons.gz": 8, "kin8nm.gz": 8}[name], 1), Gamma: gamma}
		path, err := b.export(data)
		if err != nil {
			return err
		}
		m, err := race(b.repeats, ours(ctx, data, p),
			func() (measurement, error) { return b.libsvm(path, p) },
			func() (measurement, error) { return b.oneDAL(path, p) })
		if err != nil {
			return err
		}
		off := func(k int) float64 { return math.Abs(m[k].Objective/m[1].Objective - 1) }
		if !(off(0) <= 1e-4) {
			return fmt.Errorf("%s: the objective is %v, and LIBSVM's %v", name, m[0].Objective, m[1].Objective)
		}
		overLIBSVM, overOneDAL = append(overLIBSVM, m[1].Fit/m[0].Fit), append(overOneDAL, m[2].Fit/m[0].Fit)
		fmt.Printf("| %s, C = %g | %.3f | %.2f | %.2f | %.1f | %.1f | %.0e | %.0e |\n", name, p.C,
			m[0].Fit, m[1].Fit, m[2].Fit, overLIBSVM[k], overOneDAL[k], off(0), off(2))
		if k == 0 {
			notes = fmt.Sprintf("Predict %s: psvm %.3f, oneDAL %.3f: %.1f× as fast (target 1).\nPeak memory for %[1]s, reading included: %[5]s.",
				name, m[0].Predict, m[2].Predict, m[2].Predict/m[0].Predict, peakMemory())
		}
	}
	fmt.Printf("\nGeometric mean: %.1f× LIBSVM (target 6), %.1f× oneDAL (target 1).\n%s\n",
		stat.GeometricMean(overLIBSVM, nil), stat.GeometricMean(overOneDAL, nil), notes)
	return nil
}

func peakMemory() string {
	status, _ := os.ReadFile("/proc/self/status")
	if match := regexp.MustCompile(`VmHWM:\s*(.*)`).FindSubmatch(status); match != nil {
		return string(match[1])
	}
	return "unknown"
}

func (b *bench) pairs(ctx context.Context) error {
	fmt.Println("| C = 8 | SVM | PSVM, 300 two-layer pairs | Ratio |\n|---|---|---|---|")
	var ratios []float64
	for k, name := range []string{"ailerons", "bank8fm", "kin8nm"} {
		data, _, err := b.load(ctx, "regression/"+name+".csv")
		if err != nil {
			return err
		}
		// These fits are short, so they get more repeats.
		m, err := race(3*b.repeats, ours(ctx, data, psvm.Params{C: 8}), ours(ctx, data, psvm.Params{C: 8, Sampling: psvm.Sampling{Count: 300}}))
		if err != nil {
			return err
		}
		ratios = append(ratios, m[1].Fit/m[0].Fit)
		fmt.Printf("| %s | %.3f | %.3f | %.2f |\n", name, m[0].Fit, m[1].Fit, ratios[k])
	}
	fmt.Printf("\nGeometric mean: %.2f× the time, sampling included (target 1.3).\n", stat.GeometricMean(ratios, nil))
	return nil
}

func searching(ctx context.Context, data psvm.Data, search psvm.Search) contender {
	return func() (m measurement, err error) {
		var tuning *psvm.Tuning
		m.Fit = timing.Seconds(func() { tuning, err = psvm.Tune(ctx, data, search) })
		if err != nil {
			return m, err
		}
		for _, trial := range tuning.Trials {
			if trial.Unconverged > 0 {
				return m, fmt.Errorf("the solver did not converge for %+v", trial.Params)
			}
		}
		return m, nil
	}
}

func (b *bench) grid(ctx context.Context) error {
	data, _, err := b.load(ctx, "regression/concrete.csv")
	if err != nil {
		return err
	}
	path, err := b.export(data)
	if err != nil {
		return err
	}
	costs, gammas := table.PaperGrid()
	loop := func() (m measurement, err error) {
		for _, c := range costs {
			for _, gamma := range gammas {
				_, took, err := b.svmTrain(path, psvm.Params{C: c, Gamma: gamma}, "-q", "-v", "3")
				m.Fit += took
				if err != nil {
					return m, err
				}
			}
		}
		return m, nil
	}
	m, err := race(b.repeats, searching(ctx, data, psvm.Search{C: costs, Gamma: gammas}), loop)
	if err == nil {
		fmt.Printf("%d cells × 3 folds on concrete: psvm %.2f, a loop over svm-train -v 3 %.2f: %.1f× as fast (target 8).\n",
			len(costs)*len(gammas), m[0].Fit, m[1].Fit, m[1].Fit/m[0].Fit)
	}
	return err
}

func (b *bench) fullGrid(ctx context.Context) error {
	data, _, err := b.load(ctx, "regression/concrete.csv")
	if err != nil {
		return err
	}
	search := psvm.Search{Exhaustive: true}
	search.C, search.Gamma = table.PaperGrid()
	for _, c := range search.C {
		search.Pairs = append(search.Pairs, psvm.PairSetting{Sampling: psvm.Sampling{Count: 150}, C: c})
	}
	m, err := searching(ctx, data, search)()
	if err == nil {
		fmt.Printf("%d PSVM cells × 3 folds on concrete, 150 pairs, one run: %.1f.\n", len(search.C)*len(search.Gamma)*len(search.Pairs), m.Fit)
	}
	return err
}
