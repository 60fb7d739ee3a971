package e2e

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/testing/testbed"
)

type evalScores struct{ F, P, R, SU float64 }

type evalOutput struct {
	Runs []struct {
		Run          string
		Macro, Micro evalScores
		Ranking      struct{ MAP, NDCG float64 }
		Coverage     struct{ Entities, Judgments map[string]int }
	}
	Comparisons []struct {
		Macro struct{ F, Low, High float64 }
		TTest struct {
			P float64 `json:"p_value"`
		} `json:"t_test"`
	}
}

func evalJSON(t *testing.T, args ...string) (out evalOutput, log string) {
	t.Helper()
	result := testbed.Run(t, "scorer", append([]string{"eval", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &out); err != nil {
		t.Fatal(err)
	}
	return out, result.Stderr
}

func TestEvalReproducesTheOfficialScorer(t *testing.T) {
	text, err := os.ReadFile(testbed.Shared(t, "kba/expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Run, Judgments, Flags string
		Macro, Micro          evalScores
	}
	if err := json.Unmarshal(text, &cases); err != nil || len(cases) < 10 {
		t.Fatalf("%d cases, %v", len(cases), err)
	}
	for _, want := range cases {
		args := strings.Fields(want.Flags)
		if i := slices.Index(args, "--restricted-entity-list"); i >= 0 {
			args[i+1] = testbed.Shared(t, "kba/"+args[i+1])
		}
		out, log := evalJSON(t, append(args, "--strict", "--judgments",
			testbed.Shared(t, "kba/"+want.Judgments), testbed.Shared(t, "kba/"+want.Run))...)
		got := out.Runs[0]
		for _, pair := range [][2]evalScores{{got.Macro, want.Macro}, {got.Micro, want.Micro}} {
			a, b := pair[0], pair[1]
			if max(math.Abs(a.F-b.F), math.Abs(a.P-b.P), math.Abs(a.R-b.R), math.Abs(a.SU-b.SU)) > 1e-6 {
				t.Errorf("%s %s: got %+v, want %+v", want.Run, want.Flags, a, b)
			}
		}
		if log != "" {
			t.Errorf("%s %s: a right command got a warning: %s", want.Run, want.Flags, log)
		}
	}
}

func TestEvalWarnsOfAForgottenSince(t *testing.T) {
	out, log := evalJSON(t, "--judgments", testbed.Shared(t, "kba/2012/judgments.tsv"),
		"--require-positives", "0", testbed.Shared(t, "kba/runs/2012-synthetic.gz"))
	if !strings.Contains(log, "add --since 2012-01-01") || out.Runs[0].Coverage.Judgments["evaluated"] != 57755 {
		t.Errorf("%+v\n%s", out.Runs[0].Coverage, log)
	}
}

func TestEvalUsesTheTopicsOf2014(t *testing.T) {
	year := func(name string) string { return testbed.Shared(t, "kba/2014/"+name) }
	common := []string{testbed.Shared(t, "kba/runs/2014-baseline.gz"), "--topics-path", year("topics.json"),
		"--restricted-entity-list", year("ccr-targets.txt"), "--judgments", year("judgments.after-cutoff.tsv")}
	with := func(args ...string) evalOutput {
		out, _ := evalJSON(t, append(args, common...)...)
		return out
	}
	official, derived := with().Runs[0], with("--judgments", year("judgments.before-cutoff.tsv"), "--since-training-end").Runs[0]
	if official.Macro != derived.Macro || official.Micro != derived.Micro {
		t.Errorf("the topics' ranges give %+v, and the official split %+v", derived, official)
	}
	sum := 0
	for _, kind := range []string{"PER", "org", "FAC"} {
		sum += with("--entity-type", kind, "--require-positives", "0").Runs[0].Coverage.Entities["evaluated"]
	}
	if all := with("--require-positives", "0").Runs[0].Coverage.Entities["evaluated"]; sum != all {
		t.Errorf("the three types have %d entities, of %d", sum, all)
	}
}

func TestEvalComparesRuns(t *testing.T) {
	out, _ := evalJSON(t, "--samples", "200", "--any-up", "--judgments", testbed.Shared(t, "kba/2014/judgments.after-cutoff.tsv"),
		testbed.Shared(t, "kba/runs/2014-baseline.gz"), testbed.Shared(t, "kba/runs/2014-uw.gz"))
	c := out.Comparisons[0]
	if lead := out.Runs[0].Macro.F - out.Runs[1].Macro.F; c.Macro.F != lead || c.Macro.Low <= 0 ||
		c.Macro.Low > lead || c.Macro.High < lead || c.TTest.P <= 0 || c.TTest.P > 0.01 {
		t.Errorf("a lead of %v is reported as %+v", lead, c)
	}
}

// evalFiles writes six documents, a run and judgments by own ids. The run has
// three of the four positives above both negatives, and misses the fourth.
func evalFiles(t *testing.T, entity string) (docs, run, judgments string) {
	judgments = "Document;Entity;Level\r\n"
	for i, level := range []string{"Vital", "2", "central", "neutral", "-1", "2"} {
		id := fmt.Sprintf("133000000%d-%032d", i, i)
		docs += fmt.Sprintf(`{"stream_id": %q, "id": "story-%d", "time": "2012-02-23T12:26:4%[2]dZ", `+
			`"url": "javascript:go()", "title": "<b>Story %[2]d</b>", "text": "Text %[2]d."}`+"\n", id, i)
		judgments += fmt.Sprintf("story-%d;%s;%s\r\n", i, entity, level)
		if i < 5 {
			run += fmt.Sprintf("team system %s %s %d\n", id, entity, 900-100*i)
		}
	}
	return testbed.WriteFile(t, "docs.jsonl", docs), testbed.WriteFile(t, "a.run", run), testbed.WriteFile(t, "labels.csv", judgments)
}

func TestEvalWithOwnIDsKeepsTextAsText(t *testing.T) {
	docs, run, judgments := evalFiles(t, "=1+1<i>\x1b[2J")
	testbed.Refused(t, 1, "--docs", "scorer", "eval", "--judgments", judgments, run)

	table, page := filepath.Join(t.TempDir(), "t.csv"), filepath.Join(t.TempDir(), "r.html")
	result := testbed.Run(t, "scorer", "eval", "--judgments", judgments, "--docs", docs, "--per-entity",
		"--at-cutoff", "550", "--csv", table, "--report", page, filepath.Dir(run))
	words := strings.Join(strings.Fields(result.Stdout), " ")
	for _, want := range []string{"a.run macro 0.857", "macro 550 0.750 0.750 0.750 0.750", "1 entity evaluated, 0 left out"} {
		if !strings.Contains(words, want) || strings.Contains(words, "\x1b") {
			t.Errorf("want %q and no escape in %q", want, words)
		}
	}

	text, _ := os.ReadFile(table)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil || len(rows) != 1+3*20 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	if got, want := strings.Join(rows[41][1:], " "), "entity '=1+1<i>\ufffd[2J 0 3 2 1 0 0.600000 0.750000 0.666667 0.666667"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	html, _ := os.ReadFile(page)
	for part, want := range map[string]bool{"&lt;b&gt;Story 5": true, "Text 5.": true,
		"story-5": true, "Story 0": false, "<i>": false, "javascript:": false} {
		if strings.Contains(string(html), part) != want {
			t.Errorf("the report has %q: %v", part, !want)
		}
	}
}

func TestEvalShowsAnEntityThatTheRunLacks(t *testing.T) {
	docs, run, judgments := evalFiles(t, "Abel")
	typo := testbed.WriteFile(t, "more.csv", "id,entity,level\nstory-3,Able,2\nstory-3,ABEL,0\n")
	out := testbed.Run(t, "scorer", "eval", "--require-positives", "1",
		"--judgments", judgments, "--judgments", typo, "--docs", docs, run).Stdout
	if !strings.Contains(out, "2 entities evaluated") || !strings.Contains(out, "such as Able") {
		t.Error(out)
	}
}

func TestEvalNamesWhatIsWrong(t *testing.T) {
	docs, run, judgments := evalFiles(t, "A")
	_, otherRun, _ := evalFiles(t, "B")
	row := "t s 1330000000-" + strings.Repeat("0", 32) + " A 500\n"
	damaged := testbed.WriteFile(t, "damaged.run", row+"t s\n")
	for _, c := range []struct {
		exit    int
		message string
		args    []string
	}{
		{1, "match no entity", []string{otherRun}},
		{1, "no usable judgment", []string{run, "--judgments", testbed.WriteFile(t, "none.csv", "document,entity,level\n")}},
		{1, "match no document", []string{testbed.WriteFile(t, "late.run", strings.Replace(row, "133", "144", 1))}},
		{1, "check the path", []string{"absent.run"}},
		{1, "is not a run file", []string{docs}},
		{1, "cut short", []string{testbed.WriteFile(t, "cut.gz", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x2b")}},
		{1, "no run file", []string{run, "--run-name-filter", "z"}},
		{1, "lower --require-positives", []string{run, "--require-positives", "5"}},
		{1, "damaged.run:2: malformed run row", []string{damaged, "--strict"}},
		{0, "skipped records: 1", []string{damaged}},
		{2, "--cutoff-step", []string{run, "--cutoff-step", "0"}},
		{2, "only one input", []string{"-", "--judgments", "-"}},
		{2, "--topics-path", []string{run, "--group", "g"}},
		{2, "output of their own", []string{run, "--json", "--csv", "-"}},
	} {
		testbed.Refused(t, c.exit, c.message, "scorer", append([]string{"eval", "--judgments", judgments, "--docs", docs}, c.args...)...)
	}
}
