package stream_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
)

// readAll returns the documents and the messages of the skipped records.
func readAll(t testing.TB, opts stream.Options, paths ...string) (docs []stream.Document, problems []string) {
	t.Helper()
	opts.OnProblem = func(p *stream.Problem) error {
		problems = append(problems, cli.Advise(p))
		return nil
	}
	summary, err := stream.Read(t.Context(), paths, opts, func(doc *stream.Document) error {
		docs = append(docs, *doc)
		return nil
	})
	if err != nil && !errors.Is(err, stream.ErrNoDocuments) {
		t.Fatal(err)
	}
	if summary.Documents != len(docs) || summary.Skipped != len(problems) {
		t.Fatalf("%+v for %d documents and %d problems", summary, len(docs), len(problems))
	}
	return docs, problems
}

func wantProblems(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, strings.Contains) {
		t.Errorf("problems:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func numberedLines(from, to int) string {
	var lines strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&lines, `{"id": %d, "time": "2012-01-01T00:00:00Z", "text": "%s"}`+"\n", i, strings.Repeat("w", 1+i%300))
	}
	return lines.String()
}

func TestDocumentsKeepTheInputsOrder(t *testing.T) {
	var paths []string
	for i := range 6 {
		paths = append(paths, testbed.WriteFile(t, "docs.jsonl", numberedLines(5000*i, 5000*(i+1))))
	}
	docs, problems := readAll(t, stream.Options{}, paths...)
	wantProblems(t, problems)
	if len(docs) != 30000 {
		t.Fatalf("%d documents", len(docs))
	}
	for i, doc := range docs {
		if doc.ID != fmt.Sprint(i) || doc.Text != strings.Repeat("w", 1+i%300) {
			t.Fatalf("document %d is %+v", i, doc)
		}
	}
}

func TestBadLinesAreReportedAndSkipped(t *testing.T) {
	path := testbed.WriteFile(t, "docs.jsonl", numberedLines(0, 1)+`{"time": "2012-01-01T00:00:00Z", "text": "cut

{"text": "undated"}
{"time": "soon", "text": "x"}
{"time": "2012-01-01T00:00:00Z"}
{"stream_id": "a b", "text": "x"}
{"text": "`+strings.Repeat("x", stream.MaxDocumentBytes)+`"}
{"deep": `+strings.Repeat("[", 100000)+"\n"+numberedLines(1, 2))
	docs, problems := readAll(t, stream.Options{}, path)
	wantProblems(t, problems, "docs.jsonl:2: malformed", ":4: bad time", `:5: bad time: "soon"`,
		":6: no text", ":7: malformed record: the stream_id",
		":8: document too large", ":9: malformed")
	if len(docs) != 2 {
		t.Errorf("%d documents, want 2", len(docs))
	}
	var problem *stream.Problem
	if _, err := stream.Read(t.Context(), []string{path}, stream.Options{}, ignore); !errors.As(err, &problem) || problem.Line != 2 {
		t.Errorf("without a handler: %v", err)
	}
}

func ignore(*stream.Document) error { return nil }

func TestEmptyInputIsAnError(t *testing.T) {
	for _, path := range []string{t.TempDir(), testbed.WriteFile(t, "empty.jsonl", "\n")} {
		if _, err := stream.Read(t.Context(), []string{path}, stream.Options{}, ignore); !errors.Is(err, stream.ErrNoDocuments) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestCancellingStopsTheReading(t *testing.T) {
	path := testbed.WriteFile(t, "docs.jsonl", numberedLines(0, 20000))
	ctx, cancel := context.WithCancel(t.Context())
	_, err := stream.Read(ctx, []string{path}, stream.Options{}, func(*stream.Document) error {
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
