package observe

import (
	"math"
	"slices"
	"sync"
)

// probe compares one gist with many. It holds the gist as a dense vector, so that a product needs no search and no branch.
type probe struct {
	Gist
	weights [math.MaxUint16 + 1]uint8
}

var probes = sync.Pool{New: func() any { return new(probe) }}

// newProbe returns a probe for a gist. Call release when done.
func newProbe(g Gist) *probe {
	p := probes.Get().(*probe)
	p.Gist = g
	// Of two terms with one hash, the weightier counts.
	for i, term := range slices.Backward(g.Terms[:]) {
		p.weights[term] = g.Weights[i]
	}
	return p
}

func (p *probe) release() {
	for _, term := range p.Terms {
		p.weights[term] = 0
	}
	probes.Put(p)
}

// product returns the dot product of two gists' words.
func (p *probe) product(other *Gist) (sum int) {
	term := func(i int) int { return int(p.weights[other.Terms[i]]) * int(other.Weights[i]) }
	// The compiler does not unroll loops, and this one runs over a whole history for each document.
	for i := 0; i <= gistTerms-8; i += 8 {
		sum += term(i) + term(i+1) + term(i+2) + term(i+3) + term(i+4) + term(i+5) + term(i+6) + term(i+7)
	}
	return sum
}

// cosineOf converts a product to the similarity of two gists' words.
func cosineOf(product int) float64 { return min(float64(product)/(byteUnit*byteUnit), 1) }
