package psvm

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Tune chooses Params by cross-validation in two stages: C and γ without pairs,
// then the pair settings. Of equally good cells it takes the lowest C, then the
// lowest γ. Scaling and sampling see only each fold's training rows.
//
// Fits of one fold and one γ run in turn, each starting from the one before, and
// such chains run in parallel.
func Tune(ctx context.Context, data Data, search Search) (*Tuning, error) {
	t, err := newTuner(data, search)
	if err != nil {
		return nil, err
	}
	if err := t.each(ctx, len(t.Folds), t.prepareFold); err != nil {
		return nil, err
	}
	grid := t.gridTrials()
	finalists := max(len(t.Pairs), 1)
	if t.Exhaustive {
		finalists = 1
	}
	t.total = (len(grid) + finalists) * len(t.Folds)
	if err := t.runGrid(ctx, grid); err != nil {
		return nil, err
	}

	// The winner runs again even without a second stage, so that only the
	// finalists' decision values are ever kept.
	cell := grid[bestTrial(grid)]
	final := []Trial{t.newTrial(cell.Stage, cell.Params, cell.Setting)}
	secondStage := len(t.Pairs) > 0 && !t.Exhaustive
	if secondStage {
		final = t.withPairs(2, cell.Params)
	}
	heldOut, err := t.runFinal(ctx, final)
	if err != nil {
		return nil, err
	}
	best := firstUnlessBeaten(final)
	result := &Tuning{Best: final[best], Trials: grid, HeldOut: slices.Concat(heldOut[best]...)}
	if secondStage {
		result.Trials = append(grid, final...)
	}
	for _, fold := range t.Folds {
		result.HeldOutRows = append(result.HeldOutRows, fold.Test...)
	}
	return result, nil
}

type tuner struct {
	Search
	data  Data
	folds []foldData
	// workers has one kernel cache for each chain of fits that may run at once, and so limits their number.
	workers chan *kernelCaches

	mu          sync.Mutex
	done, total int
}

type foldData struct {
	train Data
	test  [][]float64
	pairs [][]Pair // for each pair setting
}

func newTuner(data Data, s Search) (*tuner, error) {
	if err := data.Validate(); err != nil {
		return nil, err
	}
	features := len(data.X[0])
	if len(s.C) == 0 {
		s.C = []float64{0.25, 1, 4, 16, 64}
	}
	if unit := 1 / float64(features); s.Base.Kernel == Linear {
		s.Gamma = []float64{unit}
	} else if len(s.Gamma) == 0 {
		s.Gamma = []float64{unit / 16, unit / 4, unit, unit * 4}
	}
	s.C, s.Gamma = slices.Compact(slices.Sorted(slices.Values(s.C))), slices.Compact(slices.Sorted(slices.Values(s.Gamma)))
	if len(s.Pairs) == 0 && len(data.Pairs) > 0 {
		s.Pairs = []PairSetting{{}}
	}
	if s.Learner == nil && slices.ContainsFunc(s.Pairs, func(setting PairSetting) bool { return setting.Adjust != nil }) {
		s.Learner = Fit // an adjusted fit cannot start from another
	}
	if s.Folds == nil {
		s.Folds = data.Folds(3, 0)
	}
	s.Base.C, s.Base.Gamma, s.Base.PairC, s.Base.Sampling = 0, 0, 0, Sampling{}
	var err error
	s.Base, err = s.Base.Complete(features)
	if err != nil {
		return nil, err
	}
	if err := s.check(data); err != nil {
		return nil, err
	}
	if s.Score == nil {
		s.Score = func(rows []int, decisions []float64) float64 { return Accuracy(pick(data.Y, rows), decisions) }
	}
	return &tuner{Search: s, data: data, folds: make([]foldData, len(s.Folds)), workers: s.workers(data)}, nil
}

func (s Search) check(data Data) error {
	for _, value := range slices.Concat(s.C, s.Gamma) {
		if !(value > 0 && value <= 1e20) {
			return fmt.Errorf("the grid holds %v: C and gamma must be positive and at most 1e20", value)
		}
	}
	for _, setting := range s.Pairs {
		if _, err := setting.apply(Params{C: s.C[len(s.C)-1]}).Complete(1); err != nil {
			return err
		}
	}
	if len(s.Folds) == 0 {
		return fmt.Errorf("there are no folds to cross-validate %d rows on", len(data.X))
	}
	for f, fold := range s.Folds {
		if err := fold.check(len(data.X)); err != nil {
			return fmt.Errorf("fold %d: %w", f+1, err)
		}
		// Unlabelled test rows are allowed with a custom Score, which may have labels of its own for them.
		if k := slices.IndexFunc(fold.Test, func(row int) bool { return data.role(row) != Labelled }); k >= 0 && s.Score == nil {
			return fmt.Errorf("fold %d: it tests on row %d, which has no label; take the folds from Data.Folds", f+1, fold.Test[k])
		}
	}
	return nil
}

// Accuracy returns the share of decision values whose sign matches y. NaN
// matches neither class.
func Accuracy(y []bool, decisions []float64) float64 {
	right := 0
	for i := range min(len(y), len(decisions)) {
		if (decisions[i] > 0) == y[i] && !math.IsNaN(decisions[i]) {
			right++
		}
	}
	return float64(right) / float64(len(y))
}

func (t *tuner) prepareFold(ctx context.Context, f int) error {
	fold := &t.folds[f]
	fold.train, fold.test = t.data.Subset(t.Folds[f].Train), pick(t.data.X, t.Folds[f].Test)
	if t.Scaling != Unscaled {
		scaler, err := FitScaler(fold.train.X, t.Scaling)
		if err != nil {
			return err
		}
		fold.train.X, fold.test = scaler.Rows(fold.train.X), scaler.Rows(fold.test)
	}
	for k, setting := range t.Pairs {
		if k > 0 && t.samePairs(k-1, k) {
			fold.pairs = append(fold.pairs, fold.pairs[k-1])
			continue
		}
		sampled, err := setting.Sampling.draw(ctx, fold.train)
		if err != nil {
			return err
		}
		fold.pairs = append(fold.pairs, slices.Concat(fold.train.Pairs, sampled))
	}
	return nil
}

func (t *tuner) samePairs(a, b int) bool {
	return a >= 0 && b >= 0 && reflect.DeepEqual(t.Pairs[a].Sampling, t.Pairs[b].Sampling)
}

func (t *tuner) newTrial(stage int, p Params, setting int) Trial {
	return Trial{Stage: stage, Params: p, Setting: setting, FoldScores: make([]float64, len(t.Folds))}
}

func (t *tuner) withPairs(stage int, cell Params) (trials []Trial) {
	for k, setting := range t.Pairs {
		trials = append(trials, t.newTrial(stage, setting.apply(cell), k))
	}
	return trials
}

func (t *tuner) gridTrials() (trials []Trial) {
	for _, c := range t.C {
		for _, gamma := range t.Gamma {
			cell := t.Base
			cell.C, cell.PairC, cell.Gamma = c, c, gamma
			if t.Exhaustive && len(t.Pairs) > 0 {
				trials = append(trials, t.withPairs(1, cell)...)
			} else {
				trials = append(trials, t.newTrial(1, cell, -1))
			}
		}
	}
	return trials
}

func (t *tuner) runGrid(ctx context.Context, trials []Trial) error {
	perCell := len(trials) / (len(t.C) * len(t.Gamma))
	err := t.each(ctx, len(t.Gamma)*len(t.Folds), func(ctx context.Context, job int) error {
		var chain []*Trial
		for k := range trials {
			if k/perCell%len(t.Gamma) == job/len(t.Folds) {
				chain = append(chain, &trials[k])
			}
		}
		return t.runChain(ctx, job%len(t.Folds), chain, nil)
	})
	average(trials)
	return err
}

// runFinal cross-validates the finalists, and returns their decision values by trial and fold.
func (t *tuner) runFinal(ctx context.Context, trials []Trial) ([][][]float64, error) {
	chain, heldOut := make([]*Trial, len(trials)), make([][][]float64, len(trials))
	for k := range trials {
		chain[k], heldOut[k] = &trials[k], make([][]float64, len(t.Folds))
	}
	err := t.each(ctx, len(t.Folds), func(ctx context.Context, f int) error {
		return t.runChain(ctx, f, chain, func(k int, decisions []float64) { heldOut[k][f] = decisions })
	})
	average(trials)
	return heldOut, err
}

func average(trials []Trial) {
	for k, trial := range trials {
		for _, score := range trial.FoldScores {
			trials[k].Score += score
		}
		trials[k].Score /= float64(len(trial.FoldScores))
	}
}

// runChain runs trials of one γ on one fold.
func (t *tuner) runChain(ctx context.Context, f int, chain []*Trial, keep func(k int, decisions []float64)) error {
	fold, rows := &t.folds[f], t.Folds[f].Test
	trainer := &trainer{data: fold.train}
	worker := <-t.workers
	defer func() { t.workers <- worker }()
	if len(chain) > 1 {
		trainer.kernelCaches = worker
	}
	// The first fit of each cell starts from the first of the cell before, and
	// the others from the fit before them.
	var first, previous *fitted
	for k, trial := range chain {
		var pairs []Pair
		if trial.Setting >= 0 {
			pairs = fold.pairs[trial.Setting]
		}
		start := previous
		if trial.Setting <= 0 {
			start = first
		} else if k > 0 && !t.samePairs(trial.Setting-1, trial.Setting) {
			start = previous.withoutPairs()
		}
		result, err := t.fit(ctx, trainer, trial.Params, pairs, start)
		if err != nil {
			return fmt.Errorf("fold %d: %w", f+1, err)
		}
		previous = &result
		if trial.Setting <= 0 {
			first = previous
		}
		decisions := result.model.Decisions(fold.test)
		for n, row := range rows {
			decisions[n] += t.data.offset(row)
		}
		if keep != nil {
			keep(k, slices.Clone(decisions))
		}
		if err := t.record(trial, f, decisions, result.report); err != nil {
			return err
		}
	}
	return nil
}

func (t *tuner) fit(ctx context.Context, trainer *trainer, p Params, pairs []Pair, start *fitted) (result fitted, err error) {
	if t.Learner == nil {
		return trainer.fit(ctx, p, pairs, start)
	}
	data := trainer.data
	data.Pairs, p.Sampling = pairs, Sampling{Seed: p.Sampling.Seed} // FitRanking may draw its own
	result.model, result.report, err = t.Learner(ctx, data, p)
	return result, err
}

func (f fitted) withoutPairs() *fitted {
	f.beta = f.beta[:max(len(f.beta)-f.report.Pairs, 0)]
	return &f
}

func (t *tuner) record(trial *Trial, f int, decisions []float64, report Report) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	score := t.Score(t.Folds[f].Test, decisions)
	if math.IsNaN(score) || math.IsInf(score, 0) {
		return fmt.Errorf("fold %d: the score function returned %v", f+1, score)
	}
	trial.FoldScores[f] = score
	if report.Stop != Converged {
		trial.Unconverged++
	}
	t.done++
	if t.Progress != nil {
		t.Progress(t.done, t.total)
	}
	return nil
}

// workers makes a kernel cache for each chain of fits that can run at once, as far as memory and cores allow.
func (s Search) workers(data Data) chan *kernelCaches {
	rows, features := int64(len(data.X)), int64(len(data.X[0]))
	const bytesPerValue, bytesPerRow = 32, 256
	const defaultMemoryBytes = 2 << 30
	perFit := rows*(features*bytesPerValue+bytesPerRow) + min(int64(cmp.Or(s.Base.CacheBytes, defaultCacheBytes)), 8*rows*rows)
	// Half is left to the garbage collector, which lets a heap double.
	spare := cmp.Or(s.MemoryBytes, defaultMemoryBytes)/2 - 8*rows*features*int64(len(s.Folds))
	count := max(min(int64(runtime.GOMAXPROCS(0)), spare/perFit), 1)
	workers := make(chan *kernelCaches, count)
	for range count {
		worker := new(kernelCaches)
		worker.single.Bytes, worker.double.Bytes = spare/count-perFit, spare/count-perFit
		workers <- worker
	}
	return workers
}

// each runs jobs in parallel, as many at once as there are workers.
func (t *tuner) each(ctx context.Context, jobs int, run func(ctx context.Context, job int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cap(t.workers))
	for job := range jobs {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return run(ctx, job)
		})
	}
	return group.Wait()
}
