package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/citestream/citestream/bench/internal/recipe"
)

// leadInterval returns the 95% interval of the lead in average precision of some rows over others of the same pairs. It
// draws whole entities, since one entity's stories are far from independent.
func leadInterval(ours, theirs []scoredLabel) (low, high float64) {
	const samples = 1000
	var groups [][]int
	numbers := map[string]int{}
	for i, row := range ours {
		if _, seen := numbers[row.Entity]; !seen {
			numbers[row.Entity], groups = len(groups), append(groups, nil)
		}
		groups[numbers[row.Entity]] = append(groups[numbers[row.Entity]], i)
	}
	random, leads := rand.New(rand.NewPCG(1, 1)), make([]float64, samples)
	for sample := range leads {
		var a, b []scoredLabel
		for range groups {
			for _, i := range groups[random.IntN(len(groups))] {
				a, b = append(a, ours[i]), append(b, theirs[i])
			}
		}
		leads[sample] = averagePrecision(a) - averagePrecision(b)
	}
	slices.Sort(leads)
	return leads[samples/40], leads[samples-1-samples/40]
}

type preferencesCommand struct{ dataFlag }

func (c *preferencesCommand) Run(ctx context.Context) error {
	b, err := loadVitalBench(ctx, c.Data)
	if err != nil {
		return err
	}
	heading("Preferences", "Average precision on the pool")
	for _, preference := range recipe.Preferences {
		scores, err := crossValidate(ctx, b.pool, b.pool, preference)
		if err != nil {
			return err
		}
		row(preference.Name, fmt.Sprintf("%.3f", averagePrecision(withScores(scores, b.pool))))
	}
	var scored [2][]scoredLabel
	for i, preference := range []recipe.Preference{recipe.Preferences[0], {}} {
		if scored[i], err = b.score(ctx, preference); err != nil {
			return err
		}
	}
	preferring, plain := averagePrecision(scored[0]), averagePrecision(scored[1])
	low, high := leadInterval(scored[0], scored[1])
	heading("Average precision on the streams: PSVM", "SVM", "PSVM minus SVM")
	row(fmt.Sprintf("%.3f", preferring), fmt.Sprintf("%.3f", plain), fmt.Sprintf("%+.3f (%+.3f to %+.3f)", preferring-plain, low, high))
	return nil
}
