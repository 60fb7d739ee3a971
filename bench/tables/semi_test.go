package main

import (
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/psvm/semi"
)

func TestSelfTrainingWithTenLabels(t *testing.T) {
	e := experiment{data: testbed.Shared(t, "svm"), seed: 1, labels: 10, labelDraws: 20}
	for set, floor := range map[string]float64{"optdigits_5v8": 0.985, "g50c": 0.93} {
		accuracies, err := e.semiAccuracies(t.Context(), set, semi.SelfTraining{}.Fit)
		if mean := stat.Mean(accuracies, nil); err != nil || mean < floor {
			t.Errorf("%s: accuracy %.4f, want at least %v; %v", set, mean, floor, err)
		}
	}
}
