package stream_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
)

// A download may break off anywhere. The whole records before that point are read, and the break is reported.
func TestAFileCutAnywhereGivesItsWholeRecords(t *testing.T) {
	chunk := func(version testbed.ChunkVersion) func(string) string {
		return func(text string) string {
			return string(testbed.Chunk(version, testbed.Item{Time: noon, URL: "u", Text: text}))
		}
	}
	source := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		format stream.Format
		record func(text string) string
		// padding ends a record, and holds nothing.
		padding string
	}{
		"v0_1_0": {stream.StreamCorpus, chunk(testbed.V010), ""},
		"v0_3_0": {stream.StreamCorpus, chunk(testbed.V030), ""},
		"WARC":   {stream.WARC, func(text string) string { return response("Content-Type: text/plain", text) }, "\r\n\r\n"},
	} {
		for range 100 {
			var records, written []string
			for i := range 1 + source.IntN(4) {
				written = append(written, fmt.Sprint(i, strings.Repeat("WARC/1.0x", source.IntN(30))))
				records = append(records, c.record(written[i]))
			}
			last := records[len(records)-1]
			size := 1 + source.IntN(len(last)-len(c.padding)-1)
			file := strings.Join(records[:len(records)-1], "") + last[:size]
			docs, problems := readAll(t, stream.Options{Format: c.format}, testbed.WriteFile(t, "file", file))
			got, want := texts(docs), strings.Join(written[:len(written)-1], "|")
			if got != want || len(problems) != 1 || !strings.Contains(problems[0], "cut short") {
				t.Fatalf("%s, with %d bytes of the last record: %d documents of %d, and %q", name, size, len(docs), len(written)-1, problems)
			}
		}
	}
}
