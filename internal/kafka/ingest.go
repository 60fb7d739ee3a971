package kafka

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/cli"
	"github.com/citestream/citestream/internal/kafka/broker"
	"github.com/citestream/citestream/internal/kafka/monitor"
	"github.com/citestream/citestream/stream"
)

// linger is how long a document waits for others to be written with.
const linger = 100 * time.Millisecond

// Ingest publishes documents. Run again with the same input, it publishes only
// what is missing.
type Ingest struct {
	Paths []string
	filter.ReadOptions
	// Name tells the inputs of one prefix apart. A new one follows the earlier ones.
	Name string
	// Speed, if above 0, makes the documents' times pass that many times faster than real time.
	Speed float64
	// Keep, if set, chooses the documents to publish. It is called concurrently.
	Keep    func(*stream.Document) bool
	Metrics *monitor.Metrics
}

// outgoing is a document or a marker on its way to the topic.
type outgoing struct {
	envelope
	message broker.Message
	// digest covers the input up to and including a document.
	digest []byte
}

// Run reads the input to its end. It counts records and late documents.
func (in Ingest) Run(ctx context.Context, c *broker.Cluster) (filter.Counts, error) {
	state, err := readControl(ctx, c)
	if err != nil {
		return filter.Counts{}, err
	}
	before, err := in.earlierRun(state)
	if err != nil {
		return filter.Counts{}, err
	}
	if in.Speed > 0 && in.Batching == filter.BatchAuto {
		in.Batching = filter.BatchHour // or nothing would be scored before the end
	}
	queue := make(chan outgoing, 64)
	out := &publisher{cluster: c, state: state, outbox: c.Outbox(broker.Documents), metrics: in.Metrics, note: before}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	var group errgroup.Group
	group.Go(func() error {
		defer stop()
		// What has been read is still written after an interruption, for a while.
		writing, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(5*time.Second, cancel) })()
		return out.run(writing, queue)
	})
	numbers := &numbering{Ingest: in, prefix: c.Prefix(), before: before, queue: queue, hash: sha256.New(), clock: in.Batching.Clock(in.Paths)}
	counts, err := numbers.read(reading)
	close(queue)
	if writeErr := group.Wait(); writeErr != nil {
		return counts, writeErr
	}
	if err == nil {
		zerolog.Ctx(ctx).Info().Int("documents", counts.Documents).Int("late", counts.Late).Int64("published", out.note.Stored-before.Stored).
			Int64("published_before", before.Stored-before.After.Seq).Int64("batches", out.note.Sent.Batch-before.After.Batch).
			Msg("the input is in " + c.Name(broker.Documents))
	}
	return counts, err
}

// earlierRun returns how far this input has been published, or where it starts.
func (in Ingest) earlierRun(state *control) (inputNote, error) {
	switch {
	case state.inputs[in.Name] != nil:
		return *state.inputs[in.Name], nil
	case state.last == nil:
		return inputNote{Name: in.Name}, nil
	case !state.last.ended():
		return inputNote{}, fmt.Errorf("the input named %q is not all in %s yet: finish that ingest first, or use a new --topic-prefix", state.last.Name, state.cluster.Name(broker.Documents))
	}
	end := state.last.Sent
	return inputNote{Name: in.Name, After: end, Stored: end.Seq, Sent: end}, nil
}

// numbering gives each document its place, and checks it against an earlier run.
type numbering struct {
	Ingest
	prefix string
	before inputNote
	queue  chan<- outgoing
	clock  *filter.Clock
	hash   hash.Hash
	now    place
	// unchecked waits until the input is known to be the earlier run's.
	unchecked []outgoing
	// A replay shows the document time replayFrom at the real time replayAt.
	replayFrom, replayAt time.Time
}

type encoded struct {
	doc  *stream.Document
	json []byte // nil if the document is not kept
	sum  [sha256.Size]byte
}

func (n *numbering) read(ctx context.Context) (counts filter.Counts, err error) {
	progress := cli.StartProgress(ctx, "publishing documents")
	defer progress.Stop()
	n.now = place{n.before.After.Seq, n.before.After.Batch + 1}
	counts.Summary, err = stream.Map(ctx, n.Paths, n.Options, n.encode, func(e encoded) error {
		if progress.Add(1); n.OnDocument != nil {
			n.OnDocument(e.doc)
		}
		closes, late := n.clock.Tick(e.doc)
		if late {
			counts.Late++
		}
		if err := n.advance(ctx, closes); err != nil || e.json == nil {
			return err
		}
		return n.add(ctx, e)
	})
	switch {
	case err != nil:
		return counts, err
	case n.now.Seq < n.before.Sent.Seq:
		return counts, n.differs()
	case n.before.ended():
		return counts, nil
	}
	return counts, n.send(ctx, outgoing{envelope: envelope{Batch: max(n.now.Batch, n.before.Sent.Batch), Marker: true, End: true}})
}

func (n *numbering) encode(doc *stream.Document) encoded {
	if n.Keep != nil && !n.Keep(doc) {
		return encoded{doc: doc}
	}
	json := doc.AppendJSON(nil)
	return encoded{doc, json, sha256.Sum256(json)}
}

func (n *numbering) advance(ctx context.Context, closes bool) error {
	if !closes {
		return nil
	}
	n.now.Batch++
	if n.now.Seq < n.before.Stored || n.before.ended() {
		return nil
	}
	return n.send(ctx, outgoing{envelope: envelope{Batch: n.now.Batch - 1, Marker: true}})
}

func (n *numbering) add(ctx context.Context, e encoded) error {
	n.now.Seq++
	n.hash.Write(binary.BigEndian.AppendUint64(e.sum[:], uint64(n.now.Batch)))
	digest := n.hash.Sum(nil)
	switch sent := n.before.Sent; {
	case n.now.Seq == sent.Seq && hex.EncodeToString(digest) != n.before.Digest,
		n.now.Seq > sent.Seq && (n.before.ended() || n.now.Batch < sent.Batch):
		return n.differs()
	case n.now.Seq <= n.before.Stored:
		return nil
	}
	if err := n.pace(ctx, e.doc.Time); err != nil {
		return err
	}
	header := envelope{Batch: n.now.Batch, Seq: n.now.Seq}
	return n.send(ctx, outgoing{header, header.wrap(e.doc.StreamID, e.json), digest})
}

func (n *numbering) differs() error {
	return fmt.Errorf("the topics of the prefix %q hold other documents, or these in other batches: "+
		"to add this input after them, give it a new --input-name; for a separate run, use a new --topic-prefix", n.prefix)
}

func (n *numbering) pace(ctx context.Context, at time.Time) error {
	if n.Speed <= 0 || n.now.Seq <= n.before.Sent.Seq {
		return nil
	}
	if n.replayAt.IsZero() {
		n.replayFrom, n.replayAt = at, time.Now()
	}
	wait := min(float64(at.Sub(n.replayFrom))/n.Speed, 1<<62)
	return sleep(ctx, time.Until(n.replayAt.Add(time.Duration(wait))))
}

func (n *numbering) send(ctx context.Context, item outgoing) error {
	if n.unchecked = append(n.unchecked, item); n.now.Seq < n.before.Sent.Seq {
		return nil
	}
	for _, item := range n.unchecked {
		select {
		case n.queue <- item:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	n.unchecked = slices.Delete(n.unchecked, 0, len(n.unchecked))
	return nil
}

// publisher writes while the input is being read.
type publisher struct {
	cluster *broker.Cluster
	state   *control
	outbox  *broker.Outbox
	metrics *monitor.Metrics
	note    inputNote
	// document is the last in the outbox, and marker the latest, which stands for the earlier ones.
	document outgoing
	marker   envelope
}

func (p *publisher) run(ctx context.Context, queue <-chan outgoing) error {
	var due <-chan time.Time
	claimed := p.state.inputs[p.note.Name] != nil
	for {
		select {
		case item, open := <-queue:
			if !open {
				return p.flush(ctx)
			}
			if !claimed {
				if err := p.state.claim(ctx, claimNote{p.note.After.Batch, p.note.Name, hex.EncodeToString(item.digest)}); err != nil {
					return err
				}
				claimed = true
			}
			if item.Marker {
				p.marker = item.envelope
			} else {
				p.outbox.Add(item.message)
				p.document = item
			}
			if due == nil {
				due = time.After(linger)
			}
			if !p.outbox.Full() {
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

func (p *publisher) flush(ctx context.Context) (err error) {
	document, marker := p.document, p.marker
	if p.document, p.marker = (outgoing{}), (envelope{}); document.Seq == 0 && !marker.Marker {
		return nil
	}
	if document.Seq > p.note.Sent.Seq {
		p.note.Sent.Seq, p.note.Digest = document.Seq, hex.EncodeToString(document.digest)
	}
	// Sent.Batch is the least batch that a further document may have.
	p.note.Sent.Batch = max(p.note.Sent.Batch, document.Batch)
	if marker.Marker {
		p.note.Sent.Batch = max(p.note.Sent.Batch, marker.Batch+1)
		p.outbox.AddToAll(marker.marker())
	}
	if err := (note{Input: &p.note}).write(ctx, p.cluster); err != nil {
		return err
	}
	if err := p.outbox.Flush(ctx); err != nil {
		return err
	}
	p.metrics.Documents.Add(float64(max(document.Seq-p.note.Stored, 0)))
	if p.note.Stored = max(p.note.Stored, document.Seq); !marker.End {
		return nil
	}
	p.note.Sent.Batch = marker.Batch
	if p.note.Ends, err = p.cluster.Ends(ctx, broker.Documents); err != nil {
		return err
	}
	if err := (note{Input: &p.note}).write(ctx, p.cluster); err != nil {
		return err
	}
	return p.confirm(ctx)
}

// confirm fails if an ingest of the same name, whose input began alike but went on otherwise, ran beside this one.
func (p *publisher) confirm(ctx context.Context) error {
	if err := p.state.refresh(ctx); err != nil {
		return err
	}
	if stored := p.state.inputs[p.note.Name]; !stored.ended() || stored.Digest != p.note.Digest {
		return fmt.Errorf("another ingest published other documents under the same --input-name at the same time, "+
			"so some in %s may get no score: ingest again under a new --topic-prefix", p.cluster.Name(broker.Documents))
	}
	return nil
}
