package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/testing/testbed"
)

// reportInputs has one entity whose id is no name, and judgments by which every story is an error at some cutoff.
func reportInputs(t *testing.T) (docs, list, judgments string) {
	var stories, levels strings.Builder
	levels.WriteString("document,entity,level\n")
	for i := range 8 {
		fmt.Fprintf(&stories, `{"id": "s%d", "time": "2024-05-0%dT10:00:00Z", "text": "%sThe Quillon Museum has bought %d maps."}`+"\n",
			i, i+1, strings.Repeat("It rained all day. ", 3*i), i+2)
		fmt.Fprintf(&levels, "s%d,Q100,%d\n", i, 2*(i%2))
	}
	return testbed.WriteFile(t, "docs.jsonl", stories.String()),
		testbed.WriteFile(t, "entities.jsonl", `{"id": "Q100", "name": "Quillon Museum"}`), testbed.WriteFile(t, "levels.csv", levels.String())
}

func TestTheReportNamesEntitiesAndKeepsReasonsToTheirRun(t *testing.T) {
	docs, list, judgments := reportInputs(t)
	dir := t.TempDir()
	own, other, explained := filepath.Join(dir, "own.run"), filepath.Join(dir, "other.run"), filepath.Join(dir, "explained.jsonl")
	testbed.Run(t, "scorer", "run", "--docs", docs, "--entities", list, "--out", own, "--explain", explained)
	// The other run has the same confidences but for its last row.
	lines := strings.Split(strings.TrimSpace(string(contentOf(t, own))), "\n")
	last := strings.Fields(lines[len(lines)-1])
	last[4] = map[bool]string{true: "2", false: "3"}[last[4] != "2"]
	other = testbed.WriteFile(t, filepath.Base(other), strings.Join(append(lines[:len(lines)-1], strings.Join(last, "\t")), "\n"))
	report := func(args ...string) string {
		path := filepath.Join(t.TempDir(), "report.html")
		testbed.Run(t, "scorer", append([]string{"eval", "--judgments", judgments, "--docs", docs, "--report", path}, args...)...)
		return string(contentOf(t, path))
	}

	const reasons = `<div class="reasons">`
	alone := strings.Count(report("--explain", explained, own), reasons)
	if both := strings.Count(report("--explain", explained, own, other), reasons); alone == 0 || both != alone {
		t.Errorf("the run has reasons for %d errors, and with another beside it there are %d", alone, both)
	}
	if page := report("--explain", explained, other); strings.Contains(page, reasons) || !strings.Contains(page, "its reasons are left out") {
		t.Error("another run's reasons are shown, or dropped in silence")
	}

	if page := report("--entities", list, own); strings.Contains(page, ">Q100<") || !strings.Contains(page, `title="Q100">Quillon Museum<`) {
		t.Error("the entity is not shown by its name")
	}
	if page := report(own); strings.Contains(page, "no name of it was found") || !strings.Contains(page, "has bought") {
		t.Error("a row that the run matched is said to have no name, or lacks its text")
	}
}
