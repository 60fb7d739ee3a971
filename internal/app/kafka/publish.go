package kafka

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/monitor"
)

// linger is how long a document waits so that more can be written in the same request.
const linger = 100 * time.Millisecond

// errOvertaken means that another ingest of the same input wrote its next note first.
var errOvertaken = errors.New("another ingest is publishing under the same --input-name at the same time")

// outgoing is a document or a marker on its way to the topic.
type outgoing struct {
	envelope
	message broker.Message
	// digest is the hash of the input up to and including this document.
	digest []byte
	// waited marks the end of a batch that was closed because BatchWait ran out.
	waited bool
}

// publisher writes documents and markers to the documents topic, and records its progress in the control topic.
type publisher struct {
	cluster *broker.Cluster
	state   *control
	outbox  *broker.Outbox
	metrics *monitor.Metrics
	note    inputNote
	// document is the last document in the outbox. marker is the latest marker, which also ends all earlier batches.
	document outgoing
	marker   envelope
}

// newPublisher continues an input from its last note. metrics may be nil if no document will be published.
func newPublisher(state *control, from inputNote, metrics *monitor.Metrics) *publisher {
	from.Run = rand.Text()
	return &publisher{cluster: state.cluster, state: state, outbox: state.cluster.Outbox(broker.Documents), metrics: metrics, note: from}
}

func (p *publisher) run(ctx context.Context, queue <-chan outgoing) error {
	var due <-chan time.Time
	claimed := p.state.inputs[p.note.Name] != nil
	for {
		select {
		case item, open := <-queue:
			if !open {
				return p.finish(ctx)
			}
			if !claimed {
				if err := p.state.claim(ctx, claimNote{p.note.After.Batch, p.note.Name, hex.EncodeToString(item.digest)}); err != nil {
					return err
				}
				claimed = true
			}
			if err := p.add(ctx, item); err != nil {
				return err
			}
			if due == nil {
				due = time.After(linger)
			}
			if !p.outbox.Full() && !item.waited {
				continue
			}
		case <-due:
		}
		if err := p.flush(ctx); err != nil {
			return err
		}
		due = nil
	}
}

func (p *publisher) add(ctx context.Context, item outgoing) error {
	if !item.Marker {
		p.outbox.Add(item.message)
		p.document = item
		return nil
	}
	if item.waited {
		// Store the earlier documents first. A second run cannot reproduce the wait, so it must not have to resend them.
		if err := p.flush(ctx); err != nil {
			return err
		}
		p.note.Waits++
	}
	p.marker = item.envelope
	return nil
}

// finish flushes the outbox. If the input was interrupted, it also records exactly how many documents were stored.
func (p *publisher) finish(ctx context.Context) error {
	if err := p.flush(ctx); err != nil {
		return err
	}
	if last := p.state.inputs[p.note.Name]; last == nil || last.Run != p.note.Run || last.Stored == p.note.Stored {
		return nil
	}
	return p.writeNote(ctx)
}

func (p *publisher) flush(ctx context.Context) (err error) {
	document, marker := p.document, p.marker
	p.document, p.marker = outgoing{}, envelope{}
	if document.Seq == 0 && !marker.Marker {
		return nil
	}
	if document.Seq > p.note.Sent.Seq {
		p.note.Sent.Seq, p.note.Digest = document.Seq, hex.EncodeToString(document.digest)
	}
	// Sent.Batch is the lowest batch number that the next document may have.
	p.note.Sent.Batch = max(p.note.Sent.Batch, document.Batch)
	if marker.Marker {
		p.note.Sent.Batch = max(p.note.Sent.Batch, marker.Batch+1)
		p.outbox.AddToAll(marker.marker())
	}
	if err := p.writeNote(ctx); err != nil {
		return err
	}
	if err := p.outbox.Flush(ctx); err != nil {
		return err
	}
	if document.Seq > p.note.Stored {
		p.metrics.Documents.Add(float64(document.Seq - p.note.Stored))
		p.note.Stored = document.Seq
	}
	if !marker.End {
		return nil
	}
	p.note.Sent.Batch = marker.Batch
	p.note.Ends, err = p.cluster.Ends(ctx, broker.Documents)
	if err != nil {
		return err
	}
	return p.writeNote(ctx)
}

// writeNote writes the input's next note. It fails if another ingest has written a note with that number first.
func (p *publisher) writeNote(ctx context.Context) error {
	p.note.Number++
	if err := (note{Input: &p.note}).write(ctx, p.cluster); err != nil {
		return err
	}
	if err := p.state.refresh(ctx); err != nil {
		return err
	}
	switch first := p.state.inputs[p.note.Name]; {
	case first != nil && first.Run == p.note.Run && first.Number == p.note.Number:
		return nil
	case first != nil && first.Sealed:
		return sealedError(first)
	}
	return fmt.Errorf("%w, so this one stopped after %d documents and left the topics sound: "+
		"give the rest a new --input-name once the other has finished", errOvertaken, p.note.Stored-p.note.After.Seq)
}

func sealedError(input *inputNote) error {
	return fmt.Errorf("the input named %q was sealed after %d documents, and takes no more: give the rest a new --input-name",
		input.Name, input.Stored-input.After.Seq)
}
