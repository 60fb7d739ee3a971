package extract

import (
	"sort"

	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/internal/text/words"
)

// name is a run of consecutive proper nouns in a document, as a range of word indexes.
type name struct {
	first, last int
	// repeat is set if an earlier name ends in the same word, as when "Mr Kohl" follows "Helmut Kohl".
	repeat bool
}

func (a *analysis) findNames() {
	a.names, a.distinctNames = a.names[:0], 0
	isProper := func(i int) bool { return a.Words[i].Capitalised() && a.term(i).Is(Proper) }
	seen := make([]bool, len(a.doc.Terms))
	for i := 0; i < len(a.Words); i++ {
		if !isProper(i) {
			continue
		}
		first := i
		for i+1 < len(a.Words) && a.Words[i+1].Gap <= words.Ampersand && isProper(i+1) {
			i++
		}
		at := *a.slot(a.terms[i]) - 1
		a.names = append(a.names, name{first: first, last: i, repeat: seen[at]})
		a.distinctNames += arith.Count(!seen[at])
		seen[at] = true
	}
}

// Rivals counts the names in a document that are not the entity's.
type Rivals struct {
	Distinct int `json:"distinct"`
	Mentions int `json:"mentions"`
	InTitle  int `json:"in_title"`
	// Before counts the other names in the body ahead of the entity's first mention there, and Beside those in the
	// sentence of that mention.
	Before int `json:"before"`
	Beside int `json:"beside"`
}

// rivals counts the names in a document that are not the entity's. It subtracts the
// entity's from precomputed totals, so its cost depends on the number of mentions and not
// on the document, which may name thousands of entities.
func (a *analysis) rivals(mentions []names.Mention) Rivals {
	if a.namesUnmarked() {
		return a.usualRivals(mentions)
	}
	first, firstSentence := len(a.Words), int32(-1)
	for _, mention := range mentions {
		if mention.Doubt&notOwn == 0 && mention.First >= a.TitleWords {
			first, firstSentence = mention.First, a.Words[mention.First].Sentence
			break
		}
	}
	until := func(reached func(name) bool) int {
		return sort.Search(len(a.names), func(i int) bool { return reached(a.names[i]) })
	}
	through := func(sentence int32) int {
		return until(func(n name) bool { return a.Words[n.first].Sentence > sentence })
	}
	rivals := Rivals{
		Distinct: a.distinctNames, Mentions: len(a.names), InTitle: through(0),
		Before: until(func(n name) bool { return n.first >= first }) - through(0),
		Beside: through(firstSentence) - through(firstSentence-1),
	}
	next := 0
	for _, mention := range mentions {
		if mention.Doubt&notOwn != 0 {
			continue
		}
		next = max(next, until(func(n name) bool { return n.last >= mention.First }))
		for ; next < len(a.names) && a.names[next].first <= mention.Last; next++ {
			own := a.names[next]
			sentence := a.Words[own.first].Sentence
			rivals.Mentions--
			rivals.Distinct -= arith.Count(!own.repeat)
			rivals.InTitle -= arith.Count(sentence == 0)
			rivals.Before -= arith.Count(sentence > 0 && own.first < first)
			rivals.Beside -= arith.Count(sentence == firstSentence)
		}
	}
	return rivals
}
