package words

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/text/language"
)

// anyLanguage has the rules of all languages at once.
var anyLanguage = sync.OnceValue(func() *analyser {
	a := &analyser{Language: &language.Language{}}
	all := []*language.Language{&language.Fallback}
	for _, code := range language.Codes() {
		if l := language.Of(code); l != nil {
			all = append(all, l)
		}
	}
	for _, l := range all {
		a.addRules(l)
		a.anySuffixMarks += l.SuffixMarks
	}
	return a
})

// SplitInAnyLanguage is Split for a text whose language is not yet known. A word's Bases then include those that it has in
// each language. The text cannot be parsed.
func (t *Text) SplitInAnyLanguage(title, body string) {
	t.Split(title, body)
	t.analyser = anyLanguage()
}

// MayHaveSuffix reports whether some language takes the word after word i for its ending, as in "Ankara'da".
func (t *Text) MayHaveSuffix(i int) bool { return t.isSuffix(i+1, anyLanguage().anySuffixMarks) }

// isSuffix reports whether word i is in lower case and follows one of the marks.
func (t *Text) isSuffix(i int, marks string) bool {
	if i == 0 || i == t.TitleWords || i == len(t.Words) || t.Words[i].Case != Lower {
		return false
	}
	gap := t.writtenGap(i)
	return gap != " " && utf8.RuneCountInString(gap) == 1 && strings.Contains(marks, gap)
}
