package claims

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/text/words"
)

type termID uint64

// A kind classifies a term. Two sentences can contradict each other in a name, number, year or
// month, but not in a plain word.
type kind uint8

const (
	plainWord kind = iota
	name
	number
	year
	month
	kinds
)

type term struct {
	id     termID
	weight float32
	kind   kind
	// negated marks the few terms after "not" and its like.
	negated bool
	// value is that of a number, a year or a month.
	value float64
}

// A statement is an analysed sentence.
type statement struct {
	text string
	// terms are distinct and sorted by id. sequence has their ids in the sentence's order.
	terms    []term
	sequence []termID
	// allTerms are sorted and distinct, and include the stop words.
	allTerms []termID
	// pairs are the sorted hashes of the bigrams of terms.
	pairs []termID
	words int
	// mass and length are the sum and the Euclidean norm of the weights.
	mass, length float64
	negative     bool
	vector       []float32
}

const (
	// MaxSentenceBytes is how many bytes of a sentence are analysed.
	MaxSentenceBytes = 16 << 10
	// negationReach is how many terms a negation covers, unless punctuation ends it.
	negationReach = 3

	firstYear, lastYear = 1000, 2100

	smallNumberWeight, numberWeight, monthWeight = 0.45, 0.8, 0.4
	yearWeight                                   = 0.65
)

// split returns a text's sentences. One that is too long to quote, such as a list, comes in pieces.
func (l *language) split(text string, names ...string) []string {
	const longest, piece = 1200, 400 // bytes
	var sentences []string
	for _, rest := range words.Sentences(l.code, text, names...) {
		for cut := len(rest) > longest; cut && len(rest) > 2*piece; {
			end := piece + max(0, strings.IndexByte(rest[piece:2*piece], ' '))
			for end > 1 && !utf8.RuneStart(rest[end]) {
				end--
			}
			sentences, rest = append(sentences, rest[:end]), strings.TrimSpace(rest[end:])
		}
		sentences = append(sentences, rest)
	}
	return sentences
}

var texts = sync.Pool{New: func() any { return new(words.Text) }}

// analyse turns a sentence into weighted terms. Articles, claims and documents all go through
// it, so their terms compare.
func (l *language) analyse(text string) *statement {
	t := texts.Get().(*words.Text)
	defer texts.Put(t)
	t.SplitIn(l.code, "", text[:min(len(text), MaxSentenceBytes)])
	t.Parse()
	s := &statement{text: text, words: len(t.Words), terms: make([]term, 0, len(t.Words)*2/3), allTerms: make([]termID, 0, len(t.Words))}
	negated := 0
	for i := 0; i < len(t.Words); i++ {
		if t.Words[i].Gap >= words.Comma {
			negated = 0
		}
		if l.negates(t, i) {
			negated, s.negative = negationReach, true
			s.allTerms = append(s.allTerms, termID(t.Words[i].Hash))
			continue
		}
		next, last := l.readTerm(t, i)
		i = last
		s.allTerms = append(s.allTerms, next.id)
		if next.weight > 0 {
			next.negated = negated > 0
			negated--
			s.terms = append(s.terms, next)
		}
	}
	s.index()
	return s
}

func lowerWord(t *words.Text, i int) string {
	if i >= len(t.Words) {
		return ""
	}
	return strings.ToLower(t.Span(i, i))
}

// gapAfter returns what stands between word i and the next.
func gapAfter(t *words.Text, i int) string {
	if i+1 >= len(t.Words) {
		return ""
	}
	return t.Body[t.Words[i].End:t.Words[i+1].Start]
}

// isContraction reports whether word i is the "didn" of "didn't".
func isContraction(t *words.Text, i int) bool {
	gap := gapAfter(t, i)
	return (gap == "'" || gap == "’") && lowerWord(t, i+1) == "t"
}

func (l *language) negates(t *words.Text, i int) bool {
	if i > 0 && isContraction(t, i-1) {
		return true
	}
	word := t.Words[i]
	if word.Capitalised() && !word.Unsure || l.lexicon[lowerWord(t, i)].role != negation {
		return false
	}
	return lowerWord(t, i+1) != "only" && !strings.HasPrefix(gapAfter(t, i), ".") // "not only", "No. 1"
}

// readTerm returns the term that starts at word i, and its last word. A stop word has no weight.
func (l *language) readTerm(t *words.Text, i int) (term, int) {
	word, lower := t.Words[i], lowerWord(t, i)
	entry := l.lexicon[lower]
	switch {
	case word.Case == words.Number || entry.role == numeral:
		if found, last, ok := l.readNumber(t, i); ok {
			return found, last
		}
		if l.rules != nil {
			return term{id: termID(word.Hash), weight: numberWeight}, i
		}
	case l.rules != nil:
		return l.readForeignTerm(t, i), i
	case entry.role == monthName && word.Capitalised():
		return term{id: termID(words.Extend(uint64(month), uint64(entry.value))), weight: monthWeight, kind: month, value: entry.value}, i
	case entry.role == stopWord && (word.Case != words.Upper || word.Unsure), entry.role == monthName, isContraction(t, i):
		return term{id: termID(word.Hash)}, i
	}
	found := term{id: l.termOf(lower), weight: 1}
	if rarity, common := l.rarity[found.id]; common {
		found.weight = rarity
	}
	if word.Capitalised() && word.Class&(words.Opener|words.Role) == 0 && (!word.Unsure || found.weight == 1) {
		found.kind = name
	}
	return found, i
}

// readNumber reads the number that starts at word i, and returns its term and its last word. All spellings of a value
// get one term: "2,500,000", "2.5m" and "2.5 million", or "3rd" and "three".
func (l *language) readNumber(t *words.Text, i int) (found term, last int, ok bool) {
	const group, largestSmall = 3, 10
	written := lowerWord(t, i)
	value, suffix, bare := l.lexicon[written].value, "", false
	if t.Words[i].Case == words.Number {
		for ; i+1 < len(t.Words) && t.Words[i+1].Case == words.Number; i++ {
			gap, next := l.numberMark(gapAfter(t, i)), lowerWord(t, i+1)
			if gap == "," && len(next)-len(strings.TrimLeft(next, digits)) == group {
				written += "_" + next
			} else if gap == "." {
				written += "." + next
			} else {
				break
			}
		}
		suffix = strings.TrimLeft(written, digits+"._")
		parsed, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSuffix(written, suffix), "_", ""), 64)
		if err != nil {
			return found, i, false
		}
		value, bare = parsed, strings.Trim(written, digits) == ""
		if century, found := centuryBefore(t, i); found && bare {
			value += century
		}
	} else if unit := l.lexicon[lowerWord(t, i+1)]; value >= 20 && gapAfter(t, i) == "-" && unit.role == numeral {
		value, i = value+unit.value, i+1
	}
	if scale := l.lexicon[suffix]; scale.role == multiplier {
		value *= scale.value
	} else if scale := l.lexicon[lowerWord(t, i+1)]; scale.role == multiplier && gapAfter(t, i) == " " {
		value, bare, i = value*scale.value, false, i+1
	}
	id := termID(words.Extend(uint64(number), uint64(math.Float32bits(float32(value)))))
	found = term{id: id, weight: numberWeight, kind: number, value: value}
	switch {
	case bare && value >= firstYear && value <= lastYear:
		found.kind, found.weight = year, yearWeight
	case value <= largestSmall && value == math.Trunc(value):
		found.weight = smallNumberWeight
	}
	return found, i, true
}

// centuryBefore returns the century that a range of years leaves out: 2000 for the "05" of "2004–05".
func centuryBefore(t *words.Text, i int) (float64, bool) {
	if i == 0 || len(t.Span(i, i)) != len("05") || !slices.Contains([]string{"–", "-", "/"}, gapAfter(t, i-1)) || gapAfter(t, i) == "-" {
		return 0, false
	}
	start, err := strconv.Atoi(t.Span(i-1, i-1))
	end, _ := strconv.Atoi(t.Span(i, i))
	century := start - start%100
	if century+end < start {
		century += 100
	}
	return float64(century), err == nil && start >= firstYear && start <= lastYear
}

const digits = "0123456789"

// index takes terms that are in the sentence's order, records that order and its bigrams, and then
// sorts them and drops repeats.
func (s *statement) index() {
	s.sequence, s.pairs = make([]termID, len(s.terms)), make([]termID, 0, len(s.terms))
	for i, t := range s.terms {
		s.sequence[i] = t.id
		if i > 0 {
			s.pairs = append(s.pairs, termID(words.Extend(uint64(s.terms[i-1].id), uint64(t.id))))
		}
	}
	slices.Sort(s.allTerms)
	s.allTerms = slices.Compact(s.allTerms)
	slices.Sort(s.pairs)
	s.pairs = slices.Compact(s.pairs)
	slices.SortStableFunc(s.terms, func(a, b term) int { return cmp.Compare(a.id, b.id) })
	s.terms = slices.CompactFunc(s.terms, func(a, b term) bool { return a.id == b.id })
	s.measure()
}

func (s *statement) measure() {
	s.mass, s.length = 0, 0
	for _, t := range s.terms {
		s.mass += float64(t.weight)
		s.length += float64(t.weight * t.weight)
	}
	s.length = math.Sqrt(s.length)
}

func (s *statement) has(id termID) bool {
	_, found := slices.BinarySearchFunc(s.terms, id, func(t term, id termID) int { return cmp.Compare(t.id, id) })
	return found
}

func (s *statement) hasKind(k kind) bool {
	return slices.ContainsFunc(s.terms, func(t term) bool { return t.kind == k })
}

// coverage is the share of the statement's weight that is in terms for which has is true.
func (s *statement) coverage(has func(termID) bool) float64 {
	covered := 0.0
	for _, t := range s.terms {
		if has(t.id) {
			covered += float64(t.weight)
		}
	}
	return ratio(covered, s.mass)
}

// inAny returns a test for the terms of several statements.
func inAny(statements ...*statement) func(termID) bool {
	return func(id termID) bool {
		return slices.ContainsFunc(statements, func(s *statement) bool { return s.has(id) })
	}
}
