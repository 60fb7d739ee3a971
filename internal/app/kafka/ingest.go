package kafka

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/monitor"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/stream"
)

// queueLength is how many documents may wait between reading and publishing. Each can be 16 MiB.
const queueLength = 16

// quietIngest is how long another ingest of the same input must have written no note before it is taken for dead.
const quietIngest = 2 * time.Second

// drainTimeout is how long an interrupted ingest goes on publishing the documents that it has already read.
const drainTimeout = 5 * time.Second

var errOtherInput = errors.New("other documents, or these in other batches")

// Ingest publishes documents. Run again with the same input, it publishes only
// what is missing.
type Ingest struct {
	Paths []string
	batching.ReadOptions
	// Name identifies this input within the topic prefix. An input with a new name is appended after the earlier ones.
	Name string
	// Speed, if above 0, makes the documents' times pass that many times faster than real time.
	Speed float64
	// BatchWait, if above 0, is the longest that an hour's batch waits for more documents from a pipe before it is
	// closed.
	BatchWait time.Duration
	// Keep, if set, chooses the documents to publish. It is called concurrently.
	Keep    func(*stream.Document) bool
	Metrics *monitor.Metrics
}

// Run publishes the input to its end. The result counts the records read and the late and stray documents, but no
// candidates.
func (in Ingest) Run(ctx context.Context, c *broker.Cluster) (batching.Counts, error) {
	state, err := readSettledControl(ctx, c)
	if err != nil {
		return batching.Counts{}, err
	}
	if in.Speed > 0 && in.Batching == batching.BatchAuto {
		in.Batching = batching.BatchHour // in one batch, nothing would be scored until the replay ends
	}
	counts, err := in.publish(ctx, state)
	switch {
	case errors.Is(err, stream.ErrNoDocuments) && state.last == nil && len(state.claims) == 0:
		// Publish an end all the same, or workers with --until-end would wait for ever.
		return counts, errors.Join(err, seal(ctx, state, state.nextInput(emptyInput)))
	case errors.Is(err, errOvertaken) && !slices.Contains(in.Paths, input.Stdin) && !slices.ContainsFunc(in.Paths, isPipe):
		return in.publishAgain(ctx, state, counts, err)
	}
	return counts, err
}

// publishAgain retries after another ingest has written a note for the same input. That ingest may have published these
// same files, or may be a killed predecessor whose last note arrived late. If it is still at work, publishAgain gives
// up and returns overtakenErr.
func (in Ingest) publishAgain(ctx context.Context, state *control, first batching.Counts, overtakenErr error) (batching.Counts, error) {
	if other := state.inputs[in.Name]; !other.ended() {
		if err := cmp.Or(sleep(ctx, quietIngest), state.refresh(ctx)); err != nil {
			return first, err
		}
		if state.inputs[in.Name] != other {
			return first, overtakenErr
		}
	}
	if see := in.OnDocument; see != nil {
		seen := 0
		in.OnDocument = func(doc *stream.Document) {
			seen++
			if seen > first.Documents {
				see(doc)
			}
		}
	}
	counts, err := in.publish(ctx, state)
	if errors.Is(err, errOtherInput) {
		err = overtakenErr
	}
	return counts, err
}

func (in Ingest) publish(ctx context.Context, state *control) (batching.Counts, error) {
	before, err := in.earlierRun(state)
	if err != nil {
		return batching.Counts{}, err
	}
	c, queue := state.cluster, make(chan outgoing, queueLength)
	out := newPublisher(state, before, in.Metrics)
	reading, stop := context.WithCancel(ctx)
	defer stop()
	var group errgroup.Group
	group.Go(func() error {
		defer stop()
		writing, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTimeout, cancel) })()
		return out.run(writing, queue)
	})
	numbers := &sequencer{
		Ingest: in, prefix: c.Prefix(), before: before, queue: queue, hash: sha256.New(),
		clock: in.Batching.Clock(in.Paths), replay: replayClock{speed: in.Speed},
	}
	counts, err := numbers.read(reading)
	close(queue)
	if writeErr := group.Wait(); writeErr != nil {
		return counts, writeErr
	}
	if err == nil {
		zerolog.Ctx(ctx).Info().Int("documents", counts.Documents).Int("late", counts.Late).Int("stray", counts.Stray).
			Int64("published", out.note.Stored-before.Stored).Int64("published_before", before.Stored-before.After.Seq).
			Int64("batches", out.note.Sent.Batch-before.After.Batch).Msg("the input is in " + c.Name(broker.Documents))
	}
	return counts, err
}

// earlierRun returns how far this input has been published, or where it starts.
func (in Ingest) earlierRun(state *control) (inputNote, error) {
	if err := state.checkInputs(); err != nil {
		return inputNote{}, err
	}
	switch earlier := state.inputs[in.Name]; {
	case earlier != nil && earlier.Sealed:
		return inputNote{}, sealedError(earlier)
	case earlier != nil:
		return *earlier, nil
	case state.last != nil && !state.last.ended():
		return inputNote{}, fmt.Errorf("the input named %q is not all in %s yet: finish that ingest first, "+
			"or end it where it is with 'ingest seal'", state.last.Name, state.cluster.Name(broker.Documents))
	}
	return state.nextInput(in.Name), nil
}

// sequencer numbers the documents and their batches, and queues them for the publisher. If an earlier run has published
// part of the input, it checks that this input starts with the same documents, and skips those.
type sequencer struct {
	Ingest
	prefix string
	// before is how far an earlier run got with this input.
	before inputNote
	queue  chan<- outgoing
	clock  *batching.Clock
	// hash covers the documents so far and their batch numbers, and now is the latest document's number.
	hash hash.Hash
	now  sequenceNumber
	// unchecked holds messages back until the digest shows that the input is the same as the earlier run's.
	unchecked []outgoing
	replay    replayClock
	// waits counts the batches that were closed because BatchWait ran out.
	waits int64

	// busy is held while a document is handled, so the timer of BatchWait can act only while the input is idle.
	busy sync.Mutex
	// open is whether the current batch has documents. waitedTicks counts the timer's ticks for which it has waited.
	open        bool
	waitedTicks int
}

// encoded is a document with its JSON, and the hash of that JSON.
type encoded struct {
	doc  *stream.Document
	json []byte // nil if the document is not kept
	sum  [sha256.Size]byte
}

func (n *sequencer) read(ctx context.Context) (counts batching.Counts, err error) {
	progress := cli.StartProgress(ctx, "publishing documents")
	defer progress.Stop()
	n.waits = n.before.Waits
	n.now = sequenceNumber{n.before.After.Seq, n.before.After.Batch + 1 + n.waits}
	waiting, stopWaiting := context.WithCancel(ctx)
	var timer sync.WaitGroup
	timer.Go(func() { n.closeWaitingBatches(waiting) })
	summary, err := stream.Map(ctx, n.Paths, n.Options, n.encode, func(e encoded) error {
		progress.Add(1)
		return n.take(ctx, e, &counts)
	})
	n.busy.Lock() // so that no marker is half sent
	stopWaiting()
	n.busy.Unlock()
	timer.Wait()
	counts.Summary = summary
	switch {
	case err != nil:
		return counts, err
	case n.now.Seq < n.before.Sent.Seq:
		return counts, n.mismatchError()
	case n.before.ended():
		return counts, nil
	}
	return counts, n.send(ctx, outgoing{envelope: envelope{Batch: max(n.now.Batch, n.before.Sent.Batch), Marker: true, End: true}})
}

func (n *sequencer) take(ctx context.Context, e encoded, counts *batching.Counts) error {
	n.busy.Lock()
	defer n.busy.Unlock()
	if n.OnDocument != nil {
		n.OnDocument(e.doc)
	}
	late, stray := counts.Late, counts.Stray
	closes := n.clock.Count(ctx, e.doc, counts)
	n.Metrics.Late.Add(float64(counts.Late - late))
	n.Metrics.Stray.Add(float64(counts.Stray - stray))
	if counts.Stray > stray {
		n.replay.restart()
	}
	if err := n.advance(ctx, closes); err != nil || e.json == nil {
		return err
	}
	return n.add(ctx, e)
}

func (n *sequencer) encode(doc *stream.Document) encoded {
	if n.Keep != nil && !n.Keep(doc) {
		return encoded{doc: doc}
	}
	json := doc.AppendJSON(nil)
	return encoded{doc, json, sha256.Sum256(json)}
}

// advance starts the next batch if closes is set, and sends the finished batch's marker unless an earlier run has done
// so.
func (n *sequencer) advance(ctx context.Context, closes bool) error {
	if !closes {
		return nil
	}
	n.now.Batch++
	n.open, n.waitedTicks = false, 0
	if n.now.Seq < n.before.Stored || n.before.ended() {
		return nil
	}
	return n.send(ctx, outgoing{envelope: envelope{Batch: n.now.Batch - 1, Marker: true}})
}

func (n *sequencer) add(ctx context.Context, e encoded) error {
	n.now.Seq++
	n.open = n.now.Seq >= n.before.Sent.Seq && !n.before.ended()
	// Batches that a wait closed are left out of the digest, because their timing differs from run to run.
	n.hash.Write(binary.BigEndian.AppendUint64(e.sum[:], uint64(n.now.Batch-n.waits)))
	digest := n.hash.Sum(nil)
	switch sent := n.before.Sent; {
	case n.now.Seq == sent.Seq && hex.EncodeToString(digest) != n.before.Digest,
		n.now.Seq > sent.Seq && (n.before.ended() || n.now.Batch < sent.Batch):
		return n.mismatchError()
	case n.now.Seq <= n.before.Stored:
		return nil
	}
	if n.Speed > 0 && n.now.Seq > n.before.Sent.Seq {
		if err := sleep(ctx, n.replay.wait(e.doc.Time)); err != nil {
			return err
		}
	}
	header := envelope{Batch: n.now.Batch, Seq: n.now.Seq}
	return n.send(ctx, outgoing{envelope: header, message: header.wrap(e.doc.StreamID, e.json), digest: digest})
}

// mismatchError explains that the topics hold another input under this name.
func (n *sequencer) mismatchError() error {
	first := ""
	if !n.before.ended() {
		first = "end the unfinished input with 'ingest seal' and "
	}
	return fmt.Errorf("the topics of the prefix %q hold %w: "+
		"to add this input after them, %sgive it a new --input-name; for a separate run, use a new --topic-prefix",
		n.prefix, errOtherInput, first)
}

func (n *sequencer) send(ctx context.Context, item outgoing) error {
	n.unchecked = append(n.unchecked, item)
	if n.now.Seq < n.before.Sent.Seq {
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
