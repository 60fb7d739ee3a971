package filter

import (
	"slices"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/internal/logistic"
	"github.com/citestream/citestream/trec"
)

// screen is the first stage of a model that was trained afresh: a logistic regression over the outputs of features.Set.Glance. Where its
// probability is very low, that is the model's probability, and a run file needs no more.
type screen struct {
	Bias    float64    `json:"bias"`
	Weights [3]float64 `json:"weights"`
	// Below is the probability under which a pair is settled.
	Below float64 `json:"below"`
}

const (
	// A screen settles nothing above this share of the cutoff.
	cutoffShare = 0.125
	// It may settle one in recommendedPerLoss of the training rows that the machine recommends. With fewer of those than
	// leastRecommended, there is no telling how many it would lose, and the model gets no screen.
	recommendedPerLoss, leastRecommended = 1000, 300
	screenRidge                          = 1
)

func (s *screen) chance(glanced [3]float64) float64 {
	odds := s.Bias
	for i, weight := range s.Weights {
		odds += weight * glanced[i]
	}
	return logistic.Sigmoid(odds)
}

// settle returns the screen's probability for a pair, and reports whether that is the model's. A model without one settles nothing.
func (m *modelParts) settle(pair features.Pair) (chance float64, settled bool) {
	if m.Screen == nil {
		return 0, false
	}
	glanced, ok := m.Features.Glance(pair)
	chance = m.Screen.chance(glanced)
	return chance, ok && chance < m.Screen.Below
}

// wantsScreen reports whether a model of so many rows may get a screen.
func (opts *TrainOptions) wantsScreen(rows int) bool {
	return opts.Base == nil && !opts.Portable && opts.Wordless == nil && rows > leastRecommended
}

// fitScreen returns a screen for a model whose machine has been fitted to the rows' vectors, or nil.
func (m *Model) fitScreen(rows *trainingRows, vectors []features.Vector) (*screen, error) {
	var recommended []int
	for i, probability := range m.probabilities(slices.Collect(slices.Chunk(vectors, 1))) {
		if confidenceOf(probability) > m.info.Cutoff {
			recommended = append(recommended, i)
		}
	}
	if len(recommended) < leastRecommended {
		return nil, nil
	}
	var examples []logistic.DenseRow
	for i, e := range rows.examples {
		if !e.Unjudged {
			values := append([]float64{1}, vectors[i].Glanced[:]...)
			examples = append(examples, logistic.DenseRow{Values: values, Positive: e.Level >= m.info.Scenario.Level(), Weight: 1})
		}
	}
	weights, err := logistic.Dense(examples, screenRidge)
	if err != nil {
		return nil, err
	}
	s, chances := &screen{Bias: weights[0], Weights: [3]float64(weights[1:])}, make([]float64, len(recommended))
	for k, i := range recommended {
		chances[k] = s.chance(vectors[i].Glanced)
	}
	slices.Sort(chances)
	s.Below = min(cutoffShare*float64(m.info.Cutoff)/trec.MaxConfidence, chances[len(chances)/recommendedPerLoss])
	return s, nil
}
