package features

import (
	"cmp"
	"math"
	"sync"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/hashtable"
	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/internal/text/words"
	"github.com/citestream/citestream/trec"
)

// Profile is an entity prepared for comparison with documents. It is analysed
// on first use, since most entities of a long list are never named.
type Profile struct {
	entity entities.Entity
	// stored holds the result of ProfileTerms, if an index supplied it, so that the text need not be analysed again.
	stored []byte
	once   sync.Once
	// language is the ISO 639-1 code of the language of the terms, or "" for English.
	language string
	// others caches, by language code, the *Profile that is used for documents in another language. Those have translated set.
	others     sync.Map
	translated bool

	key uint32 // a hash of the entity's normalised id
	// terms are the distinct words of the article, without the entity's own names. total is the sum of their counts.
	terms []Term
	total int
	// known maps a term's hash to the article's Term, or to one of the sentinels ownName and onlyDescribed.
	known hashtable.Table[uint32, Term]
	// bloom is a Bloom filter over the keys of known. It saves most of a
	// document's terms a look-up that would miss the CPU cache.
	bloom [bloomWords]uint64
	// links holds the phrase hashes of the titles that the article links to (true), and of their prefixes (false).
	links hashtable.Table[uint64, bool]
	// qualifier is the part of the title that tells namesakes apart, such as
	// "pianist". Having one shows that a namesake exists.
	qualifier string
	// nameTerms are the term hashes of the entity's name, without its qualifier.
	nameTerms []uint32
	linkCount int
	// defines is set if the text opens with an encyclopedia's definition. commonNoun marks a concept, such as "Racism".
	defines, commonNoun bool
	// descriptions indexes the whole article. If the entity lists namesakes, the article's first sentence and each
	// namesake's description follow.
	descriptions descriptions
	// evidence is 0 without an article, and nears 1 as the article gets long enough
	// for a low similarity to count against a document.
	evidence float64
	// namesakes holds the name by which explanations refer to each namesake.
	namesakes []string
	// lengths caches the norm of the profile's tf-idf vector. It depends on the Set, so the key is the Set's serial number.
	lengths sync.Map
}

// evidenceWords is the length of text, in terms, at which confidence in a comparison reaches about two thirds (1 - 1/e).
const evidenceWords = 12

// ownName is a sentinel that marks the words of the entity's names in
// Profile.known. No real Term equals it, as it has no count.
const ownName = inTitle

// onlyDescribed is a sentinel that marks a word in Profile.known which is not in the article, but is in another
// description, such as a namesake's.
const onlyDescribed = inLead

// NewProfile returns the profile of an entity. The work of analysing it is put off until it is first used.
func NewProfile(entity entities.Entity) *Profile { return &Profile{entity: entity} }

func (p *Profile) ready() *Profile {
	p.once.Do(p.analyse)
	return p
}

// NewStoredProfile is NewProfile for an entity whose text ProfileTerms has
// analysed already. If the terms are of another version, the text is analysed again.
func NewStoredProfile(entity entities.Entity, terms []byte) *Profile {
	return &Profile{entity: entity, stored: terms}
}

// lookUp returns the profile's entry for each of the terms, or 0 where it has none. It reuses the memory of buffer.
func (p *Profile) lookUp(buffer, terms []Term) []Term {
	known := append(buffer[:0], make([]Term, len(terms))...)
	for i, term := range terms {
		if word, bit := bloomBit(term.hash()); p.bloom[word]&bit != 0 {
			known[i], _ = p.known.Get(term.hash())
		}
	}
	return known
}

// knownAt returns a pointer to the profile's entry for a term, and creates the entry if there is none.
func (p *Profile) knownAt(term uint32) *Term {
	word, bit := bloomBit(term)
	p.bloom[word] |= bit
	return p.known.At(term)
}

const bloomWords = 64

// bloomBit returns the position of a term in the Bloom filter, from the top 12 bits of its hash.
func bloomBit(term uint32) (word uint32, bit uint64) {
	return term >> 26 % bloomWords, 1 << (term >> 20 % 64)
}

func (p *Profile) analyse() {
	p.key = hashString(trec.Key(p.entity.ID))
	if !p.translated {
		p.language = p.entity.TextLanguage()
	}
	var name string
	name, p.qualifier = p.entity.SplitName()
	p.nameTerms = ownTerms(p.language, entities.Entity{Name: name})
	for _, term := range ownTerms(p.language, p.entity) {
		*p.knownAt(term) = ownName
	}
	article, current := decodeProfileTerms(p.stored)
	if !current {
		article = analyseProfile(p.language, p.entity)
	}
	p.stored, p.defines, p.linkCount = nil, article.defines, len(p.entity.Links)
	p.known.Grow(p.known.Len() + len(article.terms))
	for _, term := range article.terms {
		if known := p.knownAt(term.hash()); *known != ownName {
			*known = term
			p.terms = append(p.terms, term)
			p.total += term.count()
		} else if len(p.nameTerms) == 1 && term.hash() == p.nameTerms[0] {
			p.commonNoun = p.entity.Type == "" && p.mostlyLowercase(term)
		}
	}
	p.addDescriptions(article)
	p.addLinks(name)
}

// mostlyLowercase reports whether a one-word name is a common noun, judging by its case in the profile or in the lexicon.
func (p *Profile) mostlyLowercase(name Term) bool {
	if p.language != "" {
		return false // the lexicon is English, and some languages have no capitals
	}
	return !name.is(proper) && name.count() > 1 || lexicon.Builtin().Word(name.hash()).Lowercase > nearlyAlways && p.qualifier == ""
}

// nearlyAlways is the share of a word's uses, out of 255, that must be in lower case for it to count as a common noun.
const nearlyAlways = 200

// addDescriptions indexes the texts with which the identity model compares a document: the article and the namesakes.
func (p *Profile) addDescriptions(article profileTerms) {
	add := func(terms []Term, near []byte) {
		var d description
		known := p.lookUp(nil, terms)
		d.describe(p.language, terms, lexiconEntries(nil, p.language, terms), known, near)
		p.descriptions.add(&d)
		for i, term := range terms {
			if known[i] == 0 {
				*p.knownAt(term.hash()) = onlyDescribed
			}
		}
	}
	addLine := func(text string) int {
		var line analysis
		line.SplitIn(p.language, "", text)
		line.Parse()
		line.analyse("")
		add(line.doc.Terms, nil)
		return len(line.doc.Terms)
	}
	described := p.total
	if implied := names.ImpliedText(p.entity.Name); described == 0 && implied != "" && p.language == "" {
		described = addLine(implied)
	} else {
		add(article.terms, article.near)
	}
	p.evidence = 1 - math.Exp(-float64(described)/evidenceWords)
	if len(p.entity.Namesakes) == 0 {
		return
	}
	// A namesake is described in one line, so for a fair comparison the entity is represented by its first sentence alone.
	var firstSentence []Term
	for _, term := range article.terms {
		if term.is(inTitle | opensBody | inLead) {
			firstSentence = append(firstSentence, term&^maxTermCount|1)
		}
	}
	add(firstSentence, nil)
	for _, homonym := range p.entity.Namesakes {
		addLine(homonym.Name + ", " + homonym.Text)
		p.namesakes = append(p.namesakes, cmp.Or(homonym.Name, homonym.Text))
	}
}

func (p *Profile) addLinks(name string) {
	for _, link := range p.entity.Links {
		title, _ := entities.SplitName(link)
		var phrase uint64
		list := words.Parsed(title).Words
		for i, word := range list {
			phrase = words.Extend(phrase, word.Hash)
			whole := p.links.At(phrase)
			*whole = *whole || i == len(list)-1 && title != name
		}
	}
}

func hashString(s string) uint32 {
	var hash uint64
	for i := range len(s) {
		hash = words.Extend(hash, uint64(s[i]))
	}
	return uint32(hash)
}

// maxLinkStarts limits how many of a document's proper nouns are looked up among one entity's links. Only a
// directory or a book has more.
const maxLinkStarts = 4096

// linked counts how many of the titles that the article links to occur in a document as proper names.
func (p *Profile) linked(a *analysis) int {
	if p.links.Len() == 0 {
		return 0
	}
	found, tried := map[uint64]bool{}, 0
	for _, name := range a.names {
		for first := name.first; first <= name.last; first++ {
			tried++
			if tried > maxLinkStarts {
				return len(found)
			}
			var phrase uint64
			for _, word := range a.Words[first:] {
				phrase = words.Extend(phrase, word.Hash)
				whole, known := p.links.Get(phrase)
				if !known {
					break
				}
				if whole {
					found[phrase] = true
				}
			}
		}
	}
	return len(found)
}

// dampen returns the logarithmic term frequency weight, 1 + ln(count), or 0 for a count of 0.
func dampen(count int) float64 {
	if count < len(dampened) {
		return dampened[count]
	}
	return 1 + math.Log(float64(count))
}

var dampened = func() (table [64]float64) {
	for count := 1; count < len(table); count++ {
		table[count] = 1 + math.Log(float64(count))
	}
	return table
}()
