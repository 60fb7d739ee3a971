package extract

import (
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/text/words"
)

// These limit a passage, which is the excerpt about the entity that is stored with a candidate.
const (
	// MaxPassageBytes is the size limit of Facts.Passage.
	MaxPassageBytes  = 2000
	passageSentences = 8
	// Sentences outside these limits are not quoted: a shorter one is usually a
	// caption or a menu item, and a longer one a list.
	leastSentenceWords, mostSentenceBytes = 4, 700
	// followingSentences is how many sentences after a mention may be quoted because they refer back to it, as with "she".
	followingSentences = 3
)

// passage returns the body's first sentences about an entity, one a line. Those
// are the sentences that name it, and those after them that refer back to it.
func (a *analysis) passage(mentions []names.Mention, isPerson bool) string {
	var buffer [MaxPassageBytes]byte
	text, taken, next := buffer[:0], 0, a.TitleWords
	// take appends the sentence that contains word i, unless it is too short or too long, and moves next past it.
	take := func(i int) {
		first, end := a.sentenceAround(i, mentions)
		quoted := a.Quote(first, end)
		next = end
		if end-first >= leastSentenceWords && len(quoted) <= mostSentenceBytes && len(text)+len(quoted) < MaxPassageBytes {
			text = append(append(text, words.Squeeze(quoted)...), '\n')
			taken++
		}
	}
	for _, mention := range mentions {
		if taken == passageSentences {
			break
		} else if mention.Doubt&names.Namesake != 0 {
			continue
		}
		if mention.First >= next {
			take(mention.First)
		}
		if isPerson && a.followsAnother(mention) {
			continue
		}
		for i := 0; i < followingSentences && taken < passageSentences && a.refersBack(next, isPerson); i++ {
			take(next)
		}
	}
	return string(text[:max(0, len(text)-1)])
}

// sentenceAround returns the range of words of the sentence that contains word i. It stops searching once the
// sentence is too long to quote.
func (a *analysis) sentenceAround(i int, mentions []names.Mention) (first, end int) {
	near := func(k int) bool {
		return max(a.Words[k].Start-a.Words[i].Start, a.Words[i].Start-a.Words[k].Start) <= mostSentenceBytes
	}
	starts := func(k int) bool { return a.StartsSentence(k) && !names.Spans(mentions, k) }
	for first = i; near(first) && !starts(first); {
		first--
	}
	for end = i + 1; end < len(a.Words) && near(end-1) && !starts(end); {
		end++
	}
	return first, end
}

func hashes(list string) []uint64 {
	var all []uint64
	for word := range strings.FieldsSeq(list) {
		all = append(all, words.Hash(word))
	}
	return all
}

var (
	groupPronouns = hashes("it its they their")
	groupNouns    = hashes(`company firm group business bank airline carmaker maker retailer club team side band party organisation
		organization agency charity union university school city town country`)
	// After these verbs "it" usually refers to nothing, as in "It is hard to say".
	afterEmptyIt = hashes("is was seems appears remains follows comes came")
)

// refersBack reports whether the sentence that starts at word first has a pronoun
// or a phrase such as "the company" near its start, before any name.
func (a *analysis) refersBack(first int, isPerson bool) bool {
	const reach = 7
	for i := first; i < min(first+reach, len(a.Words)-1) && (i == first || !a.StartsSentence(i)); i++ {
		word, next := a.Words[i], a.Words[i+1]
		switch {
		case word.Capitalised() && i > first && !word.Unsure && word.Class&(words.Opener|words.Function) == 0:
			return false
		case word.Class&words.Pronoun != 0:
			return isPerson
		case word.Hash == wordThe && isPerson:
			// A phrase such as "the 30-year-old" refers back to a person.
			if next.Case == words.Number && i+3 < len(a.Words) && strings.EqualFold(a.Span(i+2, i+3), "year-old") {
				return true
			}
		case word.Hash == wordThe && slices.Contains(groupNouns, next.Hash):
			return true
		case !isPerson && slices.Contains(groupPronouns, word.Hash):
			opens := i == first || word.Gap == words.Comma || a.Words[i-1].Class&(words.Function|words.Opener) != 0 && i == first+1
			return opens && (word.Hash != groupPronouns[0] || !slices.Contains(afterEmptyIt, next.Hash))
		}
	}
	return false
}

// followsAnother reports whether a mention's sentence names another person in full before it. A pronoun in the next
// sentence may then well mean that one.
func (a *analysis) followsAnother(mention names.Mention) bool {
	const reach = 40
	for i := mention.First - 1; i > max(0, mention.First-reach) && !a.StartsSentence(i+1); i-- {
		given, surname := a.Words[i-1], a.Words[i]
		isName := given.Case == words.Capital && surname.Case == words.Capital && surname.Gap == words.Space && given.Class|surname.Class == 0
		if !isName {
			continue
		}
		if word := words.LookUp(a.Span(i-1, i-1)); word.IsGivenName() && !word.IsOrdinary() && word.Place == 0 {
			return true
		}
	}
	return false
}
