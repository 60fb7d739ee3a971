package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/testing/testbed"
)

// gzipped writes a start, and then a mebibyte of filling that many times. Gzip files can be joined.
func gzipped(t *testing.T, start, filling string, mebibytes int) string {
	compress := func(text string) string {
		var compressed bytes.Buffer
		writer := gzip.NewWriter(&compressed)
		if _, err := writer.Write([]byte(text)); err != nil || writer.Close() != nil {
			t.Fatal(err)
		}
		return compressed.String()
	}
	return testbed.WriteFile(t, "file.gz", compress(start)+strings.Repeat(compress(strings.Repeat(filling, 1<<20/len(filling))), mebibytes))
}

func TestFilesThatExpandToNothingAreRefused(t *testing.T) {
	t.Parallel()
	const document, refusal = `{"time": "2024-05-01", "text": "News."}`, "decompress it first"
	for name, c := range map[string]struct{ start, filling string }{
		"blank lines":        {document + "\n", "\n"},
		"an array of spaces": {"[" + document + ",", " "},
		"an array of zeros":  {"[" + document + ",", "0,"},
		"one endless string": {`[{"text": "`, "a"},
		"blank rows":         {"time,text\n2024-05-01,News.\n", "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			testbed.Refused(t, 1, refusal, "ingest", "docs", gzipped(t, c.start, c.filling, 4096), "--stdout")
		})
	}
	testbed.Refused(t, 1, refusal, "ingest", "entities", gzipped(t, "Acme Works\n", "\n", 4096), "--stdout")
}

func TestDocumentsMayCompressAsWellAsTheyLike(t *testing.T) {
	t.Parallel()
	line := `{"time": "2024-05-01", "text": "Acme Works` + strings.Repeat(" ", 1<<19) + `sold."}` + "\n"
	result := testbed.Run(t, "ingest", "docs", gzipped(t, "", line, 200), "--stdout",
		"--entities", testbed.WriteFile(t, "list.txt", "Nobody Here\n"))
	if !strings.Contains(result.Stderr, "documents=200") {
		t.Errorf("the log is %s", result.Stderr)
	}
}

func TestALateRepeatHasOneLineInEveryOutput(t *testing.T) {
	t.Parallel()
	var lines []string
	for i := range 300 {
		lines = append(lines, fmt.Sprintf(`{"time": "2024-05-01T%02d:%02d:00Z", "text": "Acme Works sold %d ships."}`+"\n", i/60, i%60, i))
	}
	last := `{"time": "2024-05-02T00:00:00Z", "text": "Acme Works rests."}` + "\n"
	docs := testbed.WriteFile(t, "docs.jsonl", strings.Join(lines, "")+last+lines[1]+lines[0])
	dir := t.TempDir()
	result := testbed.Run(t, "scorer", "run", "--docs", docs, "--entities", testbed.WriteFile(t, "list.txt", "Acme Works\n"),
		"--batch", "hour", "--out", "-", "--scores", filepath.Join(dir, "scores"), "--explain", filepath.Join(dir, "explained"))
	rows := strings.Split(strings.TrimSpace(result.Stdout), "\n")[1:]
	if len(rows) != 301 || !strings.Contains(result.Stderr, "late_repeats=2") {
		t.Fatalf("%d rows, and the log is %s", len(rows), result.Stderr)
	}
	for _, name := range []string{"scores", "explained"} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		got := strings.Split(strings.TrimSpace(string(content)), "\n")
		if err != nil || len(got) != len(rows) {
			t.Fatalf("%s has %d lines: %v", name, len(got), err)
		}
		for i, row := range rows {
			if streamID := strings.Fields(row)[2]; !strings.Contains(got[i], `"stream_id":"`+streamID) {
				t.Fatalf("%s, line %d, is not of %s", name, i+1, streamID)
			}
		}
	}
}

// Each entity that a document names gets its own copy of some fields, in topics and on the desk.
func TestNoFieldMakesARowLarge(t *testing.T) {
	t.Parallel()
	huge, entities := strings.Repeat("x", 2<<20), testbed.WriteFile(t, "list.txt", "Acme Works\n")
	for _, field := range []string{"id", "url", "source", "publisher", "language", "author", "title", "text"} {
		fields := map[string]string{"time": "2024-05-01", "text": "Acme Works sold a ship."}
		fields[field] += huge
		if field == "text" {
			fields[field] = "Acme" + strings.Repeat(" ", 2<<20) + "Works " + huge + " met Acme Works"
		}
		line, _ := json.Marshal(fields)
		result := testbed.Finish(t, testbed.Command(t, "scorer", "run", "--docs", testbed.WriteFile(t, "docs.jsonl", string(line)),
			"--entities", entities, "--out", "run", "--explain", "-"))
		if field == "author" || field == "title" || field == "text" {
			if size := len(result.Stdout); result.Exit != 0 || size == 0 || size > 16<<10 {
				t.Errorf("a long %s: exit %d, and a row of %d bytes", field, result.Exit, size)
			}
		} else if result.Exit != 1 || !strings.Contains(result.Stderr, "the "+field+" has 2097152 bytes, and the limit is 8192") {
			t.Errorf("a long %s: exit %d, %.300s", field, result.Exit, result.Stderr)
		}
	}
}
