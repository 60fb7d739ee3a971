package extract

// The models are trained on English. This file rescales the facts of a text in another language, or supplies
// typical values for them, so that the same models apply.

import (
	"math"
	"slices"

	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/internal/text/words"
)

// englishWords converts a count of words in the text's language to the count that an English translation would have.
func (a *analysis) englishWords(count int) int {
	l := language.Of(a.Language())
	if l == nil || l.Length == 0 || count == 0 {
		return count
	}
	scaled := max(math.Round(math.Abs(float64(count))/l.Length), 1)
	return int(math.Copysign(scaled, float64(count)))
}

// namesUnmarked reports whether capital letters fail to mark names in the text's language, as in German or Chinese.
func (a *analysis) namesUnmarked() bool {
	l := language.Of(a.Language())
	if l == nil || l.NamesUnmarked {
		return l != nil
	}
	return l == &language.Fallback && len(a.names) == 0
}

// usualRivals estimates the counts of other names, for a language in which names cannot be told from ordinary
// words. It returns the mean counts of English Wikinews stories of the same length.
func (a *analysis) usualRivals(mentions []names.Mention) Rivals {
	const perWord, distinctShare, perTitle, perSentence = 0.11, 0.6, 2, 3
	first := len(a.Words)
	if at := slices.IndexFunc(mentions, func(m names.Mention) bool { return m.Doubt&notOwn == 0 && m.First >= a.TitleWords }); at >= 0 {
		first = mentions[at].First
	}
	nameCount := perWord * float64(a.doc.Words)
	return Rivals{
		Distinct: int(nameCount * distinctShare), Mentions: int(nameCount), InTitle: perTitle * arith.Count(a.TitleWords > 0),
		Before: int(perWord * float64(a.englishWords(first-a.TitleWords))),
		Beside: min(perSentence, int(nameCount)) * arith.Count(first < len(a.Words)),
	}
}

// ForeignWord makes a default lexicon entry for a word that is not English. Its rarity is the mean of names, or of
// other words, in English Wikinews, so that cosines keep their scale.
func ForeignWord(term Term) lexicon.Word {
	const nameCommonness, wordCommonness = 129, 153
	if term.Is(Proper) {
		return lexicon.Word{Commonness: nameCommonness}
	}
	return lexicon.Word{Commonness: wordCommonness}
}

// foreignCosine scales down the word similarity of texts that are not English. The lexicon cannot discount their
// common words, which make any two texts look more alike.
const foreignCosine = 0.88

// wholeNames shortens the terms of a name in a script without spaces, where each character is a term. It keeps two
// for a person's full name and otherwise one, so that the name seems as long as it would in English.
func (a *analysis) wholeNames(terms []uint32, mentions []names.Mention, facts *Facts) []uint32 {
	surest := mentions[SurestMention(facts.Mentions)]
	if a.Language() == "" || a.Script(surest.First) == words.Spaced {
		return terms
	}
	return terms[:min(len(terms), 1+arith.Count(facts.Person && surest.Form <= names.Alias))]
}

// usualTopics estimates the cosine of topic vectors, which only English words have, from the similarity of words.
// It gives the mean of the pairs in English Wikinews that have that word similarity.
func usualTopics(words float64) float64 {
	const slope, from, ceiling = 1.8, 0.06, 0.8
	return min(slope*max(words-from, 0), ceiling)
}

// In returns the profile to use with documents in a language, which is "" for English. An article cannot be
// compared with a story in another language, so in that case the result has the entity's names and no text.
func (p *Profile) In(code string) *Profile {
	if code == p.Ready().language {
		return p
	}
	other, found := p.others.Load(code)
	if !found {
		entity := p.Entity
		entity.Text, entity.Namesakes = "", nil
		other, _ = p.others.LoadOrStore(code, &Profile{Entity: entity, language: code, translated: true})
	}
	return other.(*Profile).Ready()
}
