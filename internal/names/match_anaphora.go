package names

import (
	"cmp"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/text/words"
)

var wordThe = words.Hash("the")

// addAnaphors adds the references back to an entity, which get the form Echo: "the Fund" and "IMF" for the
// International Monetary Fund, or "United" and a headline's "Man Utd" for Manchester United.
func (f *mentionFinder) addAnaphors(n *entityNames, mentions []Mention) []Mention {
	var anaphors []Mention
	for _, i := range f.positionsOf(n.initials) {
		if f.Words[i].Case == words.Upper {
			anaphors = append(anaphors, Mention{First: i, Last: i, Form: Echo})
		}
	}
	for _, i := range f.positionsOf(n.head) {
		anaphor := Mention{First: i, Last: i, Form: Echo}
		_, after := f.neighbours(anaphor)
		if i > mentions[0].Last && f.Words[i-1].Hash == wordThe && !after && (i+1 == len(f.Words) || f.Words[i+1].Hash != wordOf) {
			anaphors = append(anaphors, anaphor)
		}
	}
	for _, i := range f.positionsOf(n.loneWord) {
		anaphor := Mention{First: i, Last: i, Form: Echo}
		if before, after := f.neighbours(anaphor); f.Words[i].Capitalised() && !before && !after && !f.inHeadline(i) {
			anaphors = append(anaphors, anaphor)
		}
	}
	if n.organisation {
		anaphors = append(f.contractions(mentions), anaphors...)
	}
	return merged(mentions, anaphors)
}

// contractions finds where the title abbreviates the first name of several words that the body has for the entity, as
// "Man Utd" does "Manchester United".
func (f *mentionFinder) contractions(mentions []Mention) []Mention {
	at := slices.IndexFunc(mentions, func(m Mention) bool { return m.First >= f.TitleWords && m.Last > m.First })
	if at < 0 {
		return nil
	}
	var found []Mention
	name := mentions[at]
	for first := 0; first+name.Last-name.First < f.TitleWords; first++ {
		last, shortened := first+name.Last-name.First, true
		for i := first; i <= last && shortened; i++ {
			short, full := strings.ToLower(f.Span(i, i)), name.First+i-first
			shortened = f.Words[i].Capitalised() && (i > first || len(short) > 2) && words.Contracts(short, strings.ToLower(f.Span(full, full)))
		}
		if shortened {
			found = append(found, Mention{First: first, Last: last, Form: Echo})
		}
	}
	return found
}

// positionsOf returns, in order, the indexes at which the word with that hash is capitalised or follows "the". A
// hash of 0 matches nothing.
func (f *mentionFinder) positionsOf(hash uint64) []int {
	if hash == 0 {
		return nil
	}
	qualifies := func(i int) bool { return f.Words[i].Capitalised() || i > 0 && f.Words[i-1].Hash == wordThe }
	// A few scans cost less than sorting, which pays off in a text that names many entities.
	const scansBeforeSorting = 16
	f.scans++
	if f.scans <= scansBeforeSorting {
		var positions []int
		for i := range f.Words {
			if f.Words[i].Hash == hash && qualifies(i) {
				positions = append(positions, i)
			}
		}
		return positions
	}
	if f.positions == nil {
		f.positions = make([]int, 0, len(f.Words)/4)
		for i := range f.Words {
			if qualifies(i) {
				f.positions = append(f.positions, i)
			}
		}
		slices.SortFunc(f.positions, func(a, b int) int { return cmp.Or(cmp.Compare(f.Words[a].Hash, f.Words[b].Hash), a-b) })
	}
	first, _ := slices.BinarySearchFunc(f.positions, hash, func(i int, hash uint64) int { return cmp.Compare(f.Words[i].Hash, hash) })
	end := first
	for end < len(f.positions) && f.Words[f.positions[end]].Hash == hash {
		end++
	}
	return f.positions[first:end]
}
