package cutoff

import (
	"testing"

	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/trec"
)

// BenchmarkBaseline2014 is the work of `scorer eval` at step 1, files included.
func BenchmarkBaseline2014(b *testing.B) {
	settings := Defaults()
	settings.Step = 1
	for b.Loop() {
		judgments, err := trec.JudgmentReader{}.Read([]string{testbed.Shared(b, "kba/2014/judgments.after-cutoff.tsv")})
		if err != nil {
			b.Fatal(err)
		}
		run, err := trec.ReadRun(testbed.Shared(b, "kba/runs/2014-baseline.gz"), nil)
		if err != nil {
			b.Fatal(err)
		}
		if _, err := Evaluate(run.Rows, judgments, settings); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkRanking2014(b *testing.B) {
	judgments, judgmentsErr := trec.JudgmentReader{}.Read([]string{testbed.Shared(b, "kba/2014/judgments.after-cutoff.tsv")})
	run, runErr := trec.ReadRun(testbed.Shared(b, "kba/runs/2014-baseline.gz"), nil)
	if judgmentsErr != nil || runErr != nil {
		b.Fatal(judgmentsErr, runErr)
	}
	for b.Loop() {
		if _, err := EvaluateRanking(run, judgments, Defaults(), 5, 10, 20); err != nil {
			b.Fatal(err)
		}
	}
}
