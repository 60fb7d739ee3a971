package features

import (
	"math"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/trec"
)

// citations holds two sums of tf-idf vectors for each entity: one over its documents that were judged central, and
// one over those judged neutral or garbage. A new document is compared with both.
type citations struct {
	// Sums is keyed by the hash of an entity and a term. Squares is keyed by entity, and holds the squared lengths of
	// the two sums. In both, index 0 is for central documents and index 1 for rejected ones.
	Sums    weights[[2]float32] `json:"sums"`
	Squares weights[[2]float32] `json:"squares"`
}

// compare records the cosines between a document and the entity's central and rejected documents.
func (c *citations) compare(p *pairStats) {
	squares, judged := c.Squares.Get(p.Profile.Key)
	if !judged {
		return
	}
	var cited, rejected float64
	c.Sums.Fetch(len(p.Terms), func(i int) uint32 { return extract.Cross(p.Profile.Key, p.Terms[i].Hash()) })
	for i, term := range p.Terms {
		sums := c.Sums.Peek(extract.Cross(p.Profile.Key, term.Hash()))
		cited += p.weights[i] * float64(sums[0])
		rejected += p.weights[i] * float64(sums[1])
	}
	p.cited = arith.Ratio(cited, math.Sqrt(float64(squares[0])))
	p.rejected = arith.Ratio(rejected, math.Sqrt(float64(squares[1])))
}

// add adds a judged document to its entity's sums. One that is merely relevant belongs in neither.
func (c *citations) add(p *pairStats, level trec.Level) {
	if level == trec.Relevant {
		return
	}
	side := arith.Count(level != trec.Central)
	squares := c.Squares.At(p.Profile.Key)
	for i, term := range p.Terms {
		if weight := float32(p.weights[i]); weight > 0 {
			sums := c.Sums.At(extract.Cross(p.Profile.Key, term.Hash()))
			squares[side] += weight * (2*sums[side] + weight)
			sums[side] += weight
		}
	}
}
