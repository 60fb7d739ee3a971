package stream

import (
	"testing"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// ChunkItems counts a chunk's items, those without a document too.
func ChunkItems(t *testing.T, path string) (ids []string, clean, rawOnly int) {
	t.Helper()
	file, err := input.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	// A buffer of an odd, small size puts every kind of value across its end.
	r := &chunkReader{thriftReader: thriftReader{reader: file, buffer: make([]byte, 0, 1021)}}
	for r.at < len(r.buffer) || r.fill(1) {
		d, err := r.item()
		if err != nil || r.err != nil {
			t.Fatal(err, r.err)
		}
		ids = append(ids, string(d.fields[fieldStreamID]))
		if len(d.fields[fieldText]) > 0 {
			clean++
		} else if len(d.page) > 0 {
			rawOnly++
		}
	}
	return ids, clean, rawOnly
}
