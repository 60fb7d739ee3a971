package job

import (
	"context"

	"github.com/citestream/citestream/internal/app/cli"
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
	resolver := trec.NewResolver(judgments)
	_, err := stream.Map(ctx, paths, options, func(doc *stream.Document) *stream.Document { return doc }, func(doc *stream.Document) error {
		progress.Add(1)
		judged := len(resolver.Observe(doc.StreamID, doc.ID, doc.URL)) > 0
		if onDocument == nil {
			return nil
		}
		return onDocument(doc, judged)
	})
	if err != nil {
		return nil, err
	}
	return resolver.Resolve(options.OnProblem)
}
