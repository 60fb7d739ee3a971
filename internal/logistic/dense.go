package logistic

import (
	"math"
	"slices"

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

// Dense minimises ridge·½‖w‖² plus the weighted log loss. There must be a row.
func Dense(rows []DenseRow, ridge float64) ([]float64, error) {
	width := len(rows[0].Values)
	return minimise(slices.Repeat([]float64{ridge}, width), func(w, gradient []float64, hessian *mat.SymDense) {
		for _, row := range rows {
			p := Sigmoid(floats.Dot(w, row.Values) + row.Offset)
			residual := p
			if row.Positive {
				residual--
			}
			floats.AddScaled(gradient, row.Weight*residual, row.Values)
			hessian.SymRankOne(hessian, row.Weight*p*(1-p), mat.NewVecDense(width, row.Values))
		}
	})
}

// Choice is a case of a softmax model: a row of features for each alternative, and which ones are right. One must be.
type Choice struct {
	Rows  [][]float64
	Right []bool
}

// Choose minimises ½ Σ ridge·w², with a ridge for each weight, minus the log of each case's softmax share of its right rows.
func Choose(choices []Choice, ridges []float64) ([]float64, error) {
	mean := make([]float64, len(ridges))
	return minimise(ridges, func(w, gradient []float64, hessian *mat.SymDense) {
		for _, c := range choices {
			shares, right := make([]float64, len(c.Rows)), math.SmallestNonzeroFloat64
			for i, row := range c.Rows {
				shares[i] = floats.Dot(w, row)
			}
			clear(mean)
			// With several right rows the loss is not convex. The rows' covariance bounds its curvature from above.
			for i, share := range Softmax(shares) {
				floats.AddScaled(mean, share, c.Rows[i])
				hessian.SymRankOne(hessian, share, mat.NewVecDense(len(w), c.Rows[i]))
				if c.Right[i] {
					right += share
				}
			}
			hessian.SymRankOne(hessian, -1, mat.NewVecDense(len(w), mean))
			floats.Add(gradient, mean)
			for i, share := range shares {
				if c.Right[i] {
					floats.AddScaled(gradient, -share/right, c.Rows[i])
				}
			}
		}
	})
}

// minimise applies Newton's method to a ridge penalty plus a loss, whose derivatives at w addLoss adds. It rounds the
// weights to three places, so that processors that round sums differently agree.
func minimise(ridges []float64, addLoss func(w, gradient []float64, hessian *mat.SymDense)) ([]float64, error) {
	const steps, longestStep, precision = 60, 2.0, 1e3
	width := len(ridges)
	w := make([]float64, width)
	for range steps {
		gradient, hessian := floats.MulTo(make([]float64, width), ridges, w), mat.NewSymDense(width, nil)
		for i, ridge := range ridges {
			hessian.SetSym(i, i, ridge)
		}
		addLoss(w, gradient, hessian)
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

// Softmax turns scores into probabilities, in place.
func Softmax(scores []float64) []float64 {
	highest := slices.Max(scores)
	for i, score := range scores {
		scores[i] = math.Exp(score - highest)
	}
	floats.Scale(1/floats.Sum(scores), scores)
	return scores
}
