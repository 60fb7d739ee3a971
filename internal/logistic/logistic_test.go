package logistic

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestASparseFitHasNoGradient(t *testing.T) {
	const cost = 1.5
	random := rand.New(rand.NewPCG(7, 8))
	examples := make([]Example, 100)
	for i := range examples {
		examples[i].Label = float64(random.IntN(2)*2 - 1)
		for _, column := range random.Perm(30)[:5] {
			examples[i].Row = append(examples[i].Row, Input{uint32(column), float32(random.NormFloat64() / 2)})
		}
	}
	w, err := Sparse(t.Context(), examples, 30, cost)
	if err != nil {
		t.Fatal(err)
	}
	gradient := slices.Clone(w)
	for _, e := range examples {
		for _, in := range e.Row {
			gradient[in.Key] -= cost * e.Label * float64(in.Value) / (1 + math.Exp(e.Label*e.Row.Dot(w)))
		}
	}
	if worst := max(slices.Max(gradient), -slices.Min(gradient)); worst > 1e-3 || slices.Max(w) < 0.1 {
		t.Errorf("the gradient reaches %v at weights up to %v", worst, slices.Max(w))
	}
}

func TestADenseFitFindsTheWeightsThatMadeItsRows(t *testing.T) {
	random, want := rand.New(rand.NewPCG(1, 2)), []float64{1.5, -0.5}
	rows := make([]DenseRow, 5000)
	for i := range rows {
		rows[i] = DenseRow{Values: []float64{random.NormFloat64(), 1}, Offset: random.NormFloat64(), Weight: 1}
		rows[i].Positive = random.Float64() < Sigmoid(floats.Dot(want, rows[i].Values)+rows[i].Offset)
	}
	if got, err := Dense(rows, 0.05); err != nil || !floats.EqualApprox(got, want, 0.1) {
		t.Errorf("got %v, %v", got, err)
	}
}
