package psvm_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/psvm"
)

func span(from, to int) (rows []int) {
	for row := from; row < to; row++ {
		rows = append(rows, row)
	}
	return rows
}

func TestHeldOutValuesComeFromEachFoldsTrainingRowsAlone(t *testing.T) {
	data := noisy(300, 4, 1)
	for i, x := range data.X {
		x[2] += float64(i) / 20 // drifts, so that scaling by all rows would show
		data.Offset = append(data.Offset, x[3]/4)
	}
	folds := []psvm.Fold{{Train: span(0, 100), Test: span(100, 160)}, {Train: span(0, 160), Test: span(200, 250)}}
	var done, total int
	tuning := must(psvm.Tune(t.Context(), data, psvm.Search{
		Folds: folds, Scaling: psvm.Clipped, Base: psvm.Params{Tolerance: 1e-7},
		Pairs: []psvm.PairSetting{{Sampling: psvm.Sampling{Count: 30}},
			{Sampling: psvm.Sampling{Sampler: psvm.Random, Count: 80}, Ratio: 0.5}},
		Progress: func(d, n int) { done, total = done+1, n },
	}))
	var want []float64
	for _, fold := range folds {
		train, test := data.Subset(fold.Train), data.Subset(fold.Test)
		scaler := must(psvm.FitScaler(train.X, psvm.Clipped))
		train.X = scaler.Rows(train.X)
		for k, g := range fit(t, train, tuning.Best.Params).Decisions(scaler.Rows(test.X)) {
			want = append(want, g+test.Offset[k])
		}
	}
	if worst := largestDifference(tuning.HeldOut, want); !(worst < 1e-4) ||
		!slices.Equal(tuning.HeldOutRows, append(span(100, 160), span(200, 250)...)) {
		t.Errorf("held-out values are off by %g, for rows %v", worst, tuning.HeldOutRows)
	}
	if len(tuning.Trials) != 22 || done != 44 || total != 44 || tuning.Best.Stage != 2 {
		t.Errorf("%d trials, progress %d of %d, best %+v", len(tuning.Trials), done, total, tuning.Best)
	}
}

func TestAPairSettingMustWinByAStandardError(t *testing.T) {
	data := noisy(90, 2, 2)
	folds := []psvm.Fold{{Train: span(0, 30), Test: span(30, 50)},
		{Train: span(0, 30), Test: span(50, 70)}, {Train: span(0, 30), Test: span(70, 90)}}
	for want, leads := range [][]float64{{0.3, -0.1, -0.1}, {0.02, 0.01, 0.02}} {
		var calls [3]int
		tuning := must(psvm.Tune(t.Context(), data, psvm.Search{
			C: []float64{1}, Gamma: []float64{1}, Folds: folds,
			Pairs: []psvm.PairSetting{{}, {Sampling: psvm.Sampling{Count: 5}}},
			Score: func(rows []int, _ []float64) float64 {
				f := (rows[0] - 30) / 20
				calls[f]++
				if calls[f] == 3 { // the cell, the first setting, then the second
					return float64(f) + leads[f]
				}
				return float64(f)
			},
		}))
		if tuning.Best.Setting != want {
			t.Errorf("with leads %v setting %d won, want %d", leads, tuning.Best.Setting, want)
		}
	}
}

func TestExhaustiveSearchScoresEachCellAsALoneFitWould(t *testing.T) {
	data, sampling := noisy(90, 3, 3), psvm.Sampling{Sampler: psvm.Random, Count: 40}
	data.Role = append(make([]psvm.Role, 80), slices.Repeat([]psvm.Role{psvm.Universum, psvm.Unlabelled}, 5)...)
	folds := data.Folds(2, 1)
	first := func(_ []int, decisions []float64) float64 { return decisions[0] }
	tuning := must(psvm.Tune(t.Context(), data, psvm.Search{
		C: []float64{1, 3, 10}, Gamma: []float64{0.1, 1}, Folds: folds, Exhaustive: true, Score: first, Base: psvm.Params{Tolerance: 1e-7},
		Pairs: []psvm.PairSetting{{Sampling: sampling, C: 0.1}, {Sampling: sampling, C: 2}, {Sampling: psvm.Sampling{Count: 9}}},
	}))
	for _, trial := range tuning.Trials {
		want := fit(t, data.Subset(folds[1].Train), trial.Params).Decision(data.X[folds[1].Test[0]])
		if math.Abs(trial.FoldScores[1]-want) > 1e-4 || trial.Score > tuning.Best.Score+1e-4 {
			t.Errorf("%+v: want %v in the second fold, and no more than the best %v", trial, want, tuning.Best.Score)
		}
	}
	if len(tuning.Trials) != 18 {
		t.Errorf("%d trials, want 18", len(tuning.Trials))
	}
}

func TestTheSecondStageCanAdjustAnySetting(t *testing.T) {
	data := noisy(60, 2, 4)
	for _, merit := range data.Merit {
		data.Privileged = append(data.Privileged, []float64{merit})
	}
	stiffness := func(value float64) psvm.PairSetting {
		return psvm.PairSetting{Adjust: func(p *psvm.Params) { p.Privileged.Stiffness = value }}
	}
	fold := psvm.Fold{Train: span(0, 40), Test: span(40, 60)}
	tuning := must(psvm.Tune(t.Context(), data, psvm.Search{
		Learner: psvm.FitPrivileged, C: []float64{1}, Gamma: []float64{1}, Folds: []psvm.Fold{fold},
		Pairs: []psvm.PairSetting{stiffness(0.5), stiffness(50)},
		Score: func(_ []int, decisions []float64) float64 { return decisions[0] },
	}))
	for k, value := range []float64{1, 0.5, 50} {
		model, _, err := psvm.FitPrivileged(t.Context(), data.Subset(fold.Train),
			psvm.Params{Gamma: 1, Privileged: psvm.PrivilegedParams{Stiffness: value}})
		if err != nil || tuning.Trials[k].Score != model.Decision(data.X[40]) || k > 0 && tuning.Trials[k].Score == tuning.Trials[0].Score {
			t.Errorf("stiffness %v: %+v, %v", value, tuning.Trials[k], err)
		}
	}
}

func TestBadFoldsAreNamed(t *testing.T) {
	data := psvm.Data{X: [][]float64{{0}, {1}, {2}}, Y: []bool{true, true, false}}
	for message, fold := range map[string]psvm.Fold{
		"rows to test on": {Train: []int{0, 2}},
		"row 2 twice":     {Train: []int{0, 2}, Test: []int{2}},
		"row 3, but":      {Train: []int{0, 2}, Test: []int{3}},
		"one class":       {Train: []int{0, 1}, Test: []int{2}},
	} {
		if _, err := psvm.Tune(t.Context(), data, psvm.Search{Folds: []psvm.Fold{fold}}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}

func TestCalibration(t *testing.T) {
	random, truth := rand.New(rand.NewPCG(1, 0)), psvm.Calibration{Slope: 2, Intercept: -1}
	var decisions []float64
	var y, reversed []bool
	for range 20000 {
		f := random.NormFloat64()
		positive := random.Float64() < truth.Probability(f)
		decisions, y, reversed = append(decisions, f), append(y, positive), append(reversed, !positive)
	}
	c := must(psvm.Calibrate(decisions, y))
	if math.Abs(c.Slope-2) > 0.1 || math.Abs(c.Intercept+1) > 0.1 {
		t.Errorf("got %+v, want %+v", c, truth)
	}
	if c := must(psvm.Calibrate(decisions, reversed)); c.Slope <= 0 || c.Slope > 0.01 {
		t.Errorf("reversed labels gave %+v, want a nearly flat rise", c)
	}
	if p := must(psvm.Calibrate([]float64{-1, 1}, []bool{false, true})).Probability(1); math.Abs(p-2.0/3) > 1e-4 {
		t.Errorf("one row of each class gave %v, want 2/3", p)
	}
}
