package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rs/zerolog"
	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

const (
	// fetchBytes counts compressed bytes. A broker sends a larger message all the same.
	fetchBytes = 512 << 10
	fetchWait  = 500 * time.Millisecond
)

// ErrLost is the error of a Reader whose next messages are gone.
var ErrLost = errors.New("retention removed messages before they were read")

// Reader reads one partition in order.
type Reader struct {
	// Offset is the next one to read.
	Offset int64
	// AcceptLoss makes a warning of ErrLost.
	AcceptLoss bool

	cluster   *Cluster
	topic     Topic
	partition int
	end       int64
}

// Reader starts at offset 0, so it notices if the partition's start is gone.
func (c *Cluster) Reader(topic Topic, partition int) *Reader {
	return &Reader{cluster: c, topic: topic, partition: partition}
}

// Lag returns how many offsets were left to read at the last fetch.
func (r *Reader) Lag() int64 { return max(r.end-r.Offset, 0) }

// Next returns the next messages, or none after a short wait.
func (r *Reader) Next(ctx context.Context) (messages []Message, err error) {
	name := r.cluster.Name(r.topic)
	err = r.cluster.retry(ctx, "read "+name, func() error {
		response, err := r.cluster.client.Fetch(ctx, &kafkago.FetchRequest{
			Topic: name, Partition: r.partition, Offset: r.Offset, MinBytes: 1, MaxBytes: fetchBytes, MaxWait: fetchWait,
		})
		switch {
		case err != nil:
			return err
		case errors.Is(response.Error, kafkago.OffsetOutOfRange):
			return r.outOfRange(ctx)
		case response.Error != nil:
			return response.Error
		}
		r.end = response.HighWatermark
		messages, err = r.unpack(response.Records)
		return err
	})
	return messages, err
}

// ReadTo passes on the messages before end, and maybe some after it.
func (r *Reader) ReadTo(ctx context.Context, end int64, each func(Message) error) error {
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

func (r *Reader) unpack(records kafkago.RecordReader) ([]Message, error) {
	var messages []Message
	next := r.Offset
	for {
		record, err := records.ReadRecord()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		key, keyErr := readAll(record.Key)
		value, valueErr := readAll(record.Value)
		if err := cmp.Or(keyErr, valueErr); err != nil {
			return nil, err
		}
		if record.Offset < next { // a fetch starts with a whole record batch
			continue
		}
		m := Message{Key: key, Value: value, Partition: r.partition, Offset: record.Offset, Time: record.Time}
		for _, header := range record.Headers {
			if header.Key == headerName {
				m.Header = header.Value
			}
		}
		messages, next = append(messages, m), record.Offset+1
	}
	// The end of another program's transaction takes an offset but gives no record.
	if stream, ok := records.(*protocol.RecordStream); ok {
		for _, batch := range stream.Records {
			if control, ok := batch.(*protocol.ControlBatch); ok {
				next = max(next, control.BaseOffset+1)
			}
		}
		// Compaction may have removed a record batch's end. The broker still sends that
		// batch for those offsets, and kafka-go does not say where it ends.
		if len(stream.Records) > 0 {
			next = max(next, r.Offset+1)
		}
	}
	r.Offset = next
	return messages, nil
}

func readAll(content kafkago.Bytes) ([]byte, error) {
	if content != nil {
		defer content.Close()
	}
	return kafkago.ReadAll(content)
}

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
		loss = fmt.Errorf("partition %d ends at offset %d, but had been read up to %d: the topic was made anew, or a broker lost data", r.partition, end, r.Offset)
	case r.Offset >= first:
		return kafkago.OffsetNotAvailable
	case r.topic == History || r.topic == Control: // compaction removes only what later messages replace
		r.Offset = first
		return nil
	default:
		loss = fmt.Errorf("%w: offsets %d to %d of partition %d", ErrLost, r.Offset, first-1, r.partition)
	}
	if !r.AcceptLoss {
		return lasting{fmt.Errorf("%w; ingest again under a new --topic-prefix with a longer --retention, or go on without them with --accept-loss", loss)}
	}
	zerolog.Ctx(ctx).Warn().Msgf("%s: %v", r.cluster.Name(r.topic), loss)
	r.Offset = first
	return nil
}
