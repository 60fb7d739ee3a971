package testbed

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
)

// Damaged yields copies of a file with one byte changed, and says which. It changes
// every byte of a small file, and otherwise the first and last ones and some in between.
func Damaged(content []byte) iter.Seq2[string, []byte] {
	const alwaysChanged = 150
	return func(yield func(string, []byte) bool) {
		random := rand.New(rand.NewPCG(1, 1))
		for at := range content {
			if at >= alwaysChanged && at < len(content)-alwaysChanged && random.IntN(len(content)) >= 2*alwaysChanged {
				continue
			}
			// Only the low bits change, so that a digit mostly stays a digit and the file still parses.
			changed := slices.Clone(content)
			changed[at] ^= byte(1 + random.IntN(3))
			if !yield(fmt.Sprintf("byte %d changed from %q to %q", at, content[at], changed[at]), changed) {
				return
			}
		}
	}
}
