package claims

import (
	"strings"
	"sync"

	languages "github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/words"
)

// prepared caches a *language for each language code other than English.
var prepared sync.Map

// languageOf returns the language with an ISO 639-1 code. An empty code means English.
func languageOf(code string) *language {
	rules := languages.Of(code)
	if rules == nil {
		return english()
	}
	if ready, found := prepared.Load(code); found {
		return ready.(*language)
	}
	l := &language{code: code, rules: rules, lexicon: map[string]lexeme{}}
	for word := range strings.FieldsSeq(rules.Negations) {
		l.lexicon[word] = lexeme{role: negation}
	}
	for i, word := range strings.Fields(rules.Months) {
		l.lexicon[word] = lexeme{role: monthName, value: float64(i + 1)}
	}
	l.readOpposites(rules.Opposites)
	prepared.Store(code, l)
	return l
}

// readForeignTerm returns the term of word i in a text that is not English. The word must not be a number.
func (l *language) readForeignTerm(t *words.Text, i int) term {
	// Only English has word frequencies, so a foreign word gets the weight of a typical English one.
	const usualWeight = 0.6
	word, entry := t.Words[i], l.lexicon[lowerWord(t, i)]
	switch {
	case entry.role == monthName:
		return term{id: termID(words.Extend(uint64(month), uint64(entry.value))), weight: monthWeight, kind: month, value: entry.value}
	case word.Class&words.Function != 0 && word.Case != words.Upper:
		return term{id: termID(word.Hash)}
	case word.Case == words.Upper, word.Capitalised() && !word.Unsure && !l.rules.NamesUnmarked && word.Class&words.Role == 0:
		return term{id: termID(t.Term(i)), weight: 1, kind: name}
	}
	return term{id: termID(t.Term(i)), weight: usualWeight}
}

// numberMark converts the decimal or thousands separator between two groups of digits to its English form.
func (l *language) numberMark(written string) string {
	if l.rules == nil || !l.rules.DecimalComma {
		return written
	}
	switch written {
	case ",":
		return "."
	case ".", " ", "\u00a0", "\u202f":
		return ","
	}
	return written
}

// termSet returns the terms of a list of words.
func (l *language) termSet(list string) map[termID]bool {
	set, t := map[termID]bool{}, words.ParsedIn(l.code, list)
	for i := range t.Words {
		found, _ := l.readTerm(t, i)
		set[found.id] = true
	}
	return set
}

func (l *language) readOpposites(groups string) {
	l.directions = map[termID][]direction{}
	for i, group := range strings.Split(groups, ";") {
		for side, list := range strings.Split(group, "/") {
			for id := range l.termSet(list) {
				l.directions[id] = append(l.directions[id], direction(2*i+side))
			}
		}
	}
}
