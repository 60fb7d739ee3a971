package matmul

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// eachFunctions runs a test with the plain functions, and with those that this processor uses.
func eachFunctions(t *testing.T, test func(*testing.T)) {
	defer func() { functions = fastestFunctions() }()
	for name, chosen := range map[string]rowFunctions{"plain": plainFunctions, "fastest": fastestFunctions()} {
		functions = chosen
		t.Run(name, test)
	}
}

func normals(random *rand.Rand, count int, deviation float64) []float32 {
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(random.NormFloat64() * deviation)
	}
	return values
}

func TestGELUIsCloseToTheDefinition(t *testing.T) {
	eachFunctions(t, func(t *testing.T) {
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

func TestSoftmaxIsCloseToTheDefinition(t *testing.T) {
	eachFunctions(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(5, 6))
		for trial := range 50 {
			row := normals(random, Cols*(1+trial%3), math.Pow(10, float64(trial%4-1)))
			n, got := 1+random.IntN(len(row)), slices.Clone(row)
			Softmax(got, n)
			top, sum := slices.Max(row[:n]), 0.0
			for _, x := range row[:n] {
				sum += math.Exp(float64(x - top))
			}
			for i, x := range row[:n] {
				if want := math.Exp(float64(x-top)) / sum; !(math.Abs(float64(got[i])-want) < 1e-6) {
					t.Fatalf("trial %d: value %d is %v, want %v", trial, i, got[i], want)
				}
			}
		}
	})
}

func TestNormaliseIsCloseToTheDefinition(t *testing.T) {
	eachFunctions(t, func(t *testing.T) {
		const epsilon = 1e-5
		random := rand.New(rand.NewPCG(7, 8))
		for trial := range 20 {
			n := Cols * (1 + trial)
			row, scale, shift := normals(random, n, float64(trial)), normals(random, n, 1), normals(random, n, 1) // the first is all zeros
			var mean, variance float64
			for _, x := range row {
				mean += float64(x) / float64(n)
			}
			for _, x := range row {
				variance += (float64(x) - mean) * (float64(x) - mean) / float64(n)
			}
			got := slices.Clone(row)
			Normalise(got, scale, shift, epsilon)
			for i, x := range row {
				want := (float64(x)-mean)/math.Sqrt(variance+epsilon)*float64(scale[i]) + float64(shift[i])
				if !(math.Abs(float64(got[i])-want) < 1e-5) {
					t.Fatalf("trial %d: value %d is %v, want %v", trial, i, got[i], want)
				}
			}
		}
	})
}
