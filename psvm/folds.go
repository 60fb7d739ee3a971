package psvm

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// Fold names the rows to train on and the rows to score.
type Fold struct{ Train, Test []int }

// stratifiedFolds deals the rows at random into k folds with equal shares of
// each class. With fewer than k rows there are as many folds as rows.
func stratifiedFolds(y []bool, k int, seed uint64) []Fold {
	k = min(k, len(y))
	if k < 2 {
		return nil
	}
	order := rand.New(rand.NewPCG(seed, 2)).Perm(len(y))
	slices.SortStableFunc(order, func(a, b int) int { return int(sign(y[a]) - sign(y[b])) })
	home := make([]int, len(y))
	for n, row := range order {
		home[row] = n % k
	}
	folds := make([]Fold, k)
	for row := range y {
		for f := range folds {
			if f == home[row] {
				folds[f].Test = append(folds[f].Test, row)
			} else {
				folds[f].Train = append(folds[f].Train, row)
			}
		}
	}
	return folds
}

// Folds returns stratified folds of the labelled rows. All other rows train in
// every fold. There are none if Y is not as long as X.
func (d Data) Folds(k int, seed uint64) []Fold {
	if len(d.Y) != len(d.X) {
		return nil
	}
	labelled, others := d.Rows(Labelled), append(d.Rows(Universum), d.Rows(Unlabelled)...)
	folds := stratifiedFolds(pick(d.Y, labelled), k, seed)
	for f, fold := range folds {
		folds[f] = Fold{append(pick(labelled, fold.Train), others...), pick(labelled, fold.Test)}
	}
	return folds
}

func (f Fold) check(rows int) error {
	if len(f.Train) == 0 || len(f.Test) == 0 {
		return errors.New("it needs rows to train on and rows to test on")
	}
	seen := make([]bool, rows)
	for _, row := range slices.Concat(f.Train, f.Test) {
		if row < 0 || row >= rows {
			return fmt.Errorf("it names row %d, but the rows are 0 to %d", row, rows-1)
		}
		if seen[row] {
			return fmt.Errorf("it names row %d twice", row)
		}
		seen[row] = true
	}
	return nil
}
