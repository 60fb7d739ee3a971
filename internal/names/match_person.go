package names

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/text/words"
)

// checkSurname examines the words around a surname, but none up to covered, which belong to the previous mention. After
// the person's given name, the mention becomes a FullName. After someone else's, or inside the name of a firm or place,
// it is marked as a Namesake.
func (f *mentionFinder) checkSurname(n *entityNames, mention *Mention, covered int) (needsSupport bool) {
	const maxGivenNames = 4
	start := mention.First
	for start > max(mention.First-maxGivenNames, covered+1) && f.Words[start].Gap <= words.Space && f.couldBeGivenName(start-1) {
		start--
	}
	for first := start; first < mention.First; first++ {
		if f.areGivenNames(n, first, mention.First) {
			mention.First, mention.Form, mention.Doubt = first, FullName, 0
			return false
		}
	}
	if f.givenNameFollows(n, mention.Last) {
		mention.Last, mention.Form, mention.Doubt = mention.Last+1, FullName, 0
		return false
	}
	before, after := f.neighbours(*mention)
	titled := f.Words[mention.First].Gap == words.Space && f.Words[mention.First-1].Class&words.Role != 0
	if before && !titled && !n.opening[f.Words[mention.First-1].Hash] && !f.isNoGivenName(mention.First-1) ||
		titled && n.otherTitles[f.Words[mention.First-1].Hash] {
		mention.Doubt |= Namesake
	}
	// In "Prime Minister Gordon Brown", Gordon is no surname.
	startsName := after && f.Words[mention.Last+1].Gap == words.Space && f.lookUp(mention.Last).IsGivenName() &&
		f.isPersonalWord(mention.Last+1) && (titled || !f.lookUp(mention.Last+1).IsOrdinary())
	switch {
	case startsName, after && !titled && f.namesInstitution(mention.Last+1):
		mention.Doubt |= Inside | Namesake
	case after && !titled:
		mention.Doubt |= Inside
	}
	// Alone, the "X" of Malcolm X or the "May" of Theresa May is seldom a person.
	word := f.Words[mention.First]
	ordinary := mention.First == mention.Last && (word.End-word.Start == 1 || word.Class&words.Opener != 0)
	return (n.maybePerson || ordinary) && !titled
}

// givenNameFollows reports whether word i is followed by a comma and the
// person's first name, as in an index: "Lovelace, Ada".
func (f *mentionFinder) givenNameFollows(n *entityNames, i int) bool {
	if i+1 == len(f.Words) || f.Words[i+1].Gap != words.Comma || f.Words[i].Gap <= words.Space && f.continuesName(i-1) {
		return false
	}
	// In "Baker, James Smith and others", James is someone else.
	startsAnother := i+2 < len(f.Words) && f.Words[i+2].Gap <= words.Space && f.Words[i+2].Case == words.Capital &&
		f.Words[i+2].End-f.Words[i+2].Start > 1
	return !startsAnother && slices.ContainsFunc(n.given, func(given []string) bool {
		return len(given) > 0 && f.Words[i+1].Hash == words.Hash(given[0])
	})
}

// isNoGivenName reports whether a capitalised word is known in another sense:
// "End" at the start of a headline, or "Swiss" before a player's surname.
func (f *mentionFinder) isNoGivenName(i int) bool {
	const familiarRarity = 4.6
	word := f.lookUp(i)
	if f.Words[i].Unsure && word.IsOrdinary() {
		return !word.IsGivenName()
	}
	return word.Followers == 0 && word.Rarity() < familiarRarity && !word.IsOrdinary()
}

func (f *mentionFinder) couldBeGivenName(i int) bool {
	word := f.Words[i]
	return word.Class&words.Particle != 0 ||
		(word.Capitalised() || word.Case == words.Uncased && isForeign(f.Text)) && (word.End-word.Start == 1 || word.Class&words.Function == 0)
}

// areGivenNames reports whether words first to end, exclusive, are the
// person's first name or its initial, and middle names that do not contradict
// the known ones.
func (f *mentionFinder) areGivenNames(n *entityNames, first, end int) bool {
	for _, given := range n.given {
		if len(given) == 0 || !f.spells(first, given[0]) {
			continue
		}
		consistent := true
		for i := first + 1; i < end && consistent; i++ {
			word := f.Words[i]
			switch {
			case word.Class&words.Particle != 0:
			case len(given) > 1:
				consistent = slices.ContainsFunc(given[1:], func(name string) bool { return f.spells(i, name) })
			default: // in a headline, "JAMES MEETS BAKER" is no middle name
				consistent = word.End-word.Start == 1 || f.Dotted(i) || i == first+1 && !f.inHeadline(i) && word.Class == 0
			}
		}
		if consistent {
			return true
		}
	}
	return false
}

// spells reports whether word i is the name, its initial or its short form, or
// the other way round: "Will" or "W." for William, "Walker" for "W".
func (f *mentionFinder) spells(i int, name string) bool {
	written := f.Span(i, i)
	if f.Dotted(i) {
		written = written[:1]
	}
	if f.IsFormOf(i, words.Hash(name)) || words.IsShortFor(written, name) || words.IsShortFor(name, written) {
		return true
	}
	// Two names that are both common are different names, however alike.
	if soundsAlike(written, name) && (!f.lookUp(i).IsGivenName() || !words.LookUp(name).IsGivenName()) {
		return true
	}
	short, long := written, name
	if len(short) > len(long) {
		short, long = long, short
	}
	letters := utf8.RuneCountInString(short)
	return (letters == 1 || letters > 2 && len(long) > len(short)+1) && strings.EqualFold(short, long[:len(short)])
}

// namesInstitution reports whether the capitalised words from i on end the
// name of a firm or a place.
func (f *mentionFinder) namesInstitution(i int) bool {
	const reach = 4
	for end := min(i+reach, len(f.Words)); i < end && f.Words[i].Gap <= words.Ampersand && f.Words[i].Capitalised(); i++ {
		if f.Words[i].Class&words.Institution != 0 || f.Words[i].Gap == words.Ampersand {
			return true
		}
	}
	return false
}

// resolveSurnames decides whom each bare surname means: the last person of that surname whom the text named in full, or
// the first one if none has been named yet. Once the entity has been named, a title that suits it, such as "Mr" or
// "President", means the entity again.
func (f *mentionFinder) resolveSurnames(n *entityNames, mentions []Mention) {
	titleOf := func(m Mention) (words.Word, bool) {
		if f.Words[m.First].Gap != words.Space {
			return words.Word{}, false
		}
		return f.Words[m.First-1], f.Words[m.First-1].Class&words.Role != 0
	}
	identifiesBearer := func(m Mention) bool { return m.Form <= Alias || m.Doubt&Namesake != 0 }
	first := slices.IndexFunc(mentions, identifiesBearer)
	if first < 0 {
		return
	}
	bearer, named := mentions[first].Doubt&Namesake, false
	for i, mention := range mentions {
		title, titled := titleOf(mention)
		switch {
		case identifiesBearer(mention):
			bearer = mention.Doubt & Namesake
			named = named || bearer == 0
		case named && titled && (n.opening[title.Hash] || n.otherTitles != nil && (maleTitles[title.Hash] || femaleTitles[title.Hash])):
			bearer = 0
		case mention.Form == Surname:
			mentions[i].Doubt |= bearer
		}
	}
}
