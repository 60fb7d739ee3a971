package broker

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/segmentio/kafka-go/compress"
	"github.com/segmentio/kafka-go/protocol"
	"golang.org/x/sync/semaphore"
)

// setLength is the size of the length that a produce request has before its record batch, and a fetch has not.
const setLength = 4

// randomMessages have every mixture of absent, empty and filled parts, with sizes on both sides of where a varint grows.
func randomMessages(source *rand.Rand) []Message {
	part := func() []byte {
		size := []int{-1, 0, 1, 55 + source.IntN(15), 8180 + source.IntN(20), source.IntN(300)}[source.IntN(6)]
		if size < 0 {
			return nil
		}
		data := make([]byte, size)
		for i := range data {
			data[i] = byte(source.IntN(7))
		}
		return data
	}
	messages := make([]Message, 1+source.IntN([]int{3, 80}[source.IntN(2)]))
	for i := range messages {
		messages[i] = Message{Key: part(), Value: part(), Header: part()}
	}
	return messages
}

// stored returns a record batch as a broker keeps it, from an offset on.
func stored(set []byte, offset int64) []byte {
	batch := slices.Clone(set[setLength:])
	binary.BigEndian.PutUint64(batch, uint64(offset))
	return batch
}

// seal gives a changed record batch a valid length and checksum.
func seal(batch []byte) []byte {
	binary.BigEndian.PutUint32(batch[lengthStart:], uint32(len(batch)-lengthEnd))
	binary.BigEndian.PutUint32(batch[checksumStart:], crc32.Checksum(batch[checksumEnd:], castagnoli))
	return batch
}

// unpackAll reads a fetch's answer from an offset on, and returns the offset to fetch next.
func unpackAll(t *testing.T, fetched []byte, offset int64) (all []Message, next int64, err error) {
	r := &Reader{Offset: offset, fetched: fetched, topic: Scores, cluster: &Cluster{largeDocuments: semaphore.NewWeighted(1)}}
	defer r.Close()
	for err == nil && (r.batch != nil || len(r.fetched) > 0) {
		var messages []Message
		messages, err = r.unpack(t.Context())
		all = append(all, messages...)
	}
	return all, r.Offset, err
}

// sameParts tells an absent part from an empty one, as a tombstone differs from an empty value.
func sameParts(a, b Message) bool {
	same := func(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }
	return same(a.Key, b.Key) && same(a.Value, b.Value) && same(a.Header, b.Header)
}

// A fetch may start inside its first record batch, and end inside its last.
func TestAnyFetchGivesItsWholeBatchesFromTheOffsetOn(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		var fetched []byte
		var written []Message
		whole := map[int]int{0: 0} // the number of messages, by the size of the batches that hold them
		for range 1 + source.IntN(4) {
			messages := randomMessages(source)
			fetched = append(fetched, stored(encodeBatch(messages, source.IntN(1000), source.IntN(2) == 0), int64(len(written)))...)
			written = append(written, messages...)
			whole[len(fetched)] = len(written)
		}
		size := []int{len(fetched), source.IntN(len(fetched))}[source.IntN(2)]
		end := 0
		for at, count := range whole {
			if at <= size {
				end = max(end, count)
			}
		}
		start := source.IntN(end + 1)
		got, next, err := unpackAll(t, fetched[:size], int64(start))
		if err != nil || next != int64(end) || !slices.EqualFunc(got, written[start:end], sameParts) {
			t.Fatalf("offsets %d to %d give %d messages up to %d, %v", start, end, len(got), next, err)
		}
		for i, m := range got {
			if m.Offset != int64(start+i) {
				t.Fatalf("message %d has the offset %d", start+i, m.Offset)
			}
		}
	}
}

func TestKafkaGoReadsWhatIsWritten(t *testing.T) {
	source := rand.New(rand.NewPCG(2, 2))
	for i := range 40 {
		want := randomMessages(source)
		var set protocol.RecordSet
		if _, err := set.ReadFrom(bufio.NewReader(bytes.NewReader(encodeBatch(want, 0, i%2 == 0)))); err != nil {
			t.Fatal(err)
		}
		for at := 0; ; at++ {
			record, err := set.Records.ReadRecord()
			if errors.Is(err, io.EOF) && at == len(want) {
				break
			} else if err != nil {
				t.Fatalf("record %d of %d: %v", at, len(want), err)
			}
			key, _ := protocol.ReadAll(record.Key) // both are in memory
			value, _ := protocol.ReadAll(record.Value)
			m := want[at]
			if !bytes.Equal(key, m.Key) || !bytes.Equal(value, m.Value) || (record.Value == nil) != (m.Value == nil) || record.Offset != int64(at) ||
				(len(record.Headers) == 1) != (m.Header != nil) || m.Header != nil && !bytes.Equal(record.Headers[0].Value, m.Header) {
				t.Fatalf("record %d differs: %+v", at, record)
			}
		}
	}
}

var sent = time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)

// foreignBatch is a record batch as kafka-go writes it, with a header of another program's and a second between messages.
func foreignBatch(t testing.TB, codec compress.Compression, messages []Message) []byte {
	var records []protocol.Record
	for i, m := range messages {
		records = append(records, protocol.Record{
			Time: sent.Add(time.Duration(i) * time.Second), Key: protocol.NewBytes(m.Key), Value: protocol.NewBytes(m.Value),
			Headers: []protocol.Header{{Key: "trace", Value: []byte("1")}},
		})
	}
	set := protocol.RecordSet{Version: batchMagic, Attributes: protocol.Attributes(codec), Records: protocol.NewRecordReader(records...)}
	var written bytes.Buffer
	if _, err := set.WriteTo(&written); err != nil {
		t.Fatal(err)
	}
	return stored(written.Bytes(), 0)
}

var codecs = []compress.Compression{compress.None, compress.Gzip, compress.Snappy, compress.Lz4, compress.Zstd}

func TestWhatKafkaGoWritesIsRead(t *testing.T) {
	source := rand.New(rand.NewPCG(3, 3))
	for _, codec := range slices.Repeat(codecs, 5) {
		want := randomMessages(source)
		for i := range want {
			want[i].Header = nil
		}
		got, _, err := unpackAll(t, foreignBatch(t, codec, want), 0)
		if err != nil || !slices.EqualFunc(got, want, sameParts) || !got[len(got)-1].Time.Equal(sent.Add(time.Duration(len(got)-1)*time.Second)) {
			t.Fatalf("%v: %d of %d messages, %v", codec, len(got), len(want), err)
		}
	}
}

// These are offsets in a record batch.
const attributesAt, lastOffsetDeltaAt, maxTimestampAt = 21, 23, 35

func TestBatchesThatABrokerHasMarked(t *testing.T) {
	two := []Message{{Value: []byte("a")}, {Value: []byte("b")}}
	change := func(edit func(batch []byte)) []byte {
		batch := foreignBatch(t, compress.None, two)
		edit(batch)
		return seal(batch)
	}
	control := change(func(batch []byte) { batch[attributesAt+1] |= controlBit })
	if got, next, err := unpackAll(t, control, 0); err != nil || len(got) > 0 || next != 2 {
		t.Errorf("a control batch gives %v up to %d, %v", got, next, err)
	}
	compacted := change(func(batch []byte) { binary.BigEndian.PutUint32(batch[lastOffsetDeltaAt:], 9) })
	if got, next, err := unpackAll(t, compacted, 0); err != nil || len(got) != 2 || next != 10 {
		t.Errorf("a batch that has lost its last records gives %v up to %d, %v", got, next, err)
	}
	appended := sent.Add(time.Hour)
	stamped := change(func(batch []byte) {
		batch[attributesAt+1] |= appendTimeBit
		binary.BigEndian.PutUint64(batch[maxTimestampAt:], uint64(appended.UnixMilli()))
	})
	if got, _, err := unpackAll(t, stamped, 0); err != nil || len(got) != 2 || !got[0].Time.Equal(appended) {
		t.Errorf("a batch with the broker's time gives %v, %v", got, err)
	}
	if _, _, err := unpackAll(t, change(func(batch []byte) { batch[magicAt] = 1 }), 0); !errors.As(err, new(permanentError)) {
		t.Errorf("an old format gives %v", err)
	}
}

func TestAChangedBitIsNoticed(t *testing.T) {
	sound := stored(encodeBatch([]Message{{Key: []byte("k"), Value: []byte("value"), Header: []byte("h")}}, 0, false), 0)
	for bit := 8 * magicAt; bit < 8*len(sound); bit++ {
		batch := slices.Clone(sound)
		batch[bit/8] ^= 1 << (bit % 8)
		if got, _, err := unpackAll(t, batch, 0); err == nil {
			t.Fatalf("with bit %d changed, got %+v", bit, got)
		}
	}
}

func TestAnOversizeMessageCostsNoOther(t *testing.T) {
	messages := []Message{{Value: make([]byte, maxRecordBytes+1)}, {Value: []byte("next")}}
	got, _, err := unpackAll(t, stored(encodeBatch(messages, 0, true), 0), 0)
	if err != nil || len(got) != 2 || got[0].Oversize <= maxRecordBytes || len(got[0].Value) != oversizeStart ||
		!sameParts(got[1], messages[1]) {
		t.Errorf("got %d messages, %v", len(got), err)
	}
}

// FuzzRecordBatches seals its input, or the checksum would stop nearly every change.
func FuzzRecordBatches(f *testing.F) {
	messages := []Message{{Key: []byte("k"), Value: []byte("value value value"), Header: []byte("h")}, {}}
	f.Add(stored(encodeBatch(messages, 0, false), 7))
	for _, codec := range codecs {
		f.Add(foreignBatch(f, codec, messages))
	}
	f.Fuzz(func(t *testing.T, batch []byte) {
		if len(batch) > checksumEnd {
			batch = seal(slices.Clone(batch))
		}
		got, next, err := unpackAll(t, batch, 0)
		if err != nil || len(got) == 0 {
			return
		}
		for i, m := range got {
			if m.Offset >= next || i > 0 && m.Offset <= got[i-1].Offset {
				t.Fatalf("message %d has the offset %d, and the next fetch starts at %d", i, m.Offset, next)
			}
		}
		if again, _, err := unpackAll(t, stored(encodeBatch(got, 0, false), 0), 0); err != nil || !slices.EqualFunc(again, got, sameParts) {
			t.Fatalf("%+v came back as %+v, %v", got, again, err)
		}
	})
}
