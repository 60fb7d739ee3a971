package batching

import (
	"context"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/stream"
)

// Batching says when a batch closes. Order inside a batch does not matter, and
// on input in order of time every Batching gives the same observations.
type Batching string

const (
	// BatchAuto is BatchHour for hour folders, else BatchAll.
	BatchAuto Batching = "auto"
	// BatchAll makes the whole input one batch.
	BatchAll Batching = "all"
	// BatchHour closes a batch with each hour folder, or in other input when
	// the documents' hour advances.
	BatchHour Batching = "hour"
)

// ReadOptions say how Read reads. The zero value stops at the first bad record.
type ReadOptions struct {
	stream.Options
	Batching Batching
	// BatchMemory is the number of bytes of a batch to keep in memory; see NewBatch.
	BatchMemory int
	// CountsOnly gives observations only their burst statistics, as observe.Timeline does. It is for a caller that shows no
	// story or event, and whose model does not compare documents with earlier ones.
	CountsOnly bool
	// OnDocument, if set, sees every document in the input's order.
	OnDocument func(*stream.Document)
	// OnNamed, if set, is called after OnDocument for each document that names a watched entity.
	OnNamed func(*stream.Document)
}

// Counts account for every record that was read.
type Counts struct {
	stream.Summary
	// Late documents came after their hour's batch had closed. They are processed.
	Late int `json:"late"`
	// Stray documents were dated far ahead of those around them. They are processed.
	Stray int `json:"stray,omitempty"`
	// Named counts the documents that name a watched entity, and Candidates the pairs of such a document and
	// entity.
	Named      int `json:"named"`
	Candidates int `json:"candidates"`
	// Duplicates counts the candidates that were dropped because their stream id and entity had been seen
	// before.
	Duplicates int `json:"duplicates"`
}

// Read extracts and observes the documents in paths, on all cores, and passes
// the observations to emit in chunks that it may keep. Its memory does not
// grow with the input.
func Read(ctx context.Context, w *filter.Watchlist, paths []string, opts ReadOptions, emit func([]filter.Observation) error,
) (Counts, error) {
	type extracted struct {
		doc        *stream.Document
		candidates []filter.Candidate
	}
	var counts Counts
	var observer filter.Observer
	clock, batch := opts.Batching.Clock(paths), NewBatch(opts.BatchMemory)
	defer batch.Reset()
	if opts.CountsOnly {
		batch.timelines = timelines{}
	}
	closeBatch := func() error {
		duplicates, err := batch.Close(ctx, &observer, emit)
		counts.Duplicates += duplicates
		return err
	}
	summary, err := stream.Map(ctx, paths, opts.Options,
		func(doc *stream.Document) extracted { return extracted{doc, w.Extract(doc)} },
		func(e extracted) error {
			if clock.Count(ctx, e.doc, &counts) {
				if err := closeBatch(); err != nil {
					return err
				}
			}
			if opts.OnDocument != nil {
				opts.OnDocument(e.doc)
			}
			if opts.OnNamed != nil && len(e.candidates) > 0 {
				opts.OnNamed(e.doc)
			}
			counts.Named += min(len(e.candidates), 1)
			counts.Candidates += len(e.candidates)
			return batch.addAll(e.candidates)
		})
	counts.Summary = summary
	if err == nil {
		err = closeBatch()
	}
	return counts, err
}
