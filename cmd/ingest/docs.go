package main

import (
	"context"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/atomicfile"
	"github.com/citestream/citestream/internal/cli"
	"github.com/citestream/citestream/stream"
)

type docsCommand struct {
	Paths  []string `arg:"" name:"path" help:"Files or folders of documents, or - for standard input."`
	Stdout bool     `xor:"destination" help:"Write the documents to standard output as JSON Lines."`

	cli.DocumentFlags
	cli.Problems
}

func (*docsCommand) Help() string {
	return `Example:

	ingest docs news/ --stdout > documents.jsonl`
}

func (c *docsCommand) Run(ctx context.Context) error {
	opts, err := c.Options(c.Handler(ctx))
	if err != nil {
		return err
	}
	defer c.LogSummary(ctx)
	if c.Stdout {
		return c.print(ctx, opts)
	}
	return cli.Usagef("say where the documents go: --stdout")
}

func (c *docsCommand) print(ctx context.Context, opts stream.Options) error {
	out, err := atomicfile.Create("-")
	if err != nil {
		return err
	}
	progress := cli.StartProgress(ctx, "reading documents")
	encode := func(doc *stream.Document) []byte { return append(doc.AppendJSON(nil), '\n') }
	summary, err := stream.Map(ctx, c.Paths, opts, encode, func(line []byte) error {
		progress.Add(1)
		_, err := out.Write(line)
		return err
	})
	progress.Stop()
	// Even after a failure, so that the output ends with a whole line.
	if flushErr := out.Commit(); err == nil {
		err = flushErr
	}
	if err == nil {
		zerolog.Ctx(ctx).Info().Int("files", summary.Files).Int("documents", summary.Documents).
			Int("without_text", summary.NotText).Msg("read the documents")
	}
	return err
}
