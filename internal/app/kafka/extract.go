package kafka

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/stream"
)

// extract decodes a message of the documents topic, and returns the document and a record for each of its candidates.
// For a marker it returns no document, and one record that passes the marker on.
func (w *Watchlist) extract(m broker.Message) (*stream.Document, []record, error) {
	e, err := unwrap(m)
	if err != nil {
		return nil, nil, err
	}
	e.Upstream, e.Published, e.Entities = m.Partition, m.Time.UnixMilli(), w.ID
	if e.Marker {
		return nil, []record{{Envelope: e}}, nil
	}
	doc, err := stream.Options{}.DecodeJSON(m.Value)
	if err != nil {
		return nil, nil, err
	}
	candidates := w.Extract(doc)
	// Rank recognises a repeat by its not sorting after the previous candidate, so the order must be fixed.
	slices.SortFunc(candidates, func(a, b filter.Candidate) int { return strings.Compare(a.Entity, b.Entity) })
	records := make([]record, len(candidates))
	for i := range candidates {
		e.First = i == 0
		records[i] = record{Envelope: e, Candidate: &candidates[i]}
	}
	return doc, records, nil
}

// Extract turns documents into candidates.
func (w *Worker) Extract(ctx context.Context, c *broker.Cluster) error {
	var rejected atomic.Int64
	start := func(_ context.Context, assignment broker.Assignment) (broker.Handler, error) {
		return &extractor{w, assignment.Partition, c.Outbox(broker.Candidates), w.deadLetters(c, broker.Documents, &rejected)}, nil
	}
	return w.consume(ctx, c, broker.Group{Topic: broker.Documents, Start: start},
		func(ctx context.Context, state *control) (bool, error) { return state.allExtracted(ctx) })
}

// extractor works on one partition of the documents topic. It has no state.
type extractor struct {
	*Worker
	partition   int
	candidates  *broker.Outbox
	deadLetters deadLetterWriter
}

func (x *extractor) Handle(ctx context.Context, messages []broker.Message, lag int64) (bool, error) {
	watch := x.Watchlist.Current()
	var marker envelope
	for _, m := range messages {
		doc, records, err := watch.extract(m)
		switch {
		case err != nil:
			err = x.deadLetters.add(ctx, m, err)
		case doc != nil:
			err = x.publish(ctx, records)
			x.Metrics.Documents.Inc()
			x.Metrics.Delay(m.Time)
		case records[0].Envelope.Batch >= marker.Batch: // a marker also ends all earlier batches, so only the latest is sent
			marker = records[0].Envelope
		}
		if err != nil {
			return false, err
		}
	}
	if marker.Marker {
		x.candidates.AddToAll(marker.marker())
	}
	if err := x.candidates.Flush(ctx); err != nil {
		return false, err
	}
	x.Metrics.SetPartition(x.partition, lag, 0)
	return marker.End, x.deadLetters.Flush(ctx)
}

func (x *extractor) publish(ctx context.Context, records []record) error {
	for _, r := range records {
		m, err := r.message()
		if err != nil {
			return err
		}
		x.Metrics.Candidates.Inc()
		x.candidates.Add(m)
		if x.candidates.Full() {
			if err := x.candidates.Flush(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *extractor) Save(_ context.Context, next int64) (int64, error) { return next, nil }

func (x *extractor) Close() { x.Metrics.DropPartition(x.partition) }
