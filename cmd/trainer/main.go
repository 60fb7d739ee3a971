// Command trainer fits models.
package main

import "github.com/citestream/citestream/internal/app/cli"

const description = `Fit models.

Example:

	trainer fit --docs news/ --entities entities.jsonl --judgments judgments.tsv ` +
	`--train-until 2012-01-01 --scenario central --out central.model`

func main() {
	var commands struct {
		Fit      fitCommand      `cmd:"" help:"Fit a model to judged documents."`
		Compare  compareCommand  `cmd:"" help:"Compare the PSVM paper's learners on judged documents, as in its Table 7."`
		Features featuresCommand `cmd:"" help:"Write every candidate's features as a table, for other learners."`
		Table    tableCommand    `cmd:"" help:"Train and apply models on LIBSVM-format and CSV files."`
	}
	cli.Main("trainer", description, &commands)
}
