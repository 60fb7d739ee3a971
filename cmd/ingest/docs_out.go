package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/resolver"
	"github.com/citestream/citestream/internal/corpus"
	"github.com/citestream/citestream/internal/index"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/stream"
)

// entityFilter returns a function that keeps the documents that name one of --entities or are judged, or all documents
// without that flag. criterion identifies the entities and the judgments, so that a resumed run can tell that they are the same.
func (c *docsCommand) entityFilter(
	ctx context.Context, opts stream.Options,
) (keep func(*stream.Document) bool, criterion string, err error) {
	if len(c.Entities) == 0 {
		return func(*stream.Document) bool { return true }, "", nil
	}
	list, err := c.Load(ctx, c.Entities, opts.OnProblem)
	if err != nil {
		return nil, "", err
	}
	summary, err := index.Summarise(list)
	if err != nil {
		return nil, "", err
	}
	matcher := names.NewMatcher(list)
	isNamed := func(doc *stream.Document) bool { return matcher.NamesIn(doc.Language, doc.Title, doc.Text) }
	if len(c.Judgments) == 0 {
		return isNamed, summary.Digest, nil
	}
	judgments, err := c.ReadJudgments(c.Judgments, opts.OnProblem)
	if err != nil {
		return nil, "", err
	}
	var judged []string
	for _, judgment := range judgments {
		judged = append(judged, judgment.StreamID)
	}
	slices.Sort(judged)
	judgedIDs := resolver.New(judgments)
	keep = func(doc *stream.Document) bool {
		return len(judgedIDs.Observe(doc.StreamID, doc.ID, doc.URL)) > 0 || isNamed(doc)
	}
	return keep, fmt.Sprint(summary.Digest, slices.Compact(judged)), nil
}

func (c *docsCommand) writeHours(ctx context.Context, opts stream.Options) error {
	keep, criterion, err := c.entityFilter(ctx, opts)
	if err != nil {
		return err
	}
	progress := cli.StartProgress(ctx, "reading files")
	result, err := corpus.Select(ctx, c.Paths, opts, corpus.Selection{
		Dir: c.Out, Keep: keep, Criterion: criterion, KeepsJudged: len(c.Entities) == 0 || len(c.Judgments) > 0, OnProgress: progress.Set,
	})
	progress.Stop()
	log := zerolog.Ctx(ctx)
	if err != nil {
		if result.Files > 0 && ctx.Err() != nil {
			log.Info().Msg("the same command goes on from the last finished hour")
		}
		return err
	}
	log.Info().Int("files", result.Files).Int("files_done_before", result.FilesDoneBefore).
		Int("documents", result.Documents).Int("kept", result.Kept).Str("out", c.Out).Msg("wrote the hour folders")
	if result.Kept == 0 && result.FilesDoneBefore == 0 {
		log.Warn().Msg("no document names any of the entities; check their names and aliases")
	}
	return nil
}
