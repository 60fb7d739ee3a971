package review

import (
	"math"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/learning"
)

func TestATopicsScoresAreMostUncertainAtEvenOdds(t *testing.T) {
	for confidence, want := range map[int]float64{1: 0.002, 250: 0.5, 500: 1, 900: 0.2, 1000: 0} {
		if got := learning.Uncertainty(confidence, assumedCutoff); math.Abs(got-want) > 1e-12 {
			t.Errorf("a confidence of %d has the uncertainty %v, want %v", confidence, got, want)
		}
	}
}
