package observe

import (
	"math"
	"slices"
	"sync"
)

// probe compares one gist with many. It holds the gist as a dense vector, so that a product needs no search and no branch.
type probe struct {
	Gist
	// weights is indexed by term. It has three bytes to spare, because the assembly reads four at a time.
	weights [math.MaxUint16 + 4]uint8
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
func (p *probe) product(other *Gist) (sum int32) {
	for i, term := range &other.Terms {
		sum += int32(p.weights[term]) * int32(other.Weights[i])
	}
	return sum
}

func (p *probe) productsPlainly(sums []int32, gists []Gist) {
	for i := range gists {
		sums[i] = p.product(&gists[i])
	}
}

// cosineOf converts a product to the similarity of two gists' words.
func cosineOf(product int32) float64 { return min(float64(product)/(byteUnit*byteUnit), 1) }
