package e2e

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
	"github.com/citestream/citestream/internal/testing/testbed"
)

const cellist = "https://example.org/wiki/Mara_Velden_(cellist)"

// runWithErrors runs the sample into out, from a folder and a column whose names
// need quotes, with two more positives: one that names nobody, and one that is not in the stream.
func runWithErrors(t *testing.T, out string, flags ...string) {
	t.Helper()
	inputs, judgments := sampleFiles(t)
	docs := strings.ReplaceAll(string(contentOf(t, inputs[1])), `"text":`, `"the words":`) +
		`{"id": "nameless", "time": "2024-05-01T10:00:00Z", "title": "A <b>prize</b> for a cellist", ` +
		`"the words": "She played Bach in Ostrey."}
{"id": "unjudged", "time": "2024-05-01T11:00:00Z", "the words": "The Quillon Museum is shut today."}
{"id": "of-no-interest", "time": "2024-05-01T12:00:00Z", "the words": "It rained."}
`
	more := fmt.Sprintf("document,entity,level\nnameless,%s,2\n1714557600-%032d,%[1]s,2\n", cellist, 1)
	testbed.Run(t, "pipeline", append([]string{
		"run", "--docs", testbed.WriteFile(t, "Ada's news.jsonl", docs), "--column", "text=the words", "--entities", inputs[3],
		"--judgments", judgments, "--judgments", testbed.WriteFile(t, "more.csv", more), "--train-until", sampleUntil,
		"--require-positives", "1", "--out", out,
	}, flags...)...)
}

// sweepOf returns the central scenario's counts at each cutoff, as metrics.json has them.
func sweepOf(t *testing.T, out string) []cutoff.Point {
	t.Helper()
	var metrics struct {
		Scenarios []struct {
			Runs []struct {
				Curve []cutoff.Point `json:"per_cutoff"`
			}
		}
	}
	if err := json.Unmarshal(contentOf(t, out, "metrics.json"), &metrics); err != nil {
		t.Fatal(err)
	}
	return metrics.Scenarios[0].Runs[0].Curve
}

func TestTheErrorBrowserListsWhatTheSweepCounts(t *testing.T) {
	out := t.TempDir()
	runWithErrors(t, out)
	startDesk(t, "review", out).stop() // the second start does not fill the store, and must have the errors too
	d := startDesk(t, "review", out)
	next := regexp.MustCompile(`rel="next" href="([^"]+)"`)
	listed := func(path string) (n int) {
		for {
			page := d.get(path)
			n += strings.Count(page, "<article ")
			found := next.FindStringSubmatch(page)
			if found == nil {
				return n
			}
			path = html.UnescapeString(found[1])
		}
	}
	for _, point := range sweepOf(t, out) {
		path := fmt.Sprint("/errors?cutoff=", point.Cutoff)
		if fp, fn := listed(path), listed(path+"&kind=misses"); fp != point.FP || fn != point.FN {
			t.Errorf("%s lists %d false positives and %d misses, want %+v", path, fp, fn, point.Counts)
		}
	}

	links := regexp.MustCompile(`href="http://127.0.0.1:8080([^"]+)"`).FindAllStringSubmatch(string(contentOf(t, out, "report.html")), -1)
	pages := ""
	for _, link := range links {
		pages += d.get(html.UnescapeString(link[1]))
	}
	for _, want := range []string{
		"She played Bach", "A &lt;b&gt;prize", "was not among those that the run read", "In the judgments: <b>Central</b>",
	} {
		if !strings.Contains(pages, want) {
			t.Errorf("none of the report's %d links leads to %q", len(links), want)
		}
	}
	if page := d.get("/rows/1"); !strings.Contains(page, "In the judgments") || strings.Contains(page, "does not have this document") {
		t.Error("a row lacks its judgment or its text")
	}
	if strings.Contains(d.get("/teach"), "In the judgments") {
		t.Error("Teach gives the answer away")
	}
	for path, status := range map[string]int{
		"/errors?cutoff=1001": http.StatusBadRequest, "/errors?scenario=x": http.StatusBadRequest, "/errors?kind=x": http.StatusBadRequest,
		"/errors?entity=Nobody": http.StatusNotFound, "/document?id=1&entity=A": http.StatusNotFound, "/errors?page=99": http.StatusOK,
	} {
		d.expect(status, http.MethodGet, path, "")
	}
}

func TestARunThroughKafkaKeepsItsText(t *testing.T) {
	_, flags := kafkatest.Start(t)
	out := t.TempDir()
	runWithErrors(t, out, "--brokers", flags.Brokers[0])
	review, err := job.OpenReview(out)
	if err != nil {
		t.Fatal(err)
	}
	defer review.Close()
	hasText := map[string]bool{}
	err = review.Parts(func(part job.ReviewPart) error {
		if part.Document != nil {
			hasText[part.Document.ID] = part.Document.Text != ""
		}
		return nil
	})
	if err != nil || !hasText["nameless"] || !hasText["unjudged"] || hasText["of-no-interest"] || hasText["story-01"] {
		t.Errorf("got %v, %v", hasText, err)
	}
}

func TestTheExportedCommandCorrectsTheRunsModel(t *testing.T) {
	// The archive is unpacked in the run's own folder.
	out := t.TempDir()
	runWithErrors(t, out, "--language", "en", "--without", "burst")
	d := startDesk(t, "review", out)
	d.post(fmt.Sprint("/rows/", d.rows("")[0].ID), url.Values{"level": {"central"}})
	content := d.get("/export/training.zip")
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	if err == nil {
		err = os.CopyFS(out, archive)
	}
	if err != nil {
		t.Fatal(err)
	}
	_, commands, _ := strings.Cut(string(contentOf(t, out, "README.txt")), "\n\n")
	shell := exec.CommandContext(t.Context(), "sh", "-ec", commands)
	shell.Dir, shell.Env = out, append(os.Environ(), "PATH="+filepath.Dir(testbed.Binary(t, "trainer")))
	if result := testbed.Finish(t, shell); result.Exit != 0 || strings.Contains(result.Stderr, "only titles") ||
		strings.Count(commands, "--language en --without burst") != 2 {
		t.Fatalf("%s\n%s", commands, result.Stderr)
	}
	for _, scenario := range filter.Scenarios() {
		var infos []filter.Info
		for _, prefix := range []string{"", "corrected-"} {
			model, err := filter.LoadModel(filepath.Join(out, prefix+string(scenario)+".model"))
			if err != nil {
				t.Fatal(err)
			}
			infos = append(infos, model.Info())
		}
		if infos[1].Refines != infos[0].ID || infos[1].Training.Rows != 1 {
			t.Errorf("the run's model is %s, and the export gives %+v", infos[0].ID, infos[1])
		}
	}
}

func TestJudgmentsOfOtherDataAreKeptApart(t *testing.T) {
	out := t.TempDir()
	runWithErrors(t, out)
	d := startDesk(t, "review", out)
	first := d.rows("")[0]
	d.post(fmt.Sprint("/rows/", first.ID), url.Values{"level": {"central"}})
	d.stop()

	// The same entities in other documents, and then other entities.
	for _, rename := range []*strings.Replacer{
		strings.NewReplacer("example.org/news", "example.org/other"),
		strings.NewReplacer("example.org/news", "example.org/third", "example.org/wiki", "example.org/kb"),
	} {
		inputs, judgments := sampleFiles(t)
		other := func(path string) string {
			return testbed.WriteFile(t, filepath.Base(path), rename.Replace(string(contentOf(t, path))))
		}
		testbed.Run(t, "pipeline", "run", "--docs", other(inputs[1]), "--entities", other(inputs[3]), "--judgments", other(judgments),
			"--train-until", sampleUntil, "--out", out)
		d = startDesk(t, "review", out)
		if kept := d.rows("box=kept"); len(kept) != 0 || d.status().Judged != 0 {
			t.Errorf("the earlier judgments count in this run: %+v", kept)
		}
		own := d.rows("")[0]
		d.post(fmt.Sprint("/rows/", own.ID), url.Values{"level": {"relevant"}})
		if export := d.get("/export/judgments.tsv"); strings.Count(export, "\n") != 2 || !strings.Contains(export, own.StreamID) {
			t.Errorf("the export is %s", export)
		}
		earlier := d.get("/export/earlier/1")
		if !strings.Contains(d.get("/"), `href="/earlier"`) || !strings.Contains(html.UnescapeString(d.get("/earlier")), first.Title) ||
			strings.Count(earlier, "\n") != 2 || !strings.Contains(earlier, first.StreamID) {
			t.Errorf("the first run's judgment is not to be found: %s", earlier)
		}
		d.stop()
	}

	runWithErrors(t, out)
	d = startDesk(t, "review", out)
	if kept := d.rows("box=kept"); len(kept) != 1 || kept[0].StreamID != first.StreamID || !strings.Contains(d.get("/"), "on 2 stories of") {
		t.Errorf("with its data back, the first judgment must return and the other two stay apart: %+v", kept)
	}
}
