package language

import (
	"strings"
	"unicode"

	"github.com/abadojack/whatlanggo"
)

// sampleBytes is how much of the start of a text is used to detect its language.
const sampleBytes = 600

// LooksEnglish reports whether a text's start has one of the commonest English words.
func LooksEnglish(text string) bool {
	sample := text[:min(len(text), sampleBytes)]
	return strings.Contains(sample, " the ") || strings.Contains(sample, " and ") || strings.Contains(sample, " is a ")
}

// Detect guesses the code of a text's language, and returns English when in doubt. Detection costs more than all other
// work on a document, so it is skipped for text that looks English or has only ASCII letters.
func Detect(text string) string {
	sample := text[:min(len(text), sampleBytes)]
	if LooksEnglish(sample) || !strings.ContainsFunc(sample, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }) {
		return English
	}
	guess := whatlanggo.Detect(sample)
	if code := guess.Lang.Iso6391(); code != "" && (guess.IsReliable() || guess.Script != unicode.Latin) {
		return code
	}
	return English
}
