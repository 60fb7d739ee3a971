// Package extract records the raw facts of each entity that a document names, and analyses the entities' profiles. It
// knows no model and no earlier document.
package extract

import (
	"math/bits"

	"github.com/citestream/citestream/internal/text/words"
)

// Term packs a distinct word of a document into one integer: the word's hash, flags for where it occurs, and its
// count. It uses only 52 bits, so JSON readers that hold numbers as floats keep it exact.
type Term uint64

// A Term holds its count in bits 0 to 11, its flags in bits 12 to 15, and its hash from bit 20 up.
const (
	MaxTermCount Term = 1<<12 - 1
	InTitle      Term = 1 << 12
	InLead       Term = 1 << 13 // the body's first sentence
	OpensBody    Term = 1 << 14 // in a byline or dateline before the first sentence
	Proper       Term = 1 << 15 // a proper noun: capitalised where grammar does not require it
	TermHashBit       = 20
)

func (t Term) Hash() uint32      { return uint32(t >> TermHashBit) }
func (t Term) Count() int        { return int(t & MaxTermCount) }
func (t Term) Is(flag Term) bool { return t&flag != 0 }

// Document holds the facts about a document that are the same for every entity that it names.
type Document struct {
	Source string `json:"source,omitempty"`
	// Language is the ISO 639-1 code of the language whose rules split the document, or "" for English.
	Language   string `json:"language,omitempty"`
	TitleWords int    `json:"title_words"`
	// Words and Sentences are counted in the body. Word counts of other languages are scaled to what the same text
	// would have in English, so that one model serves all languages.
	Words     int `json:"words"`
	Sentences int `json:"sentences"`
	Numbers   int `json:"numbers"`
	// FunctionWords counts words such as "the".
	FunctionWords int `json:"function_words"`
	// Terms are the document's distinct words, without function words, in the order of their first use.
	Terms       []Term      `json:"terms"`
	Fingerprint Fingerprint `json:"fingerprint"`
}

// maxTerms limits the distinct words kept of a document, and so the size of a
// stored candidate. A news article has a few hundred.
const maxTerms = 4096

// analysis is a parsed document with its terms and names. It is computed once,
// and shared by all entities that the document names.
type analysis struct {
	words.Text
	terms []uint32 // the term hash of each word
	// slots is an open-addressing hash table from a term to its index in Document.Terms plus 1.
	slots []int32
	// places maps each word of the text to its index in Document.Terms plus 1, or to 0 if the word is not a term.
	places []int32
	sums   []float32 // scratch space for the method near
	doc    *Document
	names  []name
	// distinctNames counts the proper names in the text, without repeats.
	distinctNames int
}

// analyse builds the Document of the parsed text, and finds its proper names.
func (a *analysis) analyse(source string) {
	doc := &Document{
		Source: source, Language: a.Language(), TitleWords: a.englishWords(a.TitleWords), Words: a.englishWords(len(a.Words) - a.TitleWords),
	}
	a.doc, a.terms = doc, a.terms[:0]
	a.places = append(a.places[:0], make([]int32, len(a.Words))...)
	buffer := min(len(a.Words), maxTerms)
	doc.Terms = make([]Term, 0, buffer*2/3)
	a.slots = append(a.slots[:0], make([]int32, 2<<bits.Len(uint(buffer)))...)
	openingEnd := a.openingEnd()
	for i := range a.Words {
		word := &a.Words[i]
		hash := a.Term(i)
		a.terms = append(a.terms, hash)
		doc.Sentences = int(word.Sentence)
		if word.Case == words.Number {
			doc.Numbers++
		}
		if word.Class&words.Function != 0 && (word.Case != words.Upper || word.Unsure && !a.Dotted(i)) {
			doc.FunctionWords++
			continue
		}
		slot := a.slot(hash)
		if *slot == 0 {
			if len(doc.Terms) == maxTerms {
				continue
			}
			doc.Terms = append(doc.Terms, Term(hash)<<TermHashBit)
			*slot = int32(len(doc.Terms))
		}
		a.places[i] = *slot
		term := &doc.Terms[*slot-1]
		if *term&MaxTermCount < MaxTermCount {
			*term++
		}
		switch {
		case word.Sentence == 0:
			*term |= InTitle
		case i < openingEnd:
			*term |= OpensBody
		case word.Sentence == 1:
			*term |= InLead
		}
		if word.Capitalised() && !word.Unsure && word.Class&(words.Opener|words.Role) == 0 {
			*term |= Proper
		}
	}
	doc.Fingerprint = fingerprint(a.Words)
	a.findNames()
}

// slot returns the hash table slot that holds a term, or the empty slot where it belongs.
func (a *analysis) slot(hash uint32) *int32 {
	mask := uint32(len(a.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		if at := a.slots[i]; at == 0 || a.doc.Terms[at-1].Hash() == hash {
			return &a.slots[i]
		}
	}
}

// term returns the Term of word i, or 0 for a function word.
func (a *analysis) term(i int) Term {
	at := a.places[i]
	if at == 0 { // A function word may be a term elsewhere, as "us" is in "US".
		at = *a.slot(a.terms[i])
	}
	if at == 0 {
		return 0
	}
	return a.doc.Terms[at-1]
}

// openingEnd returns the index of the first word after the body's byline or dateline ("LONDON, March 3 -"). If
// there is none, that is the body's first word.
func (a *analysis) openingEnd() int {
	const maxOpeningWords = 4
	for i := a.TitleWords + 1; i < min(a.TitleWords+maxOpeningWords+1, len(a.Words)); i++ {
		if a.Words[i-1].Case == words.Lower {
			break
		}
		if a.Words[i].Gap >= words.Comma {
			return i
		}
	}
	return a.TitleWords
}

// LooksEnglish reports whether the document has as many English function words
// as English prose does. Known is false for a text too short to tell.
func (d *Document) LooksEnglish() (english, known bool) {
	if d.Language != "" {
		return false, true
	}
	count := d.Words + d.TitleWords - d.Numbers
	const wordsPerFunctionWord, leastWords = 8, 25
	return d.FunctionWords*wordsPerFunctionWord >= count, count >= leastWords
}
