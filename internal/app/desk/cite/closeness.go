package cite

// This file tells when a sentence has too many of its source's words, which Wikipedia calls close paraphrasing.

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// A sentence is too close if it shares a run of maxRun ordinary words with the source, or if most of its ordinary words,
	// and at least minShared, are in shared phrases. Names and numbers are not ordinary, since they cannot be put otherwise.
	maxRun, minShared, maxShare = 7, 4, 0.6
	phraseWords                 = 3
)

var (
	// Each character of a script without spaces is taken as a word, and counts for half of one.
	wordPattern = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+|\pN+`)
	quotation   = regexp.MustCompile(`"[^"]*"|[“„«][^“”»]*[”“»]`)
)

func ordinariness(word string) float64 {
	const half = 0.5
	switch first, _ := utf8.DecodeRuneInString(word); {
	case unicode.IsUpper(first) || unicode.IsNumber(first):
		return 0
	case unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		return half
	}
	return 1
}

// Copied returns the longest passage that a sentence shares with a source, if the sentence is too close to it, and otherwise "".
// What the sentence has in quotation marks does not count.
func Copied(sentence, source string) string {
	sentence = quotation.ReplaceAllString(sentence, `"0"`)
	places, words := wordPattern.FindAllStringIndex(sentence, -1), wordPattern.FindAllString(sentence, -1)
	phrases, theirs := map[string]bool{}, wordPattern.FindAllString(strings.ToLower(source), -1)
	for i := phraseWords; i <= len(theirs); i++ {
		phrases[strings.Join(theirs[i-phraseWords:i], " ")] = true
	}
	var all, shared, run, longest float64
	var passage string
	// The run of shared phrases that is being read has the words from start to end.
	start, end := 0, 0
	for i, word := range words {
		all += ordinariness(word)
		if i+phraseWords > len(words) || !phrases[strings.ToLower(strings.Join(words[i:i+phraseWords], " "))] {
			continue
		}
		if end != i+phraseWords-1 {
			start, run = i, 0
		}
		for _, added := range words[max(end, i) : i+phraseWords] {
			run, shared = run+ordinariness(added), shared+ordinariness(added)
		}
		if end = i + phraseWords; run > longest {
			longest, passage = run, sentence[places[start][0]:places[end-1][1]]
		}
	}
	if longest >= maxRun || shared >= minShared && shared >= maxShare*all {
		return passage
	}
	return ""
}
