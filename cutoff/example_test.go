package cutoff_test

import (
	"fmt"
	"log"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/trec"
)

func ExampleEvaluate() {
	const (
		first  = "1330000000-00000000000000000000000000000001"
		second = "1330000060-00000000000000000000000000000002"
	)
	judgments := []trec.Judgment{
		{StreamID: first, Entity: "http://en.wikipedia.org/wiki/OPEC", Level: trec.Central},
		{StreamID: second, Entity: "http://en.wikipedia.org/wiki/OPEC", Level: trec.Neutral},
	}
	rows := []trec.Row{
		{StreamID: first, Entity: "OPEC", Confidence: 820, Level: trec.Central},
		{StreamID: second, Entity: "OPEC", Confidence: 240, Level: trec.Central},
	}
	settings := cutoff.Defaults()
	settings.RequirePositives = 1
	result, err := cutoff.Evaluate(rows, judgments, settings)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("best F %.2f at cutoff %d; F %.2f at 0\n", result.Macro.F, result.Macro.Cutoff, result.At(0).Macro.F)
	// Output: best F 1.00 at cutoff 250; F 0.67 at 0
}
