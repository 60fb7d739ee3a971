package features

import (
	"math"
	"slices"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/logistic"
	"github.com/citestream/citestream/internal/plumbing/arith"
)

// The word model is three logistic regressions, each of which answers one of these questions. They share their
// inputs: the features, and hashed words crossed with the entity's type or with the entity itself. Their log odds
// become three more columns of the feature vector.
const (
	askRelevant = iota // is the document relevant or central?
	askCentral         // is it central?
	askWhich           // if it is either, is it central?
	questions
)

// answers holds one number, a weight or a log odds, for each of the word model's three questions.
type answers = [questions]float32

type wordModel struct {
	Bias    answers          `json:"bias"`
	Columns []answers        `json:"columns"`
	Words   weights[answers] `json:"words"`
}

const (
	// columnScale shrinks the standardised features in the word model's input, to balance them against the groups of
	// words, which each have unit length.
	columnScale = 0.2
	// oddsScale multiplies the word model's log odds, to balance them against the standardised features in the vector.
	oddsScale = 1.2
	// entityBias is the value of the constant input that each entity has to itself, through which the word
	// model learns the entity's base rate. It is below 1, so that rate is regularised more than its type's.
	entityBias = 0.7
	// wordCost is C, the weight of the loss against the regulariser.
	wordCost = 1.5
)

// These keys separate the groups of the word model's inputs, so that one word has a different weight in each group.
const (
	groupContext uint32 = iota + 1
	groupTerms
	groupHead
	groupNames
	groupOpening
	groupSource
)

// owner returns the hash with which a family's words are crossed. It is the entity's for Adaptation, so that each
// entity learns its own weights, and otherwise that of the entity's type.
func (p *pairStats) owner(family Family) uint32 {
	switch {
	case family == Adaptation:
		return p.Profile.Key
	case p.Facts.Person:
		return extract.HashString(string(entities.Person))
	}
	return extract.HashString(string(p.Profile.Entity.Type))
}

// appendInputs appends the word model's inputs of one family.
func (p *pairStats) appendInputs(inputs logistic.Row, family Family) logistic.Row {
	owner := p.owner(family)
	// Each group has length 1, so that a long document weighs no more than a short one.
	group := func(key uint32, fill func(add func(feature uint32, value float64))) {
		start, squares, key := len(inputs), 0.0, extract.Cross(owner, key)
		fill(func(feature uint32, value float64) {
			inputs = append(inputs, logistic.Input{Key: extract.Cross(key, feature), Value: float32(value)})
			squares += value * value
		})
		scale := float32(1 / math.Sqrt(squares))
		for i := range inputs[start:] {
			inputs[start+i].Value *= scale
		}
	}
	terms := func(key uint32, flags extract.Term, value func(int, extract.Term) float64) {
		group(key, func(add func(uint32, float64)) {
			for i, term := range p.Terms {
				if p.weights[i] > 0 && (flags == 0 || term.Is(flags)) {
					add(term.Hash(), value(i, term))
				}
			}
		})
	}
	weighted := func(i int, _ extract.Term) float64 { return p.weights[i] }
	plain := func(int, extract.Term) float64 { return 1 }

	switch family {
	case DocumentFamily:
		inputs = append(inputs, logistic.Input{Key: extract.Cross(groupSource, extract.HashString(p.Source)), Value: 1})
	case Words:
		inputs = append(inputs, logistic.Input{Key: owner, Value: 1})
		group(groupContext, func(add func(uint32, float64)) {
			for _, word := range p.Facts.Context {
				add(word, 1)
			}
		})
		terms(groupTerms, 0, weighted)
		terms(groupHead, extract.InTitle|extract.InLead, plain)
		terms(groupNames, extract.Proper, func(_ int, term extract.Term) float64 {
			return 1 + arith.Flag(term.Is(extract.InTitle|extract.InLead|extract.OpensBody))
		})
		terms(groupOpening, extract.OpensBody, plain)
	case Adaptation:
		inputs = append(inputs, logistic.Input{Key: owner, Value: entityBias})
		terms(groupNames, extract.Proper, plain)
		terms(groupOpening, extract.OpensBody, plain)
	}
	return inputs
}

// wordFamilies are the feature families that supply hashed inputs to the word model.
var wordFamilies = [...]Family{DocumentFamily, Words, Adaptation}

// wordOdds returns the contribution of each family of hashed words to the word model's three log odds.
func (s *Set) wordOdds(p *pairStats) (odds [len(wordFamilies)]answers) {
	const usualInputs = 512 // a buffer of this size stays on the stack
	var buffer [usualInputs]logistic.Input
	for f, family := range wordFamilies {
		if !slices.Contains(s.learned.Families, family) {
			continue
		}
		inputs := p.appendInputs(buffer[:0], family)
		s.learned.Model.Words.Fetch(len(inputs), func(i int) uint32 { return inputs[i].Key })
		for _, in := range inputs {
			for q, weight := range s.learned.Model.Words.of(in.Key) {
				odds[f][q] += weight * in.Value
			}
		}
	}
	return odds
}

// appendOdds completes a vector of scaled features with the word model's columns.
func (m *wordModel) appendOdds(vector []float64, words [len(wordFamilies)]answers) []float64 {
	// Three separate variables let the CPU compute the three sums in parallel.
	relevant, central, which := float64(m.Bias[askRelevant]), float64(m.Bias[askCentral]), float64(m.Bias[askWhich])
	for c, weight := range m.Columns {
		relevant += float64(weight[askRelevant]) * vector[c] * columnScale
		central += float64(weight[askCentral]) * vector[c] * columnScale
		which += float64(weight[askWhich]) * vector[c] * columnScale
	}
	for q, odds := range [questions]float64{askRelevant: relevant, askCentral: central, askWhich: which} {
		for _, family := range words {
			odds += float64(family[q])
		}
		vector = append(vector, odds*oddsScale)
	}
	return vector
}
