// Package gram computes kernel values in bulk: a few points at a time against
// panels of simd.Width points. A value depends only on its two points, never on
// what else is computed with it.
package gram

import (
	"math"

	"github.com/citestream/citestream/psvm/internal/simd"
)

// Kind is the form of a kernel.
type Kind uint8

// The kernels. Stored models hold these numbers.
const (
	Gaussian  Kind = iota // exp(-γ‖x-z‖²)
	Unsquared             // exp(-γ‖x-z‖)
	Linear                // x·z
)

// Kernel is a kernel function.
type Kernel struct {
	Kind  Kind
	Gamma float64
}

// Value returns K(x, z) in full precision.
func (k Kernel) Value(x, z []float64) float64 {
	switch k.Kind {
	case Gaussian:
		return math.Exp(-k.Gamma * SquaredDistance(x, z))
	case Unsquared:
		return math.Exp(-k.Gamma * math.Sqrt(SquaredDistance(x, z)))
	}
	return Dot(x, z)
}

// Dot returns x·z.
func Dot(x, z []float64) (sum float64) {
	for f, v := range z[:len(x)] {
		sum += x[f] * v
	}
	return sum
}

// SquaredDistance returns ‖x-z‖².
func SquaredDistance(x, z []float64) (sum float64) {
	for f, v := range z[:len(x)] {
		sum += (x[f] - v) * (x[f] - v)
	}
	return sum
}

// Reach returns the largest squared norm among the points.
func Reach(points [][]float64) (reach float64) {
	for _, x := range points {
		reach = max(reach, Dot(x, x))
	}
	return reach
}

// FitsSingle reports whether float32 resolves points of that reach finely
// enough for the kernel: to about 1e-4 of its length scale.
func (k Kernel) FitsSingle(reach float64) bool {
	if reach > 1e20 {
		return false
	}
	switch k.Kind {
	case Gaussian:
		return k.Gamma*reach < 4e6 && k.Gamma < 1e20
	case Unsquared:
		return k.Gamma*k.Gamma*reach < 4e6 && k.Gamma < 1e10
	}
	return true
}

// form is how a kernel is computed on points of some dimension and reach.
type form[T simd.Float] struct {
	Kernel
	ops *simd.Ops[T]
	dim int
	// expanded means ‖x-z‖² = (-2x, 1, ‖x‖²)·(z, ‖z‖², 1), which takes half the
	// arithmetic and skips the zeros of x, but cancels when norms are large.
	expanded bool
}

// expandedReach bounds γ‖x‖², and so the error of the expanded form, to about 1e-5.
const expandedReach = 64

func newForm[T simd.Float](k Kernel, dim int, reach float64) form[T] {
	_, single := any(T(0)).(float32)
	return form[T]{k, simd.For[T](), dim, single && k.Kind == Gaussian && k.Gamma*reach <= expandedReach}
}

func (f *form[T]) panelLen() int {
	if f.expanded {
		return (f.dim + 2) * simd.Width
	}
	return f.dim * simd.Width
}

func (f *form[T]) sparse() bool { return f.expanded || f.Kind == Linear }

// query is a point in the form that is multiplied with panels.
type query[T simd.Float] struct {
	at  []int32
	val []T
}

// encode appends x to q.
func (f *form[T]) encode(q query[T], x []float64) query[T] {
	scale, sparse, norm := T(1), f.sparse(), 0.0
	if f.expanded {
		scale = -2
	}
	for feature, value := range x {
		if value != 0 || !sparse {
			v := T(value)
			q.at, q.val = append(q.at, int32(feature*simd.Width)), append(q.val, scale*v)
			norm += float64(v) * float64(v)
		}
	}
	if f.expanded {
		q.at, q.val = append(q.at, int32(f.dim*simd.Width), int32((f.dim+1)*simd.Width)), append(q.val, 1, T(norm))
	}
	return q
}

// place writes q as point p of zeroed panels.
func (f *form[T]) place(panels []T, p int, q query[T]) {
	column := panels[p/simd.Width*f.panelLen()+p%simd.Width:]
	if !f.expanded {
		for k, at := range q.at {
			column[at] = q.val[k]
		}
		return
	}
	last := len(q.at) - 1
	for k, at := range q.at[:last-1] {
		column[at] = q.val[k] * -0.5
	}
	column[q.at[last-1]], column[q.at[last]] = q.val[last], 1
}

// tileQueries is how many queries meet a panel before their results are used.
const tileQueries = 8

// tile holds kernel values, simd.Width for each of up to tileQueries queries.
type tile[T simd.Float] [tileQueries * simd.Width]T

func (t *tile[T]) row(k int) []T { return t[k*simd.Width : (k+1)*simd.Width] }

// fill writes the kernel values of the queries against panel p to dst.
func (f *form[T]) fill(dst *tile[T], queries []query[T], panels []T, p int) {
	panel := panels[p*f.panelLen() : (p+1)*f.panelLen()]
	product := f.ops.Distances
	if f.sparse() {
		product = f.ops.Dots
	}
	for k, q := range queries {
		product((*[simd.Width]T)(dst.row(k)), panel, q.at, q.val)
	}
	values := dst[:len(queries)*simd.Width]
	if f.Kind == Unsquared {
		f.ops.Sqrt(values)
	}
	if f.Kind != Linear {
		f.ops.Decay(values, T(f.Gamma))
	}
}

func panelCount(points int) int { return (points + simd.Width - 1) / simd.Width }
