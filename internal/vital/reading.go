package vital

import "slices"

// Reading is what a model makes of an excerpt.
type Reading struct {
	// Odds is the log odds that the story reports a lasting development.
	Odds float32
	// Kinds has the probability of each of the package's Kinds.
	Kinds [len(Kinds)]float32
}

// Chance returns the probability of a kind.
func (r *Reading) Chance(kind Kind) float64 { return float64(r.Kinds[slices.Index(Kinds[:], kind)]) }

// Likeliest returns the likeliest of the lasting kinds, or of the others.
func (r *Reading) Likeliest(lasting bool) Kind {
	first, end := LastingKinds, len(Kinds)
	if lasting {
		first, end = 0, LastingKinds
	}
	return Kinds[first+slices.Index(r.Kinds[first:end], slices.Max(r.Kinds[first:end]))]
}
