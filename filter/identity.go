package filter

import (
	"math"
	"slices"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/internal/identity"
	"github.com/citestream/citestream/internal/vital"
	"github.com/citestream/citestream/trec"
)

// Judged is an observation with the level that someone gave it.
type Judged struct {
	Observation *Observation
	Level       trec.Level
}

// Corrected returns a copy of the model that uses the judgments to adjust identity, without retraining. A
// garbage judgment means that the name referred to someone or something else, and any other level means that
// it referred to the entity. Documents similar to a garbage one then score lower. With a portable model,
// documents similar to the others also score higher. The model's earlier corrections are kept, and the order
// of the list does not matter.
func (m *Model) Corrected(w *Watchlist, judged []Judged) (*Model, error) {
	if len(judged) == 0 {
		return m, nil
	}
	judged = slices.Clone(judged)
	slices.SortStableFunc(judged, func(a, b Judged) int { return Compare(&a.Observation.Candidate, &b.Observation.Candidate) })
	verdicts := make([]identity.Verdict, len(judged))
	for i, j := range judged {
		verdicts[i] = identity.Verdict{Pair: w.pair(j.Observation).Named(), Right: j.Level > trec.Garbage, Title: j.Observation.Title}
	}
	corrected := &Model{info: m.info, modelParts: m.modelParts}
	corrected.Corrections = m.identityModel().Correct(m.Corrections, verdicts)
	corrected.setIDLate()
	return corrected, nil
}

// root returns the original model at the start of a chain of refinements.
func (m *modelParts) root() *modelParts {
	for m.Base != nil {
		m = m.Base
	}
	return m
}

// identityModel returns the model's identity model. A model of format version 1 has none, and gets the
// built-in one.
func (m *modelParts) identityModel() *identity.Model {
	if own := m.root().Features.IdentityModel(); own != nil {
		return own
	}
	return identity.Builtin()
}

// prediction is a model's probability and identity for a pair, with the feature vectors that they were
// computed from.
type prediction struct {
	// parts is the chain of models that scored the pair, and vectors has a vector for each.
	parts   *modelParts
	vectors []features.Vector
	excerpt vital.Excerpt
	// uncorrected is the probability before judged documents adjust it, and before an excluded phrase sets it
	// to 0. unscreened is the same by the machine, even where the screen has settled the pair.
	unscreened, uncorrected, probability float64
	identity                             identity.Estimate
}

func (m *modelParts) predict(pair features.Pair) prediction {
	return m.predictAll([]features.Pair{pair})[0]
}

func (m *modelParts) predictAll(pairs []features.Pair) []prediction {
	predictions := make([]prediction, 0, len(pairs))
	for len(pairs) > 0 {
		// Neighbours that one chain scores share a pass over its support vectors.
		parts, count := m.partsFor(pairs[0].Facts), 1
		for count < len(pairs) && (m.partsFor(pairs[count].Facts) == m) == (parts == m) {
			count++
		}
		rows := parts.vectors(pairs[:count]...)
		for i, probability := range parts.probabilities(rows) {
			v := prediction{parts: parts, vectors: rows[i], excerpt: pairs[i].Facts.Excerpt, unscreened: probability, uncorrected: probability}
			if chance, settled := parts.settle(pairs[i]); settled {
				v.uncorrected = chance
			}
			predictions = append(predictions, parts.correct(pairs[i], v))
		}
		pairs = pairs[count:]
	}
	return predictions
}

// finalProbabilities gives the probabilities of predictAll, without the vectors of the pairs that the screen settles. It
// changes the list.
func (m *modelParts) finalProbabilities(pairs []features.Pair) []float64 {
	results, places := make([]float64, len(pairs)), make([]int, 0, len(pairs))
	isScreenFinal := m.Corrections == nil && m.Fallback == nil
	for i, pair := range pairs {
		settled := false
		if isScreenFinal && !pair.Facts.Vetoed() {
			results[i], settled = m.settle(pair)
		}
		if !settled {
			pairs[len(places)], places = pair, append(places, i)
		}
	}
	rest := *m
	if isScreenFinal {
		rest.Screen = nil
	}
	for i, v := range rest.predictAll(pairs[:len(places)]) {
		results[places[i]] = v.probability
	}
	return results
}

// correct fills in the identity and the final probability of a prediction that has only its vectors and
// uncorrected probability.
func (m *modelParts) correct(pair features.Pair, v prediction) prediction {
	own := v.vectors[len(v.vectors)-1]
	v.identity = m.Corrections.Apply(pair.Named(), identity.Estimate{Chance: own.Identity, Doubt: own.Doubt})
	if pair.Facts.Vetoed() {
		return v
	}
	v.probability = v.uncorrected
	// A lower identity always lowers the score. A higher one raises it only if the model multiplies by
	// identity, since only then is it known how much the old identity cost.
	if v.identity.Chance < own.Identity || v.identity.Chance > own.Identity && m.root().Identity {
		before, after := m.root().identityFactor(own.Identity), m.root().identityFactor(v.identity.Chance)
		v.probability = min(v.uncorrected*after/before, max(v.uncorrected, after))
	}
	return v
}

// identityFactor returns what a portable model multiplies its probability by.
func (m *modelParts) identityFactor(identity float64) float64 {
	if m.SureIdentity == 0 {
		return identity
	}
	// The square keeps the factor at about a half where identity is a half.
	share := min(identity/m.SureIdentity, 1)
	return share * share
}

// identityOffset returns the addition to a decision value that is equivalent to multiplying a small
// probability by identity. A portable model is trained with this offset. Otherwise stories about namesakes
// would teach it that a prominent name is unimportant.
func identityOffset(identity float64) float64 {
	const least = 1e-3
	return math.Log(max(identity, least)) / marginOdds
}
