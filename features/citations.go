package features

import (
	"math"

	"github.com/citestream/citestream/trec"
)

// citations holds two sums of tf-idf vectors for each entity: of its documents
// that were judged central, and of those that were rejected.
type citations struct {
	// Sums are by entity and term, and Squares, their squared lengths, by entity.
	Sums    weights[[2]float32] `json:"sums"`
	Squares weights[[2]float32] `json:"squares"`
}

func (c *citations) compare(r *reading) {
	squares, judged := c.Squares.Get(r.Profile.key)
	if !judged {
		return
	}
	var cited, rejected float64
	c.Sums.Fetch(len(r.Terms), func(i int) uint32 { return cross(r.Profile.key, r.Terms[i].hash()) })
	for i, term := range r.Terms {
		sums := c.Sums.of(cross(r.Profile.key, term.hash()))
		cited += r.weights[i] * float64(sums[0])
		rejected += r.weights[i] * float64(sums[1])
	}
	r.cited = ratio(cited, math.Sqrt(float64(squares[0])))
	r.rejected = ratio(rejected, math.Sqrt(float64(squares[1])))
}

func (c *citations) add(r *reading, level trec.Level) {
	if level == trec.Relevant {
		return
	}
	side := count(level != trec.Central)
	squares := c.Squares.At(r.Profile.key)
	for i, term := range r.Terms {
		if weight := float32(r.weights[i]); weight > 0 {
			sums := c.Sums.At(cross(r.Profile.key, term.hash()))
			squares[side] += weight * (2*sums[side] + weight)
			sums[side] += weight
		}
	}
}
