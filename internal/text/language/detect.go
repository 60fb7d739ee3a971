package language

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/abadojack/whatlanggo"
	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
)

// sampleBytes is how much of the start of a text is used to detect its language.
const sampleBytes = 600

// LooksEnglish reports whether a text's start has one of the commonest English words.
func LooksEnglish(text string) bool {
	sample := text[:min(len(text), sampleBytes)]
	return strings.Contains(sample, " the ") || strings.Contains(sample, " and ") || strings.Contains(sample, " is a ")
}

// Detect guesses the code of a text's language, and returns English when in doubt. A model of letter sequences costs more
// than all other work on a document, so it is asked only about text with letters beyond ASCII or with no English in it.
func Detect(text string) string {
	sample := text[:min(len(text), sampleBytes)]
	if strings.Count(sample, " the ") > 1 {
		return English
	}
	if !LooksEnglish(sample) && strings.ContainsFunc(sample, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }) {
		guess := whatlanggo.Detect(sample)
		if code := guess.Lang.Iso6391(); code != "" && (guess.IsReliable() || guess.Script != unicode.Latin) {
			return code
		}
	}
	return detectByWords(sample)
}

// stopWordOwners maps each stop word to the codes of the languages that have it. One that English has is English alone.
var stopWordOwners = sync.OnceValue(func() map[string][]string {
	owners := map[string][]string{}
	for _, code := range Codes() {
		l := registered[code]
		for word := range stopWords(fmt.Appendln(slices.Clone(l.StopWords), "\n", l.Prepositions, l.Conjunctions, l.Pronouns)) {
			if len(word) > 1 && code != English {
				owners[word] = append(owners[word], code)
			}
		}
	}
	for word := range stopWords(en.EnglishStopWords) {
		if len(owners[word]) > 0 { // such as "in" and "was", which tell nothing
			delete(owners, word)
		} else if len(word) > 1 {
			owners[word] = []string{English}
		}
	}
	return owners
})

func stopWords(list []byte) analysis.TokenMap {
	words := analysis.NewTokenMap()
	_ = words.LoadBytes(list) // it reads from memory, and cannot fail
	return words
}

// particles are stop words that also stand inside names, as in "Oscar de la Hoya".
var particles = map[string]bool{"de": true, "del": true, "du": true, "la": true, "le": true, "von": true, "der": true, "den": true}

func isLower(word string) bool { return word[0] >= 'a' && word[0] <= 'z' }

// detectByWords counts each language's distinct stop words in a text.
func detectByWords(sample string) string {
	// A language needs clearWin more stop words than English. Text whose words have longWord letters on average is
	// not English either, though it may have no stop words, as in Finnish and Turkish.
	const clearWin, longWord, fewestWords = 3, 7, 4
	owners, votes := stopWordOwners(), map[string]int{}
	var seen []string
	words, letters := 0, 0
	fields := strings.Fields(sample)
	for i, word := range fields {
		if !isLower(word) || particles[word] && i+1 < len(fields) && (!isLower(fields[i+1]) || particles[fields[i+1]]) {
			continue
		}
		word = strings.TrimRight(word, ",.")
		words, letters = words+1, letters+len(word)
		if codes := owners[word]; len(codes) > 0 && !slices.Contains(seen, word) {
			seen = append(seen, word)
			for _, code := range codes {
				votes[code]++
			}
		}
	}
	best, most, tied := English, 0, false
	for code, count := range votes {
		if code != English && count >= most {
			best, most, tied = code, count, count == most
		}
	}
	switch {
	case most >= 2*votes[English]+clearWin && !tied:
		return best
	case votes[English] > 0 || words < fewestWords && most < 2 || most == 0 && letters < longWord*words:
		return English
	}
	guess := whatlanggo.Detect(sample)
	code := guess.Lang.Iso6391()
	if registered[code] != nil && (guess.IsReliable() && votes[code] == most || votes[code] > 1) {
		return code
	}
	return English
}
