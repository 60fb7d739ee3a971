package features

import (
	"cmp"
	"slices"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/logistic"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/internal/text/words"
)

// Vocabulary finds the words behind a pair's features, so that an explanation can quote them. Facts keep most
// words only as hashes, so it can quote only words of the title, the passage and the evidence sentence.
type Vocabulary struct {
	set      *Set
	stats    *pairStats
	title    string
	spelling map[uint32]string // from a term's hash to the word as the document writes it
}

// maxCounted is the most words that are quoted for one reason in an explanation.
const maxCounted = 3

// Vocabulary collects the words that explanations of a pair can quote. Title is the document's title.
func (s *Set) Vocabulary(pair Pair, title string) *Vocabulary {
	v := &Vocabulary{set: s, stats: s.stats(pair), title: title, spelling: map[uint32]string{}}
	var text words.Text
	text.SplitIn(pair.Facts.Document.Language, title, cmp.Or(pair.Facts.Passage, pair.Facts.Evidence.Sentence))
	text.Parse()
	// The words are visited last to first, so that the body's first spelling is kept rather than a headline's capitals.
	for i, word := range slices.Backward(text.Words) {
		_, known := v.spelling[text.Term(i)]
		isContraction := i+1 < len(text.Words) && text.Words[i+1].Gap == words.Joined && text.Words[i+1].Class&words.Function != 0
		saysLittle := word.Case == words.Number || word.End-word.Start <= 2 || word.Class&words.Opener != 0 || isContraction ||
			text.Script(i) != words.Spaced // in scripts without spaces, a term spans several characters
		if !saysLittle && (i >= text.TitleWords || !known) {
			v.spelling[text.Term(i)] = text.Span(i, i)
		}
	}
	return v
}

// Counted returns the words that did most to make the named Probe raise the score, or to lower it if raised is
// false. It returns nil for the many features that depend on no particular word. Central chooses the "central"
// scenario over "central+relevant".
func (v *Vocabulary) Counted(probe string, raised, central bool) []string {
	p := v.stats
	shared := func(i int, term extract.Term) float64 {
		known, _ := p.Profile.Known.Get(term.Hash())
		return p.weights[i] * arith.Flag(raised && known.Count() > 0)
	}
	switch probe {
	case "cosine", "jaccard", "divergence", "agreement":
		return v.highest(shared)
	case "known_names", "linked":
		return v.highest(func(i int, term extract.Term) float64 { return shared(i, term) * arith.Flag(term.Is(extract.Proper)) })
	case "title_rivals":
		return v.highest(func(i int, term extract.Term) float64 {
			return p.weights[i] * arith.Flag(!raised && term.Is(extract.Proper) && term.Is(extract.InTitle))
		})
	case "in_title", "title_weight", "opens_title":
		return v.names(1, func(name string) bool { return raised && strings.Contains(v.title, name) })
	case "mentions", "sentences", "subject", "spread", "name_share":
		return v.names(maxCounted, func(string) bool { return raised })
	case "aliases", "partial_names":
		own, _ := entities.SplitName(p.Profile.Entity.Name)
		return v.names(maxCounted, func(name string) bool { return !strings.EqualFold(name, own) })
	case string(Words), string(Adaptation):
		effects, sign := v.wordEffects(Family(probe), central), 2*arith.Flag(raised)-1
		return v.highest(func(i int, term extract.Term) float64 { return sign * effects(term) * arith.Flag(p.weights[i] > 0) })
	}
	return nil
}

// names returns up to limit of the entity's names, as the document spells them, that pass a test.
func (v *Vocabulary) names(limit int, passes func(name string) bool) (list []string) {
	for _, name := range v.stats.Facts.Evidence.Names {
		if passes(name) && len(list) < limit {
			list = append(list, name)
		}
	}
	return list
}

// highest returns the few quotable words of the document that have the highest positive scores.
func (v *Vocabulary) highest(score func(int, extract.Term) float64) []string {
	type scored struct {
		word  string
		score float64
	}
	var all []scored
	for i, term := range v.stats.Terms {
		word, quotable := v.spelling[term.Hash()]
		if !quotable {
			continue
		}
		if value := score(i, term); value > 0 {
			all = append(all, scored{word, value})
		}
	}
	slices.SortStableFunc(all, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	var list []string
	for _, s := range all[:min(len(all), maxCounted)] {
		list = append(list, s.word)
	}
	return list
}

// wordEffects returns a function that gives a term's contribution to the word model's log odds. A term can be
// several inputs of one family (title word, name, context word), so their contributions are summed.
func (v *Vocabulary) wordEffects(family Family, central bool) func(extract.Term) float64 {
	question, owner := askRelevant, v.stats.owner(family)
	if central {
		question = askCentral
	}
	inputs := v.stats.appendInputs(make(logistic.Row, 0, 2*len(v.stats.Terms)), family)
	var effects weights[float64]
	effects.Grow(len(inputs))
	for _, in := range inputs {
		*effects.At(in.Key) += float64(v.set.learned.Model.Words.of(in.Key)[question] * in.Value)
	}
	return func(term extract.Term) (sum float64) {
		for _, group := range []uint32{groupTerms, groupHead, groupNames, groupOpening} {
			sum += effects.of(extract.Cross(extract.Cross(owner, group), term.Hash()))
		}
		for place := extract.PlaceBefore; place <= extract.PlaceNear; place++ {
			sum += effects.of(extract.Cross(extract.Cross(owner, groupContext), extract.Cross(place, term.Hash())))
		}
		return sum
	}
}
