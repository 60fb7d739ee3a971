package words

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/text/language"
)

// Change is the way in which a word differs from its base form.
type Change uint8

// These are the changes, from the slightest to the greatest.
const (
	Unchanged Change = iota
	// Inflected is a case ending, a joined prefix or another spelling: "России" for Россия.
	Inflected
	// Compound is a longer word that starts with the base: "Russlandpolitik".
	Compound
	// Adjective is the adjective of a place: "российский" for Россия.
	Adjective
	// Extended is a longer word that starts with the base, and may have nothing to do with it.
	Extended
)

// Base is a possible base form of a word, found by undoing the language's rules. Most are not real
// words, and match nothing.
type Base struct {
	Hash   uint64
	Change Change
}

// rule undoes an ending. Base is the text that replaces the ending in the base form.
type rule struct {
	base   string
	change Change
}

// prefix undoes a joined prefix. The written start of a word is replaced by base.
type prefix struct{ written, base string }

const (
	// leastStem is the fewest letters that a rule must leave alone, and leastBase the fewest of a base.
	leastStem, leastBase = 1, 3
	// leastAdjectiveStem is the fewest letters that an adjective's rule must leave alone. It is higher,
	// since those rules change more.
	leastAdjectiveStem = 3
	// An Extended word needs a base of at least leastHead bytes, followed by at least leastTail more.
	leastHead, leastTail = 6, 4
	// longestWord, in bytes, bounds the work for one word.
	longestWord = 80
)

// addRules adds a language's rules for finding bases.
func (a *analyser) addRules(l *language.Language) {
	if a.endings == nil {
		a.endings = map[string][]rule{}
	}
	a.compounds = append(a.compounds, foldedFields(l.Compounds)...)
	if l.Respell != nil {
		a.respells = append(a.respells, l.Respell)
	}
	add := func(ending, base string, change Change) {
		for start := range len(ending) {
			if _, found := a.endings[ending[start:]]; !found {
				a.endings[ending[start:]] = nil
			}
		}
		added := rule{string(appendFolded(nil, base)), change}
		if !slices.Contains(a.endings[ending], added) {
			a.endings[ending] = append(a.endings[ending], added)
		}
	}
	for _, base := range slices.Sorted(maps.Keys(l.Endings)) {
		for _, ending := range foldedFields(l.Endings[base]) {
			add(strings.TrimPrefix(ending, "-"), base, Inflected)
		}
	}
	for _, base := range slices.Sorted(maps.Keys(l.Adjectives)) {
		for _, stem := range foldedFields(l.Adjectives[base]) {
			for _, ending := range append(foldedFields(l.AdjectiveEndings), "") {
				add(stem+ending, base, Adjective)
			}
		}
	}
	for _, field := range foldedFields(l.Prefixes) {
		written, base, _ := strings.Cut(field, ">")
		a.prefixes = append(a.prefixes, prefix{written, base})
	}
}

// appendBases appends the word itself, and then the bases that the rules allow, the slightest change first.
func (a *analyser) appendBases(list []Base, word string) []Base {
	var wordBuffer [longestWord]byte
	var baseBuffer [32]Base
	folded := string(appendFolded(wordBuffer[:0], word))
	all := append(baseList(baseBuffer[:0]), Base{Hash: hashFolded([]byte(folded))})
	if len(folded) > longestWord {
		return append(list, all...)
	}
	forms := append(make([]string, 0, 4), folded)
	for _, p := range a.prefixes {
		if rest, found := strings.CutPrefix(folded, p.written); found {
			forms = append(forms, p.base+rest)
		}
	}
	for _, form := range forms {
		for _, respell := range a.respells {
			forms = append(forms, respell(form)...)
		}
	}
	for i, form := range forms {
		if i == 0 || form != folded {
			all = a.undoEndings(all.with(form, "", Inflected), form)
		}
	}
	for end := leastBase; end <= len(folded)-leastBase && len(a.compounds) > 0; end++ {
		switch {
		case slices.ContainsFunc(a.compounds, func(tail string) bool { return tail[0] == folded[end] && strings.HasPrefix(folded[end:], tail) }):
			all = all.with(folded[:end], "", Compound)
		case end >= leastHead && len(folded)-end >= leastTail:
			all = all.with(folded[:end], "", Extended)
		}
	}
	slices.SortStableFunc(all, func(x, y Base) int { return int(x.Change) - int(y.Change) })
	distinct := all[:0]
	for _, base := range all {
		if !slices.ContainsFunc(distinct, func(kept Base) bool { return kept.Hash == base.Hash }) {
			distinct = append(distinct, base)
		}
	}
	return append(list, distinct...)
}

type baseList []Base

// with adds the base that is a stem and an ending, unless it is too short.
func (l baseList) with(stem, ending string, change Change) baseList {
	var buffer [longestWord]byte
	base := append(append(buffer[:0], stem...), ending...)
	if len(base) < leastBase*utf8.UTFMax && utf8.RuneCount(base) < leastBase {
		return l
	}
	return append(l, Base{hashFolded(base), change})
}

// arabicArticle starts an adjective even where the place's name has none.
const arabicArticle = "ال"

// undoEndings adds the bases of a word, from the longest ending to the shortest.
func (a *analyser) undoEndings(all baseList, word string) baseList {
	first := len(word)
	for ; first > leastStem; first-- {
		if _, found := a.endings[word[first-1:]]; !found {
			break
		}
	}
	for cut := max(first, leastStem); cut <= len(word); cut++ {
		for _, r := range a.endings[word[cut:]] {
			if r.change == Adjective && utf8.RuneCountInString(word[:cut]) < leastAdjectiveStem {
				continue
			}
			all = all.with(word[:cut], r.base, r.change)
			if stem, found := strings.CutPrefix(word[:cut], arabicArticle); found && r.change == Adjective {
				all = all.with(stem, r.base, Adjective)
			}
		}
	}
	return all
}
