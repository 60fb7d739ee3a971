package e2e

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
)

func ingestedLines(t *testing.T, args ...string) []string {
	t.Helper()
	return slices.Collect(strings.Lines(testbed.Run(t, "ingest", append([]string{"docs", "--stdout"}, args...)...).Stdout))
}

func TestIngestDocsGivesTheSameRunRowsFromCSVAndFromHourFolders(t *testing.T) {
	t.Parallel()
	original, entities := testbed.Shared(t, "reuters/documents.jsonl.gz"), testbed.Shared(t, "reuters/entities.jsonl")
	want := ingestedLines(t, original)
	var table strings.Builder
	writer := csv.NewWriter(&table)
	writer.UseCRLF = true
	rows := [][]string{{"Stream ID", "Published", "Source", "Headline", "Body"}}
	for _, line := range slices.Backward(want) {
		var doc stream.Document
		if err := json.Unmarshal([]byte(line), &doc); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, []string{doc.StreamID, doc.Time.Format(time.RFC1123), doc.Source, doc.Title, doc.Text})
	}
	if err := writer.WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	newestFirst := testbed.WriteFile(t, "news, 1987.csv", table.String())
	got := ingestedLines(t, newestFirst, "--strict")
	// One of the 18,740 stories has neither title nor text.
	if slices.Reverse(got); len(want) != 18739 || !slices.Equal(got, want) {
		t.Errorf("%d documents from the table differ from the %d of the JSON Lines", len(got), len(want))
	}

	kept := t.TempDir()
	testbed.Run(t, "ingest", "docs", newestFirst, "--entities", entities, "--out", kept)
	runRows := func(docs string) string {
		result := testbed.Run(t, "scorer", "run", "--docs", docs, "--entities", entities, "--scenario", "central+relevant", "--out", "-")
		_, rows, _ := strings.Cut(result.Stdout, "\n")
		return rows
	}
	wantRows := runRows(original)
	for _, docs := range []string{newestFirst, kept} {
		if rows := runRows(docs); rows != wantRows || strings.Count(rows, "\n") < 5000 {
			t.Errorf("%s gives other rows: %d, and the JSON Lines %d", docs, strings.Count(rows, "\n"), strings.Count(wantRows, "\n"))
		}
	}
}

func TestIngestDocsBadInput(t *testing.T) {
	docs := testbed.WriteFile(t, "docs.jsonl", `{"time": "2012-03-04", "text": "a"}`+"\n\x1b[2J\n")
	result := testbed.Run(t, "ingest", "docs", docs, "--stdout")
	if strings.Count(result.Stdout, "\n") != 1 || strings.Contains(result.Stderr, "\x1b") ||
		!strings.Contains(result.Stderr, "docs.jsonl:2: malformed") || !strings.Contains(result.Stderr, "skipped records: 1") {
		t.Errorf("%+v", result)
	}
	table := testbed.WriteFile(t, "docs.csv", "seen,story\n03/04/2012,Zo\xeb\n")
	mapped := []string{table, "--stdout", "--column", "time=seen", "--column", "text=story"}
	for _, c := range []struct {
		exit    int
		message string
		args    []string
	}{
		{1, "docs.jsonl:2", []string{docs, "--stdout", "--strict"}},
		{1, "check the path", []string{"missing.jsonl", "--stdout"}},
		{1, "no documents in standard input", []string{"-", "--stdout"}},
		{1, "--column", []string{table, "--stdout"}},
		{1, "--encoding", mapped},
		{1, "--date-order", append(slices.Clone(mapped), "--encoding", "latin1")},
		{1, "no StreamItem", []string{docs, "--stdout", "--docs-format", "streamcorpus"}},
		{2, "not a known encoding", []string{docs, "--stdout", "--encoding", "klingon"}},
		{2, "--stdout", []string{docs}},
	} {
		testbed.Refused(t, c.exit, c.message, "ingest", append([]string{"docs"}, c.args...)...)
	}
	got := ingestedLines(t, append(mapped, "--encoding", "latin1", "--date-order", "dmy")...)
	if len(got) != 1 || !strings.Contains(got[0], `"time":"2012-04-03T00:00:00Z","text":"Zoë"`) {
		t.Errorf("got %q", got)
	}
}

func TestIngestDocsKeepsWhatNamesAnEntity(t *testing.T) {
	var items []testbed.Item
	for i, text := range []string{"Ada Lovelace wrote.", "Nobody did.", "So said Charles Babbage.", "Rain."} {
		items = append(items, testbed.Item{Time: time.Unix(1330862400+int64(i)*1800, 0), URL: fmt.Sprint("http://a/", i), Text: text})
	}
	key, out := testbed.NewKey(t, "secret"), t.TempDir()
	read := []string{testbed.WriteCorpus(t, testbed.V030, key, items), "--gpg-key", key.File,
		"--gpg-passphrase-file", testbed.WriteFile(t, "pass", "secret\n")}
	watch := []string{"--entities", testbed.WriteFile(t, "entities.jsonl", `{"name": "Ada Lovelace"}`+"\n"+`{"name": "Charles Babbage"}`)}
	all := ingestedLines(t, read...)
	want := []string{all[0], all[2]}
	for _, log := range []string{"files_done_before=0", "files_done_before=2"} {
		result := testbed.Run(t, "ingest", slices.Concat([]string{"docs", "--out", out}, read, watch)...)
		if got := ingestedLines(t, out); !strings.Contains(result.Stderr, log) || !slices.Equal(got, want) {
			t.Errorf("got %q\n%s", got, result.Stderr)
		}
	}
	if got := ingestedLines(t, slices.Concat(read, watch)...); !slices.Equal(got, want) {
		t.Errorf("on standard output: %q", got)
	}
	other := []string{"--entities", testbed.WriteFile(t, "entities.jsonl", `{"name": "Ada Lovelace"}`)}
	testbed.Refused(t, 1, "other entities", "ingest", slices.Concat([]string{"docs", "--out", out}, read, other)...)
}

func TestIngestDocsStopsOnCtrlCWhileAPipeIsSilent(t *testing.T) {
	cmd := testbed.Command(t, "ingest", "docs", "-", "--stdout")
	stdin, _ := cmd.StdinPipe()
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// The warning shows that records are handled without waiting for more.
	fmt.Fprintln(stdin, `{"text": "a document without a time"}`)
	log := bufio.NewScanner(stderr)
	if !log.Scan() || !strings.Contains(log.Text(), "standard input:1: bad time") {
		t.Fatalf("got %q", log.Text())
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	last := ""
	for log.Scan() {
		last = log.Text()
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(last, "interrupted") {
		t.Errorf("%v: %s", err, last)
	}
}

func TestASelectionHidesNoMiss(t *testing.T) {
	docs := testbed.WriteFile(t, "docs.csv", "id,date,text\na,2024-05-01,Ada Lovelace wrote.\nb,2024-05-02,The countess wrote.\n"+
		"c,2024-05-03,It rained.\n")
	list := testbed.WriteFile(t, "list.txt", "Ada Lovelace\n")
	judgments := testbed.WriteFile(t, "levels.csv", "document,entity,level\na,Ada Lovelace,2\nb,Ada Lovelace,2\n")
	named, judged, run := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "run")
	testbed.Run(t, "ingest", "docs", docs, "--entities", list, "--out", named)
	testbed.Run(t, "ingest", "docs", docs, "--entities", list, "--judgments", judgments, "--out", judged)
	testbed.Run(t, "scorer", "run", "--docs", named, "--entities", list, "--out", run)
	eval := []string{"eval", "--judgments", judgments, "--require-positives", "1", "--json", run, "--docs"}
	testbed.Refused(t, 1, "ingest docs --judgments", "scorer", append(eval, named)...)
	testbed.Refused(t, 1, "ingest docs --judgments", "trainer", "fit", "--docs", named, "--entities", list, "--judgments", judgments,
		"--train-until", "2025-01-01", "--scenario", "central", "--refine", "--out", filepath.Join(t.TempDir(), "model"))
	whole, kept := testbed.Run(t, "scorer", append(eval, docs)...).Stdout, testbed.Run(t, "scorer", append(eval, judged)...).Stdout
	if kept != whole || len(ingestedLines(t, judged)) != 2 {
		t.Errorf("the selection gives %s, and the whole input %s", kept, whole)
	}
}
