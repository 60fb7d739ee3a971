package words

// This file decides where sentences end. Unicode's rules would end one at "Mr." and at each line of hard-wrapped text.

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	terminators = ".!?…"
	// unspacedTerminators need no space after them.
	unspacedTerminators = "。！？؟।"
	openingQuotes       = `"“„‘'«`
	closingQuotes       = `"”“’'»`
)

// isAbbreviation reports whether the dot after word i is part of it. Word i+1 must exist.
func (t *Text) isAbbreviation(i int) bool {
	word, written := t.Words[i], t.Span(i, i)
	switch {
	case word.Case == Number:
		return t.analyser != nil && t.analyser.DottedOrdinals && len(written) <= 2 && t.Source(i)[word.End+1:t.Words[i+1].Start] == " "
	case word.Class&numberAbbreviation != 0 && t.Words[i+1].Case == Number, word.Class&smallAbbreviation != 0:
		return true
	case word.Case == Lower && word.Gap == Space && t.writtenGap(i) == ".": // "t.ex."
		return true
	case word.Case == Uncased:
		return false
	case utf8.RuneCountInString(written) == 1: // but not the "t" of "didn't"
		return word.Capitalised() || word.Gap != Joined
	}
	// No list has every rank and title, and most of the others have no vowel: "Cpl.", "Mgr.", "Blvd.".
	const longest = 4
	isContraction := word.Case == Capital && len(written) <= longest && strings.Trim(written[1:], "bcdfghjklmnpqrstvwxz") == "" &&
		!strings.Contains("AEIOUY", written[:1])
	return word.Capitalised() && (word.Class&abbreviation != 0 || t.Dotted(i) || isContraction)
}

// opensSentence reports whether word i has a capital only because it starts a sentence, as "The" does.
func (t *Text) opensSentence(i int) bool {
	word := t.Words[i]
	isInitial := utf8.RuneCountInString(t.Span(i, i)) == 1 && !strings.HasPrefix(t.Source(i)[word.End:], " ")
	return word.Case == Capital && word.Class&Function != 0 && !isInitial
}

// endsSentence reports whether the gap before word i, which holds no abbreviation's dot, ends a sentence.
func (t *Text) endsSentence(i int, gap string) bool {
	at := strings.IndexAny(gap, terminators)
	if at < 0 || t.Words[i].Case == Lower && !t.skipsCapitals(i) {
		return strings.ContainsAny(gap, unspacedTerminators)
	}
	previous, word, marks := t.Words[i-1], t.Words[i], gap[at:]
	switch {
	case !strings.ContainsFunc(marks, unicode.IsSpace): // a space is lost where tags were stripped: "won.The next"
		return previous.Case == Lower && t.opensSentence(i) && marks == "." || strings.ContainsAny(gap, unspacedTerminators)
	case strings.ContainsAny(marks, ",;"):
		return false
	case marks == "! " && previous.Capitalised() && word.Capitalised() && word.Class&(Function|Opener) == 0: // "Yahoo! Japan"
		return false
	case marks[0] != '.' && strings.HasSuffix(marks, " (") && word.Case == Number: // "Help! (1965)"
		return false
	}
	return strings.ContainsAny(gap, closingQuotes) || !t.insideQuotedTitle(i)
}

// insideQuotedTitle reports whether words i-1 and i are in one short quotation that starts in mid-sentence.
func (t *Text) insideQuotedTitle(i int) bool {
	const reach = 8 // words on each side
	for first := i - 1; ; first-- {
		if first < i-reach || t.Words[first].Gap == Stop {
			return false
		}
		if t.Words[first].Gap <= Space {
			continue
		}
		if gap := t.writtenGap(first); strings.ContainsAny(gap, openingQuotes+closingQuotes) && t.Words[first].Gap != Possessive {
			if gap[0] != ' ' || strings.Trim(gap, " \u00a0"+openingQuotes) != "" {
				return false
			}
			break
		}
	}
	for last := i; last < min(i+reach, len(t.Words)) && (last < t.TitleWords) == (i < t.TitleWords); last++ {
		rest := strings.TrimLeft(t.Source(last)[t.Words[last].End:], terminators+",\u00a0")
		mark, size := utf8.DecodeRuneInString(rest)
		next, _ := utf8.DecodeRuneInString(rest[size:])
		if strings.ContainsRune(closingQuotes, mark) && !unicode.IsLetter(next) {
			return true
		}
	}
	return false
}

// writtenGap returns the text between word i and the one before it, which must be in the same title or body.
func (t *Text) writtenGap(i int) string { return t.Source(i)[t.Words[i-1].End:t.Words[i].Start] }

// skipsCapitals reports whether word i may start a sentence although it is in lower case. That is allowed in a body
// whose first word is in lower case too.
func (t *Text) skipsCapitals(i int) bool {
	previous := t.Words[i-1]
	return i > t.TitleWords && t.Words[t.TitleWords].Case == Lower &&
		previous.End-previous.Start > 1 && previous.Class&abbreviation == 0 && !t.Dotted(i-1)
}

// StartsSentence reports whether a quoted sentence would begin at word i of a parsed text. That is so after a Stop. It
// is so at a new line too, since web pages often end one without punctuation, unless the line was merely wrapped.
func (t *Text) StartsSentence(i int) bool {
	word := t.Words[i]
	if word.Gap != Space || word.Case == Lower || !strings.Contains(t.writtenGap(i), "\n") {
		return word.Gap == Stop
	}
	previous := t.Words[i-1]
	leadsOn := previous.Case == Lower && previous.Class&Function != 0
	return !leadsOn && !t.isWrapped()
}

// isWrapped reports whether the body is hard-wrapped, like wire copy and e-mail: its lines are short, and many start
// in mid-sentence.
func (t *Text) isWrapped() bool {
	const widest = 100
	// At least one line in four must continue a sentence, and fewer than one in ten may be wider.
	const linesPerContinued, linesPerLong = 4, 10
	if t.wrapKnown {
		return t.wrapped
	}
	lines, long, continued := 0, 0, 0
	for line := range strings.Lines(t.Body) {
		lines++
		if first, _ := utf8.DecodeRuneInString(line); len(line) > widest {
			long++
		} else if unicode.IsLower(first) {
			continued++
		}
	}
	t.wrapped, t.wrapKnown = linesPerContinued*continued >= lines && linesPerLong*long < lines, true
	return t.wrapped
}

// Quote returns the body's words from first up to end, exclusive, with the punctuation that belongs to them.
func (t *Text) Quote(first, end int) string {
	start, stop := t.Body[:t.Words[first].Start], int(t.Words[end-1].End)
	after := t.Body[stop:]
	if first > t.TitleWords {
		start = t.writtenGap(first)
		start = start[closingLength(start):]
	}
	if end < len(t.Words) {
		after = t.writtenGap(end)
	}
	opening := strings.TrimLeft(start[strings.LastIndexByte(start, '\n')+1:], " \t")
	if bullet, rest, found := strings.Cut(opening, " "); found && strings.Trim(bullet, "#*•·-–—|>") == "" {
		opening = rest
	}
	return strings.TrimSpace(t.Body[int(t.Words[first].Start)-len(opening) : stop+closingLength(after)])
}

// closingLength returns how many bytes of the gap between two sentences belong to the first: all up to its final
// punctuation, with the quotation marks, brackets and footnotes that follow that.
func closingLength(gap string) int {
	line, _, broken := strings.Cut(gap, "\n")
	at := strings.IndexAny(line, terminators+unspacedTerminators)
	if broken || at < 0 {
		return len(line)
	}
	for at < len(line) {
		r, size := utf8.DecodeRuneInString(line[at:])
		switch footnote := footnoteLength(line[at:]); {
		case footnote > 0:
			size = footnote
		case unicode.IsSpace(r) && (strings.HasPrefix(line[at+size:], "» ") || strings.HasPrefix(line[at+size:], ".") || line[at+size:] == "»"):
		case !strings.ContainsRune(terminators+unspacedTerminators+`"')]”’»」』）`, r) && (r != '“' || at+size == len(line)):
			return at
		}
		at += size
	}
	return at
}

// Sentences returns the sentences of a text in the language with that code, each on one line with single spaces. None
// ends inside one of the names, such as "Guess? Jeans".
func Sentences(code, text string, names ...string) []string {
	t := ParsedIn(code, text)
	var sentences []string
	first := 0
	for i := 1; i <= len(t.Words); i++ {
		if i == len(t.Words) || t.StartsSentence(i) && !slices.ContainsFunc(names, func(name string) bool { return t.parts(i, name) }) {
			sentences, first = append(sentences, Squeeze(t.Quote(first, i))), i
		}
	}
	return sentences
}

// parts reports whether the start of word i is inside an occurrence of a name.
func (t *Text) parts(i int, name string) bool {
	start := int(t.Words[i].Start)
	return len(name) > 1 && strings.Contains(t.Body[max(0, start-len(name)+1):min(len(t.Body), start+len(name)-1)], name)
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
