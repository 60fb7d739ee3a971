package evaluation

import (
	"strings"
	"testing"

	"github.com/citestream/citestream/cutoff"
)

func TestShortenNames(t *testing.T) {
	const long = "experiment-with-many-settings-of-2012"
	for paths, want := range map[string]string{
		"/data/runs/a.run":                          "a.run",
		"x/old/c.run.gz x/new/c.run.gz":             "old/c.run.gz new/c.run.gz",
		"a.run a.run":                               "a.run a.run",
		long + "-c1.run.gz " + long + "-c16.run.gz": "c1 c16",
		long + "-a/c.run " + long + "-b/c.run":      "a b",
		long + ".run b.gz":                          "experiment-wit…s-of-2012.run b.gz",
	} {
		set := &Set{}
		for _, path := range strings.Fields(paths) {
			set.Runs = append(set.Runs, &Run{Name: path})
		}
		set.ShortenNames()
		var labels []string
		for _, run := range set.Runs {
			labels = append(labels, run.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%s: got %s, want %s", paths, got, want)
		}
	}
}

func TestZeroHasNoSign(t *testing.T) {
	for x, want := range map[float64]string{-0.0004: "0.000", 0.0004: "0.000", -0.0006: "-0.001", 0.25: "+0.250"} {
		if got := Signed(x); got != want {
			t.Errorf("%v: got %s, want %s", x, got, want)
		}
	}
}

func TestTheVerdictAgreesWithThePrintedInterval(t *testing.T) {
	for interval, want := range map[cutoff.Interval]string{
		{Low: -0.021, High: -0.0002}: "tie", {Low: -0.021, High: -0.001}: "worse", {Low: 0.001, High: 0.02}: "better", {}: "tie",
	} {
		if got := Verdict(cutoff.Difference{Interval: interval}); got != want {
			t.Errorf("%v: got %s, want %s", interval, got, want)
		}
	}
}
