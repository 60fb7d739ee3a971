// Command scorer scores documents and evaluates runs.
package main

import "github.com/citestream/citestream/internal/app/cli"

const description = `Score documents, and evaluate runs by the TREC cutoff sweep.

Example:

	scorer eval --judgments judgments.tsv central.run.gz`

func main() {
	var commands struct {
		Run     runCommand     `cmd:"" help:"Score a stream of documents into a run file."`
		Eval    evalCommand    `cmd:"" help:"Evaluate runs against judgments by the cutoff sweep."`
		Convert convertCommand `cmd:"" help:"Convert runs and judgments between KBA's layouts and trec_eval's."`
		Claims  claimsCommand  `cmd:"" help:"Compare sentences with articles, and find their sources."`

		Extract extractCommand `cmd:"" group:"On Kafka:" help:"Turn documents into candidates, as one of any number of workers."`
		Rank    rankCommand    `cmd:"" group:"On Kafka:" help:"Turn candidates into scores, as one of any number of workers."`
		Collect collectCommand `cmd:"" group:"On Kafka:" help:"Write the scores topic as a run file."`
	}
	cli.Main("scorer", description, &commands)
}
