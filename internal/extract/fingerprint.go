package extract

import (
	"math"

	"github.com/citestream/citestream/internal/text/words"
)

// Fingerprint is a one-permutation MinHash of a document's word bigrams, for finding near-duplicates. It has 64
// bins of two bytes each. A bin that no bigram fell into is 0.
type Fingerprint []byte

const FingerprintBins = 64

func fingerprint(list []words.Word) Fingerprint {
	var least [FingerprintBins]uint64
	var previous uint64
	for i := range list {
		pair := words.Extend(previous, list[i].Hash)
		previous = list[i].Hash
		// Subtracting 1 wraps an empty bin, 0, round to the largest value, so that min needs no test for emptiness.
		bin := &least[pair%FingerprintBins]
		*bin = min(*bin-1, pair-1) + 1
	}
	sketch := make(Fingerprint, 0, 2*FingerprintBins)
	for _, pair := range least {
		if pair != 0 {
			pair = pair>>8%math.MaxUint16 + 1
		}
		sketch = append(sketch, byte(pair), byte(pair>>8))
	}
	return sketch
}
