package filter

import (
	"slices"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/internal/logistic"
	"github.com/citestream/citestream/trec"
)

// screen is the first stage of a model that was trained afresh: a logistic regression over the word model's three outputs. Where its
// probability is very low, that is the model's probability. The document is then not read, and the machine is not asked.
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

func (s *screen) chance(unread [3]float64) float64 {
	odds := s.Bias
	for i, weight := range s.Weights {
		odds += weight * unread[i]
	}
	return logistic.Sigmoid(odds)
}

// settles reports whether the screen's probability is final. A nil screen settles nothing.
func (s *screen) settles(unread [3]float64) bool { return s != nil && s.chance(unread) < s.Below }

// fitScreen returns a screen for a model whose machine has been fitted to the rows' vectors, or nil.
func (m *Model) fitScreen(rows *trainingRows, vectors []features.Vector) (*screen, error) {
	var examples []logistic.DenseRow
	var recommended []*features.Vector
	for i, probability := range m.byMachine(slices.Collect(slices.Chunk(vectors, 1))) {
		if e := &rows.examples[i]; !e.Unjudged {
			values := append([]float64{1}, vectors[i].Unread[:]...)
			examples = append(examples, logistic.DenseRow{Values: values, Positive: e.Level >= m.info.Scenario.Level(), Weight: 1})
		}
		if confidenceOf(probability) > m.info.Cutoff {
			recommended = append(recommended, &vectors[i])
		}
	}
	if len(recommended) < leastRecommended {
		return nil, nil
	}
	weights, err := logistic.Dense(examples, screenRidge)
	if err != nil {
		return nil, err
	}
	s, chances := &screen{Bias: weights[0], Weights: [3]float64(weights[1:])}, make([]float64, len(recommended))
	for i, vector := range recommended {
		chances[i] = s.chance(vector.Unread)
	}
	slices.Sort(chances)
	s.Below = min(cutoffShare*float64(m.info.Cutoff)/trec.MaxConfidence, chances[len(chances)/recommendedPerLoss])
	return s, nil
}
