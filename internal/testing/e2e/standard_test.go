package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/app/sample"
	"github.com/citestream/citestream/internal/testing/testbed"
)

func converted(t *testing.T, layout, path string, flags ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "converted."+layout)
	testbed.Run(t, "scorer", append([]string{"convert", "--strict", "--to", layout, "--out", out, path}, flags...)...)
	return out
}

func TestConvertKeepsFThereAndBack(t *testing.T) {
	for _, files := range [][2]string{
		{"kba/runs/edge-cases.gz", "kba/runs/edge-cases.judgments.tsv"},
		{"kba/runs/2014-uw.gz", "kba/2014/judgments.after-cutoff.tsv"},
	} {
		run, judgments := testbed.Shared(t, files[0]), testbed.Shared(t, files[1])
		standard, qrels := converted(t, "trec-run", run), converted(t, "qrels", judgments)
		others := [][2]string{{standard, qrels}, {converted(t, "kba", standard), converted(t, "kba", qrels)}}
		for _, scenario := range []string{"--include-useful=false", "--include-useful"} {
			want, _ := evalJSON(t, scenario, "--judgments", judgments, run)
			for _, other := range others {
				got, _ := evalJSON(t, "--strict", scenario, "--judgments", other[1], other[0])
				if a, b := got.Runs[0], want.Runs[0]; a.Macro != b.Macro || a.Micro != b.Micro || a.Ranking != b.Ranking || a.Ranking.MAP == 0 {
					t.Errorf("%s %s as %s: got %+v, want %+v", files[0], scenario, other[0], a, b)
				}
			}
		}
	}
}

func TestAScaledRunSaysSo(t *testing.T) {
	docs, _, judgments := evalFiles(t, "A")
	text := ""
	for i := range 5 {
		text += fmt.Sprintf("A Q0 133000000%d-%032d %d %d.5 lm\n", i, i, i+1, -10-i)
	}
	run, page := testbed.WriteFile(t, "lm.trec", text), filepath.Join(t.TempDir(), "r.html")
	qrels := converted(t, "qrels", judgments, "--docs", docs)
	printed := testbed.Run(t, "scorer", "eval", "--judgments", qrels, "--report", page, run).Stdout
	for name, got := range map[string]string{"the table": printed, "the report": string(contentOf(t, page))} {
		if !strings.Contains(got, "from -14.5 to -10.5, were scaled linearly") || !strings.Contains(got, "0.857") {
			t.Errorf("%s does not say so: %.2000s", name, got)
		}
	}
	if got := string(contentOf(t, converted(t, "kba", run))); !strings.Contains(got, `"score_scaling":{"lowest_score":-14.5`) {
		t.Errorf("the header does not say so: %s", got)
	}
	testbed.Refused(t, 1, "--to trec-run", "scorer", "convert", "--to", "qrels", "--out", "x", run)
	testbed.Refused(t, 1, "--to qrels", "scorer", "convert", "--to", "trec-run", "--out", "x", qrels)
	testbed.Refused(t, 1, "--docs", "scorer", "convert", "--to", "kba", "--out", "x", judgments)
	testbed.Refused(t, 2, "would replace the input", "scorer", "convert", "--to", "kba", "--out", run, run)
}

func TestAFolderOfRunsComesBestFirst(t *testing.T) {
	docs, run, judgments := evalFiles(t, "A")
	dir := filepath.Dir(run)
	worse := strings.SplitAfter(string(contentOf(t, run)), "\n")[0]
	if err := os.WriteFile(filepath.Join(dir, "0.run"), []byte(worse), 0o644); err != nil {
		t.Fatal(err)
	}
	out, _ := evalJSON(t, "--judgments", judgments, "--docs", docs, dir)
	if out.Runs[0].Run != run || out.Comparisons[0].Macro.F <= 0 {
		t.Errorf("got %+v", out)
	}
	if out, _ := evalJSON(t, "--judgments", judgments, "--docs", docs, filepath.Join(dir, "0.run"), run); out.Runs[1].Run != run {
		t.Errorf("runs that are named keep their order: %+v", out)
	}
}

func TestTheReportRepeatsTheTerminalsWarnings(t *testing.T) {
	docs, run, judgments := evalFiles(t, "Abel")
	qrels := converted(t, "qrels", judgments, "--docs", docs)
	typo := testbed.WriteFile(t, "more.qrels", fmt.Sprintf("Able 0 1330000003-%032d 2\n", 3))
	first := strings.SplitAfter(string(contentOf(t, docs)), "\n")[0]
	for want, text := range map[string]string{
		"None of the documents given with --docs is judged": `{"time": "2012-01-01", "text": "Another stream."}`,
		"lack 2 of the 2 errors listed":                     first,
	} {
		page := testbed.Run(t, "scorer", "eval", "--require-positives", "1", "--judgments", qrels, "--judgments", typo,
			"--docs", testbed.WriteFile(t, "docs.jsonl", text), "--report", "-", run)
		if !strings.Contains(page.Stdout, want) || !strings.Contains(page.Stderr, want) || !strings.Contains(page.Stdout, "such as Able") {
			t.Errorf("want %q and the entity without rows on the page; the log has %s", want, page.Stderr)
		}
	}
}

func TestTheSampleThroughStandardFiles(t *testing.T) {
	out := filepath.Join(t.TempDir(), "o")
	summary := testbed.Run(t, "pipeline", "run", "--out", out).Stdout
	for line := range strings.Lines(strings.ReplaceAll(summary, out, "out")) {
		if utf8.RuneCountInString(line) > 101 {
			t.Errorf("the summary has a line of over 100 columns: %s", line)
		}
	}
	given := func(name string) string { return filepath.Join(out, "sample", name) }
	inputs := []string{"--docs", given("documents.jsonl"), "--entities", given("entities.jsonl")}
	qrels := converted(t, "qrels", given("judgments.csv"), "--docs", given("documents.jsonl"))
	model := testbed.Run(t, "trainer", append([]string{"fit", "--judgments", qrels, "--train-until", "2024-04-01",
		"--scenario", "central", "--out", "-"}, inputs...)...).Stdout
	if model != string(contentOf(t, out, "central.model")) {
		t.Error("the judgments as qrels train another model")
	}

	why, run := filepath.Join(out, "why.jsonl"), filepath.Join(out, "builtin.run")
	testbed.Run(t, "scorer", append([]string{"run", "--out", run, "--explain", why}, inputs...)...)
	page := testbed.Run(t, "scorer", append([]string{"eval", "--judgments", qrels, "--explain", why, "--cutoff-step", "1000",
		"--report", "-", run}, inputs...)...).Stdout
	if !strings.Contains(page, "Reasons and text") || !strings.Contains(page, "<mark>") {
		t.Error("the report's errors have no reasons or no marked name")
	}
}

func TestPipelineRunWithoutTheWiki(t *testing.T) {
	var asked atomic.Int32
	wiki := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		http.NotFound(w, r)
	}))
	defer wiki.Close()
	files, err := sample.Write(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	args := []string{
		"run", "--docs", files.Documents, "--entities", files.Entities, "--entities", testbed.WriteFile(t, "more.txt", "Oslo\n"),
		"--judgments", files.Judgments, "--train-until", "2024-04-01", "--wiki-api", wiki.URL + "/w/api.php", "--wiki-cache", t.TempDir(),
	}
	testbed.Run(t, "pipeline", append(args, "--no-wiki")...)
	if asked.Load() > 0 {
		t.Error("the wiki was asked")
	}
	testbed.Finish(t, testbed.Command(t, "pipeline", args...))
	if asked.Load() == 0 {
		t.Error("without --no-wiki, the wiki was not asked either")
	}
}
