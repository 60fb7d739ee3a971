// Package evaluation sets evaluated runs side by side, for the terminal, JSON,
// CSV and the report.
package evaluation

import (
	"fmt"

	"github.com/citestream/citestream/cutoff"
)

// Run is a named result. Its JSON form is an entry of `scorer eval --json`.
type Run struct {
	Name string `json:"run"`
	// Intervals is nil until Set.Resample.
	Intervals        *cutoff.Intervals `json:"intervals,omitempty"`
	CalibrationError float64           `json:"calibration_error"`
	// Chosen is the outcome of a cutoff that was fixed beforehand, if any.
	Chosen *cutoff.Point `json:"at_cutoff,omitempty"`
	*cutoff.Result
}

// NewRun names a result.
func NewRun(name string, result *cutoff.Result) *Run {
	return &Run{Name: name, Result: result, CalibrationError: result.CalibrationError()}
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
}

// Comparison is a run's lead over a baseline.
type Comparison struct {
	Run      string `json:"run"`
	Baseline string `json:"baseline"`
	cutoff.Comparison
}

// Resample fills in the intervals and the comparisons.
func (s *Set) Resample(bootstrap cutoff.Bootstrap) error {
	s.Comparisons = nil
	first := s.Runs[0]
	for _, run := range s.Runs {
		run.Intervals = new(bootstrap.Intervals(run.Result))
	}
	for _, run := range s.Runs[1:] {
		comparison, err := bootstrap.Compare(first.Result, run.Result)
		if err != nil {
			return fmt.Errorf("cannot compare %s with %s: %w", first.Name, run.Name, err)
		}
		s.Comparisons = append(s.Comparisons, Comparison{first.Name, run.Name, comparison})
	}
	return nil
}

// Verdict reads a difference in one word. A lead inside its interval is a tie.
func Verdict(d cutoff.Difference) string {
	switch {
	case d.Contains(0):
		return "tie"
	case d.Low > 0:
		return "better"
	}
	return "worse"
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
