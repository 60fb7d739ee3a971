// Package learning chooses the rows that the editor is asked to judge, and decides
// whether a retrained model replaces the current one.
package learning

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/trec"
)

const (
	// RandomEvery makes every fourth row of the teach queue a random one. Uncertain rows teach
	// the most, but only random rows give an unbiased test of a model.
	RandomEvery = 4
	// Round is the length of a page of the queue, and the number of new
	// judgments after which the desk retrains.
	Round = 20
)

// Offer is one entry of the teach queue.
type Offer[T any] struct {
	Row T
	// HeldOut means that the row was drawn at random. Its judgment is used to test models, and never to train them.
	HeldOut bool
}

// Queue interleaves two orderings of the same rows, most uncertain first and random, into at
// most n offers. Each list needs to hold only its first n rows.
func Queue[T comparable](uncertain, random []T, n int) []Offer[T] {
	// The random rows are drawn first, so that the sample is not biased against uncertain rows.
	random = random[:min(n/RandomEvery, (len(random)+RandomEvery-1)/RandomEvery)]
	uncertain = slices.DeleteFunc(slices.Clone(uncertain), func(row T) bool { return slices.Contains(random, row) })
	var offers []Offer[T]
	for len(offers) < n && len(uncertain)+len(random) > 0 {
		if len(random) > 0 && (len(offers)%RandomEvery == RandomEvery-1 || len(uncertain) == 0) {
			offers, random = append(offers, Offer[T]{random[0], true}), random[1:]
		} else {
			offers, uncertain = append(offers, Offer[T]{Row: uncertain[0]}), uncertain[1:]
		}
	}
	return offers
}

// NextRound builds a round of the teach queue from unjudged observations in
// memory, for simulations. Each offer is an index into open.
func NextRound(watch *filter.Watchlist, models []*filter.Model, open []filter.Observation, source *rand.Rand) []Offer[int] {
	uncertainty := make([]float64, len(open))
	for _, model := range models {
		for i, score := range model.ScoreAll(watch, open) {
			uncertainty[i] += Uncertainty(score.Confidence, model.Info().Cutoff)
		}
	}
	uncertain := source.Perm(len(open))
	slices.SortStableFunc(uncertain, func(a, b int) int { return cmp.Compare(uncertainty[b], uncertainty[a]) })
	return Queue(uncertain, source.Perm(len(open)), Round)
}

// Uncertainty says how much a judgment of a row with that confidence would teach a model: 1 at its cutoff, falling to 0 at
// both ends.
func Uncertainty(confidence, cutoff int) float64 {
	if confidence < cutoff {
		return float64(confidence) / float64(cutoff)
	}
	return float64(trec.MaxConfidence-confidence) / float64(trec.MaxConfidence-cutoff)
}
