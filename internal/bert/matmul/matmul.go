// Package matmul multiplies matrices of floats or of 8-bit weights, and has the functions that a transformer applies
// between its products. It uses assembly where the processor allows, and is much slower elsewhere.
package matmul

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// Rows and Cols are the shape of the tile of the result that a kernel keeps in registers.
const (
	Rows = 12
	Cols = 32
)

// View is a row-major matrix, or a part of one, that starts at Data[0].
type View struct {
	Data   []float32
	Stride int
}

// At returns the view that starts at a row and a column.
func (v View) At(row, col int) View { return View{v.Data[row*v.Stride+col:], v.Stride} }

// Row returns the first n values of a row.
func (v View) Row(row, n int) []float32 { return v.Data[row*v.Stride:][:n] }

// A kernel adds a·b to c, where a is Rows×depth and b is depth×Cols. Strides are in bytes.
type kernel func(c *float32, cStride int, a *float32, aStride int, b *float32, bStride, depth int)

var kernels = accelerated()

// MulAdd adds a·b to c, where a is rows×depth and b is depth×Cols. The number of rows must be a multiple of Rows. A row
// of the result does not depend on the other rows of a.
func MulAdd(c, a, b View, rows, depth int) {
	if len(kernels) == 0 {
		plain(c, a, b, rows, depth)
		return
	}
	kernels[0].run(c, a, b, rows, depth)
}

func (k kernel) run(c, a, b View, rows, depth int) {
	const size = 4
	// The assembly checks no bounds, so the last element of each matrix is touched here first.
	_, _, _ = c.Row(rows-1, Cols)[Cols-1], a.Row(rows-1, depth)[depth-1], b.Row(depth-1, Cols)[Cols-1]
	for row := 0; row+Rows <= rows; row += Rows {
		k(&c.Data[row*c.Stride], size*c.Stride, &a.Data[row*a.Stride], size*a.Stride, &b.Data[0], size*b.Stride, depth)
	}
}

func plain(c, a, b View, rows, depth int) {
	blas32.Implementation().Sgemm(blas.NoTrans, blas.NoTrans, rows, Cols, depth, 1, a.Data, a.Stride, b.Data, b.Stride, 1, c.Data, c.Stride)
}
