package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type source struct{ *rand.Rand }

func (s source) normals(n int) []float32 {
	v := make([]float32, n)
	for t := range v {
		v[t] = float32(s.NormFloat64())
	}
	return v
}

// quarters are exact under the scans' arithmetic, and often tie.
func (s source) quarters(n int) []float32 {
	v := make([]float32, n)
	for t := range v {
		v[t] = float32(s.IntN(17)-8) / 4
	}
	return v
}

func (s source) mask(n, sign int) []float32 {
	v, blocked := make([]float32, n), s.IntN(4)
	for t := range v {
		if s.IntN(3) < blocked {
			v[t] = float32(math.Inf(sign))
		}
	}
	return v
}

func near[T Float](a, b T, tolerance float64) bool {
	return a == b || math.Abs(float64(a-b)) <= tolerance
}

// eachSet runs check against the plain twins, on random vectors of many lengths.
func eachSet(t *testing.T, check func(t *testing.T, ops *Ops[float32], random source, n int)) {
	if len(accelerated()) == 0 {
		t.Skip("no assembly runs on this processor")
	}
	for _, ops := range accelerated() {
		t.Run(ops.Name, func(t *testing.T) {
			for seed := range uint64(400) {
				check(t, ops, source{rand.New(rand.NewPCG(seed, 0))}, Lanes*int(seed%20))
			}
		})
	}
}

func TestPanelProductsAgree(t *testing.T) {
	eachSet(t, func(t *testing.T, ops *Ops[float32], random source, _ int) {
		const dim = 20
		panel := random.normals(dim * Width)
		var at []int32
		for _, f := range random.Perm(dim)[:random.IntN(dim+1)] {
			at = append(at, int32(f*Width))
		}
		val := random.normals(len(at))
		var got, want [2][Width]float32
		ops.Dots(&got[0], panel, at, val)
		ops.Distances(&got[1], panel, at, val)
		dots(&want[0], panel, at, val)
		distances(&want[1], panel, at, val)
		for p := range Width {
			if !near(got[0][p], want[0][p], 1e-5) || !near(got[1][p], want[1][p], 5e-5) {
				t.Fatalf("point %d: %v and %v, want %v and %v", p, got[0][p], got[1][p], want[0][p], want[1][p])
			}
		}
	})
}

func TestThreeDotsAreExactlyDots(t *testing.T) {
	eachSet(t, func(t *testing.T, ops *Ops[float32], random source, n int) {
		if ops.ThreeDots == nil {
			t.Skip("this set has none")
		}
		dim := n / Lanes
		panel, val, at := random.normals(dim*Width), random.normals(3*dim), make([]int32, dim)
		for f := range at {
			at[f] = int32(f * Width)
		}
		var got, want [3 * Width]float32
		ops.ThreeDots(&got, panel, val[:dim], val[dim:], val[2*dim:])
		for k := range 3 {
			ops.Dots((*[Width]float32)(want[k*Width:]), panel, at, val[k*dim:(k+1)*dim])
		}
		if got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestDecayAndSqrtAgree(t *testing.T) {
	eachSet(t, func(t *testing.T, ops *Ops[float32], random source, n int) {
		v, gamma := random.normals(n+Lanes), float32(math.Exp(random.NormFloat64()))
		for k := range v {
			v[k] = float32(math.Exp(4 * float64(v[k])))
		}
		got, want := slices.Clone(v), slices.Clone(v)
		ops.Sqrt(got[:n])
		if sqrt(want[:n]); !slices.Equal(got, want) {
			t.Fatalf("Sqrt: %v, want %v", got, want)
		}
		copy(v, []float32{0, -1e-3, float32(math.NaN()), float32(math.Inf(1)), 1e-12, 1e30})
		got, want = slices.Clone(v), slices.Clone(v)
		ops.Decay(got, gamma)
		decay(want, gamma)
		for k := range v {
			if got[k] != want[k] && !near(got[k], want[k], 2.5e-7*float64(want[k]*(1+gamma*v[k]))+1e-21) {
				t.Fatalf("Decay(%v, %v) = %v, want %v", v[k], gamma, got[k], want[k])
			}
		}
	})
}

func TestSumsAgree(t *testing.T) {
	eachSet(t, func(t *testing.T, ops *Ops[float32], random source, n int) {
		x, got := random.normals(n), make([]float64, n+Lanes)
		for k := range got {
			got[k] = random.NormFloat64()
		}
		if a, b := ops.Dot(got[:n], x), dot(got[:n], x); !near(a, b, 1e-12) {
			t.Fatalf("Dot: %v, want %v", a, b)
		}
		want := slices.Clone(got)
		ops.AddScaled(got[:n], x, 0.3)
		if addScaled(want[:n], x, 0.3); !slices.EqualFunc(got, want, func(a, b float64) bool { return near(a, b, 1e-14) }) {
			t.Fatalf("AddScaled: %v, want %v", got, want)
		}
	})
}

func TestScansAgree(t *testing.T) {
	eachSet(t, func(t *testing.T, ops *Ops[float32], random source, n int) {
		g, ki, kj, diag := random.quarters(n), random.quarters(n), random.quarters(n), random.quarters(n)
		up, low, twin := random.mask(n, -1), random.mask(n, 1), slices.Clone(g)
		i, top := ops.Step(g, ki, kj, up, 0.5)
		if wantI, wantTop := step(twin, ki, kj, up, 0.5); i != wantI || top != wantTop || !slices.Equal(g, twin) {
			t.Fatalf("Step: %d, %v, want %d, %v", i, top, wantI, wantTop)
		}

		type choice struct {
			index           int
			gain, violation float32
		}
		chose := func(index int, gain, violation float32) choice { return choice{index, gain, violation} }
		// An approximate reciprocal may part gains that are equal, so a choice is
		// judged by its true gain.
		agree := func(name string, got choice, twin func(from, to int) choice) {
			want := twin(0, n)
			if got.violation != want.violation || !near(got.gain, want.gain, 1e-4*float64(want.gain)) ||
				n > 0 && !near(twin(got.index, got.index+1).gain, want.gain, 2e-4*float64(want.gain)) {
				t.Fatalf("%s: %+v, want %+v", name, got, want)
			}
		}
		agree("Partner", chose(ops.Partner(g, low, diag, ki, 1, 6)), func(from, to int) choice {
			return chose(partner(g[from:to], low[from:], diag[from:], ki[from:], 1, 6))
		})
		agree("Single", chose(ops.Single(g, up, low, diag)), func(from, to int) choice {
			return chose(single(g[from:to], up[from:], low[from:], diag[from:]))
		})
	})
}
