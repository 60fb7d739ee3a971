package features

import (
	"math"
	"slices"

	"github.com/citestream/citestream/internal/names"
)

// Pair is an entity and a document that names it.
type Pair struct {
	Profile *Profile
	Facts   *Facts
	Past    Past
}

// pairStats is a Pair with the intermediate values that several features
// need. Every feature in table.go is a function of it.
type pairStats struct {
	Pair
	*Document
	// own are the mentions that may mean the entity, which leaves out those of namesakes. body are the own mentions
	// that are in the body's sentences, rather than in the title or a byline.
	own, body []Mention
	// rarities holds the inverse document frequency of each of the document's terms.
	rarities []float64
	// weights is the document's tf-idf vector, scaled to unit length. The entity's own names have weight 0.
	weights []float64
	overlap
	// cited and rejected are the document's cosines to the entity's central and rejected training documents.
	cited, rejected float64
	identityStats   identityStats
	identity        Identity
}

// overlap holds the measures of similarity between a document and an entity's profile.
type overlap struct {
	cosine, jaccard, divergence float64
	// names is the share of the document's proper nouns that the profile has.
	names float64
	// opening is the highest log frequency in the profile of any word in the document's byline or dateline.
	opening float64
	// definition scores the words that the document shares with the name's qualifier, such as "pianist", and the rare
	// words that it shares with the profile's first sentence.
	definition float64
	// titleWeight is the rarity, from 0 to 1, of the rarest word of the entity's names that is in the document's title.
	titleWeight float64
}

func (s *Set) stats(pair Pair) *pairStats {
	p := &pairStats{}
	s.fillStats(p, pair)
	return p
}

// fillStats recomputes a pairStats for another pair. It reuses the memory,
// and also the rarities if the document is the same.
func (s *Set) fillStats(p *pairStats, pair Pair) {
	pair = pair.inOneLanguage()
	doc, mentions := pair.Facts.Document, len(pair.Facts.Mentions)
	if p.Document != doc {
		p.rarities = slices.Grow(p.rarities[:0], len(doc.Terms))
		s.learned.Rarity.Fetch(len(doc.Terms), func(i int) uint32 { return doc.Terms[i].hash() })
		for _, term := range doc.Terms {
			p.rarities = append(p.rarities, s.rarity(term.hash()))
		}
	}
	*p = pairStats{
		Pair: pair, Document: doc, own: slices.Grow(p.own[:0], mentions), body: slices.Grow(p.body[:0], mentions),
		rarities: p.rarities, weights: append(p.weights[:0], make([]float64, len(doc.Terms))...), identityStats: p.identityStats,
	}
	for _, mention := range pair.Facts.Mentions {
		if !mention.isOwn() {
			continue
		}
		p.own = append(p.own, mention)
		if mention.Sentence > 0 && mention.Grammar&inByline == 0 {
			p.body = append(p.body, mention)
		}
	}
	p.identityStats.reset(pair)
	s.compare(p)
	p.identity = s.identify(p)
}

// compare computes the document's tf-idf vector and its similarities to the profile.
func (s *Set) compare(p *pairStats) {
	const (
		// In the background language model, a term's probability is exp(-rarity) / backgroundWords.
		backgroundWords = 100
		// smoothingWords is added to a profile's length, so that a very short profile does not give extreme ratios.
		smoothingWords = 100
		// A word of the qualifier adds qualifierWeight to definition. A word of the profile's first sentence
		// adds the amount by which its relative rarity exceeds rareFrom.
		qualifierWeight, rareFrom = 0.8, 0.5
	)
	profile := p.Profile
	var squares, product, uses float64
	var terms, common, allNames, knownNames int
	background := s.backgroundScale(p.Document)
	for i, term := range p.Terms {
		rarity, theirs := p.rarities[i], p.identityStats.known[i]
		if theirs == ownName {
			p.titleWeight = max(p.titleWeight, flag(term.is(inTitle))*rarity/float64(s.learned.Rarest))
			continue
		}
		p.weights[i] = dampen(term.count()) * rarity
		squares += p.weights[i] * p.weights[i]
		uses += float64(term.count())
		terms++
		allNames += count(term.is(proper))
		if theirs.count() == 0 {
			continue
		}
		common++
		knownNames += count(term.is(proper))
		product += p.weights[i] * dampen(theirs.count()) * rarity
		likelihoodRatio := float64(theirs.count()) / float64(profile.total+smoothingWords) * backgroundWords * math.Exp(rarity*background)
		p.divergence += float64(term.count()) * math.Log1p(likelihoodRatio)
		if term.is(opensBody) {
			p.opening = max(p.opening, dampen(theirs.count()))
		}
		switch {
		case theirs.is(inTitle): // a profile is analysed with its qualifier as the title
			p.definition += qualifierWeight
		case theirs.is(inLead | opensBody):
			p.definition += max(rarity/float64(s.learned.Rarest)-rareFrom, 0)
		}
	}
	if length := math.Sqrt(squares); length > 0 {
		for i := range p.weights {
			p.weights[i] /= length
		}
		p.cosine = ratio(product/length, s.profileLength(profile))
	}
	p.divergence = ratio(p.divergence, uses)
	p.jaccard = share(common, terms+len(profile.terms)-common)
	p.names = share(knownNames, allNames)
}

// profileLength returns the Euclidean norm of a profile's tf-idf vector, which it caches in the profile.
func (s *Set) profileLength(profile *Profile) float64 {
	if length, ok := profile.lengths.Load(s.serial); ok {
		return length.(float64)
	}
	var squares float64
	for _, term := range profile.terms {
		weight := dampen(term.count()) * s.rarity(term.hash())
		squares += weight * weight
	}
	profile.lengths.Store(s.serial, math.Sqrt(squares))
	return math.Sqrt(squares)
}

// mentions counts the mentions of the entity, not of its namesakes, that pass a test.
func (p *pairStats) mentions(test func(Mention) bool) int {
	n := 0
	for _, mention := range p.own {
		n += count(test(mention))
	}
	return n
}

func (p *pairStats) withForm(form names.Form) int {
	return p.mentions(func(m Mention) bool { return m.Form == form })
}

func (p *pairStats) withGrammar(role Grammar) int {
	return p.mentions(func(m Mention) bool { return m.Grammar&role != 0 })
}

func (p *pairStats) inSentence(sentence int32) int {
	return p.mentions(func(m Mention) bool { return m.Sentence == sentence && m.Grammar&inByline == 0 })
}

// first returns the entity's first mention in the body's sentences, or a position at the body's end if there is none.
func (p *pairStats) first() Mention {
	if len(p.body) == 0 {
		return Mention{Word: int32(p.Words), Sentence: int32(p.Sentences)}
	}
	return p.body[0]
}

// last returns the entity's last mention in the body's sentences, or a position at the body's end if there is none.
func (p *pairStats) last() Mention {
	if len(p.body) == 0 {
		return p.first()
	}
	return p.body[len(p.body)-1]
}

func (p *pairStats) sentencesNaming() int {
	n := 0
	for i, mention := range p.body {
		n += count(i == 0 || mention.Sentence != p.body[i-1].Sentence)
	}
	return n
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

func share[T int | int32](part T, whole int) float64 { return ratio(float64(part), float64(whole)) }

// logCount returns log(1 + n). Small counts come from a table, for speed.
func logCount[T int | int32](n T) float64 {
	if n >= 0 && int(n) < len(logCounts) {
		return logCounts[n]
	}
	return math.Log1p(float64(n))
}

var logCounts = func() (table [512]float64) {
	for n := range table {
		table[n] = math.Log1p(float64(n))
	}
	return table
}()

// flag returns 1 for true and 0 for false.
func flag(condition bool) float64 { return float64(count(condition)) }
