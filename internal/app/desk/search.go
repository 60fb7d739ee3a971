package desk

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/blevesearch/bleve/v2/analysis/char/asciifolding"
	"golang.org/x/text/unicode/norm"

	"github.com/citestream/citestream/entities"
)

// A search reads through all the entities. That takes milliseconds for 50,000, where an index would take seconds to
// build after each change.

// searchFields are an entity's name, its aliases and the opening of its profile, as searchable gives them.
type searchFields [3]string

// fieldWeights rank the name above the aliases, and those above the opening.
var fieldWeights = [len(searchFields{})]int{16, 4, 1}

func searchFieldsOf(e entities.Entity) searchFields {
	const openingBytes = 300
	opening := strings.ToValidUTF8(e.Text[:min(len(e.Text), openingBytes)], "")
	return searchFields{searchable(e.Name), searchable(strings.Join(e.Aliases, " ")), searchable(opening)}
}

// searchable returns a text's words in lower case and without accents, each between spaces. An ideograph is a word.
func searchable(text string) string {
	var words strings.Builder
	words.WriteByte(' ')
	for _, r := range string(asciifolding.New().Filter([]byte(norm.NFC.String(text)))) {
		switch {
		case unicode.In(r, unicode.Han, unicode.Hiragana):
			words.WriteString(" " + string(r) + " ")
		case unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
			words.WriteRune(unicode.ToLower(r))
		default:
			words.WriteByte(' ')
		}
	}
	return words.String() + " "
}

// score is 0 unless each of the words, which start with a space, begins a word of some field. A whole word counts twice.
func (f searchFields) score(words []string) (total int) {
	for _, word := range words {
		before := total
		for i, field := range f {
			if strings.Contains(field, word) {
				total += fieldWeights[i] * (1 + min(1, strings.Count(field, word+" ")))
			}
		}
		if total == before {
			return 0
		}
	}
	return total
}

// Search returns the ids of up to limit watched entities, best first, that have every word of the text in their name, their
// aliases or the opening of their profile. A word may be unfinished.
func (r *Roster) Search(text string, limit int) (ids []string) {
	const maxWords = 16
	words := strings.Fields(searchable(text))
	words = words[:min(len(words), maxWords)]
	for i := range words {
		words[i] = " " + words[i]
	}
	type hit struct{ at, score int }
	var hits []hit
	for i, p := range r.prepared {
		if score := p.fields.score(words); score > 0 {
			hits = append(hits, hit{i, score})
		}
	}
	list := r.Entities()
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Or(b.score-a.score, len(list[a.at].Name)-len(list[b.at].Name)) })
	for _, h := range hits[:min(len(hits), limit)] {
		ids = append(ids, list[h.at].ID)
	}
	return ids
}
