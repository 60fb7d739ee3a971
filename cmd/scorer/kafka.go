package main

import (
	"context"

	"github.com/citestream/citestream/internal/app/kafka/kafkajob"
)

type extractCommand struct {
	kafkajob.WorkerFlags `embed:""`
}

func (*extractCommand) Help() string {
	return `Reads the documents topic, and writes a candidate for each entity that a document names. Start as many workers
as there are partitions. A changed entity file is picked up without a restart.

Example:

	scorer extract --brokers localhost:9092 --entities entities.jsonl`
}

func (c *extractCommand) Run(ctx context.Context) error { return c.Extract(ctx) }

type rankCommand struct {
	kafkajob.RankFlags `embed:""`
}

func (*rankCommand) Help() string {
	return `Reads the candidates topic, and writes JSON to the scores topic. Start as many workers as there are partitions.
A changed model or entity file is picked up without a restart.

Example:

	scorer rank --brokers localhost:9092 --entities entities.jsonl --model central.model`
}

func (c *rankCommand) Run(ctx context.Context) error { return c.Rank(ctx) }

type collectCommand struct {
	kafkajob.CollectFlags `embed:""`
}

func (*collectCommand) Help() string {
	return `Waits until the workers have scored all of ingest's input, and writes the run file that scorer run would.

Example:

	scorer collect --brokers localhost:9092 --since 2012-01-01 --out central.run.gz`
}

func (c *collectCommand) Run(ctx context.Context) error { return c.Collect(ctx) }
