package features

import (
	"context"
	"math"
	"slices"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/logistic"
)

// slowFeatures compare the document's words with a profile or with other documents, or read its opening, as do all features of
// slowFamilies. The others are quick: they need only the mentions and some counts.
var (
	slowFeatures = []string{identityName, "agreement", "title_weight", "known_names", "known_opening"}
	slowFamilies = []Family{Similarity, Citations, Event, Transformer}
)

// glance is a small word model, which takes a fraction of the time of a vector. It sees the quick features, the words around the
// mentions, and those of the title and the byline.
type glance struct {
	// Features are the places of its columns in a vector of the Set.
	Features []int     `json:"features"`
	Model    wordModel `json:"word_model"`
}

// learnGlance fits the set's glance, and gives each of the examples' vectors its cross-validated log odds.
func (s *Set) learnGlance(ctx context.Context, examples []Example, vectors []Vector) error {
	g := &glance{}
	for c, feature := range s.features {
		if feature.isQuick() {
			g.Features = append(g.Features, c)
		}
	}
	columns, inputs := make([][]float64, len(examples)), make([]logistic.Row, len(examples))
	for i, e := range examples {
		for _, c := range g.Features {
			columns[i] = append(columns[i], vectors[i].Values[c])
		}
		inputs[i] = s.appendGlanced(nil, &pairStats{Pair: e.Pair})
	}
	odds, err := g.Model.learn(ctx, examples, columns, inputs)
	for i := range odds {
		vectors[i].Glanced = odds[i]
	}
	s.learned.Glance = g
	return err
}

func (d *definition) isQuick() bool {
	return !slices.Contains(slowFamilies, d.Family) && !slices.Contains(slowFeatures, d.Name)
}

// fits reports whether the glance can be that set's.
func (g *glance) fits(s *Set) bool {
	isUnfit := func(c int) bool { return c < 0 || c >= len(s.features) || !s.features[c].isQuick() }
	return len(g.Model.Columns) == len(g.Features) && !slices.ContainsFunc(g.Features, isUnfit)
}

// Glance returns the three log odds of a small word model, which is much quicker than a vector. It reports false if the set was
// learned without Options.Glance.
func (s *Set) Glance(pair Pair) (odds [questions]float64, ok bool) {
	g := s.learned.Glance
	if g == nil {
		return odds, false
	}
	p := statsBuffers.Get().(*pairStats)
	defer p.release()
	p.setPair(pair)
	p.inputs = s.appendGlanced(p.inputs[:0], p)
	for q, words := range g.Model.sum(p.inputs) {
		odds[q] = float64(g.Model.Bias[q] + words)
	}
	for i, c := range g.Features {
		value := s.learned.Columns[c].scaled(s.features[c].value(p)) * columnScale
		for q, weight := range g.Model.Columns[i] {
			odds[q] += float64(weight) * value
		}
	}
	return odds, true
}

// appendGlanced appends the glance's hashed words, of the families that the set has.
func (s *Set) appendGlanced(inputs logistic.Row, p *pairStats) logistic.Row {
	p.Profile.Ready()
	group := func(key uint32, flags extract.Term) {
		start := len(inputs)
		for _, term := range p.Facts.Document.Terms {
			if term.Is(flags) {
				inputs = append(inputs, logistic.Input{Key: extract.Cross(key, term.Hash())})
			}
		}
		value := float32(1 / math.Sqrt(float64(len(inputs)-start)))
		for i := start; i < len(inputs); i++ {
			inputs[i].Value = value
		}
	}
	if owner := p.owner(Words); slices.Contains(s.learned.Families, Words) {
		inputs = p.appendContext(append(inputs, logistic.Input{Key: owner, Value: 1}), owner)
		group(extract.Cross(owner, groupHead), extract.InTitle)
	}
	if owner := p.owner(Adaptation); slices.Contains(s.learned.Families, Adaptation) {
		inputs = append(inputs, logistic.Input{Key: owner, Value: entityBias})
		group(extract.Cross(owner, groupOpening), extract.OpensBody|extract.InTitle)
	}
	return inputs
}
