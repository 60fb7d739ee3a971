package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/citestream/citestream/internal/app/table"
	"github.com/citestream/citestream/psvm"
)

var regressionSets = []string{"pyrim", "ailerons", "concrete", "bank8fm", "wisconsin", "bodyfat", "kin8nm"}

// A method searches the default grid of C and γ on the same three folds as
// every other, and then three values of its one further parameter.
type method struct {
	name    string
	learner psvm.Learner
	base    psvm.Params
	further []psvm.PairSetting
	// pairsOnly is set for a method that cannot train without pairs, so its search has a single
	// stage.
	pairsOnly bool
}

func methods(seed uint64, rows int) []method {
	pairCosts := func(sampler psvm.Sampler, count int) []psvm.PairSetting {
		s := psvm.Sampling{Sampler: sampler, Count: count, Seed: seed}
		return []psvm.PairSetting{{Sampling: s}, {Sampling: s, Ratio: 0.25}, {Sampling: s, Ratio: 4}}
	}
	var stiffnesses []psvm.PairSetting
	for _, stiffness := range []float64{10, 1, 100} {
		stiffnesses = append(stiffnesses, psvm.PairSetting{Adjust: func(p *psvm.Params) { p.Privileged.Stiffness = stiffness }})
	}
	ranking := psvm.Sampling{Sampler: psvm.Random, Count: rows, AcrossClasses: true, Seed: seed}
	return []method{
		{name: "SVM"},
		{name: "PSVM-L", further: pairCosts(psvm.TwoLayer, 150)},
		{name: "PSVM-R", further: pairCosts(psvm.Random, 150)},
		{name: "PSVM-R1000", further: pairCosts(psvm.Random, 1000)},
		{name: "As-printed", base: psvm.Params{Kernel: psvm.Unsquared, PairForm: psvm.DifferenceForm}, further: pairCosts(psvm.TwoLayer, 150)},
		{name: "RankingSVM", learner: psvm.FitRanking, further: []psvm.PairSetting{{Sampling: ranking}}, pairsOnly: true},
		{name: "SVM+", learner: psvm.FitPrivileged,
			base: psvm.Params{Privileged: psvm.PrivilegedParams{Stiffness: 10}, MaxIterations: 500_000}, further: stiffnesses},
	}
}

// outcomes holds one method's figures on one set, for each split.
type outcomes struct {
	accuracy, f1, milliseconds []float64
	unconverged                int
}

type results struct {
	methods []string
	sets    []string // as they are printed
	of      map[string][]outcomes
}

func (e *experiment) regression(ctx context.Context) error {
	r := results{of: map[string][]outcomes{}}
	for _, m := range methods(0, 0) {
		if !e.skips(m.name) {
			r.methods, r.of[m.name] = append(r.methods, m.name), make([]outcomes, len(regressionSets))
		}
	}
	for set, name := range regressionSets {
		data, err := e.load(ctx, "regression/"+name, table.Task{Threshold: "median"})
		if err != nil {
			return err
		}
		rows, splits := len(data.X), e.splits
		if e.rows > 0 && rows > e.rows {
			rows, name = e.rows, fmt.Sprintf("%s (%d of %d rows)", name, e.rows, rows)
		}
		if rows < 300 {
			splits *= 3
		}
		log.Printf("%s: %d splits", name, splits)
		r.sets = append(r.sets, name)
		for split := range splits {
			random := rand.New(rand.NewPCG(e.seed, uint64(split)))
			order := random.Perm(len(data.X))[:rows]
			if err := r.runSplit(ctx, set, data.Subset(order[:2*rows/3]), data.Subset(order[2*rows/3:]), random.Uint64()); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	r.print()
	return nil
}

func (r *results) runSplit(ctx context.Context, set int, train, test psvm.Data, seed uint64) error {
	scaler, err := psvm.FitScaler(train.X, psvm.Standardised)
	if err != nil {
		return err
	}
	var svm psvm.Params
	for _, m := range methods(seed, len(train.X)) {
		if r.of[m.name] == nil {
			continue
		}
		search := psvm.Search{Learner: m.learner, Base: m.base, Pairs: m.further,
			Exhaustive: m.pairsOnly, Folds: train.Folds(3, seed), Scaling: psvm.Standardised}
		if m.name != "SVM" && m.learner == nil && m.base.Kernel == "" {
			search.C, search.Gamma = []float64{svm.C}, []float64{svm.Gamma} // its first stage is the SVM's search
		}
		tuning, err := psvm.Tune(ctx, train, search)
		if err != nil {
			return err
		}
		if m.name == "SVM" {
			svm = tuning.Best.Params
		}
		if m.learner == nil {
			m.learner = psvm.Fit
		}
		scaled := train
		scaled.X = scaler.Rows(train.X)
		params, start := tuning.Best.Params, time.Now()
		params.MaxIterations = 0
		model, report, err := m.learner(ctx, scaled, params)
		if err != nil {
			return err
		}
		o := &r.of[m.name][set]
		o.milliseconds = append(o.milliseconds, 1000*time.Since(start).Seconds())
		decisions := model.Decisions(scaler.Rows(test.X))
		o.accuracy, o.f1 = append(o.accuracy, psvm.Accuracy(test.Y, decisions)), append(o.f1, f1(test.Y, decisions))
		if report.Stop != psvm.Converged || slices.ContainsFunc(tuning.Trials, func(t psvm.Trial) bool { return t.Unconverged > 0 }) {
			o.unconverged++
		}
	}
	return nil
}

func f1(y []bool, decisions []float64) float64 {
	var hits, wrong float64
	for i, positive := range y {
		if positive != (decisions[i] > 0) {
			wrong++
		} else if positive {
			hits++
		}
	}
	return 2 * hits / max(2*hits+wrong, 1)
}
