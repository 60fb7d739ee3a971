package bert

import (
	"math"
	"slices"
	"sync"

	"github.com/citestream/citestream/internal/bert/matmul"
)

type layerNorm struct {
	scale, shift []float32
	epsilon      float32
}

func (l layerNorm) apply(rows []float32) {
	for row := range slices.Chunk(rows, len(l.scale)) {
		matmul.Normalise(row, l.scale, l.shift, l.epsilon)
	}
}

// The normal distribution's function is interpolated in a table, and is constant outside it. Calling math.Erf would cost
// more than all the matrix products.
const cdfSteps, cdfReach = 1 << 13, 8

var normalCDF = sync.OnceValue(func() *[cdfSteps + 2]float32 {
	var table [cdfSteps + 2]float32
	for i := range table {
		x := cdfReach * (2*float64(i)/cdfSteps - 1)
		table[i] = float32(math.Erfc(-x/math.Sqrt2) / 2)
	}
	return &table
})

func exactGELU(values []float32) {
	cdf := normalCDF()
	for i, x := range values {
		position := (x + cdfReach) * (cdfSteps / (2 * cdfReach))
		if !(position > 0) { // NaN too
			position = 0
		} else if position > cdfSteps {
			position = cdfSteps
		}
		step := int(position)
		values[i] = x * (cdf[step] + (position-float32(step))*(cdf[step+1]-cdf[step]))
	}
}
