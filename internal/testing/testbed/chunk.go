package testbed

import (
	"bytes"
	"crypto/md5"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ulikunitz/xz"
)

// ChunkVersion is a version of StreamCorpus.
type ChunkVersion int

// The versions of TREC KBA 2012, 2013 and 2014.
const (
	V010 ChunkVersion = iota
	V020
	V030
)

// Item is a StreamItem to write. Empty fields are left out.
type Item struct {
	// StreamID is made from Time and URL if it is empty.
	StreamID           string
	Time               time.Time
	URL, Source, Title string
	// Text is the clean text, and Raw the page in its Encoding.
	Text, Raw, Encoding string
}

// ID returns the item's stream id.
func (i Item) ID() string {
	if i.StreamID != "" {
		return i.StreamID
	}
	return fmt.Sprintf("%d-%x", i.Time.Unix(), md5.Sum([]byte(i.URL)))
}

// Chunk encodes items as an uncompressed StreamCorpus chunk.
func Chunk(version ChunkVersion, items ...Item) []byte {
	var w thriftWriter
	for _, item := range items {
		docID := fmt.Sprintf("%x", md5.Sum([]byte(item.URL)))
		if version == V010 {
			w.string(1, docID).string(2, item.URL).string(5, item.Source)
			w.field(thriftStruct, 6).string(1, item.Title).string(2, "UTF-8").string(3, item.Title).stop()
			w.field(thriftStruct, 7).string(1, item.Raw).string(2, item.Encoding).string(3, item.Text).stop()
			w.string(10, item.ID()).time(11, item.Time).stop()
			continue
		}
		w.field(thriftI32, 1).int32(int(version-V020)).string(2, docID).string(3, item.URL).string(6, item.Source)
		w.field(thriftStruct, 7).string(1, item.Raw).string(2, item.Encoding).string(5, item.Text).stop()
		w.string(9, item.ID()).time(10, item.Time)
		w.field(thriftMap, 11).Write([]byte{thriftString, thriftStruct})
		w.int32(1).int32(len("title")).WriteString("title")
		w.string(5, item.Title).stop().stop()
	}
	return w.Bytes()
}

// XZ compresses data.
func XZ(t testing.TB, data []byte) []byte {
	t.Helper()
	var compressed bytes.Buffer
	w, err := xz.WriterConfig{DictCap: 1 << 16}.NewWriter(&compressed)
	must(t, err)
	_, err = w.Write(data)
	must(t, err)
	must(t, w.Close())
	return compressed.Bytes()
}

// WriteCorpus writes items to a new folder as YYYY-MM-DD-HH/chunk.sc.xz, and
// returns the folder. With a key, which may be nil, the files are .sc.xz.gpg.
func WriteCorpus(t testing.TB, version ChunkVersion, key *Key, items []Item) string {
	t.Helper()
	hours := map[time.Time][]Item{}
	for _, item := range items {
		hour := item.Time.UTC().Truncate(time.Hour)
		hours[hour] = append(hours[hour], item)
	}
	dir := t.TempDir()
	for hour, items := range hours {
		name, data := "chunk.sc.xz", XZ(t, Chunk(version, items...))
		if key != nil {
			name, data = name+".gpg", key.Encrypt(t, data)
		}
		WriteHour(t, dir, hour, name, data)
	}
	return dir
}

// WriteHour writes a file into an hour folder of dir.
func WriteHour(t testing.TB, dir string, hour time.Time, name string, data []byte) {
	t.Helper()
	folder := filepath.Join(dir, hour.Format("2006-01-02-15"))
	must(t, os.MkdirAll(folder, 0o755))
	must(t, os.WriteFile(filepath.Join(folder, name), data, 0o644))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// These are the type bytes of Thrift's binary protocol.
const (
	thriftDouble = 4
	thriftI32    = 8
	thriftString = 11
	thriftStruct = 12
	thriftMap    = 13
)

type thriftWriter struct{ bytes.Buffer }

func (w *thriftWriter) field(kind, id byte) *thriftWriter {
	w.Write([]byte{kind, 0, id})
	return w
}

func (w *thriftWriter) stop() *thriftWriter {
	w.WriteByte(0)
	return w
}

func (w *thriftWriter) int32(n int) *thriftWriter {
	w.Write(binary.BigEndian.AppendUint32(nil, uint32(n)))
	return w
}

func (w *thriftWriter) string(id byte, value string) *thriftWriter {
	if value != "" {
		w.field(thriftString, id).int32(len(value)).WriteString(value)
	}
	return w
}

func (w *thriftWriter) time(id byte, t time.Time) *thriftWriter {
	w.field(thriftStruct, id).field(thriftDouble, 1).Write(binary.BigEndian.AppendUint64(nil, math.Float64bits(float64(t.Unix()))))
	return w.string(2, t.UTC().Format("2006-01-02T15:04:05.000000Z")).stop()
}
