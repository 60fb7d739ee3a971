package observe

import (
	"encoding/base64"
	"encoding/binary"
	"math"

	"github.com/citestream/citestream/internal/extract"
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
	byteUnit  = math.MaxUint8
	gistBytes = 3*gistTerms + vital.LastingKinds
)

// GistOf returns the gist of a document for one entity.
func GistOf(facts *extract.Facts) Gist { return new(Reader).Read(facts).Gist }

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
