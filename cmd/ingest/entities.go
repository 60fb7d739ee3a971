package main

import (
	"context"
	"io"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/index"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
)

type entitiesCommand struct {
	Paths  []string `arg:"" name:"path" sep:"none" help:"Files, folders, index folders, or - for standard input."`
	Index  string   `placeholder:"DIR" xor:"output" required:"" help:"Write a bleve index to this folder, in place of an earlier one."`
	Stdout bool     `xor:"output" required:"" help:"Write the entities to standard output as JSON Lines."`
	cli.EntityReadFlags
	cli.Problems
}

func (*entitiesCommand) Help() string {
	return `Entities come as JSON Lines, JSON, CSV, a list of titles or URLs, or a TREC topics file. A MediaWiki XML dump
among them gives their profiles; alone, it gives all its articles.

Examples:

	ingest entities watchlist.txt --wiki-fetch --stdout > entities.jsonl
	ingest entities topics.json enwiki-pages-articles.xml.bz2 --index entities.index`
}

func (c *entitiesCommand) Run(ctx context.Context) error {
	defer c.LogSummary(ctx)
	list, err := c.Load(ctx, c.Paths, c.Handler(ctx))
	if err != nil {
		return err
	}
	if c.Stdout {
		return atomicfile.Write("-", func(w io.Writer) error { return entities.WriteJSONLines(w, list) })
	}
	return index.Write(ctx, c.Index, list, extract.ProfileTerms)
}
