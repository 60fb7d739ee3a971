package matmul

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// eachKernel runs a test with the plain kernel, and with each that this processor has.
func eachKernel(t *testing.T, test func(*testing.T)) {
	defer func(chosen integerKernel) { integers = chosen }(integers)
	for _, integers = range append(acceleratedIntegers(), plainKernel) {
		t.Run(fmt.Sprint("rows=", integers.rows), test)
	}
}

func TestIntegerProductsAreCloseToTheDefinition(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for trial := range 20 {
			rows, depth, cols := 1+random.IntN(40), DepthStep*(1+random.IntN(MaxDepth/DepthStep)), Cols*(1+random.IntN(2))
			a, weights, scales := View{make([]float32, rows*depth), depth}, make([]byte, cols*depth), make([]float32, cols)
			for i := range a.Data {
				a.Data[i] = float32(random.NormFloat64())
			}
			for i := range weights {
				weights[i], scales[i/depth] = byte(random.Uint32()), random.Float32()/1000
			}
			switch trial {
			case 0: // the largest sum that there can be
				a.Data, weights = slices.Repeat([]float32{-1}, len(a.Data)), slices.Repeat([]byte{0x80}, len(weights))
			case 1:
				clear(a.Data)
			}
			c := View{slices.Repeat([]float32{1}, (rows+Rows)*cols), cols}
			var rounded Integers
			rounded.Round(a, rows)
			NewBytes(weights, scales, depth).MulAdd(c, &rounded)
			for i, got := range c.Data {
				row, col, want := i/cols, i%cols, 1.0
				for k := 0; k < depth && row < rows; k++ {
					want += float64(a.Data[row*depth+k]) * float64(int8(weights[col*depth+k])) * float64(scales[col])
				}
				if !(math.Abs(float64(got)-want) < 3e-3) {
					t.Fatalf("trial %d: value %d is %v, want %v", trial, i, got, want)
				}
			}
		}
	})
}

func TestTheAcceleratedKernelsGiveTheSameBits(t *testing.T) {
	const rows, depth, cols = 37, 6 * DepthStep, 3 * Cols
	random := rand.New(rand.NewPCG(3, 4))
	a, weights, scales := View{normals(random, rows*depth, 5), depth}, make([]byte, cols*depth), normals(random, cols, 0.01)
	for i := range weights {
		weights[i] = byte(random.Uint32())
	}
	defer func(chosen integerKernel) { integers = chosen }(integers)
	var first []float32
	for _, integers = range acceleratedIntegers() {
		c := View{slices.Repeat([]float32{1}, (rows+Rows)*cols), cols}
		var rounded Integers
		rounded.Round(a, rows)
		NewBytes(weights, scales, depth).MulAdd(c, &rounded)
		if first == nil {
			first = c.Data
		} else if !slices.Equal(first, c.Data) {
			t.Errorf("the kernel of %d rows differs from the fastest", integers.rows)
		}
	}
}
