package matmul

import (
	"math"
	"slices"
)

// Weights of 8 bits are multiplied by inputs of 14, and summed exactly in 32, so every kernel gives the same sums. Unlike
// inputs of 8 bits, those of 14 are not upset by the few very large values that a transformer's states have.
const (
	largestInput = 1<<13 - 1
	// MaxDepth is the most terms that a sum can have without overflowing.
	MaxDepth = math.MaxInt32 / (largestInput * 128)
	// DepthStep divides the number of terms in a sum.
	DepthStep = 64
	// panelCols is how many columns of weights are stored together.
	panelCols = 16
)

// integerKernel is one processor's way to multiply by 8-bit weights.
type integerKernel struct {
	// rows is how many rows of the input it reads at a time.
	rows int
	// group is how many neighbouring weights of one column it reads at a time.
	group int
	// round scales a row so that its largest magnitude is largestInput, and returns the factor that undoes that. Only
	// the kernel's own product reads the values, so it may store them in any form.
	round func(out []int16, row []float32) float32
	// product adds the product of a and Cols columns of weights to c.
	product func(c View, a *Integers, panels []int8, colScales []float32)
}

var (
	plainKernel = integerKernel{rows: 1, group: 2, round: plainRound, product: plainProduct}
	integers    = append(acceleratedIntegers(), plainKernel)[0]
)

// Integers is a matrix whose rows are rounded to integers, each with its own scale.
type Integers struct {
	values      []int16
	scales      []float32
	rows, depth int
}

// Round replaces the matrix by the first rows of v, whose Stride must be its width and a multiple of DepthStep. Rows of
// zeros fill the last tile.
func (m *Integers) Round(v View, rows int) {
	padded := (rows + integers.rows - 1) / integers.rows * integers.rows
	m.values, m.scales = slices.Grow(m.values[:0], padded*v.Stride)[:padded*v.Stride], slices.Grow(m.scales[:0], padded)[:padded]
	m.rows, m.depth = rows, v.Stride
	clear(m.values[rows*v.Stride:])
	clear(m.scales[rows:])
	for row := range rows {
		m.scales[row] = integers.round(m.values[row*v.Stride:][:v.Stride], v.Row(row, v.Stride))
	}
}

// Bytes is a matrix of 8-bit weights, with a scale for each column.
type Bytes struct {
	// panels holds panelCols columns at a time. Within a panel, the columns take turns to give a group of weights.
	panels []int8
	scales []float32
	depth  int
}

// NewBytes takes the signed weights one column after another. Depth, their number in a column, must be a multiple of
// DepthStep and at most MaxDepth, and the number of columns a multiple of Cols.
func NewBytes(columns []byte, scales []float32, depth int) *Bytes {
	b, group := &Bytes{make([]int8, len(columns)), scales, depth}, integers.group
	for col := range scales {
		column, at := columns[col*depth:][:depth], col/panelCols*panelCols*depth+col%panelCols*group
		for row := 0; row < depth; row, at = row+group, at+group*panelCols {
			for i, weight := range column[row:][:group] {
				b.panels[at+i] = int8(weight)
			}
		}
	}
	return b
}

// MulAdd adds a·b to c, which needs spare rows up to a multiple of Rows. A row of the result does not depend on the other
// rows of a.
func (b *Bytes) MulAdd(c View, a *Integers) {
	for col := 0; col < len(b.scales) && a.rows > 0; col += Cols {
		// The assembly checks no bounds, so each matrix is cut to its size here.
		out := View{c.At(0, col).Data[:((a.rows+Rows-1)/Rows*Rows-1)*c.Stride+Cols], c.Stride}
		integers.product(out, a, b.panels[col*b.depth:][:Cols*a.depth], b.scales[col:][:Cols])
	}
}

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

func plainProduct(c View, a *Integers, panels []int8, colScales []float32) {
	for first := 0; first < Cols; first += panelCols {
		panel := panels[first*a.depth:]
		for row, rowScale := range a.scales {
			var sums [panelCols]int32
			values := a.values[row*a.depth:][:a.depth]
			for k := 0; k < len(values); k += 2 {
				weights := (*[2 * panelCols]int8)(panel[k*panelCols:])
				for col := range sums {
					sums[col] += int32(values[k])*int32(weights[2*col]) + int32(values[k+1])*int32(weights[2*col+1])
				}
			}
			for col, sum := range sums {
				c.Data[row*c.Stride+first+col] += float32(sum) * colScales[first+col] * rowScale
			}
		}
	}
}
