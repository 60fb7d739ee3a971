package identity

import (
	"errors"

	"github.com/citestream/citestream/internal/logistic"
)

// Example is a training pair for the identity model. Right says whether its name means the entity.
type Example struct {
	Pair
	Right bool
	// Weight is the example's weight in the loss.
	Weight float64
	// Judged, if set, holds a user's judgments of other documents for the same entity. Examples that have it train the
	// weights of Corrections, and the others train the identity model itself. Training is faster if consecutive
	// examples share one slice.
	Judged []Verdict
}

// Learn fits an identity model.
func Learn(examples []Example) (*Model, error) {
	const ridge = 0.05
	model := &Model{features: inputs}
	var plain, corrected []logistic.DenseRow
	for _, e := range examples {
		if len(e.Judged) == 0 {
			plain = append(plain, logistic.DenseRow{Values: newStats(e.Pair).values(inputs), Positive: e.Right, Weight: e.Weight})
		}
	}
	if len(plain) == 0 {
		return nil, errors.New("there is no example to learn identity from")
	}
	var err error
	model.weights, err = logistic.Dense(plain, ridge)
	if err != nil {
		return nil, err
	}
	var judged *Corrections
	for i, e := range examples {
		if len(e.Judged) == 0 {
			continue
		}
		if i == 0 || len(examples[i-1].Judged) != len(e.Judged) || &examples[i-1].Judged[0] != &e.Judged[0] {
			judged = model.Correct(nil, e.Judged)
		}
		p := newStats(e.Pair)
		values := judged.entities[p.Profile.Key].weigh(p).inputs
		odds := clampOdds(model.logOdds(p.values(inputs)))
		corrected = append(corrected, logistic.DenseRow{Values: values[:], Offset: odds, Positive: e.Right, Weight: e.Weight})
	}
	if len(corrected) == 0 {
		return model, nil
	}
	weights, err := logistic.Dense(corrected, ridge)
	for i, weight := range weights {
		// An accepted document may only raise others, and a rejected one only lower them.
		if (weight < 0) == (i >= otherSubject) {
			model.judged.Evidence[i] = weight
		}
	}
	return model, err
}
