package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/trec"
)

// sitting is how many rows the simulated curator grades between retrainings.
const sitting = 20

// curate simulates a curator who starts from the built-in model and grades
// rows from before the period, as the set's own judges did. It returns the best
// F in the period after each of those numbers of rows.
func (b *benchmark) curate(ctx context.Context, scenario filter.Scenario, teach bool, seed uint64, counts []int, p period) ([]float64, error) {
	base, err := filter.Builtin(scenario)
	if err != nil {
		return nil, err
	}
	levels := map[[2]string]trec.Level{}
	for _, j := range b.judgments {
		levels[[2]string{j.StreamID, j.Entity}] = j.Level
	}
	pool := slices.DeleteFunc(slices.Clone(b.observations), func(o filter.Observation) bool { return !o.Time.Before(p.start) })
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })

	model := base
	var judgments []trec.Judgment
	var curve []float64
	for _, count := range counts {
		for len(judgments) < count {
			done := len(judgments)
			next := count
			if teach {
				next = min(done+sitting, count)
				mostUncertainFirst(b.watch, model, pool[done:])
			}
			for _, o := range pool[done:next] {
				level, listed := levels[[2]string{o.StreamID, o.Entity}]
				if !listed {
					level = trec.Garbage
				}
				judgments = append(judgments, trec.Judgment{StreamID: o.StreamID, Entity: o.Entity, Level: level})
			}
			models, err := filter.Train(ctx, b.watch, pool[:next], judgments, filter.TrainOptions{Base: base}, scenario)
			if err != nil {
				return nil, err
			}
			model = models[0]
		}
		r, err := b.run(ctx, fixed(model), p)
		if err != nil {
			return nil, err
		}
		result, err := b.evaluate(r, scenario)
		if err != nil {
			return nil, err
		}
		curve = append(curve, average(b.protocol, result.Macro, result.Micro).F)
	}
	return curve, nil
}

func mostUncertainFirst(watch *filter.Watchlist, model *filter.Model, pool []filter.Observation) {
	uncertainty := map[[2]string]float64{}
	for _, score := range model.ScoreAll(watch, pool) {
		uncertainty[[2]string{score.StreamID, score.Entity}] = model.Uncertainty(score.Confidence)
	}
	slices.SortStableFunc(pool, func(a, b filter.Observation) int {
		return cmp.Compare(uncertainty[[2]string{b.StreamID, b.Entity}], uncertainty[[2]string{a.StreamID, a.Entity}])
	})
}

type curatorCommand struct {
	dataFlag
	Seeds int `default:"10" help:"How many curators to average over."`
}

func (c *curatorCommand) Run(ctx context.Context) error {
	b, err := reuters.load(ctx, c.Data)
	if err != nil {
		return err
	}
	counts := []int{0, 5, 20, 60, 100, 200}
	cells := []string{"Scenario", "Queue"}
	for _, count := range counts {
		cells = append(cells, fmt.Sprint(count, " rows"))
	}
	heading(cells...)
	for _, scenario := range scenarios {
		for _, queue := range []string{"teach", "random"} {
			byCount := make([][]float64, len(counts))
			for seed := range c.Seeds {
				curve, err := b.curate(ctx, scenario, queue == "teach", uint64(seed), counts, b.testPeriod())
				if err != nil {
					return err
				}
				for i, f := range curve {
					byCount[i] = append(byCount[i], f)
				}
			}
			cells = []string{string(scenario), queue}
			for _, values := range byCount {
				mean, deviation := stat.MeanStdDev(values, nil)
				cells = append(cells, fmt.Sprintf("%.3f ± %.3f", mean, deviation))
			}
			row(cells...)
		}
	}
	return nil
}
