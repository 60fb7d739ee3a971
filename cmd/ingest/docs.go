package main

import (
	"context"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/kafka"
	"github.com/citestream/citestream/internal/app/kafka/kafkajob"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/stream"
)

type docsCommand struct {
	Paths  []string `arg:"" name:"path" sep:"none" help:"Files or folders of documents, or - for standard input."`
	Stdout bool     `xor:"destination" help:"Write the documents to standard output as JSON Lines."`
	Out    string   `xor:"destination" placeholder:"DIR" help:"Write the documents to hour folders in DIR. Run again, it goes on from the last finished hour."`

	// Judgments is not read from the environment, where the variable may be meant for another command.
	Judgments []string `env:"-" sep:"none" placeholder:"FILE" help:"With --entities, also pass on the documents that these judge. May repeat."`

	cli.JudgmentFlags
	cli.DocumentFlags
	cli.EntityFlags
	cli.Problems

	Batch batching.Batching    `group:"Kafka" enum:"auto,all,hour" default:"auto" help:"Have rank sort all documents by time, or only each hour's: ${enum}. Auto is hour for hour folders."`
	Kafka kafkajob.IngestFlags `embed:""`
}

func (*docsCommand) Help() string {
	return `Reads JSON Lines, JSON, CSV, TSV, RSS, Atom, WARC, WET and StreamCorpus, plain or compressed. With --entities,
only the documents that name one of them are passed on.

Examples:

	ingest docs news/ --stdout > documents.jsonl
	ingest docs news/ --brokers localhost:9092
	ingest docs corpus/ --gpg-key trec.key --entities topics.json --out kept/`
}

func (c *docsCommand) Run(ctx context.Context) error {
	opts, err := c.Options(c.Handler(ctx))
	if err != nil {
		return err
	}
	defer c.LogSummary(ctx)
	switch {
	case len(c.Kafka.Brokers) > 0 && (c.Stdout || c.Out != ""):
		return cli.Usagef("give only one of --brokers (or CITESTREAM_BROKERS), --stdout and --out")
	case len(c.Kafka.Brokers) > 0:
		return c.publish(ctx, opts)
	case c.Stdout:
		return c.print(ctx, opts)
	case c.Out != "":
		return c.writeHours(ctx, opts)
	}
	return cli.Usagef("say where the documents go: --stdout or --out DIR, or --brokers HOST:PORT")
}

func (c *docsCommand) publish(ctx context.Context, opts stream.Options) error {
	keep, _, err := c.entityFilter(ctx, opts)
	if err != nil {
		return err
	}
	return c.Kafka.Publish(ctx, kafka.Ingest{Paths: c.Paths, ReadOptions: batching.ReadOptions{Options: opts, Batching: c.Batch}, Keep: keep})
}

func (c *docsCommand) print(ctx context.Context, opts stream.Options) error {
	keep, _, err := c.entityFilter(ctx, opts)
	if err != nil {
		return err
	}
	out, err := atomicfile.Create("-")
	if err != nil {
		return err
	}
	progress := cli.StartProgress(ctx, "reading documents")
	encode := func(doc *stream.Document) []byte {
		if !keep(doc) {
			return nil
		}
		return append(doc.AppendJSON(nil), '\n')
	}
	summary, err := stream.Map(ctx, c.Paths, opts, encode, func(line []byte) error {
		progress.Add(1)
		_, err := out.Write(line)
		return err
	})
	progress.Stop()
	// Flush even after a failure, so that the output ends with a whole line.
	if flushErr := out.Commit(); err == nil {
		err = flushErr
	}
	if err == nil {
		zerolog.Ctx(ctx).Info().Int("files", summary.Files).Int("documents", summary.Documents).Msg("read the documents")
	}
	return err
}
