package words

import (
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/text/lexicon"
)

// Hashes returns the hash of each word of a phrase.
func Hashes(phrase string) []uint64 {
	var text Text
	text.Split("", phrase)
	hashes := make([]uint64, len(text.Words))
	for i, word := range text.Words {
		hashes[i] = word.Hash
	}
	return hashes
}

// IndexOfRun returns the first position at which run occurs in list, or -1.
func IndexOfRun(list, run []uint64) int {
	for i := 0; i+len(run) <= len(list); i++ {
		if slices.Equal(list[i:i+len(run)], run) {
			return i
		}
	}
	return -1
}

// LookUp returns the lexicon's entry for the first word of a text.
func LookUp(text string) lexicon.Word {
	var split Text
	split.Split("", text)
	if len(split.Words) == 0 {
		return lexicon.Word{}
	}
	return lexicon.Builtin().Word(split.Term(0))
}

// Set returns the words of a list that spaces separate.
func Set(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
