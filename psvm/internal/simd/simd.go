// Package simd holds the inner loops of kernel evaluation and of the solver.
// Each has a plain Go form; for float32, assembly takes its place where the
// processor allows.
package simd

// Float is a precision that kernel values are computed in.
type Float interface{ float32 | float64 }

const (
	// Width is the number of points in a panel. A panel stores feature f of
	// its point p at f*Width + p.
	Width = 128
	// Lanes divides the length of every vector given to Ops, panels' features apart.
	Lanes = 16
	// Tau replaces a curvature that is not positive.
	Tau = 1e-12
)

// Pad rounds n up to a multiple of Lanes.
func Pad(n int) int { return (n + Lanes - 1) / Lanes * Lanes }

// Ops is one implementation of the loops. The first vector of a call sets the
// length; the others must be at least as long. Of equal maxima the first wins.
//
// The scans take masks: up[t] is 0 if variable t can rise and -Inf if not,
// low[t] is 0 if it can fall and +Inf if not.
type Ops[T Float] struct {
	Name     string
	Assembly bool

	// Dots sets dst[p] = Σ_k val[k]·panel[at[k]+p].
	Dots func(dst *[Width]T, panel []T, at []int32, val []T)
	// ThreeDots gives exactly what Dots gives for three queries that have
	// every feature, with a third of the loads. It is nil where it gains nothing.
	ThreeDots func(dst *[3 * Width]T, panel, a, b, c []T)
	// Distances sets dst[p] = Σ_k (val[k] - panel[at[k]+p])².
	Distances func(dst *[Width]T, panel []T, at []int32, val []T)
	// Sqrt replaces v by √v.
	Sqrt func(v []T)
	// Decay replaces v by exp(-gamma·max(v, 0)), and NaN by 0.
	Decay func(v []T, gamma T)
	// AddScaled adds a·x to dst.
	AddScaled func(dst []float64, x []T, a float64)
	// Dot returns w·x.
	Dot func(w []float64, x []T) float64

	// Step subtracts delta·(ki - kj) from g, and returns the maximum of
	// g + up with its index.
	Step func(g, ki, kj, up []T, delta T) (i int, top T)
	// Partner maximises v²/max(dii + diag - 2·ki, Tau), where
	// v = max(top - (g + low), 0). It also returns the largest v.
	Partner func(g, low, diag, ki []T, top, dii T) (j int, gain, violation T)
	// Single maximises v²/max(diag, Tau), where
	// v = max(g + up, -(g + low), 0). It also returns the largest v.
	Single func(g, up, low, diag []T) (h int, gain, violation T)
}

var (
	plain64   = plain[float64]()
	fastest32 = append(accelerated(), plain[float32]())[0]
)

// For returns the fastest implementation that this processor runs.
func For[T Float]() *Ops[T] {
	if ops, ok := any(fastest32).(*Ops[T]); ok {
		return ops
	}
	return any(plain64).(*Ops[T])
}
