package matmul

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// eachRoutines runs a test with the plain routines, and with those that this processor uses.
func eachRoutines(t *testing.T, test func(*testing.T)) {
	defer func() { routines = fastestRoutines() }()
	for name, chosen := range map[string]integerRoutines{"plain": plainRoutines, "fastest": fastestRoutines()} {
		routines = chosen
		t.Run(name, test)
	}
}

func TestIntegerProductsAreCloseToTheDefinition(t *testing.T) {
	eachRoutines(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for trial := range 20 {
			rows, depth, cols := 1+random.IntN(20), Cols*(1+random.IntN(MaxDepth/Cols)), Cols*(1+random.IntN(2))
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

func TestGELUIsCloseToTheDefinition(t *testing.T) {
	eachRoutines(t, func(t *testing.T) {
		values := make([]float32, 40*Cols)
		for i := range values {
			values[i] = float32(i-len(values)/2) / 50
		}
		got := slices.Clone(values)
		GELU(got)
		for i, x := range values {
			if want := float64(x) * math.Erfc(-float64(x)/math.Sqrt2) / 2; !(math.Abs(float64(got[i])-want) < 2e-4) {
				t.Fatalf("GELU(%v) is %v, want %v", x, got[i], want)
			}
		}
	})
}
