package report

import (
	"fmt"
	"html/template"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	plotpalette "gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/internal/app/evaluation"
	"github.com/citestream/citestream/trec"
)

// palette is from Okabe and Ito's colours for colour-blind readers.
var palette = []color.NRGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff},
	{0xcc, 0x79, 0xa7, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0xd5, 0x5e, 0x00, 0xff},
}

// These colours are visible on both a light and a dark page.
var (
	gridColour  = color.NRGBA{0x80, 0x80, 0x80, 0x60}
	guideColour = color.Gray{0x88}
)

// lineStyle is how a run looks in the charts and the legend.
type lineStyle struct {
	colour color.NRGBA
	// stroke is the CSS border style for the legend, and dashes is the matching pattern for the chart.
	stroke string
	dashes []vg.Length
}

// styleOf gives every run a style of its own. Past the palette, the lines are
// dashed or dotted, and the hue turns by the golden angle, which never repeats.
func styleOf(run int) lineStyle {
	if run < len(palette) {
		return lineStyle{colour: palette[run], stroke: "solid"}
	}
	const goldenAngle = 0.381966 // of a turn
	_, hue := math.Modf(float64(run) * goldenAngle)
	style := lineStyle{stroke: "dashed", dashes: []vg.Length{5, 2}}
	style.colour = color.NRGBAModel.Convert(plotpalette.HSVA{H: hue, S: 0.75, V: 0.75, A: 1}).(color.NRGBA)
	if run/len(palette)%2 == 0 {
		style.stroke, style.dashes = "dotted", []vg.Length{1.5, 2}
	}
	return style
}

// CSS sets the variables that the style sheet draws a run's key with.
func (s lineStyle) CSS() template.CSS {
	return template.CSS(fmt.Sprintf("--run: #%02x%02x%02x; --stroke: %s", s.colour.R, s.colour.G, s.colour.B, s.stroke))
}

type chart struct {
	Title, Caption string
	SVG            template.HTML
}

// series is a run's line, and the points to mark on it.
type series struct{ line, marks plotter.XYs }

// figure describes a chart. Its y axis runs from 0 to 1.
type figure struct {
	title, caption string
	xLabel         string
	xMax           float64
	// guide is a dashed line to compare with, or nil.
	guide plotter.XYs
	of    func(*evaluation.Run) series
}

func (a average) charts(runs []runView) ([]chart, error) {
	const top = trec.MaxConfidence
	f := a.sweep(func(s cutoff.Score) float64 { return s.F }, false)
	precision := a.sweep(func(s cutoff.Score) float64 { return s.P }, false)
	recall := a.sweep(func(s cutoff.Score) float64 { return s.R }, false)
	utility := a.sweep(func(s cutoff.Score) float64 { return s.SU }, true)
	acceptNothing := plotter.XYs{{Y: 1.0 / 3}, {X: top, Y: 1.0 / 3}}
	diagonal := plotter.XYs{{}, {X: top, Y: 1}}
	curveNote := pick(a, "An entity with nothing accepted has precision 0.", "The dot marks the best F.")
	figures := []figure{
		{"F", "The dot marks the best F.", "cutoff", top, nil, f},
		{"Precision", "It is 0 where nothing is accepted.", "cutoff", top, nil, precision},
		{"Recall", "A positive without a row is always missed.", "cutoff", top, nil, recall},
		{"Scaled utility", "Accepting nothing earns the dashed ⅓.", "cutoff", top, acceptNothing, utility},
		{"Precision against recall", curveNote, "recall", 1, nil, a.precisionRecall},
		{"Calibration", "The share of positives in each tenth of the rows.", "mean confidence", top, diagonal, calibration},
	}
	charts := make([]chart, len(figures))
	for i, f := range figures {
		svg, err := f.draw(runs)
		if err != nil {
			return nil, err
		}
		charts[i] = chart{f.title, f.caption, svg}
	}
	return charts, nil
}

// sweep returns a function that plots a measure against the cutoff. It marks the cutoff of the best F or, with markSU, of the best SU.
func (a average) sweep(measure func(cutoff.Score) float64, markSU bool) func(*evaluation.Run) series {
	return func(run *evaluation.Run) (s series) {
		best := pick(a, run.Macro, run.Micro)
		if markSU {
			best.Cutoff = best.SUCutoff
		}
		for _, point := range run.Curve {
			xy := plotter.XY{X: float64(point.Cutoff), Y: measure(pick(a, point.Macro, point.Micro))}
			s.line = append(s.line, xy)
			if point.Cutoff == best.Cutoff {
				s.marks = plotter.XYs{xy}
			}
		}
		return s
	}
}

// precisionRecall takes finer steps than the usual sweep, for a smooth curve.
func (a average) precisionRecall(run *evaluation.Run) (s series) {
	const maxStep = 10
	for at := 0; at < trec.MaxConfidence; at += min(run.Settings.Step, maxStep) {
		if point := run.At(at); point.TP+point.FP > 0 {
			score := pick(a, point.Macro, point.Micro)
			s.line = append(s.line, plotter.XY{X: score.R, Y: score.P})
		}
	}
	best := pick(a, run.Macro, run.Micro)
	s.marks = plotter.XYs{{X: best.R, Y: best.P}}
	return s
}

func calibration(run *evaluation.Run) (s series) {
	if run.Coverage.Rows.Evaluated == 0 {
		return s
	}
	means, shares := run.Calibration()
	for bin := range means {
		// Clamp to the axes, because a mark that rounding has pushed outside them would not be drawn.
		s.line = append(s.line, plotter.XY{X: min(means[bin], 1) * trec.MaxConfidence, Y: min(shares[bin], 1)})
	}
	s.marks = s.line
	return s
}

func (f figure) draw(runs []runView) (template.HTML, error) {
	p := plot.New()
	p.BackgroundColor = nil
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = gridColour, gridColour
	p.Add(grid)
	if f.guide != nil {
		p.Add(&plotter.Line{XYs: f.guide, LineStyle: draw.LineStyle{Color: guideColour, Width: 0.8, Dashes: []vg.Length{3, 3}}})
	}
	for i := len(runs) - 1; i >= 0; i-- { // the main run on top
		s, colour := f.of(runs[i].Run), runs[i].Style.colour
		style := draw.LineStyle{Color: colour, Width: 1.6, Dashes: runs[i].Style.dashes}
		p.Add(&plotter.Line{XYs: s.line, LineStyle: style},
			&plotter.Scatter{XYs: s.marks, GlyphStyle: draw.GlyphStyle{Color: colour, Radius: 2.8, Shape: draw.CircleGlyph{}}})
	}
	p.X.Label.Text = f.xLabel
	setAxis(&p.X, f.xMax)
	setAxis(&p.Y, 1)

	const width, height = 260, 190 // in points
	canvas := vgsvg.New(width, height)
	p.Draw(draw.Crop(draw.New(canvas), 1, -2, 2, -2))
	var text strings.Builder
	if _, err := canvas.WriteTo(&text); err != nil {
		return "", err
	}
	// The drawing holds only numbers and this file's labels, so it is safe as HTML.
	_, svg, _ := strings.Cut(text.String(), "<svg")
	return template.HTML(`<svg role="img" aria-label="` + f.title + `"` + svg), nil
}

func setAxis(axis *plot.Axis, top float64) {
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 9}
	axis.Min, axis.Max, axis.Padding = 0, top, 0
	axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans, sans
	axis.Label.Padding = 3
	axis.Color, axis.Tick.Color, axis.Tick.Length = gridColour, gridColour, 4
	var ticks plot.ConstantTicks
	const steps = 5
	for i := range steps + 1 {
		value := top * float64(i) / steps
		ticks = append(ticks, plot.Tick{Value: value, Label: fmt.Sprint(value)})
	}
	axis.Tick.Marker = ticks
}
