package words

import "strings"

// Gap is what stands between a word and the one before it.
type Gap uint8

// These are the gaps, from the one that joins words most closely to the one that separates them most.
const (
	// Joined is a hyphen, an apostrophe or nothing.
	Joined Gap = iota
	// Space is white space, with or without the dot of an abbreviation before it.
	Space
	Ampersand
	Possessive
	Comma
	// Punctuation is any other mark inside a sentence.
	Punctuation
	// Dash is a dash between spaces, or a colon.
	Dash
	// Stop is a sentence boundary, or the start of the title or the body.
	Stop
)

// Parse finds the sentences, and sets each word's Gap, Unsure, Class and Sentence. It is separate from Split because
// most documents are dropped before they need it.
func (t *Text) Parse() {
	if t.parsed {
		return
	}
	t.parsed = true
	sentence, first := int32(0), 0
	for i := range t.Words {
		word := &t.Words[i]
		if t.analyser == nil {
			word.Class, word.Gap = *classes.Peek(word.Hash), Space
			if !t.followsOneSpace(i) {
				word.Gap = t.gapBefore(i)
			}
		} else {
			word.Class = t.foreignClass(i)
			word.Gap = t.foreignGap(i, t.gapBefore(i))
		}
		if word.Gap == Stop {
			t.markUnsure(first, i)
			first = i
			if i >= t.TitleWords {
				sentence++
			}
		}
		word.Sentence = sentence
	}
	t.markUnsure(first, len(t.Words))
}

// followsOneSpace reports whether word i of the body has the commonest gap. It is small enough to be inlined.
func (t *Text) followsOneSpace(i int) bool {
	start := t.Words[i].Start
	return i > t.TitleWords && t.Words[i-1].End+1 == start && t.Body[start-1] == ' '
}

func (t *Text) gapBefore(i int) Gap {
	if i == 0 || i == t.TitleWords {
		return Stop
	}
	previous, word := &t.Words[i-1], &t.Words[i]
	gap := t.Source(i)[previous.End:word.Start]
	switch gap { // the commonest, which need none of the tests below
	case " ", "\n":
		return Space
	case ", ", ",\n", ",":
		return Comma
	}
	gap = plainGap(gap)
	switch gap {
	case " ":
		return Space
	case "", "-", "'", "’", "‐", "‑", "–", "-\n", "-\r\n":
		return Joined
	}
	if strings.Count(gap, "\n") > 1 {
		return Stop
	}
	if gap[0] == '.' && t.isAbbreviation(i-1) {
		// "in the U.S. The talks" ends a sentence, "the U.S. Treasury" does not.
		if t.opensSentence(i) && previous.Class&Role == 0 && !strings.Contains(gap, ",") {
			return Stop
		}
		gap = gap[1:]
	}
	marks := strings.TrimSpace(gap)
	switch marks { // these do not end a sentence, even at the end of a line
	case "":
		return Space
	case "&":
		return Ampersand
	case ",":
		return Comma
	case "'s", "’s", "'S", "’S":
		return Possessive
	}
	switch {
	case t.endsSentence(i, gap), word.Case != Lower && strings.Contains(gap, "\n"):
		return Stop
	case marks == "-" && len(gap) == 1:
		return Joined
	case marks == gap[:len(marks)] && (marks == "'" || marks == "’"):
		return Possessive
	case strings.ContainsAny(marks, "-–—:"):
		return Dash
	}
	return Punctuation
}

// Dotted reports whether word i is written like "U.S.".
func (t *Text) Dotted(i int) bool {
	word := t.Words[i]
	return word.Case == Upper && t.Source(i)[word.Start+1] == '.'
}

// markUnsure sets Unsure on the words of one sentence that would be capitalised whether or not they are names.
func (t *Text) markUnsure(first, end int) {
	sentence := t.Words[first:end]
	const shortestHeadline = 4 // words; a shorter sentence of the body may consist of names alone
	headline := first < t.TitleWords || len(sentence) >= shortestHeadline
	for i := range sentence {
		word := &sentence[i]
		// In a title, "of" and "the" stay small when every other word is capitalised.
		if word.Case == Lower && (first >= t.TitleWords || word.Class&Function == 0) || word.Case == Uncased && t.analyser != nil {
			headline = false
			break
		}
	}
	for i := range sentence {
		word := &sentence[i]
		word.Unsure = headline || word.Case != Upper && word.Gap >= Dash
	}
}
