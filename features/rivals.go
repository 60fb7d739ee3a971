package features

import (
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/words"
)

// name is a run of proper nouns in a document.
type name struct {
	first, last int
	// repeat is set when an earlier name has its last word, as "Mr Kohl" and "Helmut Kohl" do.
	repeat bool
}

func (a *analysis) findNames() {
	a.names = a.names[:0]
	isProper := func(i int) bool { return a.Words[i].Capitalised() && a.term(i).is(proper) }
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
		seen[at] = true
	}
}

// Rivals counts the names in a document that are not the entity's.
type Rivals struct {
	Distinct int `json:"distinct"`
	Mentions int `json:"mentions"`
	InTitle  int `json:"in_title"`
	// Before counts those ahead of the entity in the body, and Beside those in
	// its first sentence there.
	Before int `json:"before"`
	Beside int `json:"beside"`
}

func (a *analysis) rivals(mentions []entities.Mention) Rivals {
	var rivals Rivals
	first := len(a.Words)
	for _, mention := range mentions {
		if mention.Doubt&entities.Namesake == 0 && mention.First >= a.TitleWords {
			first = min(first, mention.First)
		}
	}
	for _, name := range a.names {
		for len(mentions) > 0 && (mentions[0].Last < name.first || mentions[0].Doubt&entities.Namesake != 0) {
			mentions = mentions[1:]
		}
		if len(mentions) > 0 && mentions[0].First <= name.last {
			continue
		}
		sentence := a.Words[name.first].Sentence
		rivals.Mentions++
		rivals.Distinct += count(!name.repeat)
		rivals.InTitle += count(sentence == 0)
		rivals.Before += count(sentence > 0 && name.first < first)
		rivals.Beside += count(first < len(a.Words) && sentence == a.Words[first].Sentence)
	}
	return rivals
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
