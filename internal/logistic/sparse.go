// Package logistic fits logistic regressions: Sparse for many hashed words, and Dense for a few features.
package logistic

import (
	"context"
	"math"
	"math/rand/v2"
)

// Sigmoid converts log odds to a probability.
func Sigmoid(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }

// Input is an element of a sparse vector.
type Input struct {
	Key   uint32
	Value float32
}

// Row is a sparse vector. The key of each element is its column number.
type Row []Input

// Dot returns the row's dot product with the weights.
func (row Row) Dot(w []float64) float64 {
	var sum float64
	for _, in := range row {
		sum += w[in.Key] * float64(in.Value)
	}
	return sum
}

// Example is a row with its label, +1 or -1.
type Example struct {
	Row   Row
	Label float64
}

const (
	passes         = 15 // over the examples
	bisectionSteps = 20 // enough to find α to a millionth of C
)

// Sparse minimises ½‖w‖² + C Σ log(1 + exp(-y w·x)), where C is cost, by coordinate descent on the dual (Yu, Huang and
// Lin, Machine Learning 85, 2011), in which each example has one variable α in (0, C) and w = Σ α y x.
func Sparse(ctx context.Context, examples []Example, columns int, cost float64) ([]float64, error) {
	w := make([]float64, columns)
	alpha, squares := make([]float64, len(examples)), make([]float64, len(examples))
	for i, e := range examples {
		for _, in := range e.Row {
			squares[i] += float64(in.Value) * float64(in.Value)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range passes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, i := range random.Perm(len(examples)) {
			e := examples[i]
			next := bestAlpha(alpha[i], squares[i], e.Label*e.Row.Dot(w), cost)
			step := (next - alpha[i]) * e.Label
			for _, in := range e.Row {
				w[in.Key] += step * float64(in.Value)
			}
			alpha[i] = next
		}
	}
	return w, nil
}

// bestAlpha solves α = C·sigmoid(-(margin + squares·(α - old))) by bisection.
func bestAlpha(old, squares, margin, cost float64) float64 {
	low, high := 0.0, cost
	for range bisectionSteps {
		alpha := (low + high) / 2
		if alpha*(1+math.Exp(margin+squares*(alpha-old))) > cost {
			high = alpha
		} else {
			low = alpha
		}
	}
	return (low + high) / 2
}
