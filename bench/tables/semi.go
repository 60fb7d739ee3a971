package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/citestream/citestream/internal/app/table"
	"github.com/citestream/citestream/psvm"
	"github.com/citestream/citestream/psvm/semi"
)

var semiSets = []string{"optdigits_5v8", "g50c"}

var semiMethods = []struct {
	name    string
	learner psvm.Learner
}{
	{"SVM", psvm.Fit},
	{"Self-training", semi.SelfTraining{Universum: semi.None}.Fit},
	{"Us-midpoints", semi.SelfTraining{Universum: semi.Midpoints}.Fit},
	{"Us-resampled", semi.SelfTraining{Universum: semi.Resampled}.Fit},
	{"Us-boundary", semi.SelfTraining{Universum: semi.Boundary}.Fit},
	{"TSVM", semi.Transductive{}.Fit},
	{"LapSVM", semi.Laplacian{}.Fit},
}

func (e *experiment) semi(ctx context.Context) error {
	printHeader(fmt.Sprintf("Accuracy on the unlabelled rows in percent, with %d labels: mean ± standard deviation "+
		"over %d draws", e.labels, e.labelDraws),
		append([]string{"Method"}, semiSets...)...)
	for _, m := range semiMethods {
		if e.skips(m.name) {
			continue
		}
		cells := []string{m.name}
		for _, set := range semiSets {
			accuracies, err := e.semiAccuracies(ctx, set, m.learner)
			if err != nil {
				return fmt.Errorf("%s on %s: %w", m.name, set, err)
			}
			cells = append(cells, spread(accuracies))
		}
		printRow(cells...)
	}
	return nil
}

// semiAccuracies tunes nothing, as so few labels cannot be cross-validated:
// C is 1, and γ is 1 over the features' total variance.
func (e *experiment) semiAccuracies(ctx context.Context, set string, learn psvm.Learner) (accuracies []float64, err error) {
	truth, err := e.load(ctx, "semi/"+set, table.Task{})
	if err != nil {
		return nil, err
	}
	params := psvm.Params{Gamma: 1 / totalVariance(truth.X), Universum: psvm.UniversumParams{Epsilon: 0.1}}
	for draw := range e.labelDraws {
		data := psvm.Data{X: truth.X, Y: make([]bool, len(truth.X)), Role: slices.Repeat([]psvm.Role{psvm.Unlabelled}, len(truth.X))}
		shown := map[bool]int{}
		for _, row := range rand.New(rand.NewPCG(e.seed, uint64(draw))).Perm(len(truth.X)) {
			if class := truth.Y[row]; shown[class] < e.labels/2 {
				data.Y[row], data.Role[row] = class, psvm.Labelled
				shown[class]++
			}
		}
		model, _, err := learn(ctx, data, params)
		if err != nil {
			return nil, err
		}
		hidden := truth.Subset(data.Rows(psvm.Unlabelled))
		accuracies = append(accuracies, psvm.Accuracy(hidden.Y, model.Decisions(hidden.X)))
	}
	return accuracies, nil
}

func totalVariance(x [][]float64) (total float64) {
	column := make([]float64, len(x))
	for f := range x[0] {
		for i, row := range x {
			column[i] = row[f]
		}
		total += stat.Variance(column, nil)
	}
	return total
}
