package psvm

import (
	"errors"
	"fmt"
	"math"
)

// Calibration is Platt's sigmoid, P(positive) = 1/(1 + exp(-(Slope·f + Intercept))).
type Calibration struct {
	Slope     float64 `json:"slope"`
	Intercept float64 `json:"intercept"`
}

// minSlope keeps the sigmoid increasing, so that it preserves the order of decision values
// even if they are uncorrelated, or negatively correlated, with the labels.
const minSlope = 1e-3

// Calibrate fits the sigmoid to held-out decision values by maximum likelihood,
// with Platt's smoothed labels. The slope is always positive.
func Calibrate(decisions []float64, y []bool) (Calibration, error) {
	if len(decisions) == 0 {
		return Calibration{}, errors.New("there are no held-out decision values to calibrate on")
	}
	if len(decisions) != len(y) {
		return Calibration{}, fmt.Errorf("there are %d decision values but %d labels", len(decisions), len(y))
	}
	var positives, negatives float64
	for i, f := range decisions {
		if !usable(f) {
			return Calibration{}, fmt.Errorf("decision value %d is %v", i, f)
		}
		if y[i] {
			positives++
		} else {
			negatives++
		}
	}
	labels := ClassWeights(y, (positives+1)/(positives+2), 1/(negatives+2))
	start := Calibration{minSlope, math.Log((positives + 1) / (negatives + 1))}
	if c := start.descend(decisions, labels, true); c.Slope >= minSlope {
		return c, nil
	}
	return start.descend(decisions, labels, false), nil
}

// descend runs Newton's method with backtracking on the cross-entropy. gonum's optimize.Newton ends
// up to 2e-6 away in 140 of 200 random fits, which would change the bytes and ids of retrained
// models.
func (c Calibration) descend(decisions, labels []float64, moveSlope bool) Calibration {
	const (
		ridge         = 1e-9 // keeps the Hessian invertible
		maxIterations = 100
		minDescent    = 1e-10
		minStep       = 1e-10
		armijo        = 1e-4 // the share of the predicted decrease that a step must achieve
	)
	for range maxIterations {
		// g is the gradient and h the Hessian, by slope (s) and intercept (i).
		gs, gi, hss, hsi, hii := 0.0, 0.0, ridge, 0.0, ridge
		for k, f := range decisions {
			p := c.Probability(f)
			gi, hii = gi+p-labels[k], hii+p*(1-p)
			if moveSlope {
				gs, hss, hsi = gs+f*(p-labels[k]), hss+f*f*p*(1-p), hsi+f*p*(1-p)
			}
		}
		determinant := hss*hii - hsi*hsi
		ds, di := (hsi*gi-hii*gs)/determinant, (hsi*gs-hss*gi)/determinant
		descent := -(gs*ds + gi*di)
		if !(descent > minDescent) {
			break
		}
		loss := c.loss(decisions, labels)
		for step := 1.0; ; step /= 2 {
			if step < minStep {
				return c
			}
			next := Calibration{c.Slope + step*ds, c.Intercept + step*di}
			if next.loss(decisions, labels) < loss-armijo*step*descent {
				c = next
				break
			}
		}
	}
	return c
}

func (c Calibration) loss(decisions, labels []float64) (sum float64) {
	for k, f := range decisions {
		z := c.Slope*f + c.Intercept
		sum += max(z, 0) + math.Log1p(math.Exp(-math.Abs(z))) - labels[k]*z
	}
	return sum
}

// Probability returns the chance that a row with that decision value is positive.
func (c Calibration) Probability(decision float64) float64 {
	return 1 / (1 + math.Exp(-(c.Slope*decision + c.Intercept)))
}
