package claims

import (
	"cmp"
	_ "embed"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	porterstemmer "github.com/blevesearch/go-porterstemmer"
	"golang.org/x/text/unicode/norm"

	languages "github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/words"
)

// A language holds the word lists with which sentences are analysed. All the words are in lower case.
type language struct {
	// For English, code is "" and rules is nil. Other languages use their rules instead of stem, rarity and cues.
	code  string
	rules *languages.Language

	stem func(word string) string
	// lexicon holds the words that need more than stemming: stop words, negations, numerals,
	// months and irregular forms.
	lexicon map[string]lexeme
	// rarity maps each common term to its weight. Any other term weighs 1.
	rarity map[termID]float32
	// cues lists, for a term of a heading, the terms that are usual under it.
	cues map[termID][]termID
	// directions holds the terms of Language.Opposites. isEvent marks the known verbs, and isMutual and isNaming those
	// of EnglishRules.MutualVerbs and NamingVerbs.
	directions                  map[termID][]direction
	isEvent, isMutual, isNaming map[termID]bool
	// recent caches the stems of recent words. Stemming is otherwise a third of the cost of analysing a sentence.
	recent [1 << 15]atomic.Pointer[stemmed]
}

type stemmed struct {
	word string
	id   termID
}

const longestStemmed = 30 // bytes

type lexeme struct {
	role role
	// base, if set, replaces the word before stemming. value is the number that a numeral, a month
	// or a multiplier stands for.
	base  string
	value float64
}

type role uint8

const (
	contentWord role = iota
	stopWord
	negation
	numeral
	multiplier
	monthName
)

// wordCounts holds document frequencies from a sample of Wikipedia articles. The first line has the sample's size, and
// each other a common word and the number of articles that use it.
//
//go:embed english_words.tsv
var wordCounts string

var english = sync.OnceValue(func() *language {
	l := &language{stem: stemEnglish, lexicon: map[string]lexeme{}, rarity: map[termID]float32{}}
	en := &languages.En
	for word := range strings.FieldsSeq(strings.Join([]string{
		en.FunctionWords, en.Prepositions, en.Conjunctions, en.Pronouns, en.Auxiliaries, en.Reporting,
	}, " ")) {
		l.lexicon[word] = lexeme{role: stopWord}
	}
	for role, list := range map[role]string{negation: en.Negations, contentWord: "against near despite unlike"} {
		for word := range strings.FieldsSeq(list) {
			l.lexicon[word] = lexeme{role: role}
		}
	}
	for i, group := range strings.Fields(en.Numerals) {
		for word := range strings.SplitSeq(group, "/") {
			l.lexicon[word] = lexeme{role: numeral, value: float64(i + 1)}
		}
	}
	for i, word := range strings.Fields(en.Tens) {
		l.lexicon[word] = lexeme{role: numeral, value: float64(10 * (i + 3))}
	}
	for word, value := range en.Multipliers {
		l.lexicon[word] = lexeme{role: multiplier, value: value}
	}
	for i, group := range strings.Fields(en.Months + " " + en.ShortMonths) {
		for word := range strings.SplitSeq(group, "/") {
			l.lexicon[word] = lexeme{role: monthName, value: float64(i%12 + 1)}
		}
	}
	for group := range strings.FieldsSeq(en.SameEvents) {
		forms := strings.Split(group, "/")
		for _, form := range forms[1:] {
			l.lexicon[form] = lexeme{base: forms[0]}
		}
	}
	l.readCounts(wordCounts)
	l.readCues(englishCues)
	l.readOpposites(en.Opposites)
	l.isEvent = l.termSet(strings.ReplaceAll(en.SameEvents, "/", " "))
	l.isMutual, l.isNaming = l.termSet(en.MutualVerbs), l.termSet(en.NamingVerbs)
	return l
})

func stemEnglish(word string) string {
	const shortest = 3
	if len(word) <= shortest || len(word) > longestStemmed {
		return word
	}
	// The stemmer must see "café" as it sees "cafe".
	isAccent := func(r rune) bool { return r > unicode.MaxASCII && unicode.Is(unicode.Diacritic, r) }
	letters := slices.DeleteFunc([]rune(norm.NFD.String(word)), isAccent)
	return string(porterstemmer.StemWithoutLowerCasing(letters))
}

// termOf returns the hash of a lower-case word's stem. The hash ignores accents.
func (l *language) termOf(word string) termID {
	slot := &l.recent[words.Hash(word)%uint64(len(l.recent))]
	if known := slot.Load(); known != nil && known.word == word {
		return known.id
	}
	id := termID(words.Hash(l.stem(cmp.Or(l.lexicon[word].base, word))))
	if len(word) <= longestStemmed {
		slot.Store(&stemmed{strings.Clone(word), id})
	}
	return id
}

// readCounts turns a table of document frequencies into term weights. Each is the term's inverse document frequency
// divided by that of an unlisted word.
func (l *language) readCounts(table string) {
	const unlisted, leastWeight = 4, 0.1
	counts, total := map[termID]float64{}, 0.0
	for line := range strings.Lines(table) {
		word, number, _ := strings.Cut(strings.TrimSpace(line), "\t")
		count, _ := strconv.ParseFloat(number, 64)
		if total == 0 {
			total = count
		} else {
			counts[l.termOf(word)] += count
		}
	}
	for id, count := range counts {
		l.rarity[id] = float32(max(leastWeight, math.Log(total/count)/math.Log(total/unlisted)))
	}
}

var negativePrefixes = words.Set(languages.En.NegativePrefixes)
