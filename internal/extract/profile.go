package extract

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
	Entity entities.Entity
	// stored holds the result of ProfileTerms, if an index supplied it, so that the text need not be analysed again.
	stored []byte
	once   sync.Once
	// language is the ISO 639-1 code of the language of the terms, or "" for English.
	language string
	// others caches, by language code, the *Profile that is used for documents in another language. Those have translated set.
	others     sync.Map
	translated bool

	Key uint32 // a hash of the entity's normalised id
	// Terms are the distinct words of the article, without the entity's own names. Total is the sum of their counts.
	Terms []Term
	Total int
	// Known maps a term's hash to the article's Term, or to one of the sentinels ownName and onlyDescribed.
	Known hashtable.Table[uint32, Term]
	// bloom is a Bloom filter over the keys of known. It saves most of a
	// document's terms a look-up that would miss the CPU cache.
	bloom [bloomWords]uint64
	// links holds the phrase hashes of the titles that the article links to (true), and of their prefixes (false).
	links hashtable.Table[uint64, bool]
	// Qualifier is the part of the title that tells namesakes apart, such as
	// "pianist". Having one shows that a namesake exists.
	Qualifier string
	// NameTerms are the term hashes of the entity's name, without its qualifier.
	NameTerms []uint32
	LinkCount int
	// Defines is set if the text opens with an encyclopedia's definition. CommonNoun marks a concept, such as "Racism".
	Defines, CommonNoun bool
	// Descriptions indexes the whole article. If the entity lists namesakes, the article's first sentence and each
	// namesake's description follow.
	Descriptions Descriptions
	// Evidence is 0 without an article, and nears 1 as the article gets long enough
	// for a low similarity to count against a document.
	Evidence float64
	// Namesakes holds the name by which explanations refer to each namesake.
	Namesakes []string
	// Lengths caches the norm of the profile's tf-idf vector. It depends on the Set, so the key is the Set's serial number.
	Lengths sync.Map
}

// EvidenceWords is the length of text, in terms, at which confidence in a comparison reaches about two thirds (1 - 1/e).
const EvidenceWords = 12

// OwnName is a sentinel that marks the words of the entity's names in
// Profile.known. No real Term equals it, as it has no count.
const OwnName = InTitle

// onlyDescribed is a sentinel that marks a word in Profile.known which is not in the article, but is in another
// description, such as a namesake's.
const onlyDescribed = InLead

// NewProfile returns the profile of an entity. The work of analysing it is put off until it is first used.
func NewProfile(entity entities.Entity) *Profile { return &Profile{Entity: entity} }

func (p *Profile) Ready() *Profile {
	p.once.Do(p.analyse)
	return p
}

// NewStoredProfile is NewProfile for an entity whose text ProfileTerms has
// analysed already. If the terms are of another version, the text is analysed again.
func NewStoredProfile(entity entities.Entity, terms []byte) *Profile {
	return &Profile{Entity: entity, stored: terms}
}

// LookUp returns the profile's entry for each of the terms, or 0 where it has none. It reuses the memory of buffer.
func (p *Profile) LookUp(buffer, terms []Term) []Term {
	known := append(buffer[:0], make([]Term, len(terms))...)
	for i, term := range terms {
		if word, bit := bloomBit(term.Hash()); p.bloom[word]&bit != 0 {
			known[i], _ = p.Known.Get(term.Hash())
		}
	}
	return known
}

// knownAt returns a pointer to the profile's entry for a term, and creates the entry if there is none.
func (p *Profile) knownAt(term uint32) *Term {
	word, bit := bloomBit(term)
	p.bloom[word] |= bit
	return p.Known.At(term)
}

const bloomWords = 64

// bloomBit returns the position of a term in the Bloom filter, from the top 12 bits of its hash.
func bloomBit(term uint32) (word uint32, bit uint64) {
	return term >> 26 % bloomWords, 1 << (term >> 20 % 64)
}

func (p *Profile) analyse() {
	p.Key = HashString(trec.Key(p.Entity.ID))
	if !p.translated {
		p.language = p.Entity.TextLanguage()
	}
	var name string
	name, p.Qualifier = p.Entity.SplitName()
	p.NameTerms = ownTerms(p.language, entities.Entity{Name: name})
	for _, term := range ownTerms(p.language, p.Entity) {
		*p.knownAt(term) = OwnName
	}
	article, current := decodeProfileTerms(p.stored)
	if !current {
		article = analyseProfile(p.language, p.Entity)
	}
	p.stored, p.Defines, p.LinkCount = nil, article.defines, len(p.Entity.Links)
	p.Known.Grow(p.Known.Len() + len(article.terms))
	for _, term := range article.terms {
		if known := p.knownAt(term.Hash()); *known != OwnName {
			*known = term
			p.Terms = append(p.Terms, term)
			p.Total += term.Count()
		} else if len(p.NameTerms) == 1 && term.Hash() == p.NameTerms[0] {
			p.CommonNoun = p.Entity.Type == "" && p.mostlyLowercase(term)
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
	return !name.Is(Proper) && name.Count() > 1 || lexicon.Builtin().Word(name.Hash()).Lowercase > nearlyAlways && p.Qualifier == ""
}

// nearlyAlways is the share of a word's uses, out of 255, that must be in lower case for it to count as a common noun.
const nearlyAlways = 200

// addDescriptions indexes the texts with which the identity model compares a document: the article and the namesakes.
func (p *Profile) addDescriptions(article profileTerms) {
	add := func(terms []Term, near []byte) {
		var d Description
		known := p.LookUp(nil, terms)
		d.Describe(p.language, terms, LexiconEntries(nil, p.language, terms), known, near)
		p.Descriptions.Add(&d)
		for i, term := range terms {
			if known[i] == 0 {
				*p.knownAt(term.Hash()) = onlyDescribed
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
	described := p.Total
	if implied := names.ImpliedText(p.Entity.Name); described == 0 && implied != "" && p.language == "" {
		described = addLine(implied)
	} else {
		add(article.terms, article.near)
	}
	p.Evidence = 1 - math.Exp(-float64(described)/EvidenceWords)
	if len(p.Entity.Namesakes) == 0 {
		return
	}
	// A namesake is described in one line, so for a fair comparison the entity is represented by its first sentence alone.
	var firstSentence []Term
	for _, term := range article.terms {
		if term.Is(InTitle | OpensBody | InLead) {
			firstSentence = append(firstSentence, term&^MaxTermCount|1)
		}
	}
	add(firstSentence, nil)
	for _, homonym := range p.Entity.Namesakes {
		addLine(homonym.Name + ", " + homonym.Text)
		p.Namesakes = append(p.Namesakes, cmp.Or(homonym.Name, homonym.Text))
	}
}

func (p *Profile) addLinks(name string) {
	for _, link := range p.Entity.Links {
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

func HashString(s string) uint32 {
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

// Dampen returns the logarithmic term frequency weight, 1 + ln(count), or 0 for a count of 0.
func Dampen(count int) float64 {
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

// DescribedWords is the fewest words that a profile needs before a low similarity to it counts against a document.
const DescribedWords = 15
