package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/psvm"
)

type ablationCommand struct{ dataFlag }

func (c *ablationCommand) Run(ctx context.Context) error {
	both, err := c.loadBoth(ctx)
	if err != nil {
		return err
	}
	// The settings are fixed, so that a difference comes from the missing family and not from
	// tuning.
	without := func(families ...features.Family) system {
		return trained(filter.TrainOptions{
			With: features.Optional(), Without: families, C: []float64{1}, Gamma: []float64{0.002},
			Pairs: []psvm.PairSetting{{Sampling: psvm.Sampling{Count: 100}, Ratio: 0.25}},
		})
	}
	heading("Without", "Reuters C+R", "Reuters Central", "Wikinews C+R", "Wikinews Central")
	whole, cells := make([]*run, len(both)), []string{"nothing (F)"}
	for i, b := range both {
		whole[i], err = b.run(ctx, without(), b.forwardPeriods()...)
		if err != nil {
			return err
		}
		for _, scenario := range scenarios {
			f, err := b.figures(whole[i], scenario)
			if err != nil {
				return err
			}
			cells = append(cells, fmt.Sprintf("%.3f", f.f))
		}
	}
	row(cells...)
	var choices [][]features.Family
	for _, family := range features.Families() {
		choices = append(choices, []features.Family{family})
	}
	// These four overlap, so that each one's absence hides behind the others.
	choices = append(choices, []features.Family{features.Position, features.Related, features.RivalNames, features.Burst})
	for _, families := range choices {
		cells = []string{strings.Trim(fmt.Sprint(families), "[]")}
		for i, b := range both {
			r, err := b.run(ctx, without(families...), b.forwardPeriods()...)
			if err != nil {
				return err
			}
			for _, scenario := range scenarios {
				d, err := b.lead(r, whole[i], scenario)
				if err != nil {
					return err
				}
				cells = append(cells, fmt.Sprintf("%+.3f ± %.3f", d.F, (d.High-d.Low)/2))
			}
		}
		row(cells...)
	}
	return nil
}
