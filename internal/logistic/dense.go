package logistic

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// DenseRow is a weighted row with its class. Its Offset is added to the log odds.
type DenseRow struct {
	Values   []float64
	Offset   float64
	Positive bool
	Weight   float64
}

// Dense minimises ridge·½‖w‖² plus the weighted log loss by Newton's method. There must be a row. It rounds the weights to
// three places, so that processors that round sums differently agree.
func Dense(rows []DenseRow, ridge float64) ([]float64, error) {
	const steps, longestStep, precision = 60, 2.0, 1e3
	width := len(rows[0].Values)
	w := make([]float64, width)
	for range steps {
		gradient, hessian := floats.ScaleTo(make([]float64, width), ridge, w), mat.NewSymDense(width, nil)
		for i := range width {
			hessian.SetSym(i, i, ridge)
		}
		for _, row := range rows {
			p := Sigmoid(floats.Dot(w, row.Values) + row.Offset)
			residual := p
			if row.Positive {
				residual--
			}
			floats.AddScaled(gradient, row.Weight*residual, row.Values)
			hessian.SymRankOne(hessian, row.Weight*p*(1-p), mat.NewVecDense(width, row.Values))
		}
		var step mat.VecDense
		if err := step.SolveVec(hessian, mat.NewVecDense(width, gradient)); err != nil {
			return nil, err
		}
		length := step.Norm(math.Inf(1))
		floats.AddScaled(w, -min(1, longestStep/length), step.RawVector().Data)
		if length < 0.1/precision {
			break
		}
	}
	for i := range w {
		w[i] = math.Round(w[i]*precision) / precision
	}
	return w, nil
}
