package psvm

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Search describes what [Tune] tries. The zero value tries a small grid of C
// and γ on three stratified folds, by accuracy.
type Search struct {
	// Learner is by default Fit, the only one whose fits share work.
	Learner Learner
	// Base holds the settings that are not searched. Its C, Gamma, PairC and
	// Sampling are ignored.
	Base Params
	// C and Gamma span the grid of the first stage. The defaults are C = ¼, 1,
	// 4, 16, 64 and γ = ¹⁄₁₆, ¼, 1, 4 times 1/features.
	C, Gamma []float64
	// Pairs are the settings of the second stage, tried at the best cell. The
	// first is kept unless another beats it by more than the standard error of
	// their difference over the folds. Data.Pairs join each of them.
	Pairs []PairSetting
	// Exhaustive tries every pair setting in every cell, as the paper does,
	// and takes the best.
	Exhaustive bool

	// Folds need not cover all rows. The default is data.Folds(3, 0).
	Folds []Fold
	// Scaling is learnt anew from the training rows of each fold.
	Scaling Scaling
	// Score rates the decision values, offsets included, of one fold's test
	// rows; higher is better. Calls do not overlap. The default is accuracy.
	Score func(rows []int, decisions []float64) float64

	// MemoryBytes limits how many fits run at once and what they keep between
	// cells; by default 2 GB. It does not affect the result.
	MemoryBytes int64
	// Progress is called after each fit. Calls do not overlap.
	Progress func(done, total int)
}

// PairSetting is one way to use pairs.
type PairSetting struct {
	Sampling Sampling `json:"sampling,omitzero"`
	// C is C′. If it is 0, C′ is Ratio times the cell's C, and Ratio is by default 1.
	C     float64 `json:"c,omitempty"`
	Ratio float64 `json:"ratio,omitempty"`
	// Adjust may change any other setting, so that the second stage can also
	// choose the Universum's weight or the stiffness of SVM+.
	Adjust func(*Params) `json:"-"`
}

func (s PairSetting) apply(p Params) Params {
	p.Sampling, p.PairC = s.Sampling, cmp.Or(s.C, cmp.Or(s.Ratio, 1)*p.C)
	if s.Adjust != nil {
		s.Adjust(&p)
	}
	return p
}

// Trial is one setting, cross-validated.
type Trial struct {
	Stage  int    `json:"stage"`
	Params Params `json:"params"`
	// Setting is the index into the second stage's list, or -1.
	Setting int `json:"setting"`
	// Score is the mean of FoldScores.
	Score      float64   `json:"score"`
	FoldScores []float64 `json:"fold_scores"`
	// Unconverged counts the folds in which the solver stopped at a limit.
	Unconverged int `json:"unconverged,omitempty"`
}

// Tuning is the outcome of a search. Scale all rows in the same way, and fit
// them with Best.Params.
type Tuning struct {
	Best   Trial   `json:"best"`
	Trials []Trial `json:"trials"`
	// HeldOut holds the winner's decision values, offsets included, for
	// HeldOutRows: the test rows of each fold in turn.
	HeldOutRows []int     `json:"-"`
	HeldOut     []float64 `json:"-"`
}

// Calibrate fits a calibration to the held-out values; y labels all rows.
func (t *Tuning) Calibrate(y []bool) (Calibration, error) {
	if slices.ContainsFunc(t.HeldOutRows, func(row int) bool { return row >= len(y) }) {
		return Calibration{}, fmt.Errorf("there are only %d labels: give those of all rows", len(y))
	}
	return Calibrate(t.HeldOut, pick(y, t.HeldOutRows))
}

// bestTrial returns the index of the highest score. The first wins a tie.
func bestTrial(trials []Trial) int {
	best := 0
	for k, trial := range trials {
		if trial.Score > trials[best].Score {
			best = k
		}
	}
	return best
}

// firstUnlessBeaten returns 0, or the best trial among those that beat the
// first by more than a standard error.
func firstUnlessBeaten(trials []Trial) int {
	const rounding = 1e-12
	best, leads := 0, make([]float64, len(trials[0].FoldScores))
	for k, trial := range trials {
		floats.SubTo(leads, trial.FoldScores, trials[0].FoldScores)
		lead, deviation := stat.MeanStdDev(leads, nil)
		if len(leads) > 1 && lead > stat.StdErr(deviation, float64(len(leads)))+rounding && trial.Score > trials[best].Score {
			best = k
		}
	}
	return best
}
