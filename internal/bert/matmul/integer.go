package matmul

import (
	"math"
	"slices"
)

// Weights of 8 bits are multiplied by inputs of 14, and summed exactly in 32. That is twice as quick as floats, and unlike
// inputs of 8 bits it is not upset by the few very large values that a transformer's states have.
const (
	largestInput = 1<<13 - 1
	// MaxDepth is the most terms that a sum can have without overflowing.
	MaxDepth = math.MaxInt32 / (largestInput * 128)
	// integerRows and integerCols are the shape of the tile that the integer kernel keeps in registers. They divide Rows
	// and Cols.
	integerRows, integerCols = 6, 16
)

// Integers is a matrix whose rows are rounded to integers, each with its own scale.
type Integers struct {
	values []int16
	scales []float32
}

// Round replaces the matrix by the first rows of v, whose Stride must be its width and a multiple of Cols. Rows of
// zeros fill the last tile.
func (m *Integers) Round(v View, rows int) {
	padded := (rows + integerRows - 1) / integerRows * integerRows
	m.values, m.scales = slices.Grow(m.values[:0], padded*v.Stride)[:padded*v.Stride], slices.Grow(m.scales[:0], padded)[:padded]
	clear(m.values[rows*v.Stride:])
	clear(m.scales[rows:])
	for row := range rows {
		m.scales[row] = routines.round(m.values[row*v.Stride:][:v.Stride], v.Row(row, v.Stride))
	}
}

// Bytes is a matrix of 8-bit weights, with a scale for each column.
type Bytes struct {
	// panels holds integerCols columns at a time. Within a panel, the weights of two neighbouring rows alternate.
	panels []int8
	scales []float32
	depth  int
}

// NewBytes takes the signed weights one column after another. Depth, their number in a column, must be even and at most
// MaxDepth, and the number of columns a multiple of Cols.
func NewBytes(columns []byte, scales []float32, depth int) *Bytes {
	b := &Bytes{make([]int8, len(columns)), scales, depth}
	for col := range scales {
		panel := b.panels[col/integerCols*integerCols*depth+col%integerCols*2:]
		for row, weight := range columns[col*depth:][:depth] {
			panel[row/2*2*integerCols+row%2] = int8(weight)
		}
	}
	return b
}

// MulAdd adds a·b to c. A row of the result does not depend on the other rows of a.
func (b *Bytes) MulAdd(c View, a *Integers) {
	for col := 0; col < len(b.scales); col += integerCols {
		panel := b.panels[col*b.depth:][:integerCols*b.depth]
		for row := 0; row < len(a.scales); row += integerRows {
			out := c.At(row, col).Data[:(integerRows-1)*c.Stride+integerCols]
			rows := a.values[row*b.depth:][:integerRows*b.depth]
			routines.tile(out, c.Stride, rows, panel, a.scales[row:][:integerRows], b.scales[col:][:integerCols])
		}
	}
}

// GELU applies x·Φ(x) to each value, with Φ right to 4e-5. The number of values must be a multiple of Cols.
func GELU(values []float32) { routines.gelu(values) }

// integerRoutines are the inner loops of a network with 8-bit weights.
type integerRoutines struct {
	// round scales a row so that its largest magnitude is largestInput, and returns the factor that undoes that.
	round func(out []int16, row []float32) float32
	// tile adds the scaled product of integerRows rows and one panel to c.
	tile func(c []float32, stride int, a []int16, panel []int8, rowScales, colScales []float32)
	gelu func(values []float32)
}

var (
	plainRoutines = integerRoutines{plainRound, plainTile, plainGELU}
	routines      = fastestRoutines()
)

// leastMagnitude keeps the scale of a row of zeros finite.
const leastMagnitude = 1e-20

func plainRound(out []int16, row []float32) float32 {
	largest := float32(leastMagnitude)
	for _, x := range row {
		largest = max(largest, x, -x)
	}
	factor := largestInput / largest
	for i, x := range row {
		out[i] = int16(math.RoundToEven(float64(x * factor)))
	}
	return largest / largestInput
}

func plainTile(c []float32, stride int, a []int16, panel []int8, rowScales, colScales []float32) {
	depth := len(a) / integerRows
	for row, rowScale := range rowScales {
		var sums [integerCols]int32
		for k := 0; k < depth; k += 2 {
			first, second := int32(a[row*depth+k]), int32(a[row*depth+k+1])
			weights := (*[2 * integerCols]int8)(panel[k*integerCols:])
			for col := range sums {
				sums[col] += first*int32(weights[2*col]) + second*int32(weights[2*col+1])
			}
		}
		for col, sum := range sums {
			c[row*stride+col] += float32(sum) * colScales[col] * rowScale
		}
	}
}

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
