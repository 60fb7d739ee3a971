package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/citestream/citestream/internal/text/lexicon"
)

const (
	// spareTopics are computed and dropped, because the last ones converge slowly.
	spareTopics = 16
	iterations  = 8
)

type weightedTerm struct {
	column int
	weight float64
}

// topicVectors is latent semantic analysis: the right singular vectors of the
// documents' tf-idf rows, found by subspace iteration. The first one is left
// out, since it only says how common a word is.
func (c *corpus) topicVectors(terms []uint32) [][lexicon.Topics]int8 {
	const width = 1 + lexicon.Topics + spareTopics
	rows := c.tfidfRows(terms)
	basis, random := mat.NewDense(len(terms), width, nil), rand.New(rand.NewPCG(1, 1))
	basis.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, basis)
	for range iterations {
		product := mat.NewDense(len(terms), width, nil)
		for _, row := range rows {
			var projected [width]float64
			for _, term := range row {
				floats.AddScaled(projected[:], term.weight, basis.RawRowView(term.column))
			}
			for _, term := range row {
				floats.AddScaled(product.RawRowView(term.column), term.weight, projected[:])
			}
		}
		var svd mat.SVD
		svd.Factorize(product, mat.SVDThinU)
		svd.UTo(basis)
	}
	// The few words with a larger value are clipped, which leaves the others more precision.
	const largest = 0.12
	vectors := make([][lexicon.Topics]int8, len(terms))
	for i := range vectors {
		for topic := range lexicon.Topics {
			vectors[i][topic] = int8(math.Round(min(max(basis.At(i, 1+topic)/largest, -1), 1) * math.MaxInt8))
		}
	}
	return vectors
}

// tfidfRows returns a row of length 1 for each document. The terms must be sorted.
func (c *corpus) tfidfRows(terms []uint32) [][]weightedTerm {
	rows := make([][]weightedTerm, len(c.counts))
	for i, counts := range c.counts {
		for term, count := range counts {
			if column, found := slices.BinarySearch(terms, term); found {
				rows[i] = append(rows[i], weightedTerm{column, (1 + math.Log(float64(count))) * c.rarity(c.uses[term])})
			}
		}
		slices.SortFunc(rows[i], func(a, b weightedTerm) int { return a.column - b.column })
		var squares float64
		for _, term := range rows[i] {
			squares += term.weight * term.weight
		}
		for k := range rows[i] {
			rows[i][k].weight /= math.Sqrt(squares)
		}
	}
	return rows
}
