package observe

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/text/lexicon"
	"github.com/citestream/citestream/internal/vital"
)

// Gist is the little that a history keeps of what a document reports. The zero value resembles nothing.
type Gist struct {
	// Terms are the hashes of the weightiest words of the headline and the opening, without the entity's name. Weights is
	// their tf-idf vector, scaled to the length byteUnit.
	Terms   [gistTerms]uint16
	Weights [gistTerms]uint8
	// Kinds has the probability of each lasting kind, given that it is one of them, in parts of byteUnit.
	Kinds [vital.LastingKinds]uint8
}

const (
	gistTerms = 24
	// openingTerms is how many of a document's first distinct words are its headline and opening.
	openingTerms = 36
	byteUnit     = math.MaxUint8
	gistBytes    = 3*gistTerms + vital.LastingKinds
)

// GistOf returns the gist of a document for one entity. It leaves the word model's reading in memo, which may be nil.
func GistOf(facts *extract.Facts, memo *vital.Memo) Gist {
	const headlineWeight = 1.5
	// A key sorts by falling weight, then by place: it has the weight's inverted bits, the place and the term's hash.
	const weightShift, placeShift = 32, 16
	weightOf := func(key uint64) float32 { return math.Float32frombits(^uint32(key >> weightShift)) }
	doc := facts.Document
	terms := make([]uint64, 0, openingTerms)
	for place, term := range doc.Terms[:min(len(doc.Terms), openingTerms)] {
		if term.Hash() == extract.NumberTerm || facts.Surroundings != nil && slices.Contains(facts.Surroundings.Name, term.Hash()) {
			continue
		}
		entry := extract.ForeignWord(term)
		if doc.Language == "" {
			entry = lexicon.Builtin().Word(term.Hash())
		}
		weight := max(entry.Rarity(), 0)
		if term.Is(extract.InTitle) {
			weight *= headlineWeight
		}
		terms = append(terms, uint64(^math.Float32bits(weight))<<weightShift|uint64(place)<<placeShift|uint64(uint16(term.Hash())))
	}
	slices.Sort(terms)
	terms = terms[:min(len(terms), gistTerms)]
	var g Gist
	var squares float64
	for _, term := range terms {
		squares += float64(weightOf(term) * weightOf(term))
	}
	length := math.Sqrt(max(squares, 1))
	for i, term := range terms {
		g.Terms[i], g.Weights[i] = uint16(term), uint8(math.Round(byteUnit*float64(weightOf(term))/length))
	}
	if facts.Excerpt != "" {
		g.read(memo.Skim(facts.Excerpt))
	}
	return g
}

func (g *Gist) read(reading vital.Reading) {
	var lasting float32
	for _, chance := range reading.Kinds[:vital.LastingKinds] {
		lasting += chance
	}
	for i := range g.Kinds {
		g.Kinds[i] = uint8(byteUnit*reading.Kinds[i]/lasting + 0.5)
	}
}

// isRead reports whether the word model could read the document.
func (g *Gist) isRead() bool { return g.Kinds != [vital.LastingKinds]uint8{} }

// appendBytes appends the terms, in little-endian order, the weights and the kinds.
func (g *Gist) appendBytes(data []byte) []byte {
	for _, term := range g.Terms {
		data = binary.LittleEndian.AppendUint16(data, term)
	}
	return append(append(data, g.Weights[:]...), g.Kinds[:]...)
}

// setBytes reads what appendBytes wrote, and reports whether it has the right length.
func (g *Gist) setBytes(data []byte) bool {
	if len(data) != gistBytes {
		return false
	}
	for i := range g.Terms {
		g.Terms[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	copy(g.Weights[:], data[2*gistTerms:])
	copy(g.Kinds[:], data[3*gistTerms:])
	return true
}

// MarshalText writes the gist's bytes in base64.
func (g Gist) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, g.appendBytes(nil)), nil
}

// UnmarshalText reads what MarshalText wrote.
func (g *Gist) UnmarshalText(text []byte) error {
	if data, err := base64.StdEncoding.AppendDecode(nil, text); err != nil || !g.setBytes(data) {
		return errDamagedHistory
	}
	return nil
}
