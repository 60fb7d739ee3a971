package observe

import (
	"math"
	"slices"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/internal/vital"
)

// Report is what a document says of one entity. It does not depend on the entity's history.
type Report struct {
	Gist Gist
	skim skim
}

// skim is an excerpt with the word model's reading of it.
type skim struct {
	excerpt vital.Excerpt
	reading vital.Reading
}

// Skim returns what vital.Skim does. That takes no time for the excerpt that the history was given, unless the statistics
// have been stored since.
func (p *Past) Skim(excerpt vital.Excerpt) vital.Reading {
	if excerpt == p.skim.excerpt && excerpt != "" {
		return p.skim.reading
	}
	return vital.Skim(excerpt)
}

// Reader makes reports. It shares work among the entities of a document, if they come one after another. The zero value
// is ready for use.
type Reader struct {
	doc *extract.Document
	// opening has the first terms of doc, the weightiest first.
	opening []weightedTerm
}

const (
	// openingTerms is how many of a document's first distinct words are its headline and opening.
	openingTerms   = 36
	headlineWeight = 1.5
)

// weightedTerm sorts by falling weight and then by place. It has the inverted bits of the weight above the term's place.
type weightedTerm uint64

func (t weightedTerm) weight() float32 { return math.Float32frombits(^uint32(t >> 32)) }
func (t weightedTerm) place() uint32   { return uint32(t) }

// Read returns the report of a document for one entity.
func (r *Reader) Read(facts *extract.Facts) (report Report) {
	if facts.Document != r.doc {
		r.start(facts.Document)
	}
	var name []uint32
	if facts.Surroundings != nil {
		name = facts.Surroundings.Name
	}
	var weights [gistTerms]float32
	count, squares := 0, 0.0
	for _, term := range r.opening {
		if hash := r.doc.Terms[term.place()].Hash(); count < gistTerms && !slices.Contains(name, hash) {
			report.Gist.Terms[count], weights[count] = uint16(hash), term.weight()
			squares += float64(weights[count] * weights[count])
			count++
		}
	}
	length := math.Sqrt(max(squares, 1))
	for i, weight := range weights[:count] {
		report.Gist.Weights[i] = uint8(math.Round(byteUnit * float64(weight) / length))
	}
	if facts.Excerpt != "" {
		report.skim = skim{facts.Excerpt, vital.Skim(facts.Excerpt)}
		report.Gist.read(report.skim.reading)
	}
	return report
}

func (r *Reader) start(doc *extract.Document) {
	terms, background := doc.Terms[:min(len(doc.Terms), openingTerms)], lexicon.Builtin()
	r.doc, r.opening = doc, slices.Grow(r.opening[:0], len(terms))
	background.Prefetch(len(terms), func(i int) uint32 { return terms[i].Hash() })
	for place, term := range terms {
		if term.Hash() == extract.NumberTerm {
			continue
		}
		entry := background.Word(term.Hash())
		if doc.Language != "" {
			entry = extract.ForeignWord(term)
		}
		weight := max(entry.Rarity(), 0)
		if term.Is(extract.InTitle) {
			weight *= headlineWeight
		}
		r.opening = append(r.opening, weightedTerm(^math.Float32bits(weight))<<32|weightedTerm(place))
	}
	slices.Sort(r.opening)
}
