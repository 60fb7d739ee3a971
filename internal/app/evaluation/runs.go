// Package evaluation sets evaluated runs side by side, for the terminal, JSON,
// CSV and the report.
package evaluation

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/trec"
)

// Run is a named result. Its JSON form is an entry of `scorer eval --json`.
type Run struct {
	Name string `json:"run"`
	// Label is the name as tables show it; see Set.ShortenNames.
	Label string `json:"label"`
	// Scaling is set for a run whose scores were not confidences.
	Scaling *trec.Scaling      `json:"scaling,omitempty"`
	Ranking *cutoff.RankResult `json:"ranking,omitempty"`
	// Intervals is nil until Set.Resample.
	Intervals        *cutoff.Intervals `json:"intervals,omitempty"`
	CalibrationError float64           `json:"calibration_error"`
	// Chosen is the outcome of a cutoff that was fixed beforehand, if any.
	Chosen *cutoff.Point `json:"at_cutoff,omitempty"`
	*cutoff.Result
}

// DefaultDepths are the depths k of P@k and nDCG@k.
var DefaultDepths = []int{5, 10, 20}

// Evaluate sweeps the cutoff over a run, and measures its rankings at those depths.
func Evaluate(name string, run *trec.Run, judgments []trec.Judgment, settings cutoff.Settings, depths []int) (*Run, error) {
	// The ranking measures and the cutoff sweep only read their arguments, so they can run concurrently.
	ranking := sync.OnceValues(func() (*cutoff.RankResult, error) { return cutoff.EvaluateRanking(run, judgments, settings, depths...) })
	go func() { _, _ = ranking() }()
	result, err := cutoff.Evaluate(run.Rows, judgments, settings)
	if err != nil {
		return nil, err
	}
	result.Warnings = nil
	for _, mistake := range result.Mistakes {
		result.Warnings = append(result.Warnings, cli.Advise(mistake))
	}
	evaluated := &Run{Name: name, Label: name, Scaling: run.Scaling, Result: result, CalibrationError: result.CalibrationError()}
	evaluated.Ranking, err = ranking()
	return evaluated, err
}

// Remarks returns the footnotes to the run's figures: how its scores were scaled, and which entities have no rows.
func (r *Run) Remarks() (remarks []string) {
	if r.Scaling != nil {
		remarks = append(remarks, ScalingRemark(r.Scaling))
	}
	// An entity with positives but no rows often has an id that is spelled differently in the judgments.
	var absent []string
	for _, e := range r.Entities {
		if len(e.Pairs) > 0 && !e.Pairs[0].InRun {
			absent = append(absent, e.ID)
		}
	}
	if len(absent) > 0 {
		remarks = append(remarks, fmt.Sprintf("no row counts for %d of the entities with positives, such as %s", len(absent), absent[0]))
	}
	return remarks
}

// Choose records the outcome of a cutoff that was fixed beforehand, such as the
// one that a model recommends.
func (r *Run) Choose(cutoff int) { r.Chosen = new(r.At(cutoff)) }

// Set is one or more runs that were evaluated with the same judgments and
// settings. Its JSON form is the output of `scorer eval --json`.
type Set struct {
	Runs []*Run `json:"runs"`
	// Comparisons set the first run against each of the others, after Resample.
	Comparisons []Comparison `json:"comparisons,omitempty"`
	// BestFirst means that the runs have no order of their own; see SortByF.
	BestFirst bool `json:"-"`

	bootstrap *cutoff.Bootstrap
}

// SortByF puts the runs in falling order of their best macro F.
func (s *Set) SortByF() {
	s.BestFirst = true
	slices.SortStableFunc(s.Runs, func(a, b *Run) int { return cmp.Compare(b.Macro.F, a.Macro.F) })
}

// ByMicroF returns the set as it is under micro averages: if it is BestFirst,
// another run may lead, and the others are compared with that one.
func (s *Set) ByMicroF() (*Set, error) {
	sorted := &Set{Runs: slices.Clone(s.Runs), BestFirst: true, bootstrap: s.bootstrap}
	slices.SortStableFunc(sorted.Runs, func(a, b *Run) int { return cmp.Compare(b.Micro.F, a.Micro.F) })
	if !s.BestFirst || slices.Equal(sorted.Runs, s.Runs) {
		return s, nil
	}
	if s.bootstrap == nil {
		return sorted, nil
	}
	return sorted, sorted.compare()
}

// MacroWarning is empty unless most entities have no positives, which leaves the macro averages near 0.
func (s *Set) MacroWarning() string { return MacroWarning(s.Runs[0].Result) }

// MacroWarning is Set.MacroWarning for one result.
func MacroWarning(result *cutoff.Result) string {
	entities, without := result.Entities, 0
	for _, e := range entities {
		if e.Positives == 0 {
			without++
		}
	}
	if 2*without <= len(entities) {
		return ""
	}
	return fmt.Sprintf("%d of the %d entities have no positives and score 0 in the macro averages, so read the micro ones",
		without, len(entities))
}

// Comparison is a run's lead over a baseline.
type Comparison struct {
	Run      string `json:"run"`
	Baseline string `json:"baseline"`
	cutoff.Comparison
}

// Resample fills in the intervals and the comparisons.
func (s *Set) Resample(bootstrap cutoff.Bootstrap) error {
	s.bootstrap = &bootstrap
	for _, run := range s.Runs {
		run.Intervals = new(bootstrap.Intervals(run.Result))
	}
	return s.compare()
}

func (s *Set) compare() error {
	s.Comparisons = nil
	first := s.Runs[0]
	for _, run := range s.Runs[1:] {
		comparison, err := s.bootstrap.Compare(first.Result, run.Result)
		if err != nil {
			return fmt.Errorf("cannot compare %s with %s: %w", first.Name, run.Name, err)
		}
		s.Comparisons = append(s.Comparisons, Comparison{first.Name, run.Name, comparison})
	}
	return nil
}

// VerdictRule states the test behind Verdict.
const VerdictRule = "The paired bootstrap over documents decides: a lead whose 95% interval holds 0 is a tie."

// Signed formats a difference. One that rounds to 0 gets no sign.
func Signed(x float64) string {
	text := fmt.Sprintf("%+.3f", x)
	if text[1:] == "0.000" {
		return text[1:]
	}
	return text
}

// Verdict returns "better", "worse" or "tie" for a difference, by VerdictRule.
func Verdict(d cutoff.Difference) string {
	// An end that is printed as 0.000 counts as 0, so that the verdict agrees with the figures beside it.
	const printedAsZero = 0.0005
	switch {
	case d.Low >= printedAsZero:
		return "better"
	case d.High <= -printedAsZero:
		return "worse"
	}
	return "tie"
}

// PValue formats a test's p-value, which may be undefined.
func PValue(test *cutoff.TTest) string {
	switch {
	case test == nil:
		return "n/a"
	case test.P < 0.0001:
		return "<0.0001"
	}
	return fmt.Sprintf("%.4f", test.P)
}

// ScalingRemark says in words how a run's scores became confidences.
func ScalingRemark(s *trec.Scaling) string {
	method := "linearly"
	if s.Probabilities {
		method = "as probabilities"
	}
	return fmt.Sprintf("the scores, from %.6g to %.6g, were scaled %s to confidences from 1 to %d",
		s.Lowest, s.Highest, method, trec.MaxConfidence)
}
