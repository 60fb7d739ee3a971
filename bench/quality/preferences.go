package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/citestream/citestream/bench/internal/recipe"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/identity"
)

// crossValidate scores each of the pool's entities with a model that was trained on others.
func crossValidate(ctx context.Context, pool *recipe.Labelled, preference recipe.Preference) (rows []scoredLabel, err error) {
	const folds = 5
	ids := pool.Watch.IDs()
	for fold := range folds {
		var train, test []filter.Observation
		for _, o := range pool.Observations {
			if slices.Index(ids, o.Entity)%folds == fold {
				test = append(test, o)
			} else {
				train = append(train, o)
			}
		}
		model, err := recipe.TrainVital(ctx, pool, train, identity.Builtin(), preference)
		if err != nil {
			return nil, err
		}
		for i, score := range model.ScoreAll(pool.Watch, test) {
			label, _ := pool.Label(&test[i])
			rows = append(rows, scoredLabel{Label: label, score: score})
		}
	}
	return rows, nil
}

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
	pool, err := recipe.LoadPool(ctx, c.Data)
	if err != nil {
		return err
	}
	heading("Preferences", "Average precision on the pool", "Precision at the cutoff", "Events found")
	for _, preference := range recipe.Preferences {
		rows, err := crossValidate(ctx, pool, preference)
		if err != nil {
			return err
		}
		precision := shareOf(rows, scoredLabel.isRecommended, scoredLabel.isVital)
		row(preference.Name, fmt.Sprintf("%.4f", averagePrecision(rows)), fmt.Sprintf("%.3f", precision), fmt.Sprintf("%.3f", eventsFound(rows)))
	}
	streams, err := loadVitalBench(ctx, c.Data)
	if err != nil {
		return err
	}
	var scored [2][]scoredLabel
	for i, preference := range []recipe.Preference{recipe.Preferences[0], {}} {
		model, err := recipe.TrainVital(ctx, pool, pool.Observations, identity.Builtin(), preference)
		if err != nil {
			return err
		}
		scored[i] = streams.score(model)
	}
	preferring, plain := averagePrecision(scored[0]), averagePrecision(scored[1])
	low, high := leadInterval(scored[0], scored[1])
	heading("Average precision on the streams: PSVM", "SVM", "PSVM minus SVM")
	row(fmt.Sprintf("%.3f", preferring), fmt.Sprintf("%.3f", plain), fmt.Sprintf("%+.3f (%+.3f to %+.3f)", preferring-plain, low, high))
	return nil
}
