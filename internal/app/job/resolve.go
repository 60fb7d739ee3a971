package job

import (
	"context"
	"fmt"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/resolver"
	"github.com/citestream/citestream/internal/corpus"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// ResolveJudgments reads the documents, and replaces the user's own document ids in the judgments by stream ids. It
// passes each document to onDocument, which may be nil.
func ResolveJudgments(ctx context.Context, judgments []trec.Judgment, paths []string, options stream.Options,
	onDocument func(doc *stream.Document, judged bool) error,
) ([]trec.Judgment, error) {
	progress := cli.StartProgress(ctx, "reading documents")
	defer progress.Stop()
	judgedIDs := resolver.New(judgments)
	_, err := stream.Map(ctx, paths, options, func(doc *stream.Document) *stream.Document { return doc }, func(doc *stream.Document) error {
		progress.Add(1)
		judged := len(judgedIDs.Observe(doc.StreamID, doc.ID, doc.URL)) > 0
		if onDocument == nil {
			return nil
		}
		return onDocument(doc, judged)
	})
	if err != nil {
		return nil, err
	}
	return judgedIDs.Resolve(refuseUnkept(paths, options.OnProblem))
}

// Handler is Problems.Handler, except that it stops at a judged document that a selection may have left out.
func (f *InputFlags) Handler(ctx context.Context) input.Handler {
	return refuseUnkept(f.Docs, f.Problems.Handler(ctx))
}

// refuseUnkept does not let a judgment be skipped whose document may have been dropped for naming no entity. Skipping
// it would hide a miss.
func refuseUnkept(paths []string, onProblem input.Handler) input.Handler {
	return func(p *input.Problem) error {
		for _, path := range paths {
			if p.Reason == "unknown document" && corpus.MayLackJudged(path) {
				return fmt.Errorf("%s has only the documents that name an entity, and lacks a judged one, which may be a miss; "+
					"give the whole input, or select again with ingest docs --judgments (%w)", path, p.Err)
			}
		}
		return onProblem.Report(p.File, p.Line, p.Reason, p.Err)
	}
}
