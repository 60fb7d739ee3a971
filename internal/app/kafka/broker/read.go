package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"
	kafkago "github.com/segmentio/kafka-go"
)

const (
	// fetchBytes is how many compressed bytes one fetch asks for. A broker still sends a single message that is larger.
	fetchBytes = 512 << 10
	fetchWait  = 500 * time.Millisecond
	// readBytes is about how many decompressed bytes one call of Next returns. Each message counts messageOverhead
	// more.
	readBytes       = 1 << 20
	messageOverhead = 128
	// maxRecordBytes is the largest message that is read whole. Of a larger one, only the first oversizeStart bytes are
	// kept.
	maxRecordBytes = maxMessageBytes
	oversizeStart  = 128 << 10
	// largeDocumentBytes limits the total size of the large documents, those of readBytes or more, that a process holds
	// at once.
	largeDocumentBytes = 2 * maxRecordBytes
)

// ErrLost is the error of a Reader whose next messages are gone.
var ErrLost = errors.New("retention removed messages before they were read")

// Reader reads one partition's committed messages in order. After calls of Next, call Close.
type Reader struct {
	// Offset is the next one to read.
	Offset int64
	// AcceptLoss makes the Reader log a warning and skip ahead, instead of returning ErrLost.
	AcceptLoss bool
	// Wait, if set, is how long Next waits for a message.
	Wait time.Duration

	cluster   *Cluster
	topic     Topic
	partition int
	end       int64
	// batch is being read, and fetched has the compressed batches after it.
	batch   *openBatch
	fetched []byte
	aborted []abortedTransaction
	// reserved is how many bytes of the cluster's largeDocuments this Reader holds.
	reserved int64
}

// Reader returns a Reader at offset 0, not at the oldest remaining message, so that it notices if retention has removed
// any.
func (c *Cluster) Reader(topic Topic, partition int) *Reader {
	return &Reader{cluster: c, topic: topic, partition: partition}
}

// Lag returns how many offsets were left to read at the last fetch.
func (r *Reader) Lag() int64 { return max(r.end-r.Offset, 0) }

// Next returns the next messages, or none after a short wait. It stops once their decompressed size reaches readBytes.
func (r *Reader) Next(ctx context.Context) (messages []Message, err error) {
	r.releaseReserved()
	err = r.cluster.retry(ctx, "read "+r.cluster.Name(r.topic), func() (err error) {
		if r.batch == nil && len(r.fetched) == 0 {
			answer, err := r.cluster.fetch(ctx, r.topic, r.partition, r.Offset, cmp.Or(r.Wait, fetchWait))
			if errors.Is(err, kafkago.OffsetOutOfRange) {
				return r.outOfRange(ctx)
			}
			if err != nil {
				return err
			}
			r.fetched, r.aborted, r.end = answer.RecordBatches, answer.AbortedTransactions, answer.HighWatermark
		}
		start := r.Offset
		messages, err = r.unpack(ctx)
		if err != nil {
			r.Close()
			r.Offset = start
		}
		return err
	})
	return messages, err
}

// Close frees the memory that the last call of Next reserved. The Reader can still be used.
func (r *Reader) Close() {
	r.releaseReserved()
	if r.batch != nil {
		r.batch.close()
	}
	r.batch, r.fetched = nil, nil
}

func (r *Reader) releaseReserved() {
	r.cluster.largeDocuments.Release(r.reserved)
	r.reserved = 0
}

// ReadTo passes on the messages before end, and maybe some after it.
func (r *Reader) ReadTo(ctx context.Context, end int64, each func(Message) error) error {
	defer r.Close()
	for r.Offset < end {
		messages, err := r.Next(ctx)
		if err != nil {
			return err
		}
		for _, m := range messages {
			if err := each(m); err != nil {
				return err
			}
		}
	}
	return nil
}

// CatchUp passes on the messages that the partition holds now.
func (r *Reader) CatchUp(ctx context.Context, each func(Message) error) error {
	ends, err := r.cluster.Ends(ctx, r.topic)
	if err != nil {
		return err
	}
	return r.ReadTo(ctx, ends[r.partition], each)
}

func (r *Reader) unpack(ctx context.Context) (messages []Message, err error) {
	for bytes := 0; ; {
		if r.batch == nil {
			r.batch, r.fetched, err = cutBatch(r.fetched)
			if r.batch == nil {
				return messages, err
			}
			r.aborted = r.batch.skipIfAborted(r.aborted)
		}
		if r.batch.left <= 0 {
			r.batch.close()
			r.Offset, r.batch = max(r.Offset, r.batch.end()), nil
			continue
		}
		if bytes >= readBytes {
			return messages, nil
		}
		size, err := r.batch.nextSize()
		if err != nil {
			return nil, err
		}
		// Only documents are limited. A stage that holds messages of another topic may read a second one, which could deadlock.
		if size >= readBytes && size <= maxRecordBytes && r.topic == Documents {
			if err := r.cluster.largeDocuments.Acquire(ctx, int64(size)); err != nil {
				return nil, err
			}
			r.reserved = int64(size)
		}
		m, err := r.batch.read(size)
		if err != nil {
			return nil, err
		}
		bytes += size + messageOverhead
		if m.Offset >= r.Offset { // the first record batch of a fetch may start before the wanted offset
			m.Partition, r.Offset = r.partition, m.Offset+1
			messages = append(messages, m)
		}
	}
}

// outOfRange handles a broker's answer that the Reader's offset does not exist. It moves to the oldest message if
// nothing is lost or the loss is accepted.
func (r *Reader) outOfRange(ctx context.Context) error {
	firsts, firstErr := r.cluster.offsets(ctx, r.topic, kafkago.FirstOffset)
	ends, endErr := r.cluster.offsets(ctx, r.topic, kafkago.LastOffset)
	if err := cmp.Or(firstErr, endErr); err != nil {
		return err
	}
	first, end := firsts[r.partition], ends[r.partition]
	var loss error
	switch {
	case r.Offset > end:
		loss = fmt.Errorf("partition %d ends at offset %d, but had been read up to %d: the topic was made anew, or a broker lost data",
			r.partition, end, r.Offset)
	case r.Offset >= first:
		return kafkago.OffsetNotAvailable
	case r.topic == History || r.topic == Control: // compaction removes only what later messages replace
		r.Offset = first
		return nil
	default:
		loss = fmt.Errorf("%w: offsets %d to %d of partition %d", ErrLost, r.Offset, first-1, r.partition)
	}
	if !r.AcceptLoss {
		return permanentError{fmt.Errorf("%w; ingest again under a new --topic-prefix with a longer --retention, "+
			"or go on without them with --accept-loss", loss)}
	}
	zerolog.Ctx(ctx).Warn().Str("topic", r.cluster.Name(r.topic)).Err(loss).Msg("going on without lost messages")
	r.Offset = first
	return nil
}
