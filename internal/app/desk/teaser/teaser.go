// Package teaser recognises the summaries that feeds give in place of a story's text, and joins them with that text.
package teaser

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/citestream/citestream/stream"
)

// fullWords is the length in words from which a text is taken to be the whole story.
const fullWords = 100

// Is reports whether a document is only a teaser.
func Is(doc *stream.Document) bool {
	words := 0
	for range strings.FieldsSeq(doc.Text) {
		words++
		if words == fullWords {
			return false
		}
	}
	return true
}

var teaserEnding = regexp.MustCompile(`(?is)(?:\S*\s*(?:\[?(?:…|\.\.\.)\]?)|\bThe post .* appeared first on .*|` +
	`\b(?:continue reading|read (?:more|on))\b.{0,80})\s*$`)

// Join returns a story's full text. The teaser is kept in front of it if it has words that the
// full text lacks, since it may be the only place that names an entity.
func Join(teaser, full string) string {
	const coveredShare = 0.8
	said := teaserEnding.ReplaceAllString(teaser, "")
	words := Words(said)
	covered := len(words) == 0 || ShareIn(words, full) >= coveredShare
	for word := range strings.FieldsFuncSeq(said, notInWord) {
		if word != strings.ToLower(word) && covered {
			covered = strings.Contains(full, word)
		}
	}
	if covered {
		return full
	}
	return teaser + "\n\n" + full
}

// Words returns the distinct words of a text, without the short ones that every text has.
func Words(text string) map[string]bool {
	const minBytes = 4
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), notInWord) {
		if len(word) >= minBytes {
			words[word] = true
		}
	}
	return words
}

func notInWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }

// ShareIn returns the fraction of the words that occur in a text.
func ShareIn(words map[string]bool, text string) float64 {
	have, found := Words(text), 0
	for word := range words {
		if have[word] {
			found++
		}
	}
	return float64(found) / float64(max(len(words), 1))
}
