package psvm_test

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/psvm"
)

func TestModelsAndScalersSurviveJSON(t *testing.T) {
	type bundle struct {
		Model  *psvm.Model
		Scaler *psvm.Scaler
	}
	data := noisy(30, 2, 1)
	saved, read := bundle{fit(t, data, psvm.Params{}), must(psvm.FitScaler(data.X, psvm.Standardised))}, bundle{}
	if err := json.Unmarshal(must(json.Marshal(saved)), &read); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(read.Model.Decisions(read.Scaler.Rows(data.X)), saved.Model.Decisions(saved.Scaler.Rows(data.X))) {
		t.Error("the decision values changed")
	}
	if err := json.Unmarshal([]byte(`{"Model": "?"}`), &read); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v for a damaged model", err)
	}
}

func TestMismatchedLengthsDoNotPanic(t *testing.T) {
	data := noisy(30, 2, 1)
	if _, err := must(psvm.Tune(t.Context(), data, psvm.Search{})).Calibrate(data.Y[:3]); err == nil {
		t.Error("calibrated with three labels for 30 rows")
	}
	if folds := (psvm.Data{X: data.X, Y: data.Y[:3]}).Folds(3, 0); folds != nil {
		t.Errorf("got the folds %v", folds)
	}
	if value := (psvm.Params{}).KernelValue([]float64{1, 2}, []float64{1}); !math.IsNaN(value) {
		t.Errorf("got the kernel value %v", value)
	}
}

func TestOnlyLabelsAndNumbersCountTowardsAccuracy(t *testing.T) {
	if got := psvm.Accuracy([]bool{false, false}, []float64{math.NaN(), -1}); got != 0.5 {
		t.Errorf("got %v with one NaN of two", got)
	}
	data := noisy(30, 2, 1)
	data.Role = append(make([]psvm.Role, 29), psvm.Unlabelled)
	_, err := psvm.Tune(t.Context(), data, psvm.Search{Folds: psvm.Data{X: data.X, Y: data.Y}.Folds(3, 0)})
	if err == nil || !strings.Contains(err.Error(), "row 29, which has no label") {
		t.Errorf("got %v", err)
	}
}

func TestAKernelMatrixMustBeSymmetric(t *testing.T) {
	for corner, refused := range map[float64]bool{0.3: false, float64(float32(0.3)): false, 0.4: true} {
		_, _, _, err := psvm.FitPrecomputed(t.Context(), psvm.Data{X: [][]float64{{1, 0.3}, {corner, 1}}, Y: []bool{true, false}}, psvm.Params{})
		if (err != nil) != refused {
			t.Errorf("0.3 against %v: %v", corner, err)
		}
	}
}

func TestASearchPassesTheSeedToItsLearner(t *testing.T) {
	learner := func(ctx context.Context, data psvm.Data, params psvm.Params) (*psvm.Model, psvm.Report, error) {
		if params.Sampling.Seed != 7 {
			t.Errorf("got the seed %d", params.Sampling.Seed)
		}
		return psvm.FitRanking(ctx, data, params)
	}
	must(psvm.Tune(t.Context(), noisy(30, 2, 1),
		psvm.Search{Learner: learner, Exhaustive: true, Pairs: []psvm.PairSetting{{Sampling: psvm.Sampling{Seed: 7}}}}))
}
