package extract

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/internal/text/words"
)

// Surroundings are the facts about the words around an entity's mentions that the
// identity model needs. Facts of version 1 have none.
type Surroundings struct {
	// Name holds the term hashes of the mention that most reliably names the entity.
	Name []uint32 `json:"name"`
	// Near has a byte for each of the document's Terms, which counts its uses, weighted by their closeness to a
	// mention. A use right at a mention adds nearUnit. Trailing zeros are left out.
	Near []byte `json:"near"`
	// Other is the first longer name in the document that contains the entity's
	// but means something else, such as "Gerald Ford".
	Other string `json:"other,omitempty"`
	// Excluded is the entry of the entity's Exclude that vetoes the document.
	Excluded string `json:"excluded,omitempty"`
}

const (
	nearUnit = 24
	// Only the first nearMentions mentions are used, and only nearReach words on each side of them.
	nearMentions = 12
	nearReach    = 400
	// halfDistance is the distance from a mention, in words, at which a word gets half the weight.
	halfDistance = 25
	maxNameTerms = 6
)

// nearness maps a word's distance from a mention to its weight.
var nearness = func() (table [nearReach + 1]float32) {
	for distance := range table {
		table[distance] = nearUnit / (1 + float32(distance)/halfDistance)
	}
	return table
}()

// near weighs each of the document's terms by its closeness to the mentions, for Surroundings.Near. Places holds
// the mentions' word indexes, in ascending order.
func (a *analysis) near(places []int) []byte {
	a.sums = append(a.sums[:0], make([]float32, len(a.doc.Terms)+1)...)
	for i := range a.TitleWords { // the title describes the whole document, so it counts as near
		a.sums[a.places[i]] += nearness[halfDistance/2]
	}
	from := a.TitleWords
	for k, place := range places {
		end := min(place+nearReach+1, len(a.Words))
		if k+1 < len(places) {
			end = min(end, (place+places[k+1])/2+1)
		}
		for i := max(from, place-nearReach); i < end; i++ {
			a.sums[a.places[i]] += nearness[max(i-place, place-i)]
		}
		from = max(from, end)
	}
	near := make([]byte, len(a.doc.Terms))
	for i, sum := range a.sums[1:] {
		near[i] = byte(min(sum+0.5, math.MaxUint8))
	}
	if trimmed := bytes.TrimRight(near, "\x00"); len(trimmed) < len(near)/2 {
		return bytes.Clone(trimmed)
	}
	return bytes.TrimRight(near, "\x00")
}

func (a *analysis) surroundings(match names.Match, spans []names.Mention, mentions []Mention) *Surroundings {
	around := &Surroundings{Excluded: match.Excluded}
	surest := spans[SurestMention(mentions)]
	around.Name = slices.Clone(a.terms[surest.First:min(surest.Last+1, surest.First+maxNameTerms)])
	places := make([]int, 0, nearMentions)
	for i, span := range spans {
		switch {
		case mentions[i].IsOwn() && len(places) < nearMentions:
			places = append(places, span.First)
		case around.Other == "" && !mentions[i].IsOwn():
			around.Other = a.longerName(span)
		}
	}
	if len(places) == 0 {
		places = append(places, surest.First)
	}
	around.Near = a.near(places)
	return around
}

// longerName returns a mention with the capitalised words that touch it, or "" if none does.
func (a *analysis) longerName(span names.Mention) string {
	const reach, longest = 2, 100
	// A short honorific, as in "Mrs Blair", shows who is meant. An office such as "President" does not, so it is left out.
	isOffice := func(i int) bool { return a.Words[i].Class&words.Role != 0 && a.Words[i].End-a.Words[i].Start > 4 }
	touches := func(i, gap int) bool {
		return a.Words[gap].Gap <= words.Ampersand && a.Words[i].Capitalised() &&
			a.Words[i].Class&(words.Function|words.Opener) == 0 && !isOffice(i)
	}
	if span.Doubt&names.Unsure != 0 && span.Doubt&names.Inside == 0 {
		return "" // in a headline, any word may have a capital
	}
	first, last := span.First, span.Last
	for first > max(span.First-reach, 0) && touches(first-1, first) {
		first--
	}
	for last+1 < min(span.Last+1+reach, len(a.Words)) && touches(last+1, last+1) {
		last++
	}
	if name := a.Span(first, last); last-first > span.Last-span.First && len(name) <= longest {
		return strings.Clone(oneLine(name))
	}
	return ""
}

// notOwn are the flags that mark a mention as meaning someone or something other than the entity.
const notOwn = names.Namesake | names.OtherName

// IsOwn reports whether the mention may mean the entity, that is, nothing in the text shows it to mean a namesake.
func (m Mention) IsOwn() bool { return m.Doubt&notOwn == 0 }

// IsTitled reports whether the mention follows a title, as in "President Garcia".
func (m Mention) IsTitled() bool { return m.Grammar&Titled != 0 }

// IsName reports whether the mention is one of the entity's names, rather than a reference such as "the company"
// or its manager's surname.
func (m Mention) IsName() bool { return m.Form != names.Echo && m.Form != names.StandIn }

// SurestMention returns the index of the mention that best shows who is meant.
func SurestMention(mentions []Mention) int {
	best := 0
	for i := range mentions {
		if reliability(mentions[i]) > reliability(mentions[best]) {
			best = i
		}
	}
	return best
}

// reliability ranks a mention by how surely it names the entity. The larger a test's weight, the earlier it decides.
func reliability(m Mention) int {
	form := 0
	switch {
	case m.Form <= names.Alias:
		form = 4
	case m.Short:
		form = 3
	case m.Form == names.Derived || m.Grammar&Titled != 0:
		form = 2
	}
	return 64*arith.Count(m.IsName()) + 32*arith.Count(m.IsOwn()) + 16*arith.Count(m.Doubt&names.Lowercase == 0) + 2*form +
		3*arith.Count(m.Doubt&names.Inside == 0) + arith.Count(m.Doubt&names.Unsure == 0)
}
