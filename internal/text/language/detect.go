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

// Detect guesses the code of a text's language, and returns English when in doubt.
func Detect(text string) string {
	code, _ := DetectIf(text, func() bool { return true })
	return code
}

// DetectIf is Detect for a caller that may not need the answer. A model of letter sequences costs more than all other work on
// a document, so it is asked only about text with letters beyond ASCII or with no English in it, and only if needed says so.
func DetectIf(text string, needed func() bool) (code string, ok bool) {
	sample := text[:min(len(text), sampleBytes)]
	if _, rest, _ := strings.Cut(sample, " the "); strings.Contains(rest, " the ") {
		return English, true
	}
	isForeign := !LooksEnglish(sample) &&
		strings.ContainsFunc(sample, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
	count := countStopWords(sample)
	code, isClear := count.winner()
	if isClear && !isForeign {
		return code, true
	}
	if !needed() {
		return "", false
	}
	guess := whatlanggo.Detect(sample)
	guessed := guess.Lang.Iso6391()
	if isForeign && guessed != "" && (guess.IsReliable() || guess.Script != unicode.Latin) {
		return guessed, true
	}
	if votes := count.votesFor(guessed); !isClear && registered[guessed] != nil && (guess.IsReliable() && votes == count.most || votes > 1) {
		return guessed, true
	}
	return code, true
}

// voters are the codes of English, which is first, and of the languages that have a file.
var voters = sync.OnceValue(func() []string { return append([]string{English}, Codes()...) })

// stopWordOwners maps each stop word to the places in voters of the languages that have it. One that English has is
// English alone.
var stopWordOwners = sync.OnceValue(func() map[string][]int {
	owners := map[string][]int{}
	for i, code := range Codes() {
		l := registered[code]
		for word := range stopWords(fmt.Appendln(slices.Clone(l.StopWords), "\n", l.Prepositions, l.Conjunctions, l.Pronouns)) {
			if len(word) > 1 {
				owners[word] = append(owners[word], i+1)
			}
		}
	}
	for word := range stopWords(en.EnglishStopWords) {
		if len(owners[word]) > 0 { // such as "in" and "was", which tell nothing
			delete(owners, word)
		} else if len(word) > 1 {
			owners[word] = []int{0}
		}
	}
	return owners
})

func stopWords(list []byte) analysis.TokenMap {
	words := analysis.NewTokenMap()
	_ = words.LoadBytes(list) // it reads from memory, and cannot fail
	return words
}

// isParticle reports whether a stop word also stands inside names, as in "Oscar de la Hoya".
func isParticle(word string) bool {
	switch word {
	case "de", "del", "du", "la", "le", "von", "der", "den":
		return true
	}
	return false
}

func isLower(word string) bool { return word[0] >= 'a' && word[0] <= 'z' }

// stopWordCount has the number of each language's distinct stop words in a text.
type stopWordCount struct {
	votes []int
	// best is the language other than English with the most votes, unless it is tied with another.
	best string
	most int
	tied bool
	// words counts the words in lower case, and letters their bytes.
	words, letters int
}

func countStopWords(sample string) stopWordCount {
	owners, count := stopWordOwners(), stopWordCount{votes: make([]int, len(voters()))}
	seen := make([]string, 0, 32)
	add := func(word string) {
		for word[len(word)-1] == ',' || word[len(word)-1] == '.' {
			word = word[:len(word)-1]
		}
		count.words, count.letters = count.words+1, count.letters+len(word)
		if list := owners[word]; len(list) > 0 && !slices.Contains(seen, word) {
			seen = append(seen, word)
			for _, voter := range list {
				count.votes[voter]++
			}
		}
	}
	// A particle counts only before an ordinary word, or at the end.
	particle := ""
	for word := range strings.FieldsSeq(sample) {
		before := particle
		particle = ""
		switch {
		case !isLower(word):
		case isParticle(word):
			particle = word
		case before != "":
			add(before)
			fallthrough
		default:
			add(word)
		}
	}
	if particle != "" {
		add(particle)
	}
	for voter, code := range voters() {
		if votes := count.votes[voter]; code != English && votes > 0 && votes >= count.most {
			count.best, count.most, count.tied = code, votes, votes == count.most
		}
	}
	return count
}

func (c *stopWordCount) votesFor(code string) int {
	if voter := slices.Index(voters(), code); voter >= 0 {
		return c.votes[voter]
	}
	return 0
}

// winner returns the language that the stop words show. If that is not clear, it returns English.
func (c *stopWordCount) winner() (code string, isClear bool) {
	// A language needs clearWin more stop words than English. Text whose words have longWord letters on average is
	// not English either, though it may have no stop words, as in Finnish and Turkish.
	const clearWin, longWord, fewestWords = 3, 7, 4
	english := c.votesFor(English)
	if c.most >= 2*english+clearWin && !c.tied {
		return c.best, true
	}
	return English, english > 0 || c.words < fewestWords && c.most < 2 || c.most == 0 && c.letters < longWord*c.words
}
