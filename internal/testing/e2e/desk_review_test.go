package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/kafka"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/plumbing/checksum"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/trec"
)

func TestDeskOverARun(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	testbed.Refused(t, 1, "pipeline run --out", "pipeline", "review", out, "--listen", "127.0.0.1:0")
	testbed.Run(t, "pipeline", "run", "--out", out)
	d := startDesk(t, "review", out)

	run, err := trec.ReadRun(filepath.Join(out, "central.run.gz"), nil)
	if err != nil {
		t.Fatal(err)
	}
	confidences, rows, shown := map[string]int{}, d.rows(""), 0
	for _, row := range run.Rows {
		confidences[row.StreamID+row.Entity] = row.Confidence
	}
	for _, row := range rows {
		shown += 1 + row.Repeats
		if row.Central != confidences[row.StreamID+row.Entity] || row.Evidence.Sentence == "" {
			t.Errorf("the page has %+v, and the run %d", row, confidences[row.StreamID+row.Entity])
		}
	}
	if shown != len(run.Rows) || len(rows[0].Reasons) == 0 {
		t.Errorf("the page has %d of the run's %d rows; the first has the reasons %v", shown, len(run.Rows), rows[0].Reasons)
	}
	for _, path := range []string{"/", "/teach", "/entities", "/sources", "/model",
		"/rows/1", "/entity?id=" + url.QueryEscape(rows[0].Entity)} {
		if !strings.Contains(d.get(path), "invented and model-labelled") {
			t.Errorf("%s does not say that this is the sample", path)
		}
	}
	d.expect(http.StatusConflict, http.MethodPost, "/entities", "title=OPEC")
	d.post(fmt.Sprint("/rows/", rows[0].ID), url.Values{"level": {"central"}})
	d.stop()

	testbed.Run(t, "pipeline", "run", "--out", out, "--train-until", "2024-04-15")
	d = startDesk(t, "review", out)
	if kept, open := d.rows("box=kept"), d.rows(""); len(kept) != 1 || len(open) >= len(rows)-1 {
		t.Errorf("after a run with a shorter test period, got %d judged and %d of %d open rows", len(kept), len(open), len(rows))
	}
	if training := trainOnExport(t, d, filepath.Join(out, "sample", "documents.jsonl")); training.Rows != 1 {
		t.Errorf("trainer fit learned from %+v, want 1 row", training)
	}
	d.stop()

	content, _ := os.ReadFile(filepath.Join(out, "review.bin"))
	newer, err := checksum.Marshal(map[string]any{"format": "citestream-review", "version": 99})
	if err != nil {
		t.Fatal(err)
	}
	for message, changed := range map[string]string{
		"upgrade citestream":   string(newer) + "\n",
		"cut short or damaged": string(content[:len(content)-40]),
	} {
		if err := os.WriteFile(filepath.Join(out, "review.bin"), []byte(changed), 0o600); err != nil {
			t.Fatal(err)
		}
		testbed.Refused(t, 1, message, "pipeline", "review", out, "--listen", "127.0.0.1:0")
	}
}

func TestDeskOverTheScoresTopic(t *testing.T) {
	_, flags := kafkatest.Start(t)
	cluster := kafkatest.Create(t, flags, 2)
	publish := func(number int, scenario filter.Scenario, confidence int) {
		doc := desktest.Story(number, mapMuseum, true)
		message, err := kafka.Score{
			Score: filter.Score{StreamID: doc.StreamID, Entity: "Q1", Scenario: scenario, Time: doc.Time,
				Confidence: confidence, Story: doc.StreamID, Title: doc.Title, URL: doc.URL},
			Name: mapMuseum, Evidence: &extract.Evidence{Sentence: "The Quillon Museum shut.", Start: 4, End: 18},
		}.Message()
		if err != nil {
			t.Fatal(err)
		}
		kafkatest.Publish(t, cluster, broker.Scores, message)
	}
	args := []string{"review", "--brokers", flags.Brokers[0], "--topic-prefix", cluster.Prefix(), "--data", t.TempDir()}
	d := startDesk(t, args...)
	if !strings.Contains(d.get("/"), "No scores yet") {
		t.Error("the empty page does not say why it is")
	}
	publish(1, filter.Central, 800)
	publish(1, filter.Central, 5)
	publish(1, filter.CentralRelevant, 900)
	desktest.Eventually(t, "both scores in one row", func() bool {
		rows := d.rows("")
		return len(rows) == 1 && rows[0].Central == 800 && rows[0].Relevant == 900
	})
	for _, path := range []string{"/?show=rest", "/teach", "/rows/1"} {
		if !strings.Contains(d.get(path), "The <mark>Quillon Museum</mark> shut.") {
			t.Errorf("%s lacks the evidence", path)
		}
	}
	d.post("/rows/1", url.Values{"level": {"relevant"}})
	d.kill()

	publish(2, filter.Central, 300)
	d = startDesk(t, append(args, "--entities", testbed.WriteFile(t, "entities.jsonl",
		`{"id": "Q1", "name": "Quillon Museum", "citations": ["https://news.example/2"]}`))...)
	desktest.Eventually(t, "the score that came meanwhile", func() bool { return len(d.rows("")) == 1 })
	if rows := d.rows("box=all"); len(rows) != 2 || rows[0].Level != "relevant" || !rows[1].AlreadyCited {
		t.Errorf("got %+v", rows)
	}
	d.get("/model")
	d.expect(http.StatusConflict, http.MethodPost, "/model/retrain", "")
}
