package bert

import (
	"math"
	"slices"
	"sync"
)

type layerNorm struct {
	scale, shift []float32
	epsilon      float32
}

func (l layerNorm) apply(rows []float32) {
	for row := range slices.Chunk(rows, len(l.scale)) {
		var sum, squares float64
		for _, x := range row {
			sum += float64(x)
			squares += float64(x) * float64(x)
		}
		mean := sum / float64(len(row))
		variance := max(0, squares/float64(len(row))-mean*mean)
		centre, factor := float32(mean), float32(1/math.Sqrt(variance+float64(l.epsilon)))
		for i, x := range row {
			row[i] = (x-centre)*factor*l.scale[i] + l.shift[i]
		}
	}
}

// A lookupTable approximates a function by linear interpolation, and is constant outside its range. Calling math.Erf
// and math.Exp would cost more than all the matrix products.
type lookupTable struct {
	low, perUnit float32
	values       [tableSteps + 2]float32
}

const tableSteps = 1 << 13

func tabulate(low, high float64, f func(float64) float64) *lookupTable {
	t := &lookupTable{low: float32(low), perUnit: float32(tableSteps / (high - low))}
	for i := range t.values {
		t.values[i] = float32(f(low + (high-low)*float64(i)/tableSteps))
	}
	return t
}

func (t *lookupTable) at(x float32) float32 {
	position := (x - t.low) * t.perUnit
	if !(position > 0) { // NaN too
		return t.values[0]
	} else if position > tableSteps {
		return t.values[tableSteps]
	}
	i := int(position)
	return t.values[i] + (position-float32(i))*(t.values[i+1]-t.values[i])
}

var (
	normalCDF = sync.OnceValue(func() *lookupTable {
		return tabulate(-8, 8, func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 })
	})
	exponential = sync.OnceValue(func() *lookupTable { return tabulate(-32, 0, math.Exp) })
)

func exactGELU(values []float32) {
	cdf := normalCDF()
	for i, x := range values {
		values[i] = x * cdf.at(x)
	}
}

func softmax(values []float32) {
	top, sum, exp := values[0], float32(0), exponential()
	for _, x := range values {
		if x > top {
			top = x
		}
	}
	for i, x := range values {
		values[i] = exp.at(x - top)
		sum += values[i]
	}
	factor := 1 / sum
	for i := range values {
		values[i] *= factor
	}
}
