// Command pipeline runs all stages in one process.
package main

import (
	_ "time/tzdata" // so that TZ works in a container without a database of time zones

	"github.com/citestream/citestream/internal/app/cli"
)

const description = `Find the documents worth citing for each entity.

Example:

	pipeline run`

func main() {
	var commands struct {
		Run    runCommand    `cmd:"" help:"Train, score and evaluate in one go."`
		Watch  watchCommand  `cmd:"" help:"Watch live feeds, and serve a page to review what they bring."`
		Review reviewCommand `cmd:"" help:"Serve that page over the results of a run."`
	}
	cli.Main("pipeline", description, &commands)
}
