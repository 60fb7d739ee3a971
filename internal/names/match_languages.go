package names

// This file finds and checks names in languages other than English.

import (
	"slices"
	"strings"
	"sync"

	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/internal/text/words"
)

// scanBases is scan for a text that is not English. It tries every base form of each word, so that
// inflected names are found.
func (t *Compiled) scanBases(occurrences []occurrence, text *words.Text) []occurrence {
	t.walkBases(text, func(at occurrence, _ int, owners []uint32) bool {
		for _, owner := range owners {
			if at.entity = int(owner); owner != prefixOnly {
				occurrences = append(occurrences, at)
			}
		}
		return true
	})
	return occurrences
}

// mayOccur reports whether a document could have one of the table's spellings, in whatever language it is read. Most cannot,
// and their language need not be detected. It overwrites text.
func (t *Compiled) mayOccur(text *words.Text, title, body string) bool {
	text.SplitInAnyLanguage(title, body)
	return !t.walkBases(text, func(_ occurrence, last int, owners []uint32) bool {
		// Where a suffix is joined to a word, the phrase goes on with another word than the next.
		return owners[0] == prefixOnly && !text.MayHaveSuffix(last)
	})
}

// baseVisitor is told of a run of words, up to word last, whose bases are a phrase of the table.
type baseVisitor func(at occurrence, last int, owners []uint32) (goOn bool)

// walkBases visits each such run, and reports whether it came to the text's end.
func (t *Compiled) walkBases(text *words.Text, visit baseVisitor) bool {
	for first := range text.Words {
		if !t.extend(text, occurrence{first: first}, first, visit) {
			return false
		}
	}
	return true
}

func (t *Compiled) extend(text *words.Text, from occurrence, next int, visit baseVisitor) bool {
	for _, base := range text.Bases(next) {
		if word, bit := firstWordBit(base.Hash); next == from.first && t.firstWords[word]&bit == 0 {
			continue
		}
		at := occurrence{first: from.first, phrase: words.Extend(from.phrase, base.Hash), change: max(from.change, base.Change)}
		owners := t.lookUp(at.phrase)
		if len(owners) > 0 && (!visit(at, next, owners) || next+1 < len(text.Words) && !t.extend(text, at, next+1, visit)) {
			return false
		}
	}
	return true
}

// allows reports whether a spelling still names the entity when it is inflected, compounded or made an adjective.
func (n *entityNames) allows(spelt *spelling, change words.Change) bool {
	isName := spelt.form <= Alias || spelt.short
	switch change {
	case words.Inflected:
		// With an ending, a short acronym such as "UN" or a guessed plural would be another word.
		return (isName || spelt.form != Derived) && (!spelt.isAcronym() || len(spelt.text) > len("USA"))
	case words.Compound, words.Extended:
		return isName && !n.person && len(spelt.words) == 1
	case words.Adjective:
		return isName && (n.place || !n.person && !n.organisation && !n.commonNoun && len(spelt.words) == 1)
	case words.Unchanged:
	}
	return true
}

// form returns the kind of name that a hit is. A compound or an adjective is Derived, whatever it was made from.
func (h hit) form() Form {
	if h.change > words.Inflected {
		return Derived
	}
	return h.spelling.form
}

// checkForeignHit decides whether a hit in a text that is not English is a mention, and sets its Doubt.
func (f *mentionFinder) checkForeignHit(n *entityNames, h hit, mention *Mention, covered int) (needsSupport, ok bool) {
	if f.Script(mention.First) != words.Spaced || f.Script(mention.Last) != words.Spaced {
		return f.checkUnspaced(n, h, mention)
	}
	first, single := f.Words[mention.First], mention.First == mention.Last
	if h.change != words.Unchanged && single && first.Class&(words.Function|words.Role) != 0 {
		return false, false
	}
	if h.change == words.Adjective { // most languages write it without a capital
		f.adjectives++
		return true, true
	}
	if h.change == words.Extended {
		return true, first.Capitalised()
	}
	needsSupport, ok = f.checkCase(n, h.spelling, mention)
	if !ok || single && h.change != words.Unchanged && mention.Doubt&Lowercase != 0 && !n.commonNoun {
		return false, false
	}
	if mention.Form == Surname {
		return f.checkSurname(n, mention, covered) || needsSupport, true
	}
	if mention.Doubt&Lowercase == 0 {
		mention.Doubt |= f.checkNeighbours(n, *mention)
	}
	before := f.Words[max(mention.First-1, 0)]
	if n.place && first.Gap <= words.Space && before.Class&words.Compass != 0 && before.Capitalised() {
		mention.Doubt |= Inside
	}
	return needsSupport, true
}

// weakenAdjectives marks mentions as doubtful nicknames, for a text that has a place's adjective but never its
// name. Other languages use such adjectives more freely than English: "лондонский мэр" is "the London mayor", but
// most uses are not about the place.
func weakenAdjectives(mentions []Mention) {
	for i := range mentions {
		mentions[i].Form = Nickname
		mentions[i].Doubt |= Lowercase
	}
}

// continuesForeignName reports whether word i could be part of a name, in a text that is not English. A capital means
// nothing at the start of a sentence or on a German noun, so there the word must be known as a person's name.
func (f *mentionFinder) continuesForeignName(i int) bool {
	word := f.Words[i]
	if word.Case != words.Capital || word.Class&(words.Function|words.Opener) != 0 {
		return false
	}
	known := f.lookUp(i)
	isPersonal := known.IsGivenName() || known.Bearers > 0 && known.Place == 0
	return isPersonal || !word.Unsure && !language.Of(f.Language()).NamesUnmarked && !f.IsGenitive(i)
}

// lookUpName returns the English lexicon's entry for a foreign word, if the entry is that of a name. An ordinary
// English word with the same spelling says nothing about it.
func (f *mentionFinder) lookUpName(i int) lexicon.Word {
	if word := words.LookUp(f.Span(i, i)); !word.IsOrdinary() && f.Words[i].Class&words.Function == 0 {
		return word
	}
	return lexicon.Word{}
}

// followsOffice reports whether a mention is the country or body in someone's title, as "Германии" is in "канцлер
// Германии Меркель". The capitalised word after it is then not part of its name.
func (f *mentionFinder) followsOffice(mention Mention) bool {
	if f.Language() == "" {
		return false
	}
	const reach = 3
	for i := mention.First; i > max(mention.First-reach, 0) && f.Words[i].Gap <= words.Space; i-- {
		if f.Words[i-1].Class&words.Role != 0 {
			return true
		}
	}
	return f.IsGenitive(mention.Last)
}

// checkUnspaced decides whether a hit is a whole word, and so a mention, in a script without spaces.
func (f *mentionFinder) checkUnspaced(n *entityNames, h hit, mention *Mention) (needsSupport, ok bool) {
	before, after := f.extendsName(mention.First, -1), f.extendsName(mention.Last, +1)
	isKatakana := before && f.Script(mention.First) == words.Katakana || after && f.Script(mention.Last) == words.Katakana
	if isKatakana || f.insideKnownName(n, *mention) {
		return false, false
	}
	// One adjacent character of those that spell foreign names may belong to an ordinary word,
	// but two make a longer name.
	isInside := before && after || after && f.extendsName(mention.Last+1, +1) || before && f.extendsName(mention.First-1, -1)
	l := language.Of(f.Language())
	switch {
	case mention.Form == Surname:
		return f.checkUnspacedSurname(n, h, mention, isInside)
	case isInside || !n.person && f.isFollowedBy(*mention, l.OtherPlaces):
		mention.Doubt |= Inside | OtherName
		return !isInside, true
	case n.place && f.isFollowedBy(*mention, l.Attributes):
		mention.Form = Derived
		f.adjectives++
		return true, true
	}
	return false, true
}

// isFollowedBy reports whether one of the given characters comes directly after a mention.
func (f *mentionFinder) isFollowedBy(mention Mention, characters string) bool {
	next := mention.Last + 1
	return next < len(f.Words) && f.Words[next].Gap == words.Joined && strings.Contains(characters, f.Span(next, next))
}

func (f *mentionFinder) checkUnspacedSurname(n *entityNames, h hit, mention *Mention, isInside bool) (needsSupport, ok bool) {
	titled, first := f.TouchesRole(mention.First, mention.Last), f.Words[mention.First]
	// These scripts put a middle dot between a foreign given name and its surname.
	hasGivenName := first.Gap == words.Space && f.Script(mention.First-1) == f.Script(mention.First) &&
		strings.TrimSpace(f.Source(mention.First)[f.Words[mention.First-1].End:first.Start]) != ""
	switch {
	case isInside && !titled, h.spelling.needsTitle && !titled:
		return false, false
	case hasGivenName:
		if start, found := f.givenNameBefore(n, mention.First); found {
			mention.First, mention.Form = start, FullName
			return false, true
		}
		mention.Doubt |= Namesake
	}
	return mention.First == mention.Last && !titled, true
}

// givenNameBefore finds the characters before word i that may be another transliteration of the person's given name. In
// katakana they must start with the same character, and in Chinese they must share one.
func (f *mentionFinder) givenNameBefore(n *entityNames, i int) (start int, found bool) {
	start = i - 1
	for f.extendsName(start, -1) {
		start--
	}
	written := f.Span(start, i-1)
	return start, slices.ContainsFunc(n.given, func(given []string) bool {
		if f.Script(start) == words.Han {
			return strings.ContainsAny(written, strings.Join(given, ""))
		}
		return len(given) > 0 && strings.HasPrefix(written, given[0])
	})
}

// extendsName reports whether the character at i+step touches the one at i, and could belong to the
// same transliterated name.
func (f *mentionFinder) extendsName(i, step int) bool {
	other := i + step
	if other < 0 || other >= len(f.Words) || f.Words[max(i, other)].Gap != words.Joined || f.Script(other) != f.Script(i) {
		return false
	}
	return f.Script(i) == words.Katakana || strings.Contains(language.Of(f.Language()).Transliterations, f.Span(other, other))
}

// longerNames caches the result of LongerNames for each *language.Language.
var longerNames sync.Map

// insideKnownName reports whether a mention is part of a country's name, or of a namesake's.
func (f *mentionFinder) insideKnownName(n *entityNames, mention Mention) bool {
	for _, longer := range n.longer {
		if longer.length == mention.Last-mention.First+1 && longer.isNamesake && spellsAt(f.Text, mention.First-longer.offset, longer.hashes) {
			return true
		}
	}
	l := language.Of(f.Language())
	if l.LongerNames == nil {
		return false
	}
	names, found := longerNames.Load(l)
	if !found {
		names, _ = longerNames.LoadOrStore(l, l.LongerNames())
	}
	source, start, written := f.Source(mention.First), int(f.Words[mention.First].Start), f.Span(mention.First, mention.Last)
	return slices.ContainsFunc(names.([]string), func(name string) bool {
		offset := strings.Index(name, written)
		return offset >= 0 && offset <= start && name != written && strings.HasPrefix(source[start-offset:], name)
	})
}
