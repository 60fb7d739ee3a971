package names

// This file decides which occurrences of a name are mentions, by their capitals, punctuation and neighbours.

import (
	"strings"

	"github.com/citestream/citestream/internal/plumbing/hashtable"
	"github.com/citestream/citestream/internal/text/orgname"
	"github.com/citestream/citestream/internal/text/words"
)

// mentionFinder decides which hits in one text are mentions. It caches what it computes about the text, for all the
// entities that the text names.
type mentionFinder struct {
	*words.Text
	// cases maps a word's hash to its most capitalised use in the text. It is built when a Part first needs it.
	cases hashtable.Table[uint64, words.Case]
	// positions is an index for positionsOf, sorted by the words' hashes. It is built once scans, the
	// number of calls, is high enough.
	positions []int
	scans     int
	// terms holds each word's exclusionTerm. It is built for the first entity that has exclusions.
	terms []uint32
	// adjectives counts the current entity's mentions that are adjectives, in a text that is not English.
	adjectives int
}

// match turns one entity's hits into its mentions. The Match is empty if they are all too weak to count alone.
func (f *mentionFinder) match(n *entityNames, hits []hit) Match {
	var match Match
	standsAlone, covered := false, -1
	f.adjectives = 0
	for _, h := range hits {
		mention := Mention{First: h.first, Last: h.first + len(h.spelling.words) - 1, Form: h.form()}
		mention.Short = h.spelling.short && h.change <= words.Inflected
		if mention.Last <= covered || !f.punctuationFits(h.spelling, mention) || f.isAmount(mention) {
			continue
		}
		needsSupport, ok := f.checkHit(n, h, &mention, covered)
		if !ok {
			if (mention.Form <= Surname || mention.Short || mention.Form == Nickname) && mention.First == mention.Last {
				match.AsWord++
			}
			continue
		}
		if mention.Form == Part && !f.standsForWhole(h.spelling, mention) {
			continue
		}
		mention.First, covered = max(mention.First, covered+1), mention.Last
		standsAlone = standsAlone || !needsSupport && !h.spelling.needsSupport
		match.Mentions = append(match.Mentions, mention)
	}
	if !standsAlone && f.adjectives == 0 {
		return Match{}
	} else if !standsAlone {
		weakenAdjectives(match.Mentions)
		match.Excluded = f.excluded(n)
		return match
	}
	if n.person || n.maybePerson {
		f.resolveSurnames(n, match.Mentions)
	} else {
		f.resolveOneWordNames(match.Mentions)
	}
	match.Mentions = f.addAnaphors(n, match.Mentions)
	if !n.person && !n.place && !n.commonNoun {
		match.Mentions = f.addStandIns(n, match.Mentions)
	}
	match.Excluded = f.excluded(n)
	return match
}

// checkHit decides whether a hit is a mention, and sets its Doubt. Covered is the last word of the previous mention. A
// mention that needs support counts only if the text has a stronger one.
func (f *mentionFinder) checkHit(n *entityNames, h hit, mention *Mention, covered int) (needsSupport, ok bool) {
	if isForeign(f.Text) {
		return f.checkForeignHit(n, h, mention, covered)
	}
	needsSupport, ok = f.checkCase(n, h.spelling, mention)
	switch {
	case !ok || h.spelling.needsTitle:
		return false, false
	case mention.Form == Surname:
		needsSupport = f.checkSurname(n, mention, covered) || needsSupport
	case mention.Doubt&Lowercase == 0:
		mention.Doubt |= f.checkNeighbours(n, *mention)
	}
	return needsSupport, true
}

// checkNeighbours returns the reasons to doubt a mention that come from the words on either side.
// It is not used for surnames.
func (f *mentionFinder) checkNeighbours(n *entityNames, mention Mention) Doubt {
	switch {
	case n.number != 0 && f.hasOtherNumber(n, mention):
		return Inside | Namesake
	case n.person || n.commonNoun || mention.Form == Part:
	case f.isSomeonesSurname(mention):
		return Inside | Namesake
	case f.insideOtherName(n, mention):
		return Inside | OtherName
	}
	if f.insideLongerName(n, mention) {
		return Inside
	}
	return 0
}

// punctuationFits reports whether a mention is punctuated as the spelling is. A comma is also allowed before a short
// suffix such as "Jr" or "Inc".
func (f *mentionFinder) punctuationFits(spelt *spelling, mention Mention) bool {
	if mention.First < f.TitleWords && mention.Last >= f.TitleWords {
		return false
	}
	for i, word := range spelt.words[1:] {
		gap := f.Words[mention.First+1+i].Gap
		if gap > max(words.Space, word.Gap) && (gap != words.Comma || !isShortSuffix(word)) {
			return false
		}
	}
	rest := f.Source(mention.Last)[f.Words[mention.Last].End:]
	return strings.HasPrefix(rest, spelt.symbols) && (!spelt.possessive || f.HasPossessive(mention.Last))
}

func isShortSuffix(word words.Word) bool {
	const longest = 3
	return word.Class&(words.Suffix|words.Institution) != 0 && word.End-word.Start <= longest
}

// checkCase compares a mention's capitals with the spelling's, and reports in ok whether it can be the name. A mention
// that needs support counts only if the text has a stronger one.
func (f *mentionFinder) checkCase(n *entityNames, spelt *spelling, mention *Mention) (needsSupport, ok bool) {
	lowered, plain := false, true
	for i, want := range spelt.words {
		got := f.Words[mention.First+i]
		plain = plain && want.Class&words.Function != 0
		switch {
		case want.Case == words.Upper && got.Case != words.Upper:
			// British papers write "Nato", but "Who" and "Us" are words.
			const shortestAsWord = 4
			if len(spelt.words) == 1 &&
				(got.Case != words.Capital || want.End-want.Start < shortestAsWord || spelt.form == Derived && !spelt.short) {
				return false, false
			}
		case want.Capitalised() && (got.Case == words.Lower || got.Case == words.Number): // "3m" is not 3M
			lowered = lowered || want.Class&(words.Function|words.Particle) == 0 || plain && i == len(spelt.words)-1
		}
	}
	first, single := f.Words[mention.First], len(spelt.words) == 1
	switch {
	case n.commonNoun && spelt.form != Part, !single && spelt.form == Part && spelt.words[1].Case == words.Lower:
		return plain, true // "racism", or "nuclear program" of Iran
	case lowered && !single && first.Capitalised() && !first.Unsure && !n.person:
		return false, spelt.form != Part // "the Subaru telescope"
	case lowered:
		mention.Doubt |= Lowercase
		mayBeCommon := !n.properNoun && !n.maybePerson && spelt.form != Part && spelt.form != Nickname && !spelt.short
		return single && first.Class&words.Opener != 0, !plain && (spelt.form <= Alias && !single || mayBeCommon)
	case single && first.Unsure && first.Capitalised() && !f.Dotted(mention.First):
		mention.Doubt |= Unsure
		return plain || spelt.form == Part, true
	}
	return plain && first.Case != words.Upper && first.Unsure, true
}

// continuesName reports whether word i is a capitalised word that could be
// part of a name.
func (f *mentionFinder) continuesName(i int) bool {
	if isForeign(f.Text) {
		return f.continuesForeignName(i)
	}
	word := f.Words[i]
	if word.End-word.Start == 1 && word.Gap != words.Stop && word.Hash != pronounI {
		return word.Capitalised()
	}
	return word.Capitalised() && word.Class&(words.Function|words.Opener) == 0
}

var pronounI = words.Hash("I")

// inHeadline reports whether word i is in a headline or other text in which every word is capitalised.
func (f *mentionFinder) inHeadline(i int) bool {
	if f.Words[i].Gap >= words.Dash && i+1 < len(f.Words) && f.Words[i+1].Gap < words.Dash {
		i++
	}
	return f.Words[i].Unsure && f.Words[i].Gap < words.Dash
}

// neighbours reports whether a capitalised word that could extend the name comes directly before a
// mention, and directly after it.
func (f *mentionFinder) neighbours(mention Mention) (before, after bool) {
	if f.inHeadline(mention.First) {
		return false, false
	}
	next := mention.Last + 1
	before = f.Words[mention.First].Gap <= words.Ampersand && f.continuesName(mention.First-1)
	after = next < len(f.Words) && f.Words[next].Gap <= words.Ampersand && f.continuesName(next) && f.Words[next].Class&words.Suffix == 0
	return before, after
}

// insideLongerName reports whether the capitalised words beside a mention make it part of a longer name.
func (f *mentionFinder) insideLongerName(n *entityNames, mention Mention) bool {
	before, after := f.neighbours(mention)
	if n.person { // any title may precede a full name
		return after && f.Words[mention.Last+1].Class&words.Role == 0
	}
	after = after && !f.followsOffice(mention)
	if after && mention.Short {
		next := f.Span(mention.Last+1, mention.Last+1)
		after = !orgname.IsLegalForm(next) && !orgname.IsClubLetters(next) && len(next) > 1
	}
	// A sentence's first word has a capital anyway: "Neighbouring Mexico".
	before = before && (!f.Words[mention.First-1].Unsure || f.Words[mention.First-1].Class&words.Compass != 0)
	return before && f.Words[mention.First].Gap != words.Joined ||
		after && f.Words[mention.Last+1].Gap != words.Joined && !f.leadsToRole(mention.Last+1)
}

// leadsToRole reports whether the capitalised words from i on include a role. If so, the name before them keeps its
// meaning, as in "Canadian Prime Minister".
func (f *mentionFinder) leadsToRole(i int) bool {
	const reach = 3
	for end := min(i+reach, len(f.Words)); i < end && f.Words[i].Gap <= words.Space && f.Words[i].Capitalised(); i++ {
		if f.Words[i].Class&words.Role != 0 {
			return true
		}
	}
	return false
}

var wordOf = words.Hash("of")

// standsForWhole reports whether a Part is a name by itself in this text, and
// the rest of the entity's name is there too.
func (f *mentionFinder) standsForWhole(spelt *spelling, mention Mention) bool {
	before, after := f.neighbours(mention)
	if before && f.Words[mention.First-1].Case != words.Upper || after && f.Words[mention.Last].Class&words.Role == 0 {
		return false
	}
	if next := mention.Last + 1; next+1 < len(f.Words) && f.Words[next].Hash == wordOf && f.continuesName(next+1) {
		return false
	}
	if f.cases.Len() == 0 {
		f.cases.Grow(len(f.Words))
		for i := range f.Words {
			written := f.Words[i].Case
			if f.Words[i].Capitalised() && f.inHeadline(i) && !f.Dotted(i) {
				written = words.Lower
			}
			highest := f.cases.At(f.Words[i].Hash)
			*highest = max(*highest, written)
		}
	}
	return spelt.rest.isIn(&f.cases)
}
