package matmul

import "math"

// GELU applies x·Φ(x) to each value, with Φ right to 4e-5. The number of values must be a multiple of Cols.
func GELU(values []float32) { functions.gelu(values) }

// Softmax turns the first n values of a row into probabilities. The row's length must be a multiple of Cols, and the rest
// of it is overwritten.
func Softmax(row []float32, n int) {
	for i := n; i < len(row); i++ {
		row[i] = -math.MaxFloat32
	}
	functions.softmax(row)
}

// Normalise gives a row the mean 0 and the variance 1, and then scales and shifts each value. Epsilon is added to the
// variance. The row's length must be a multiple of Cols.
func Normalise(row, scale, shift []float32, epsilon float32) {
	functions.normalise(row, scale[:len(row)], shift[:len(row)], epsilon)
}

// rowFunctions are the loops that a network runs between its products.
type rowFunctions struct {
	gelu, softmax func(values []float32)
	normalise     func(row, scale, shift []float32, epsilon float32)
}

var (
	plainFunctions = rowFunctions{plainGELU, plainSoftmax, plainNormalise}
	functions      = fastestFunctions()
)

// cdfTerms are the coefficients, highest first, of the polynomial p for which Φ(x) ≈ ½ + x·p(x²), fitted by least squares
// up to cdfReach. The last three values are the constants that the assembly needs beside them.
var cdfTerms = [...]float32{
	-1.4275375e-09, 1.12891684e-07, -3.89822919e-06, 7.83013429e-05, -0.00103344401, 0.00961773164, -0.0661091962, 0.39882073,
	0.5, cdfReach, -cdfReach,
}

const cdfReach, cdfDegree = 4, 7

func plainGELU(values []float32) {
	for i, x := range values {
		near := min(max(x, -cdfReach), cdfReach)
		var p float32
		for _, term := range cdfTerms[:cdfDegree+1] {
			p = p*(near*near) + term
		}
		values[i] = x * (0.5 + near*p)
	}
}

// leastExponent keeps the powers of a softmax from becoming subnormal numbers, which are slow.
const leastExponent = -32

func plainSoftmax(values []float32) {
	top, sum := values[0], float32(0)
	for _, x := range values {
		top = max(top, x)
	}
	for i, x := range values {
		values[i] = float32(math.Exp(float64(max(x-top, leastExponent))))
		sum += values[i]
	}
	for i := range values {
		values[i] /= sum
	}
}

func plainNormalise(row, scale, shift []float32, epsilon float32) {
	var sum, squares float64
	for _, x := range row {
		sum += float64(x)
		squares += float64(x) * float64(x)
	}
	mean := sum / float64(len(row))
	variance := max(0, squares/float64(len(row))-mean*mean)
	centre, factor := float32(mean), float32(1/math.Sqrt(variance+float64(epsilon)))
	for i, x := range row {
		row[i] = (x-centre)*factor*scale[i] + shift[i]
	}
}
