package psvm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/citestream/citestream/psvm"
)

func ExampleFit() {
	data := psvm.Data{
		X: [][]float64{{-1, 0}, {-1, 1}, {1, 0}, {1, 1}},
		Y: []bool{false, false, true, true},
		// The labels say nothing of the second feature. This pair does.
		Pairs: []psvm.Pair{{Preferred: 3, Other: 2}},
	}
	model, report, err := psvm.Fit(context.Background(), data, psvm.Params{Kernel: psvm.Linear, C: 10})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Stop)
	fmt.Printf("%.1f\n", model.Decisions(data.X))
	// Output:
	// converged
	// [-2.0 -1.0 1.0 2.0]
}

// A frozen model f₀ is corrected near one new judgment, and left alone elsewhere.
func ExampleFit_refinement() {
	f0 := func(x []float64) float64 { return x[0] }
	judged := []float64{2}
	data := psvm.Data{X: [][]float64{judged}, Y: []bool{false}, Offset: []float64{f0(judged)}}
	g, _, err := psvm.Fit(context.Background(), data, psvm.Params{C: 10, NoBias: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, x := range [][]float64{{2}, {8}} {
		fmt.Printf("f(%v) = %.1f\n", x[0], f0(x)+g.Decision(x))
	}
	// Output:
	// f(2) = -1.0
	// f(8) = 8.0
}

func ExampleTune() {
	// Rows on a line, in four ranks of which the upper two are positive.
	var data psvm.Data
	for i := range 120 {
		data.X = append(data.X, []float64{float64(i)})
		data.Rank = append(data.Rank, i/30)
		data.Y = append(data.Y, i >= 60)
	}
	orders := []psvm.Order{{Preferred: 3, Other: 2}, {Preferred: 1, Other: 0}}
	ctx := context.Background()
	tuning, err := psvm.Tune(ctx, data, psvm.Search{
		Scaling: psvm.Standardised,
		Pairs: []psvm.PairSetting{
			{Sampling: psvm.Sampling{Sampler: psvm.TwoLayer, Count: 20, Orders: orders}},
			{Sampling: psvm.Sampling{Sampler: psvm.Random, Count: 100, Orders: orders}, Ratio: 0.5},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	scaler, err := psvm.FitScaler(data.X, psvm.Standardised)
	if err != nil {
		log.Fatal(err)
	}
	data.X = scaler.Rows(data.X)
	model, _, err := psvm.Fit(ctx, data, tuning.Best.Params)
	if err != nil {
		log.Fatal(err)
	}
	calibration, err := tuning.Calibrate(data.Y)
	if err != nil {
		log.Fatal(err)
	}
	for _, x := range []float64{20, 100} {
		probability := calibration.Probability(model.Decision(scaler.Append(nil, []float64{x})))
		fmt.Println(x, probability > 0.5)
	}
	// Output:
	// 20 false
	// 100 true
}
