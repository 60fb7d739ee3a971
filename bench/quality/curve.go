package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/trec"
)

type curveCommand struct {
	dataFlag
	Seeds int    `default:"10" help:"How many draws of judgments to average over."`
	Plot  string `default:"docs/images/learning-curve.svg" help:"The chart to write."`
}

var (
	curveSizes    = []int{20, 50, 200, 1000}
	curveLearners = []filter.Learner{filter.SVM, filter.PSVM, filter.SelfTrainingSVM}
)

func (c *curveCommand) Run(ctx context.Context) error {
	b, err := reuters.load(ctx, c.Data)
	if err != nil {
		return err
	}
	cells := []string{"Learner", "Scenario"}
	for _, size := range curveSizes {
		cells = append(cells, fmt.Sprint(size, " judgments"))
	}
	heading(cells...)
	lines := map[filter.Scenario][]any{} // names and points, as plotutil takes them
	for _, learner := range curveLearners {
		bySize, err := b.learningCurve(ctx, learner, c.Seeds)
		if err != nil {
			return err
		}
		for _, scenario := range scenarios {
			cells = []string{string(learner), string(scenario)}
			var points plotter.XYs
			for i, size := range curveSizes {
				mean, deviation := stat.MeanStdDev(bySize[i][scenario], nil)
				cells, points = append(cells, fmt.Sprintf("%.3f ± %.3f", mean, deviation)), append(points, plotter.XY{X: float64(size), Y: mean})
			}
			row(cells...)
			lines[scenario] = append(lines[scenario], string(learner), points)
		}
	}
	return atomicfile.Write(c.Plot, func(w io.Writer) error { return drawCurves(w, lines) })
}

// learningCurve returns each seed's test F for each of curveSizes. All learners
// get the same draws.
func (b *benchmark) learningCurve(ctx context.Context, learner filter.Learner, seeds int) ([]map[filter.Scenario][]float64, error) {
	var curve []map[filter.Scenario][]float64
	for _, size := range curveSizes {
		values := map[filter.Scenario][]float64{}
		for seed := range seeds {
			known := slices.DeleteFunc(slices.Clone(b.judgments), func(j trec.Judgment) bool {
				at, _ := trec.StreamTime(j.StreamID)
				return !at.Before(b.testStart)
			})
			rand.New(rand.NewPCG(uint64(seed), 0)).Shuffle(len(known), func(i, j int) { known[i], known[j] = known[j], known[i] })
			models, err := filter.Train(ctx, b.watch, b.observations, known[:size],
				filter.TrainOptions{Until: b.testStart, Learner: learner}, scenarios...)
			if err != nil {
				return nil, err
			}
			r, err := b.run(ctx, fixed(models...), b.testPeriod())
			if err != nil {
				return nil, err
			}
			for _, scenario := range scenarios {
				f, err := b.figures(r, scenario)
				if err != nil {
					return nil, err
				}
				values[scenario] = append(values[scenario], f.f)
			}
		}
		curve = append(curve, values)
	}
	return curve, nil
}

func drawCurves(w io.Writer, lines map[filter.Scenario][]any) error {
	var ticks plot.ConstantTicks
	for _, size := range curveSizes {
		ticks = append(ticks, plot.Tick{Value: float64(size), Label: fmt.Sprint(size)})
	}
	image := vgsvg.New(22*vg.Centimeter, 8*vg.Centimeter)
	tiles := draw.Tiles{Rows: 1, Cols: len(scenarios)}
	for i, scenario := range scenarios {
		chart := plot.New()
		chart.Title.Text, chart.X.Label.Text, chart.Y.Label.Text = string(scenario), "judgments", "macro F"
		chart.X.Scale, chart.X.Tick.Marker = plot.LogScale{}, ticks
		if err := plotutil.AddLinePoints(chart, lines[scenario]...); err != nil {
			return err
		}
		chart.Draw(tiles.At(draw.New(image), i, 0))
	}
	_, err := image.WriteTo(w)
	return err
}
