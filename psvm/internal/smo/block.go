package smo

import (
	"math"
	"slices"

	"github.com/citestream/citestream/psvm/internal/simd"
)

// block is the problem restricted to some variables, laid out for vector
// scans. Its residuals are a working copy in the precision of Q; their rounding
// errors end with the round.
type block[T simd.Float] struct {
	ops                *simd.Ops[T]
	cache              rowCache[T]
	tied               int
	beta, lower, upper []float64
	g, diag, zeros     []T
	// The masks of simd.Ops. Tied and untied variables each have their own,
	// in which the other kind and the padding cannot move.
	masks [2]struct{ up, low []T }
}

// load takes the variables from s. The tied ones' residuals are shifted by
// -middle, which changes no step and puts the precision where it is needed.
func (b *block[T]) load(s *solver[T], vars []int, middle float64) {
	n := len(vars)
	padded := simd.Pad(n)
	b.ops = simd.For[T]()
	b.tied, _ = slices.BinarySearch(vars, s.Tied)
	b.beta, b.lower, b.upper = zeroed(b.beta, n), zeroed(b.lower, n), zeroed(b.upper, n)
	b.g, b.diag, b.zeros = zeroed(b.g, padded), zeroed(b.diag, padded), zeroed(b.zeros, padded)
	for kind := range b.masks {
		m := &b.masks[kind]
		m.up, m.low = zeroed(m.up, padded), zeroed(m.low, padded)
		for k := range padded {
			m.up[k], m.low[k] = T(math.Inf(-1)), T(math.Inf(1))
		}
	}
	var free []int
	for k, v := range vars {
		b.lower[k], b.upper[k], b.diag[k] = s.Lower[v], s.Upper[v], T(s.q.Diagonal(v))
		b.set(k, s.beta[v])
		if k < b.tied {
			b.g[k] = T(s.g[v] - middle)
		} else {
			b.g[k] = T(s.g[v])
		}
		if b.lower[k] < b.beta[k] && b.beta[k] < b.upper[k] {
			free = append(free, k)
		}
	}
	b.cache.reset(n, s.q.Block(vars))
	b.cache.prefetch(free)
}

func (b *block[T]) set(k int, beta float64) {
	m := &b.masks[0]
	if k >= b.tied {
		m = &b.masks[1]
	}
	b.beta[k], m.up[k], m.low[k] = beta, 0, 0
	if beta >= b.upper[k] {
		b.beta[k], m.up[k] = b.upper[k], T(math.Inf(-1))
	}
	if beta <= b.lower[k] {
		b.beta[k], m.low[k] = b.lower[k], T(math.Inf(1))
	}
}

// descend steps until eq. 12 holds within the block or the limit is reached,
// and returns the number of steps.
func (b *block[T]) descend(tolerance T, limit int) int {
	tied, untied := &b.masks[0], &b.masks[1]
	tiedEnd, untiedStart := simd.Pad(b.tied), b.tied/simd.Lanes*simd.Lanes
	i, top := b.ops.Step(b.g, b.zeros, b.zeros, tied.up, 0)
	for steps := range limit {
		var (
			j, h                                  int
			ki                                    []T
			twoGain, oneGain, spread, untiedWorst T
		)
		if !math.IsInf(float64(top), -1) { // eq. 14
			ki = b.cache.row(i)
			j, twoGain, spread = b.ops.Partner(b.g[:tiedEnd], tied.low, b.diag, ki, top, b.diag[i])
		}
		if b.tied < len(b.beta) { // eq. 16
			from := untiedStart
			h, oneGain, untiedWorst = b.ops.Single(b.g[from:], untied.up[from:], untied.low[from:], b.diag[from:])
			h += from
		}
		switch {
		case spread <= tolerance && untiedWorst <= tolerance/2, twoGain == 0 && oneGain == 0:
			return steps
		case twoGain >= oneGain:
			delta := b.moveTwo(i, j, ki[j])
			i, top = b.ops.Step(b.g, ki, b.cache.row(j), tied.up, T(delta))
		default:
			delta := b.moveOne(h)
			i, top = b.ops.Step(b.g, b.cache.row(h), b.zeros, tied.up, T(delta))
		}
	}
	return limit
}

// moveTwo solves eq. 17 or 18: variable i rises, and j falls by as much.
func (b *block[T]) moveTwo(i, j int, kij T) float64 {
	curvature := max(float64(b.diag[i])+float64(b.diag[j])-2*float64(kij), simd.Tau)
	roomI, roomJ := b.upper[i]-b.beta[i], b.beta[j]-b.lower[j]
	delta := min(float64(b.g[i]-b.g[j])/curvature, roomI, roomJ)
	newI, newJ := b.beta[i]+delta, b.beta[j]-delta
	if delta == roomI {
		newI = b.upper[i]
	}
	if delta == roomJ {
		newJ = b.lower[j]
	}
	b.set(i, newI)
	b.set(j, newJ)
	return delta
}

// moveOne solves eq. 19 or 20.
func (b *block[T]) moveOne(h int) float64 {
	old := b.beta[h]
	b.set(h, old+float64(b.g[h])/max(float64(b.diag[h]), simd.Tau))
	return b.beta[h] - old
}
