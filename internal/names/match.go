// Package names finds the names of entities in text.
package names

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/plumbing/hashtable"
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
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	if isForeign(text) {
		s.occurrences = m.table.scanBases(s.occurrences[:0], text)
	} else {
		s.occurrences = m.table.scan(s.occurrences[:0], text.Words)
	}
	if len(s.occurrences) == 0 {
		return nil
	}
	text.Parse()
	s.order = s.order[:0]
	for i := range s.occurrences {
		s.order = append(s.order, uint64(s.occurrences[i].entity)<<32|uint64(i))
	}
	slices.Sort(s.order)
	s.cases.Clear()
	finder := mentionFinder{Text: text, cases: s.cases}
	var matches []Match
	var hits []hit
	for order := s.order; len(order) > 0; {
		entity := int(order[0] >> 32)
		n := m.namesOf(entity)
		for hits = hits[:0]; len(order) > 0 && int(order[0]>>32) == entity; order = order[1:] {
			hits = n.appendHits(hits, s.occurrences[uint32(order[0])], text)
		}
		slices.SortStableFunc(hits, func(a, b hit) int {
			return cmp.Or(a.first-b.first, len(b.spelling.words)-len(a.spelling.words), int(a.form())-int(b.form()))
		})
		if match := finder.match(n, hits); len(match.Mentions) > 0 {
			match.Entity = entity
			matches = append(matches, match)
		}
	}
	s.cases = finder.cases
	return matches
}

// scratch is the memory that Find reuses.
type scratch struct {
	occurrences []occurrence
	// order has each occurrence's entity above its index, since integers sort quickest.
	order []uint64
	cases hashtable.Table[uint64, words.Case]
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (n *entityNames) appendHits(hits []hit, at occurrence, text *words.Text) []hit {
	for i, phrase := range n.phrases {
		if spelt := &n.spellings[i]; phrase == at.phrase && n.allows(spelt, at.change) && spelt.countsIn(text) {
			hits = append(hits, hit{spelt, at.first, at.change})
		}
	}
	return hits
}

// Spans reports whether one of the mentions, which are in order, holds both word i and the word before it. No sentence
// ends there, whatever punctuation the name has.
func Spans(mentions []Mention, i int) bool {
	at, _ := slices.BinarySearchFunc(mentions, i, func(m Mention, i int) int { return m.Last - i })
	return at < len(mentions) && mentions[at].First < i
}
