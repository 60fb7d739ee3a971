package main

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/internal/plumbing/input"
)

type claimsCommand struct {
	File              string   `arg:"" optional:"" help:"JSON Lines with an entity and a text, or - for standard input. Without it, the articles' sentences that need a citation."`
	Docs              []string `sep:"none" placeholder:"PATH" help:"The documents in which to look for sources: a file, a folder, or - for standard input. May repeat."`
	Sources           int      `default:"3" placeholder:"N" help:"The most sources to give for a claim."`
	cli.EncoderFlags  `embed:""`
	cli.EntityFlags   `embed:""`
	cli.DocumentFlags `embed:""`
	cli.Problems      `embed:""`
}

func (*claimsCommand) Help() string {
	return `Says for each sentence whether the entity's article tells it already, which section it would go in, and which
documents may support it.

Examples:

	echo '{"entity": "OPEC", "text": "Angola left in 2024."}' | scorer claims --entities entities.jsonl -
	scorer claims --entities watchlist.txt --wiki-fetch --docs news/ > leads.jsonl`
}

func (c *claimsCommand) Run(ctx context.Context) error {
	const maxSources = 100
	defer c.LogSummary(ctx)
	paths := slices.Concat(c.Docs, c.Entities, []string{c.File})
	if first := slices.Index(paths, input.Stdin); first >= 0 && slices.Contains(paths[first+1:], input.Stdin) {
		return cli.Usagef("only one of the file, --docs and --entities can be standard input")
	}
	if c.Sources < 1 || c.Sources > maxSources {
		return cli.Usagef("--sources must be from 1 to %d", maxSources)
	}
	options, err := c.Options(c.Handler(ctx))
	if err != nil {
		return err
	}
	check := job.ClaimCheck{Docs: c.Docs, DocOptions: options, Sources: c.Sources}
	check.Entities, err = c.Index(ctx, c.Handler(ctx))
	if err != nil {
		return err
	}
	defer check.Entities.Close()
	var lines io.ReadCloser
	if c.File != "" {
		lines, err = input.Open(c.File)
		if err != nil {
			return err
		}
		defer lines.Close()
	}
	check.Checker, err = c.Checker(ctx)
	if err != nil {
		return err
	}
	return check.Run(ctx, lines, os.Stdout)
}
