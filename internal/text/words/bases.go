package words

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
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

func (a *analyser) addRules() {
	a.endings, a.compounds = map[string][]rule{}, foldedFields(a.Compounds)
	add := func(ending, base string, change Change) {
		added := rule{string(appendFolded(nil, base)), change}
		if !slices.Contains(a.endings[ending], added) {
			a.endings[ending] = append(a.endings[ending], added)
		}
		a.longestEnding = max(a.longestEnding, len(ending))
	}
	for _, base := range slices.Sorted(maps.Keys(a.Endings)) {
		for _, ending := range foldedFields(a.Endings[base]) {
			add(strings.TrimPrefix(ending, "-"), base, Inflected)
		}
	}
	for _, base := range slices.Sorted(maps.Keys(a.Adjectives)) {
		for _, stem := range foldedFields(a.Adjectives[base]) {
			for _, ending := range append(foldedFields(a.AdjectiveEndings), "") {
				add(stem+ending, base, Adjective)
			}
		}
	}
	for _, field := range foldedFields(a.Prefixes) {
		written, base, _ := strings.Cut(field, ">")
		a.prefixes = append(a.prefixes, prefix{written, base})
	}
}

// bases returns the word itself, and then the bases that the rules allow, the slightest change first.
func (a *analyser) bases(word string) []Base {
	folded := string(appendFolded(nil, word))
	all := []Base{{Hash: hashFolded([]byte(folded))}}
	if len(folded) > longestWord {
		return all
	}
	add := func(base string, change Change) {
		if utf8.RuneCountInString(base) >= leastBase {
			all = append(all, Base{hashFolded([]byte(base)), change})
		}
	}
	forms := []string{folded}
	for _, p := range a.prefixes {
		if rest, found := strings.CutPrefix(folded, p.written); found {
			forms = append(forms, p.base+rest)
		}
	}
	for _, form := range forms {
		if a.Respell != nil {
			forms = append(forms, a.Respell(form)...)
		}
	}
	for _, form := range forms {
		add(form, Inflected)
		a.undoEndings(form, add)
	}
	for end := leastBase; end <= len(folded)-leastBase && len(a.compounds) > 0; end++ {
		switch {
		case slices.ContainsFunc(a.compounds, func(tail string) bool { return strings.HasPrefix(folded[end:], tail) }):
			add(folded[:end], Compound)
		case end >= leastHead && len(folded)-end >= leastTail:
			add(folded[:end], Extended)
		}
	}
	slices.SortStableFunc(all, func(x, y Base) int { return int(x.Change) - int(y.Change) })
	distinct := all[:0]
	for _, base := range all {
		if !slices.ContainsFunc(distinct, func(kept Base) bool { return kept.Hash == base.Hash }) {
			distinct = append(distinct, base)
		}
	}
	return slices.Clone(distinct)
}

// arabicArticle starts an adjective even where the place's name has none.
const arabicArticle = "ال"

func (a *analyser) undoEndings(word string, add func(base string, change Change)) {
	for cut := max(len(word)-a.longestEnding, leastStem); cut <= len(word); cut++ {
		for _, r := range a.endings[word[cut:]] {
			if r.change == Adjective && utf8.RuneCountInString(word[:cut]) < leastAdjectiveStem {
				continue
			}
			add(word[:cut]+r.base, r.change)
			if stem, found := strings.CutPrefix(word[:cut], arabicArticle); found && r.change == Adjective {
				add(stem+r.base, Adjective)
			}
		}
	}
}

// wordAnalysis holds the base forms, the stem and the class of a word that is not English.
type wordAnalysis struct {
	bases []Base
	stem  uint64
	class Class
}

type analysisKey struct {
	analyser *analyser
	word     string
}

// maxAnalyses limits a reused Text's cache of analysed words to a few megabytes.
const maxAnalyses = 1 << 14

// analyseWord returns the analysis of word i, from the text's cache if it is there.
func (t *Text) analyseWord(i int) wordAnalysis {
	a, word := t.analyser, t.withoutSuffix(i)
	if known, found := t.analyses[analysisKey{a, word}]; found {
		return known
	}
	e := wordAnalysis{bases: a.bases(word), stem: t.Words[i].Hash, class: a.classes[t.Words[i].Hash]}
	for _, base := range e.bases {
		if base.Change == Inflected {
			e.class |= a.classes[base.Hash] & (Role | Compass)
		}
	}
	if len(word) > longestWord {
		return e
	}
	if a.Stem != nil {
		e.stem = Hash(a.Stem(strings.ToLower(word)))
	}
	if t.analyses == nil || len(t.analyses) >= maxAnalyses {
		t.analyses = map[analysisKey]wordAnalysis{}
	}
	t.analyses[analysisKey{a, strings.Clone(word)}] = e
	return e
}

// Bases returns the words of which word i may be a form, starting with itself.
// For English it returns nil. The caller must not change the result.
func (t *Text) Bases(i int) []Base {
	if t.analyser == nil {
		return nil
	}
	return t.analyseWord(i).bases
}

// IsFormOf reports whether word i is the word with that hash, or an inflected form of it.
func (t *Text) IsFormOf(i int, hash uint64) bool {
	return t.Words[i].Hash == hash || slices.Contains(t.Bases(i), Base{hash, Inflected})
}
