// Package sentence splits prose into whole sentences, with their punctuation, so that they can be quoted.
//
// It has rules of its own because Unicode's would end a sentence at "Mr." and at each line of hard-wrapped text.
package sentence

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Span is where a sentence starts and ends, in bytes.
type Span struct{ Start, End int }

// Split returns the sentences of a text, each on one line with single spaces.
func Split(text string) []string {
	spans := Spans(text)
	sentences := make([]string, len(spans))
	for i, span := range spans {
		sentences[i] = Squeeze(text[span.Start:span.End])
	}
	return sentences
}

// Squeeze puts text on one line with single spaces.
func Squeeze(text string) string {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == ' ' && (i == 0 || i == len(text)-1 || text[i+1] == ' ') {
			return strings.Join(strings.Fields(text), " ")
		}
	}
	return text
}

// Spans finds the sentences of a text, in order. A line's end also ends a
// sentence, unless the lines were wrapped to a width.
func Spans(text string) []Span {
	var spans []Span
	start, wrapped := 0, isWrapped(text)
	cut := func(end int) {
		piece := strings.TrimLeftFunc(text[start:end], unicode.IsSpace)
		if strings.ContainsFunc(piece, isWordRune) {
			first := end - len(piece)
			spans = append(spans, Span{first, first + len(strings.TrimRightFunc(piece, unicode.IsSpace))})
		}
		start = end
	}
	for i, r := range text {
		if i < start {
			continue
		}
		switch r {
		case '\n':
			if endsParagraph(text[i+1:], wrapped) {
				cut(i)
			}
		case '。', '！', '？', '؟', '।':
			cut(afterClosers(text, i+utf8.RuneLen(r)))
		case '.', '!', '?', '…':
			end := afterClosers(text, i+utf8.RuneLen(r))
			opens := opensSentence(text[end:]) || lostSpace(text[start:i], text[end:])
			if opens && (r != '.' || !isAbbreviation(text[start:i], text[end:])) {
				cut(end)
			}
		}
	}
	cut(len(text))
	return spans
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func startsLower(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLower(first)
}

// isWrapped reports whether a text is hard-wrapped, like wire copy and e-mail: its lines are short, and
// many start in mid-sentence.
func isWrapped(text string) bool {
	const widest = 100
	// At least one line in four must continue a sentence, and fewer than one in ten may be wider.
	const linesPerContinued, linesPerLong = 4, 10
	lines, long, continued := 0, 0, 0
	for line := range strings.Lines(text) {
		lines++
		if len(line) > widest {
			long++
		} else if startsLower(line) {
			continued++
		}
	}
	return linesPerContinued*continued >= lines && linesPerLong*long < lines
}

// endsParagraph reports whether the line break before rest ends a sentence.
func endsParagraph(rest string, wrapped bool) bool {
	next := strings.TrimLeft(rest, " \t\r")
	if next == "" || next[0] == '\n' {
		return true
	}
	return !wrapped && !startsLower(next)
}

// afterClosers skips the quotation marks, brackets and footnote numbers that belong to a sentence's end.
func afterClosers(text string, i int) int {
	for i < len(text) {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r == '[' {
			number := strings.TrimLeft(text[i+1:], "0123456789")
			if len(number) == len(text)-i-1 || !strings.HasPrefix(number, "]") {
				break
			}
			size = len(text) - i - len(number) + 1
		} else if !strings.ContainsRune(`"')]”’»」』）`, r) {
			break
		}
		i += size
	}
	return i
}

// opensSentence reports whether rest is a space and then something that can start a sentence.
func opensSentence(rest string) bool {
	next := strings.TrimLeftFunc(rest, unicode.IsSpace)
	return len(next) < len(rest) && !startsLower(next) && !strings.HasPrefix(next, ".")
}

// lostSpace reports whether a sentence ends without a space, as in "won.The next". That happens where tags
// or footnotes were stripped.
func lostSpace(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	const longestOpener = 8
	word, _, spaced := strings.Cut(after[:min(len(after), longestOpener)], " ")
	return unicode.IsLower(last) && spaced && openers[word]
}

var (
	// The dot after one of these abbreviations never ends a sentence.
	titles = set(`mr mrs ms messrs dr prof sen rep gov gen col capt lt sgt maj adm cmdr rev fr hon pres st mt ft
		v vs feat cf e.g i.e c ca approx`)
	// These are abbreviations only before a number.
	numbered = set(`no nos vol pp p op art fig est b d r jan feb mar apr jun jul aug sep sept oct nov dec`)
	// The dot after one of these, or after an initial, ends a sentence only if a usual first word from openers follows.
	suffixes = set(`inc corp co ltd bros jr sr ave blvd dept univ etc calif fla`)
	openers  = set(`The A An It Its He His She Her They Their We I In On At As But This That These There
		However After When While Since By For If With`)
)

func set(list string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		words[word] = true
	}
	return words
}

// isAbbreviation reports whether the dot between before and after leaves the sentence open.
func isAbbreviation(before, after string) bool {
	const longest = 12
	before = before[max(0, len(before)-longest):]
	word := before[len(strings.TrimRightFunc(before, func(r rune) bool { return r == '.' || isWordRune(r) })):]
	after = strings.TrimLeftFunc(after, unicode.IsSpace)
	lower := strings.ToLower(word)
	last := word[strings.LastIndexByte(word, '.')+1:]
	isInitial := utf8.RuneCountInString(last) == 1 && strings.ContainsFunc(last, unicode.IsLetter) && (last != word || lower != word)
	switch {
	case isInitial && !titles[word] || suffixes[lower]:
		rest := strings.TrimLeftFunc(after, unicode.IsLetter)
		return !openers[after[:len(after)-len(rest)]] || strings.HasPrefix(rest, ".")
	case numbered[lower]:
		return after != "" && after[0] >= '0' && after[0] <= '9'
	}
	return titles[lower]
}
