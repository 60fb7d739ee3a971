package smo

import (
	"cmp"
	"math"
	"slices"
)

// freshVariables is how many variables at a bound a block takes in, at least.
const freshVariables = 768

// picker shrinks the problem to a block: the free variables, and those at a
// bound that violate the optimality conditions most.
type picker struct {
	rising, falling, untied, free shortlist
	vars                          []int
}

// complete reports whether the last block took in every violating variable.
func (p *picker) complete() bool {
	return math.IsInf(max(p.rising.floor, p.falling.floor, p.untied.floor), -1)
}

func (p *picker) pick(problem *Problem, beta, g []float64, state optimality, capacity int) []int {
	free := 0
	for v, b := range beta {
		if problem.Lower[v] < b && b < problem.Upper[v] {
			free++
		}
	}
	fresh := min(max(freshVariables, free), capacity/2)
	share := fresh / 3
	if problem.Tied == 0 {
		share = fresh
	} else if problem.Tied == len(g) {
		share = fresh / 2
	}
	p.rising.reset(share)
	p.falling.reset(share)
	p.untied.reset(share)
	p.free.reset(capacity - fresh)

	// Free variables compete for the first three lists too, so that the worst
	// violation is in the block even when they do not all fit.
	middle := state.middle()
	for v, b := range beta {
		canRise, canFall := b < problem.Upper[v], b > problem.Lower[v]
		if v >= problem.Tied {
			if canRise && g[v] > 0 || canFall && g[v] < 0 {
				p.untied.offer(v, math.Abs(g[v]))
			}
			if canRise && canFall {
				p.free.offer(v, math.Abs(g[v]))
			}
			continue
		}
		if canRise && g[v] >= state.bottom {
			p.rising.offer(v, g[v])
		}
		if canFall && g[v] <= state.top {
			p.falling.offer(v, -g[v])
		}
		if canRise && canFall {
			p.free.offer(v, math.Abs(g[v]-middle))
		}
	}
	p.vars = p.vars[:0]
	for _, list := range []*shortlist{&p.rising, &p.falling, &p.untied, &p.free} {
		list.trim()
		for _, e := range list.entries {
			p.vars = append(p.vars, e.variable)
		}
	}
	slices.Sort(p.vars)
	p.vars = slices.Compact(p.vars)
	return p.vars
}

// shortlist keeps the variables with the highest scores, of equals the first.
type shortlist struct {
	entries []entry
	size    int
	floor   float64
}

type entry struct {
	variable int
	score    float64
}

func (l *shortlist) reset(size int) { *l = shortlist{l.entries[:0], size, math.Inf(-1)} }

func (l *shortlist) offer(variable int, score float64) {
	if score > l.floor {
		l.add(entry{variable, score})
	}
}

func (l *shortlist) add(e entry) {
	if l.entries = append(l.entries, e); len(l.entries) >= 2*l.size {
		l.trim()
	}
}

func (l *shortlist) trim() {
	if len(l.entries) <= l.size {
		return
	}
	slices.SortFunc(l.entries, func(a, b entry) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return a.variable - b.variable
	})
	l.entries = l.entries[:l.size]
	l.floor = l.entries[l.size-1].score
}
