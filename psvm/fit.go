package psvm

import (
	"cmp"
	"context"
	"slices"

	"github.com/citestream/citestream/psvm/internal/gram"
	"github.com/citestream/citestream/psvm/internal/simd"
	"github.com/citestream/citestream/psvm/internal/smo"
)

// The reasons to stop. After any of them the model is usable.
const (
	Converged      = "converged"       // the stopping rule holds
	IterationLimit = "iteration limit" // Params.MaxIterations was reached first
	PrecisionLimit = "precision limit" // rounding leaves no step to take
)

var stops = map[smo.Stop]string{smo.Converged: Converged, smo.IterationLimit: IterationLimit, smo.PrecisionLimit: PrecisionLimit}

// Report describes how a fit went.
type Report struct {
	// Stop is why the solver ended.
	Stop       string `json:"stop"`
	Iterations int    `json:"iterations"`
	// Objective is the dual's value as a minimum, with the sign that LIBSVM prints.
	Objective float64 `json:"objective"`
	// Gap is the smallest tolerance under which the stopping rule holds.
	Gap float64 `json:"gap"`
	// Pairs counts the pairs that were given or drawn, and ActivePairs those
	// that shape the model.
	Pairs       int `json:"pairs"`
	ActivePairs int `json:"active_pairs"`
}

// Learner is a way to train: [Fit], [FitRanking], [FitPrivileged], or a method
// in package semi.
type Learner func(ctx context.Context, data Data, params Params) (*Model, Report, error)

// Fit trains a PSVM, which without pairs is an SVM. Each [Universum] row u adds
// the U-SVM's loss Cᵤ·max(0, |f(u)| - ε). It takes time roughly in
// proportion to rows × support vectors × features, and memory in proportion to
// rows × features, besides Params.CacheBytes.
func Fit(ctx context.Context, data Data, params Params) (*Model, Report, error) {
	params, pairs, err := prepare(ctx, data, params)
	if err != nil {
		return nil, Report{}, err
	}
	t := &trainer{data: data}
	fitted, err := t.fit(ctx, params, pairs, nil)
	return fitted.model, fitted.report, err
}

// prepare checks the inputs of a fit, and returns its complete settings and all
// its pairs.
func prepare(ctx context.Context, data Data, params Params) (Params, []Pair, error) {
	if err := data.Validate(); err != nil {
		return params, nil, err
	}
	params, err := params.Complete(len(data.X[0]))
	if err != nil {
		return params, nil, err
	}
	sampled, err := params.Sampling.draw(ctx, data)
	return params, slices.Concat(data.Pairs, sampled), err
}

// dual is the dual problem for the solver. Each variable stands for one point, or for the difference of two.
type dual struct {
	smo.Problem
	points [][]float64
	vars   gram.Variables
	pairs  int // how many of the last variables are pairs
}

func (d *dual) add(point int, target, lower, upper float64) {
	d.vars.Plus = append(d.vars.Plus, point)
	d.Target, d.Lower, d.Upper = append(d.Target, target), append(d.Lower, lower), append(d.Upper, upper)
}

func (d *dual) addRows(data Data, p Params) {
	n := len(data.Y)
	d.vars.Plus, d.Target, d.Lower, d.Upper = make([]int, 0, n), make([]float64, 0, n), make([]float64, 0, n), make([]float64, 0, n)
	for i, positive := range data.Y {
		y, cost, offset := sign(positive), p.C*data.weight(i), data.offset(i)
		switch data.role(i) {
		case Labelled:
			d.add(i, y-offset, min(y*cost, 0), max(y*cost, 0))
		case Universum: // f ≥ -ε and f ≤ ε
			cost *= cmp.Or(p.Universum.Weight, 1)
			d.add(i, -p.Universum.Epsilon-offset, 0, cost)
			d.add(i, p.Universum.Epsilon-offset, -cost, 0)
		}
	}
	if !p.NoBias {
		d.Tied = len(d.Target)
	}
}

func (d *dual) addPairs(data Data, pairs []Pair, p Params) {
	d.pairs = len(pairs)
	for _, pair := range pairs {
		margin := 1 - (data.offset(pair.Preferred) - data.offset(pair.Other))
		if p.PairForm == RankForm {
			d.add(pair.Preferred, margin, 0, p.PairC)
			d.vars.Minus = append(d.vars.Minus, pair.Other)
			continue
		}
		difference := slices.Clone(data.X[pair.Preferred])
		for f, value := range data.X[pair.Other] {
			difference[f] -= value
		}
		d.add(len(d.points), margin, 0, p.PairC)
		d.points = append(d.points, difference)
	}
}

// trainer fits models to one set of rows, and keeps what the next fit can use.
type trainer struct {
	data Data
	// prepared caches the last fit's points in the kernel's layout, if those points were exactly the training rows.
	prepared preparedPoints
	// kernelCaches, if not nil, is a cache of kernel rows that lasts from one fit to the next.
	kernelCaches *kernelCaches
}

type kernelCaches struct {
	single gram.Shelf[float32]
	double gram.Shelf[float64]
}

func (s *kernelCaches) offer(points preparedPoints) {
	if points.double != nil {
		s.single = gram.Shelf[float32]{Bytes: s.single.Bytes}
		points.double.Keep(&s.double)
	} else {
		s.double = gram.Shelf[float64]{Bytes: s.double.Bytes}
		points.single.Keep(&s.single)
	}
}

type preparedPoints struct {
	kernel gram.Kernel
	single *gram.Points[float32]
	double *gram.Points[float64]
}

// fitted is the outcome of a fit, with what a warm start needs.
type fitted struct {
	model  *Model
	report Report
	params Params
	beta   []float64
}

// fit solves the PSVM, starting near an earlier fit if one is given. Pairs that
// both have must come in the same places.
func (t *trainer) fit(ctx context.Context, p Params, pairs []Pair, earlier *fitted) (fitted, error) {
	if err := t.data.checkClasses(p); err != nil {
		return fitted{}, err
	}
	d := &dual{points: slices.Clip(t.data.X)}
	d.addRows(t.data, p)
	d.addPairs(t.data, pairs, p)
	if earlier != nil {
		d.Start = earlier.scaledTo(d, p)
	}
	return t.solve(ctx, d, p)
}

// scaledTo returns a feasible warm start for d. It scales each variable of the earlier fit by the
// change in its cost, so that a variable at a bound stays at that bound, as most do at the optimum.
func (f *fitted) scaledTo(d *dual, p Params) []float64 {
	start := make([]float64, len(d.Target))
	for v, beta := range f.beta {
		ratio := p.C / f.params.C
		if v >= len(start)-d.pairs {
			ratio = p.PairC / f.params.PairC
		}
		start[v] = min(max(beta*ratio, d.Lower[v]), d.Upper[v])
		const rounding = 1e-14
		if slack := rounding * (d.Upper[v] - d.Lower[v]); beta > 0 && start[v] > d.Upper[v]-slack {
			start[v] = d.Upper[v]
		} else if beta < 0 && start[v] < d.Lower[v]+slack {
			start[v] = d.Lower[v]
		}
	}
	return start
}

func (t *trainer) solve(ctx context.Context, d *dual, p Params) (fitted, error) {
	points := t.prepared
	if len(d.points) > len(t.data.X) {
		points = preparePoints(d.points, p)
	} else if points.kernel != p.kernel() {
		points = preparePoints(d.points, p)
		t.prepared = points
		if t.kernelCaches != nil {
			t.kernelCaches.offer(points)
		}
	}
	var (
		solution smo.Solution
		err      error
	)
	if points.double != nil {
		solution, err = solveOn(ctx, points.double, d, p)
	} else {
		solution, err = solveOn(ctx, points.single, d, p)
	}
	if err != nil {
		return fitted{}, err
	}
	report := reportOn(solution)
	report.Pairs = d.pairs
	weights := make([]float64, len(d.points))
	for v, beta := range solution.Beta {
		d.vars.Spread(weights, v, beta)
		if beta != 0 && v >= len(solution.Beta)-d.pairs {
			report.ActivePairs++
		}
	}
	model := newModel(p.kernel(), points.double != nil, d.points, weights, solution.Bias)
	return fitted{model, report, p, solution.Beta}, nil
}

func preparePoints(x [][]float64, p Params) preparedPoints {
	points := preparedPoints{kernel: p.kernel()}
	if p.needsDouble(gram.Reach(x)) {
		points.double = gram.NewPoints[float64](points.kernel, len(x[0]), x)
	} else {
		points.single = gram.NewPoints[float32](points.kernel, len(x[0]), x)
	}
	return points
}

func solveOn[T simd.Float](ctx context.Context, points *gram.Points[T], d *dual, p Params) (smo.Solution, error) {
	return smo.Solve[T](ctx, points.Matrix(d.vars), d.Problem, p.limits(len(d.Target)))
}

func reportOn(s smo.Solution) Report {
	return Report{Stop: stops[s.Stop], Iterations: s.Iterations, Objective: s.Objective, Gap: s.Gap}
}
