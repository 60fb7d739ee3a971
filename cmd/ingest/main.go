// Command ingest reads documents and entities in the formats that users have.
package main

import "github.com/citestream/citestream/internal/app/cli"

const description = `Read documents and entities, and pass them on.

Example:

	ingest docs news/ --stdout > documents.jsonl`

func main() {
	var commands struct {
		Entities entitiesCommand `cmd:"" help:"Read entities, and write them to an index or as JSON Lines."`
		Docs     docsCommand     `cmd:"" help:"Read documents and pass them on."`
		Seal     sealCommand     `cmd:"" help:"End an input that was left unfinished in Kafka."`
	}
	cli.Main("ingest", description, &commands)
}
