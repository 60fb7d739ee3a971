package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/learning"
	"github.com/citestream/citestream/trec"
)

// queue chooses the next rows to judge from those that are still unjudged.
type queue func(*filter.Watchlist, []*filter.Model, []filter.Observation, *rand.Rand) []learning.Offer[int]

func randomQueue(_ *filter.Watchlist, _ []*filter.Model, open []filter.Observation, source *rand.Rand) []learning.Offer[int] {
	return learning.Queue(source.Perm(len(open)), source.Perm(len(open)), learning.Round)
}

// curate simulates a curator at the desk, who starts from the built-in models
// and grades rows from before the period as the set's own judges did. It
// returns the best F in the period after each of those numbers of rows.
func (b *benchmark) curate(ctx context.Context, next queue, seed uint64, counts []int, p period) (map[filter.Scenario][]float64, error) {
	bases, err := builtin(ctx, b, p.start)
	if err != nil {
		return nil, err
	}
	levels := map[[2]string]trec.Level{}
	for _, j := range b.judgments {
		levels[[2]string{j.StreamID, j.Entity}] = j.Level
	}
	open := slices.DeleteFunc(slices.Clone(b.observations), func(o filter.Observation) bool { return !o.Time.Before(p.start) })
	models, source := slices.Clone(bases), rand.New(rand.NewPCG(seed, 0))
	var examples []learning.Example
	curves := map[filter.Scenario][]float64{}
	for _, count := range counts {
		for len(examples) < count {
			for _, offer := range next(b.watch, models, open, source) {
				o := open[offer.Row]
				level, listed := levels[[2]string{o.StreamID, o.Entity}]
				if !listed {
					level = trec.Garbage
				}
				examples, open[offer.Row].Entity = append(examples, learning.Example{Observation: o, Level: level, HeldOut: offer.HeldOut}), ""
			}
			open = slices.DeleteFunc(open, func(o filter.Observation) bool { return o.Entity == "" })
			for i, base := range bases {
				models[i], _, err = learning.Retrain(ctx, b.watch, base, models[i], examples)
				if err != nil {
					return nil, err
				}
			}
		}
		r, err := b.run(ctx, fixed(models...), p)
		if err != nil {
			return nil, err
		}
		for _, scenario := range scenarios[:1] {
			f, err := b.figures(r, scenario)
			if err != nil {
				return nil, err
			}
			curves[scenario] = append(curves[scenario], f.f)
		}
	}
	return curves, nil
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
	counts := []int{0, 20, 60, 100, 200}
	cells := []string{"Queue", "Scenario"}
	for _, count := range counts {
		cells = append(cells, fmt.Sprint(count, " rows"))
	}
	heading(cells...)
	for q, next := range []queue{learning.NextRound, randomQueue} {
		curves := make([]map[filter.Scenario][]float64, c.Seeds)
		for seed := range curves {
			curves[seed], err = b.curate(ctx, next, uint64(seed), counts, b.testPeriod())
			if err != nil {
				return err
			}
		}
		for _, scenario := range scenarios[:1] {
			cells = []string{[]string{"teach", "random"}[q], string(scenario)}
			for i := range counts {
				var values []float64
				for _, curve := range curves {
					values = append(values, curve[scenario][i])
				}
				mean, deviation := stat.MeanStdDev(values, nil)
				cells = append(cells, fmt.Sprintf("%.3f ± %.3f", mean, deviation))
			}
			row(cells...)
		}
	}
	return nil
}
