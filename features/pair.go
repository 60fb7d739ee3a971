package features

import (
	"math"
	"slices"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/identity"
	"github.com/citestream/citestream/internal/logistic"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/observe"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/internal/vital"
)

// Pair is an entity and a document that names it.
type Pair struct {
	Profile *extract.Profile
	Facts   *extract.Facts
	Past    observe.Past
}

// Named returns the part of the pair that identity depends on.
func (p Pair) Named() identity.Pair { return identity.Pair{Profile: p.Profile, Facts: p.Facts} }

// pairStats is a Pair with the intermediate values that several features
// need. Every feature in table.go is a function of it.
type pairStats struct {
	Pair
	*extract.Document
	set *Set
	// own are the mentions that may mean the entity, which leaves out those of namesakes. body are the own mentions
	// that are in the body's sentences, rather than in the title or a byline.
	own, body []extract.Mention
	// rarities holds the inverse document frequency of each of the document's terms.
	rarities []float64
	groups   termGroups
	// inputs is scratch space for the word model.
	inputs logistic.Row
	// weights is the document's tf-idf vector, scaled to unit length. The entity's own names have weight 0.
	weights []float64
	overlap
	// cited and rejected are the document's cosines to the entity's central and rejected training documents.
	cited, rejected float64
	// The readings are nil until a feature has needed them.
	skim, closely *vital.Reading
	identityStats identity.Stats
	identity      identity.Estimate
}

// overlap holds the measures of similarity between a document and an entity's profile.
type overlap struct {
	cosine, jaccard float64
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
// and also the rarities and the groups if the document is the same.
func (s *Set) fillStats(p *pairStats, pair Pair) {
	pair.Profile = pair.Profile.In(pair.Facts.Document.Language)
	doc := pair.Facts.Document
	if p.Document != doc {
		p.groups.reset(doc.Terms)
		p.rarities = slices.Grow(p.rarities[:0], len(doc.Terms))
		s.learned.Rarity.Fetch(len(doc.Terms), func(i int) uint32 { return doc.Terms[i].Hash() })
		for _, term := range doc.Terms {
			p.rarities = append(p.rarities, s.rarity(term.Hash()))
		}
	}
	*p = pairStats{
		set: s, own: p.own, body: p.body, rarities: p.rarities, weights: append(p.weights[:0], make([]float64, len(doc.Terms))...),
		identityStats: p.identityStats, groups: p.groups, inputs: p.inputs,
	}
	p.setPair(pair)
	p.identityStats.Reset(pair.Named())
	s.compare(p)
	p.identity = s.identify(p)
}

// setPair fills in the values that the quick features need.
func (p *pairStats) setPair(pair Pair) {
	p.Pair, p.Document, p.own, p.body = pair, pair.Facts.Document, p.own[:0], p.body[:0]
	for _, mention := range pair.Facts.Mentions {
		if !mention.IsOwn() {
			continue
		}
		p.own = append(p.own, mention)
		if mention.Sentence > 0 && mention.Grammar&extract.InByline == 0 {
			p.body = append(p.body, mention)
		}
	}
}

// compare computes the document's tf-idf vector and its similarities to the profile.
func (s *Set) compare(p *pairStats) {
	// A word of the qualifier adds qualifierWeight to definition. A word of the profile's first sentence
	// adds the amount by which its relative rarity exceeds rareFrom.
	const qualifierWeight, rareFrom = 0.8, 0.5
	profile := p.Profile
	var squares, product float64
	var terms, common, allNames, knownNames int
	for i, term := range p.Terms {
		rarity, theirs := p.rarities[i], p.identityStats.Known[i]
		if theirs == extract.OwnName {
			p.titleWeight = max(p.titleWeight, arith.Flag(term.Is(extract.InTitle))*rarity/float64(s.learned.Rarest))
			continue
		}
		p.weights[i] = extract.Dampen(term.Count()) * rarity
		squares += p.weights[i] * p.weights[i]
		terms++
		allNames += arith.Count(term.Is(extract.Proper))
		if theirs.Count() == 0 {
			continue
		}
		common++
		knownNames += arith.Count(term.Is(extract.Proper))
		product += p.weights[i] * extract.Dampen(theirs.Count()) * rarity
		if term.Is(extract.OpensBody) {
			p.opening = max(p.opening, extract.Dampen(theirs.Count()))
		}
		switch {
		case theirs.Is(extract.InTitle): // a profile is analysed with its qualifier as the title
			p.definition += qualifierWeight
		case theirs.Is(extract.InLead | extract.OpensBody):
			p.definition += max(rarity/float64(s.learned.Rarest)-rareFrom, 0)
		}
	}
	if length := math.Sqrt(squares); length > 0 {
		for i := range p.weights {
			p.weights[i] /= length
		}
		p.cosine = arith.Ratio(product/length, s.profileLength(profile))
	}
	p.jaccard = arith.Share(common, terms+len(profile.Terms)-common)
	p.names = arith.Share(knownNames, allNames)
}

// divergence returns the mean log likelihood ratio of the document's words, by the smoothed profile over by the background.
func (p *pairStats) divergence() float64 {
	const (
		// In the background language model, a term's probability is exp(-rarity) / backgroundWords.
		backgroundWords = 100
		// smoothingWords is added to a profile's length, so that a very short profile does not give extreme ratios.
		smoothingWords = 100
		// The ratios of the words that are used once are multiplied up to largestProduct, which saves most logarithms.
		largestProduct = 1e200
	)
	sum, product, uses, background := 0.0, 1.0, 0, p.set.backgroundScale(p.Document)
	for i, term := range p.Terms {
		theirs := p.identityStats.Known[i]
		uses += term.Count() * arith.Count(theirs != extract.OwnName)
		if theirs.Count() == 0 {
			continue
		}
		ratio := 1 + float64(theirs.Count())/float64(p.Profile.Total+smoothingWords)*backgroundWords*math.Exp(p.rarities[i]*background)
		if term.Count() == 1 && product < largestProduct {
			product *= ratio
		} else {
			sum += float64(term.Count()) * math.Log(ratio)
		}
	}
	return arith.Ratio(sum+math.Log(product), float64(uses))
}

// profileLength returns the Euclidean norm of a profile's tf-idf vector, which it caches in the profile.
func (s *Set) profileLength(profile *extract.Profile) float64 {
	if length, ok := profile.Lengths.Load(s.serial); ok {
		return length.(float64)
	}
	var squares float64
	for _, term := range profile.Terms {
		weight := extract.Dampen(term.Count()) * s.rarity(term.Hash())
		squares += weight * weight
	}
	profile.Lengths.Store(s.serial, math.Sqrt(squares))
	return math.Sqrt(squares)
}

// mentions counts the mentions of the entity, not of its namesakes, that pass a test.
func (p *pairStats) mentions(test func(extract.Mention) bool) int {
	n := 0
	for _, mention := range p.own {
		n += arith.Count(test(mention))
	}
	return n
}

func (p *pairStats) withForm(form names.Form) int {
	return p.mentions(func(m extract.Mention) bool { return m.Form == form })
}

func (p *pairStats) withGrammar(role extract.Grammar) int {
	return p.mentions(func(m extract.Mention) bool { return m.Grammar&role != 0 })
}

func (p *pairStats) inSentence(sentence int32) int {
	return p.mentions(func(m extract.Mention) bool { return m.Sentence == sentence && m.Grammar&extract.InByline == 0 })
}

// first returns the entity's first mention in the body's sentences, or a position at the body's end if there is none.
func (p *pairStats) first() extract.Mention {
	if len(p.body) == 0 {
		return extract.Mention{Word: int32(p.Words), Sentence: int32(p.Sentences)}
	}
	return p.body[0]
}

// last returns the entity's last mention in the body's sentences, or a position at the body's end if there is none.
func (p *pairStats) last() extract.Mention {
	if len(p.body) == 0 {
		return p.first()
	}
	return p.body[len(p.body)-1]
}

func (p *pairStats) sentencesNaming() int {
	n := 0
	for i, mention := range p.body {
		n += arith.Count(i == 0 || mention.Sentence != p.body[i-1].Sentence)
	}
	return n
}

// backgroundScale corrects inverse document frequencies for a language that the set was not
// trained on. There every term is unseen and so counts as the rarest; the factor brings that
// down to a usual word's rarity. For a known language it is 1.
func (s *Set) backgroundScale(doc *extract.Document) float64 {
	const leastKnown, usualShare = 0.1, 0.6
	if doc.Language == "" {
		return 1
	}
	known := 0
	for _, term := range doc.Terms {
		_, found := s.learned.Rarity.Get(term.Hash())
		known += arith.Count(found && term.Hash() != extract.NumberTerm)
	}
	if arith.Share(known, len(doc.Terms)) >= leastKnown {
		return 1
	}
	return usualShare
}

// identify estimates identity with the set's model. Sets of format version 1 have none, and use a fixed rule.
func (s *Set) identify(p *pairStats) identity.Estimate {
	if s.learned.Identity != nil {
		return s.learned.Identity.Estimate(&p.identityStats)
	}
	if vetoed, found := identity.Veto(p.Facts); found {
		return vetoed
	}
	estimate := identity.Estimate{Chance: p.ruleIdentity()}
	if estimate.Chance <= identity.Doubtful {
		estimate.Doubt = "the name may mean someone or something else"
	}
	return estimate
}
