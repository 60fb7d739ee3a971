package matmul

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEveryKernelAgreesWithTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	matrix := func(rows, cols int) View {
		v := View{Stride: cols + random.IntN(5)}
		for range rows * v.Stride {
			v.Data = append(v.Data, float32(random.NormFloat64()))
		}
		return v
	}
	routines := []func(c, a, b View, rows, depth int){plain}
	for _, k := range kernels {
		routines = append(routines, k.run)
	}
	for range 30 {
		rows, depth := Rows*(1+random.IntN(3)), 1+random.IntN(100)
		a, b, c := matrix(rows, depth), matrix(depth, Cols), matrix(rows, Cols)
		want := slices.Clone(c.Data)
		for i := range rows {
			for j := range Cols {
				for k := range depth {
					want[i*c.Stride+j] += a.Data[i*a.Stride+k] * b.Data[k*b.Stride+j]
				}
			}
		}
		for r, routine := range routines {
			got := View{slices.Clone(c.Data), c.Stride}
			routine(got, a, b, rows, depth)
			for i := range want {
				if math.Abs(float64(got.Data[i]-want[i])) > 1e-4 {
					t.Fatalf("routine %d, %d×%d: value %d is %v, want %v", r, rows, depth, i, got.Data[i], want[i])
				}
			}
		}
	}
}
