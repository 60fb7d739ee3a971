//go:build !purego

package matmul

import "math"

func fastestFunctions() rowFunctions {
	if !hasAVX2 {
		return plainFunctions
	}
	return rowFunctions{
		gelu:    func(values []float32) { geluAVX2(&values[0], len(values), &cdfTerms[0]) },
		softmax: func(values []float32) { softmaxAVX2(&values[0], len(values), &powerTerms[0]) },
		normalise: func(row, scale, shift []float32, epsilon float32) {
			normaliseAVX2(&row[0], &scale[0], &shift[0], len(row), epsilon)
		},
	}
}

const ln2 = math.Ln2

// powerTerms are the coefficients of the Taylor series of 2ˣ, highest first, and two constants that the assembly needs.
var powerTerms = [...]float32{
	ln2 * ln2 * ln2 * ln2 * ln2 * ln2 / 720, ln2 * ln2 * ln2 * ln2 * ln2 / 120, ln2 * ln2 * ln2 * ln2 / 24, ln2 * ln2 * ln2 / 6,
	ln2 * ln2 / 2, ln2, 1, math.Log2E, leastExponent,
}

//go:noescape
func geluAVX2(values *float32, count int, terms *float32)

//go:noescape
func softmaxAVX2(values *float32, count int, terms *float32)

//go:noescape
func normaliseAVX2(row, scale, shift *float32, count int, epsilon float32)
