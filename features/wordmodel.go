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
	switch family {
	case DocumentFamily:
		inputs = append(inputs, logistic.Input{Key: extract.Cross(groupSource, extract.HashString(p.Source)), Value: 1})
	case Words:
		inputs = append(inputs, logistic.Input{Key: owner, Value: 1})
		inputs = p.appendContext(inputs, owner)
		inputs = p.appendGroup(inputs, extract.Cross(owner, groupTerms), p.groups.all, func(i int32) float64 { return p.weights[i] })
		inputs = p.appendGroup(inputs, extract.Cross(owner, groupHead), p.groups.head, nil)
		inputs = p.appendGroup(inputs, extract.Cross(owner, groupNames), p.groups.names, func(i int32) float64 {
			return 1 + arith.Flag(p.Terms[i].Is(extract.InTitle|extract.InLead|extract.OpensBody))
		})
		inputs = p.appendGroup(inputs, extract.Cross(owner, groupOpening), p.groups.opening, nil)
	case Adaptation:
		inputs = append(inputs, logistic.Input{Key: owner, Value: entityBias})
		inputs = p.appendGroup(inputs, extract.Cross(owner, groupNames), p.groups.names, nil)
		inputs = p.appendGroup(inputs, extract.Cross(owner, groupOpening), p.groups.opening, nil)
	}
	return inputs
}

// appendContext appends the words around the mentions, as a group of length 1.
func (p *pairStats) appendContext(inputs logistic.Row, owner uint32) logistic.Row {
	key, value := extract.Cross(owner, groupContext), float32(1/math.Sqrt(float64(len(p.Facts.Context))))
	for _, word := range p.Facts.Context {
		inputs = append(inputs, logistic.Input{Key: extract.Cross(key, word), Value: value})
	}
	return inputs
}

// termGroups lists the places of a document's terms that are in each group of the word model's inputs.
type termGroups struct{ all, head, names, opening []int32 }

// reset lists those of another document, in the same memory.
func (g *termGroups) reset(terms []extract.Term) {
	g.all = g.all[:0]
	for i := range terms {
		g.all = append(g.all, int32(i))
	}
	with := func(places []int32, flags extract.Term) []int32 {
		places, count := append(places[:0], g.all...), 0
		for i, term := range terms {
			places[count] = int32(i)
			count += arith.Count(term.Is(flags))
		}
		return places[:count]
	}
	g.head = with(g.head, extract.InTitle|extract.InLead)
	g.names = with(g.names, extract.Proper)
	g.opening = with(g.opening, extract.OpensBody)
}

// appendGroup appends the terms at some places, without the entity's own names. If value is nil, all weigh the same. The
// group has length 1, so that a long document weighs no more than a short one.
func (p *pairStats) appendGroup(inputs logistic.Row, key uint32, places []int32, value func(place int32) float64) logistic.Row {
	start, squares, terms, weights := len(inputs), 0.0, p.Terms, p.weights
	for _, i := range places {
		if weights[i] <= 0 {
			continue
		}
		v := 1.0
		if value != nil {
			v = value(i)
		}
		inputs = append(inputs, logistic.Input{Key: extract.Cross(key, terms[i].Hash()), Value: float32(v)})
		squares += v * v
	}
	scale := float32(1 / math.Sqrt(squares))
	for i := start; i < len(inputs); i++ {
		inputs[i].Value *= scale
	}
	return inputs
}

// wordFamilies are the feature families that supply hashed inputs to the word model.
var wordFamilies = [...]Family{DocumentFamily, Words, Adaptation}

// wordOdds returns the contribution of each family of hashed words to the word model's three log odds.
func (s *Set) wordOdds(p *pairStats) (odds [len(wordFamilies)]answers) {
	for f, family := range wordFamilies {
		if !slices.Contains(s.learned.Families, family) {
			continue
		}
		// An entity without a constant had at most one training row, and so has no word of its own.
		if _, known := s.learned.Model.Words.Get(p.owner(family)); family == Adaptation && !known {
			continue
		}
		p.inputs = p.appendInputs(p.inputs[:0], family)
		odds[f] = s.learned.Model.sum(p.inputs)
	}
	return odds
}

// sum returns what some hashed words add to the three log odds.
func (m *wordModel) sum(inputs logistic.Row) answers {
	m.Words.Fetch(len(inputs), func(i int) uint32 { return inputs[i].Key })
	// Three separate variables stay in registers, which an array does not.
	var relevant, central, which float32
	for _, in := range inputs {
		weights := m.Words.Peek(in.Key)
		relevant += weights[askRelevant] * in.Value
		central += weights[askCentral] * in.Value
		which += weights[askWhich] * in.Value
	}
	return answers{askRelevant: relevant, askCentral: central, askWhich: which}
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
