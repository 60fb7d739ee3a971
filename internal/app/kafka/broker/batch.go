package broker

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/segmentio/kafka-go/compress"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// This file reads and writes Kafka's record batches, in their version 2. They are unrelated to the filter's batches.
// They are read here, record by record, because kafka-go decompresses a whole response at once.
const (
	batchMagic = 2
	// These are byte offsets in a record batch. Its length field counts the bytes after lengthEnd, and its checksum
	// covers those after checksumEnd.
	lengthStart, lengthEnd, magicAt, checksumStart, checksumEnd = 8, 12, 16, 17, 21
	// These are bit masks for a record batch's attributes.
	compressionBits, appendTimeBit, transactionBit, controlBit = 0x07, 0x08, 0x10, 0x20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

var compressor = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false)) // the options are valid
	return encoder
})

var recordBuffers = sync.Pool{New: func() any { return new([]byte) }}

// encodeBatch returns the record set of a produce request: a length, and then one record batch. size is an estimate of
// the messages' bytes.
func encodeBatch(messages []Message, size int, compressed bool) []byte {
	buffer := recordBuffers.Get().(*[]byte)
	defer recordBuffers.Put(buffer)
	records := slices.Grow((*buffer)[:0], size)
	for i := range messages {
		records = appendRecord(records, i, &messages[i])
	}
	*buffer = records
	now := time.Now().UnixMilli()
	batch := kmsg.RecordBatch{
		Magic: batchMagic, PartitionLeaderEpoch: -1, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1,
		FirstTimestamp: now, MaxTimestamp: now, LastOffsetDelta: int32(len(messages) - 1), NumRecords: int32(len(messages)), Records: records,
	}
	if compressed {
		batch.Attributes, batch.Records = int16(compress.Zstd), compressor().EncodeAll(records, make([]byte, 0, len(records)/2))
	}
	const setLengthBytes, headerRoom = 4, 128
	set := batch.AppendTo(make([]byte, setLengthBytes, headerRoom+len(batch.Records)))
	data := set[setLengthBytes:]
	binary.BigEndian.PutUint32(set, uint32(len(data)))
	binary.BigEndian.PutUint32(data[lengthStart:], uint32(len(data)-lengthEnd))
	binary.BigEndian.PutUint32(data[checksumStart:], crc32.Checksum(data[checksumEnd:], castagnoli))
	return set
}

func appendRecord(records []byte, position int, m *Message) []byte {
	record := kmsg.Record{OffsetDelta: int32(position), Key: m.Key, Value: m.Value}
	if m.Header != nil {
		record.Headers = []kmsg.Header{{Key: headerName, Value: m.Header}}
	}
	// A record starts with its length, so it is encoded twice: first with a length of 0, which takes one byte, to measure it.
	record.Length = int32(len(record.AppendTo(records)) - len(records) - 1)
	return record.AppendTo(records)
}

// openBatch is a record batch that is decompressed as its records are read.
type openBatch struct {
	kmsg.RecordBatch
	// left counts the records that are still to be read.
	left         int
	content      *bufio.Reader
	decompressor io.Closer
}

// cutBatch splits off the first record batch. It returns nil if that is incomplete, as the last one of a fetch can be.
func cutBatch(batches []byte) (first *openBatch, rest []byte, err error) {
	if len(batches) <= magicAt {
		return nil, nil, nil
	}
	end := lengthEnd + int(binary.BigEndian.Uint32(batches[lengthStart:]))
	if end > len(batches) {
		return nil, nil, nil
	}
	if batches[magicAt] != batchMagic {
		return nil, nil, permanentError{errors.New("the topic has messages in a format from before Kafka 0.11")}
	}
	first = &openBatch{}
	err = first.ReadFrom(batches[:end])
	if err != nil || uint32(first.CRC) != crc32.Checksum(batches[checksumEnd:end], castagnoli) {
		return nil, nil, errors.New("a record batch does not match its checksum")
	}
	// A control batch, which ends another program's transaction, takes up an offset but holds no message.
	if first.Attributes&controlBit == 0 {
		first.left = int(first.NumRecords)
	}
	return first, batches[end:], nil
}

// abortedTransaction has a producer's id and the offset of its transaction's first message.
type abortedTransaction = kmsg.FetchResponseTopicPartitionAbortedTransaction

// skipIfAborted leaves no record to read if the batch belongs to an aborted transaction. It must see a fetch's batches
// in order, and returns the transactions that have not ended yet. One ends at its producer's next control batch.
func (b *openBatch) skipIfAborted(aborted []abortedTransaction) []abortedTransaction {
	covers := func(t abortedTransaction) bool { return t.ProducerID == b.ProducerID && t.FirstOffset <= b.FirstOffset }
	if b.Attributes&controlBit != 0 {
		return slices.DeleteFunc(aborted, covers)
	}
	if b.Attributes&transactionBit != 0 && slices.ContainsFunc(aborted, covers) {
		b.left = 0
	}
	return aborted
}

// end is the offset after the batch, even if compaction has removed its last records.
func (b *openBatch) end() int64 { return b.FirstOffset + int64(b.LastOffsetDelta) + 1 }

// nextSize returns the decompressed size of the next record. Pass it to read.
func (b *openBatch) nextSize() (int, error) {
	if b.content == nil {
		var content io.Reader = bytes.NewReader(b.Records)
		if kind := compress.Compression(b.Attributes & compressionBits); kind != compress.None {
			if kind.Codec() == nil {
				return 0, fmt.Errorf("compression %d is not known", kind)
			}
			decompressor := kind.Codec().NewReader(content)
			content, b.decompressor = decompressor, decompressor
		}
		b.content = bufio.NewReader(content)
	}
	size, err := binary.ReadVarint(b.content)
	if err == nil && size < 0 {
		err = errors.New("a record's length is negative")
	}
	return int(size), err
}

// read returns the next record. If that is larger than maxRecordBytes, only its start is kept.
func (b *openBatch) read(size int) (Message, error) {
	b.left--
	kept := size
	if size > maxRecordBytes {
		kept = oversizeStart
	}
	// kmsg expects the record's length first and ignores its value, so one zero byte stands in for it.
	data := make([]byte, 1+kept)
	if _, err := io.ReadFull(b.content, data[1:]); err != nil {
		return Message{}, err
	}
	if _, err := b.content.Discard(size - kept); err != nil {
		return Message{}, err
	}
	var record kmsg.Record
	err := record.UnsafeReadFrom(data)
	m := Message{
		Key: record.Key, Value: record.Value,
		Offset: b.FirstOffset + int64(record.OffsetDelta), Time: time.UnixMilli(b.FirstTimestamp + record.TimestampDelta64).UTC(),
	}
	if b.Attributes&appendTimeBit != 0 { // the topic has the broker's time in place of the producer's
		m.Time = time.UnixMilli(b.MaxTimestamp).UTC()
	}
	if kept < size {
		m.Value, m.Oversize = data[1:], size
		return m, nil
	}
	for _, header := range record.Headers {
		if header.Key == headerName {
			m.Header = header.Value
		}
	}
	return m, err
}

func (b *openBatch) close() {
	if b.decompressor != nil {
		b.decompressor.Close()
	}
}
