// Package names finds the names of entities in text.
package names

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/plumbing/hashtable"
	"github.com/citestream/citestream/internal/text/orgname"
	"github.com/citestream/citestream/internal/text/words"
)

// Doubt is a set of reasons to think that a mention means something else.
type Doubt uint8

// These are the reasons to doubt a mention.
const (
	// Lowercase is a name written without its capitals.
	Lowercase Doubt = 1 << iota
	// Unsure is a one-word name in a position where any word would be capitalised, such as the start of a sentence.
	Unsure
	// Inside is a name within a longer one: "New Mexico" for Mexico.
	Inside
	// Namesake is a surname that, in this text, belongs to another person or to a firm.
	Namesake
	// OtherName is a name within a longer one that is known to mean something
	// else: "Equatorial Guinea" for Guinea. Such a mention is Inside too.
	OtherName
)

// Mention is one place where a text names an entity.
type Mention struct {
	// First and Last are indexes into the text's words.
	First, Last int
	Form        Form
	Doubt       Doubt
	// Short marks a Derived form that is the entity's everyday name: "Arsenal"
	// for Arsenal F.C., but not "French" for France.
	Short bool
}

// Match holds all the mentions of one entity in a text.
type Match struct {
	// Entity is an index into the matcher's list.
	Entity int
	// Mentions are in the text's order, and do not overlap.
	Mentions []Mention
	// AsWord counts the name's uses as an ordinary word: "turkey" for Turkey.
	AsWord int
	// Excluded is the first entry of the entity's Exclude that the text has, if any.
	Excluded string
}

// Matcher finds the names of many entities in one pass over a text. Its cost depends on the text and its
// matches, and not on the number of entities. What it finds for one entity does not depend on the others.
// It is safe for concurrent use.
type Matcher struct {
	table   *Compiled
	namesOf func(entity int) *entityNames
	// languages are the codes of the entities' languages, as Languages lists them.
	languages []string
}

// hit is an occurrence of a spelling's words in a text. It becomes a Mention if its capitals and punctuation fit too.
type hit struct {
	spelling *spelling
	first    int
	change   words.Change
}

// NewMatcher prepares the names, aliases and derived forms of the entities.
func NewMatcher(list []entities.Entity) *Matcher {
	names := make([]*entityNames, len(list))
	table, _ := compile(context.Background(), list, names) // only a cancelled context fails
	return &Matcher{table, func(entity int) *entityNames { return names[entity] }, Languages(list)}
}

// Spellings returns the names by which an entity is looked for, without repeats
// and without guesses such as its plural. They are in order of their Form.
func Spellings(entity entities.Entity) []Spelling {
	var list []Spelling
	for _, spelt := range newEntityNames(entity).spellings {
		isGuess := spelt.form == Derived && !spelt.short && !spelt.isAcronym()
		isConditional := spelt.needsSupport || spelt.needsTitle || len(spelt.conditions) > 0
		if !isGuess && !isConditional && !slices.ContainsFunc(list, func(s Spelling) bool { return s.Text == spelt.text }) {
			list = append(list, Spelling{spelt.text, spelt.form})
		}
	}
	slices.SortStableFunc(list, func(a, b Spelling) int { return cmp.Compare(a.Form, b.Form) })
	return list
}

// Spelling is one of the names by which an entity is looked for.
type Spelling struct {
	Text string
	Form Form
}

// IsPerson reports whether an entity's type, or else its profile, makes it a person.
func (m *Matcher) IsPerson(entity int) bool { return m.namesOf(entity).person }

// Find returns the entities that a text names, in the order of the matcher's
// list. If there are any, the text has been parsed.
func (m *Matcher) Find(text *words.Text) []Match {
	buffer := occurrenceBuffers.Get().(*[]occurrence)
	defer occurrenceBuffers.Put(buffer)
	if isForeign(text) {
		*buffer = m.table.scanBases((*buffer)[:0], text)
	} else {
		*buffer = m.table.scan((*buffer)[:0], text.Words)
	}
	occurrences := *buffer
	if len(occurrences) == 0 {
		return nil
	}
	text.Parse()
	for i := range occurrences {
		occurrences[i].order = i
	}
	slices.SortFunc(occurrences, func(a, b occurrence) int { return cmp.Or(a.entity-b.entity, a.order-b.order) })
	finder := mentionFinder{Text: text}
	var matches []Match
	var hits []hit
	for len(occurrences) > 0 {
		entity := occurrences[0].entity
		n := m.namesOf(entity)
		for hits = hits[:0]; len(occurrences) > 0 && occurrences[0].entity == entity; occurrences = occurrences[1:] {
			hits = n.appendHits(hits, occurrences[0], text)
		}
		slices.SortStableFunc(hits, func(a, b hit) int {
			return cmp.Or(a.first-b.first, len(b.spelling.words)-len(a.spelling.words), int(a.form())-int(b.form()))
		})
		if match := finder.match(n, hits); len(match.Mentions) > 0 {
			match.Entity = entity
			matches = append(matches, match)
		}
	}
	return matches
}

var occurrenceBuffers = sync.Pool{New: func() any { return new([]occurrence) }}

func (n *entityNames) appendHits(hits []hit, at occurrence, text *words.Text) []hit {
	for i := range n.spellings {
		if spelt := &n.spellings[i]; spelt.phrase == at.phrase && n.allows(spelt, at.change) && spelt.countsIn(text) {
			hits = append(hits, hit{spelt, at.first, at.change})
		}
	}
	return hits
}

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

// Spans reports whether one of the mentions, which are in order, holds both word i and the word before it. No sentence
// ends there, whatever punctuation the name has.
func Spans(mentions []Mention, i int) bool {
	at, _ := slices.BinarySearchFunc(mentions, i, func(m Mention, i int) int { return m.Last - i })
	return at < len(mentions) && mentions[at].First < i
}
