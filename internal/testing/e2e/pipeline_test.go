package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/sample"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/trec"
)

// sampleInput is the built-in sample as a user's files.
type sampleInput struct{ sample.Files }

func newSampleInput(t *testing.T) sampleInput {
	files, err := sample.Write(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return sampleInput{files}
}

func (s sampleInput) scoring(command string, more ...string) []string {
	return append([]string{command, "--docs", s.Documents, "--entities", s.Entities}, more...)
}

func (s sampleInput) training(command string, more ...string) []string {
	return append(s.scoring(command, "--judgments", s.Judgments, "--train-until", "2024-04-01"), more...)
}

func contentOf(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

type pipelineMetrics struct {
	Counts    batching.Counts
	Scenarios []struct {
		Scenario     filter.Scenario
		NotEvaluated string `json:"not_evaluated"`
		Runs         []struct{ Macro, Micro struct{ F float64 } }
	}
}

func metricsIn(t *testing.T, dir string) (metrics pipelineMetrics) {
	t.Helper()
	if err := json.Unmarshal(contentOf(t, dir, "metrics.json"), &metrics); err != nil || len(metrics.Scenarios) != 2 {
		t.Fatalf("metrics.json has %d scenarios: %v", len(metrics.Scenarios), err)
	}
	return metrics
}

func TestTheSampleRunsFromAnEmptyFolder(t *testing.T) {
	cmd := testbed.Command(t, "pipeline", "run")
	result := testbed.Finish(t, cmd)
	for _, want := range []string{"invented and model-labelled", "PSVM", "name matching",
		"skipped records: 0", filepath.Join("out", "report.html")} {
		if result.Exit != 0 || !strings.Contains(result.Stdout, want) {
			t.Fatalf("exit %d, and no %q in\n%s%s", result.Exit, want, result.Stdout, result.Stderr)
		}
	}
	if page := string(contentOf(t, cmd.Dir, "out", "report.html")); !strings.Contains(page, "invented") ||
		!strings.Contains(page, "Mara Velden") {
		t.Error("the report lacks the sample's note or the text of its errors")
	}
}

func TestTheStagesGiveWhatThePipelineGives(t *testing.T) {
	in, dir := newSampleInput(t), t.TempDir()
	// From standard input, which cannot be read twice.
	args := in.training("run", "--out", dir)
	args[2] = "-"
	cmd := testbed.Command(t, "pipeline", args...)
	cmd.Stdin = bytes.NewReader(contentOf(t, in.Documents))
	if result := testbed.Finish(t, cmd); result.Exit != 0 {
		t.Fatal(result.Stderr)
	}
	index := filepath.Join(t.TempDir(), "index")
	testbed.Run(t, "ingest", "entities", in.Entities, "--index", index)
	in.Entities = index

	for i, synonym := range []string{"vital", "vital+useful"} {
		scenario, own := metricsIn(t, dir).Scenarios[i], t.TempDir()
		model, run := filepath.Join(own, "model"), filepath.Join(own, "run.gz")
		testbed.Run(t, "trainer", in.training("fit", "--scenario", synonym, "--out", model)...)
		testbed.Run(t, "scorer", in.scoring("run", "--model", model, "--since", "2024-04-01", "--out", run)...)
		if !bytes.Equal(contentOf(t, model), contentOf(t, dir, string(scenario.Scenario)+".model")) {
			t.Errorf("%s: trainer fit gives another model", synonym)
		}
		if !bytes.Equal(contentOf(t, run), contentOf(t, dir, string(scenario.Scenario)+".run.gz")) {
			t.Errorf("%s: scorer run gives another run", synonym)
		}
		eval := []string{"eval", "--json", "--judgments", in.Judgments, "--docs", in.Documents, "--since", "2024-04-01", run}
		if scenario.Scenario == filter.CentralRelevant {
			eval = append(eval, "--include-useful")
		}
		var swept struct {
			Runs []struct{ Macro, Micro struct{ F float64 } }
		}
		if err := json.Unmarshal([]byte(testbed.Run(t, "scorer", eval...).Stdout), &swept); err != nil || swept.Runs[0] != scenario.Runs[0] {
			t.Errorf("%s: scorer eval gives %v (%v), the pipeline %v", synonym, swept, err, scenario.Runs[0])
		}
	}
}

func TestThePipelineOnTheRealStream(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testbed.Run(t, "pipeline", "run", "--docs", testbed.Shared(t, "reuters/documents.jsonl.gz"),
		"--entities", testbed.Shared(t, "reuters/entities.jsonl"),
		"--judgments", testbed.Shared(t, "reuters/judgments.tsv"), "--train-until", "1987-04-08", "--unannotated-is-true-negative", "--out", dir)
	metrics := metricsIn(t, dir)
	if counts := metrics.Counts; counts.Documents+counts.Skipped != 18740 {
		t.Errorf("counts %+v", counts)
	}
	for i, least := range []float64{0.70, 0.815} {
		if s := metrics.Scenarios[i]; s.Runs[0].Macro.F < least || s.Runs[1].Macro.F >= least {
			t.Errorf("%s: PSVM and name matching reach %v", s.Scenario, s.Runs)
		}
	}
}

func TestScoringWithoutAModelExplainsItself(t *testing.T) {
	in, why := newSampleInput(t), filepath.Join(t.TempDir(), "why.jsonl")
	result := testbed.Run(t, "scorer", in.scoring("run", "--out", "-", "--explain", why)...)
	run, err := trec.DecodeRun(strings.NewReader(result.Stdout), "run", nil)
	if err != nil || strings.Contains(result.Stderr, "English") {
		t.Fatal(err, result.Stderr)
	}
	explained := map[string]filter.Explanation{}
	for line := range bytes.Lines(contentOf(t, why)) {
		var e filter.Explanation
		if err := json.Unmarshal(line, &e); err != nil {
			t.Fatal(err)
		}
		if !slices.Contains(run.Rows, e.Row()) || !slices.Contains(e.Names, e.Sentence[e.Start:e.End]) {
			t.Errorf("%s is not in the run, or marks no name", line)
		}
		explained[e.DocumentID+" "+filepath.Base(e.Entity)] = e
	}
	if len(explained) != len(run.Rows) {
		t.Errorf("%d explanations of %d rows", len(explained), len(run.Rows))
	}
	cellist, politician := explained["story-33 Mara_Velden_(cellist)"], explained["story-33 Mara_Velden_(politician)"]
	if cellist.Identity < 900 || cellist.Kind != "routine" || politician.Identity > 100 || politician.Kind != "other" ||
		politician.Reasons[0].Text != "little around the name agrees with the profile" {
		t.Errorf("a concert: %+v\nand %+v", cellist, politician)
	}
	first, resent := explained["story-35 Halvard_Tidal_Works"], explained["story-36 Halvard_Tidal_Works"]
	other := explained["story-46 Halvard_Tidal_Works"]
	if resent.Story != first.StreamID || other.Story != other.StreamID || other.Story == "" {
		t.Errorf("stories %q, %q and %q", first.Story, resent.Story, other.Story)
	}
}

func TestRefiningWithoutJudgmentsGivesTheBuiltinModel(t *testing.T) {
	in, model := newSampleInput(t), filepath.Join(t.TempDir(), "model")
	builtin := testbed.Run(t, "scorer", in.scoring("run", "--out", "-")...).Stdout
	testbed.Run(t, "trainer", in.scoring("fit", "--refine", "--scenario", "central", "--out", model)...)
	if testbed.Run(t, "scorer", in.scoring("run", "--model", model, "--out", "-")...).Stdout != builtin {
		t.Error("the run differs without judgments")
	}
	testbed.Run(t, "trainer", in.training("fit", "--refine", "--scenario", "central", "--out", model)...)
	if testbed.Run(t, "scorer", in.scoring("run", "--model", model, "--out", "-")...).Stdout == builtin {
		t.Error("judgments changed nothing")
	}
}

func TestAPairComesOnceHoweverLateItIsRepeated(t *testing.T) {
	var lines strings.Builder
	for hour := range 301 { // more than a history holds
		fmt.Fprintf(&lines, `{"time": %d, "text": "The Quillon Museum, hour %d."}`+"\n", 1700000000+3600*hour, hour)
	}
	first, _, _ := strings.Cut(lines.String(), "\n")
	in := newSampleInput(t)
	in.Documents = testbed.WriteFile(t, "docs.jsonl", lines.String()+first)
	result := testbed.Run(t, "scorer", in.scoring("run", "--batch", "hour", "--out", "-")...)
	if rows := strings.Count(result.Stdout, "\n") - 1; rows != 301 || !strings.Contains(result.Stderr, "late=1") ||
		!strings.Contains(result.Stderr, "late_repeats=1") {
		t.Errorf("%d rows\n%s", rows, result.Stderr)
	}
}

func TestAPipelineWithoutTestJudgmentsStillWritesItsRuns(t *testing.T) {
	in, dir := newSampleInput(t), t.TempDir()
	judgments, _, _ := strings.Cut(string(contentOf(t, in.Judgments)), "story-33")
	in.Judgments = testbed.WriteFile(t, "judgments.csv", judgments)
	result := testbed.Run(t, "pipeline", in.training("run", "--out", dir)...)
	run, err := trec.ReadRun(filepath.Join(dir, "central.run.gz"), nil)
	if err != nil || len(run.Rows) == 0 || metricsIn(t, dir).Scenarios[0].NotEvaluated == "" ||
		!strings.Contains(result.Stdout, "not evaluated") {
		t.Error(err, result.Stdout)
	}
}

func TestAMalformedRecordIsSkippedOrStops(t *testing.T) {
	in := newSampleInput(t)
	in.Documents = testbed.WriteFile(t, "docs.jsonl", string(contentOf(t, in.Documents))+"{\"time\": \n")
	result := testbed.Run(t, "pipeline", in.training("run")...)
	if !strings.Contains(result.Stderr, "docs.jsonl:59") || !strings.Contains(result.Stdout, "skipped records: 1") {
		t.Error(result.Stdout, result.Stderr)
	}
	testbed.Refused(t, 1, "docs.jsonl:59", "pipeline", in.training("run", "--strict")...)
}

func TestBadInputIsRefusedAndLeavesNothing(t *testing.T) {
	good, dir := newSampleInput(t), t.TempDir()
	out := filepath.Join(dir, "out")
	judgments := string(contentOf(t, good.Judgments))
	with := func(change func(*sampleInput)) sampleInput {
		in := good
		change(&in)
		return in
	}
	judged := func(old, replacement string) sampleInput {
		return with(func(in *sampleInput) {
			in.Judgments = testbed.WriteFile(t, "j.csv", strings.ReplaceAll(judgments, old, replacement))
		})
	}
	for message, in := range map[string]sampleInput{
		"no documents":                       with(func(in *sampleInput) { in.Documents = testbed.WriteFile(t, "empty.jsonl", "") }),
		"missing.jsonl: file does not exist": with(func(in *sampleInput) { in.Documents = "missing.jsonl" }),
		"missing.tsv: file does not exist":   with(func(in *sampleInput) { in.Judgments = "missing.tsv" }),
		"all of one class":                   judged("central", "neutral"),
		"no judgment is of a watched entity": judged("example.org", "example.com"),
		"the judgments match no document":    judged("story-", "tale-"),
	} {
		testbed.Refused(t, 1, message, "trainer", in.training("fit", "--scenario", "central", "--out", out)...)
		testbed.Refused(t, 1, message, "pipeline", in.training("run", "--out", dir)...)
	}

	model := filepath.Join(t.TempDir(), "model")
	testbed.Run(t, "trainer", good.training("fit", "--scenario", "central", "--out", model)...)
	whole := string(contentOf(t, model))
	for message, content := range map[string]string{"cut short": whole[:len(whole)/2],
		"upgrade citestream": strings.Replace(whole, `"version":3`, `"version":9`, 1)} {
		testbed.Refused(t, 1, message, "scorer", good.scoring("run", "--model", testbed.WriteFile(t, "model", content), "--out", out)...)
	}
	testbed.Refused(t, 2, "is for the central scenario", "scorer",
		good.scoring("run", "--model", model, "--scenario", "vital+useful", "--out", out)...)
	testbed.Refused(t, 2, "cannot refine", "trainer",
		good.training("fit", "--scenario", "central", "--refine", "--learner", "u-svm", "--out", out)...)
	testbed.Refused(t, 2, "not a scenario", "trainer", good.training("fit", "--scenario", "best", "--out", out)...)
	testbed.Refused(t, 2, "--train-until", "pipeline", good.scoring("run", "--judgments", good.Judgments, "--out", dir)...)
	testbed.Refused(t, 2, "--docs", "pipeline", "run", "--entities", good.Entities, "--out", dir)
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v was left", left)
	}
}

func TestNoOutputReplacesOrJoinsAnInput(t *testing.T) {
	in := newSampleInput(t)
	before, folder := contentOf(t, in.Judgments), filepath.Dir(in.Documents)
	run := testbed.WriteFile(t, "run", testbed.Run(t, "scorer", in.scoring("run", "--out", "-")...).Stdout)
	testbed.Refused(t, 2, "would replace the input", "trainer", in.training("fit", "--scenario", "central", "--out", in.Judgments)...)
	testbed.Refused(t, 2, "would replace the input", "scorer", in.scoring("run", "--out", "-", "--scores", in.Documents)...)
	testbed.Refused(t, 2, "would replace the input", "scorer", "eval", "--judgments", in.Judgments, "--csv", in.Judgments, run)
	testbed.Refused(t, 2, "would be read as input", "pipeline", in.training("run", "--docs", folder, "--out", filepath.Join(folder, "out"))...)
	testbed.Refused(t, 2, "names a folder", "pipeline", "run", "--out", "-")
	testbed.Refused(t, 1, "end the name in .gz", "scorer", in.scoring("run", "--out", "run.xz")...)
	if !bytes.Equal(contentOf(t, in.Judgments), before) {
		t.Error("the judgments changed")
	}
}

func TestAStreamIDOfAnotherTimeGetsAWarning(t *testing.T) {
	const line = `{"stream_id": "1700000000-0123456789abcdef0123456789abcdef", "time": %d, "text": "The Quillon Museum."}`
	for seconds, warned := range map[int]bool{1700000000: false, 1700003600: true} {
		log := testbed.Run(t, "ingest", "docs", testbed.WriteFile(t, "docs.jsonl", fmt.Sprintf(line, seconds)), "--stdout").Stderr
		if strings.Contains(log, "other seconds than their time") != warned {
			t.Errorf("at %d: %s", seconds, log)
		}
	}
}

func TestCtrlCLeavesNothing(t *testing.T) {
	in, dir := newSampleInput(t), t.TempDir()
	documents := contentOf(t, in.Documents)
	in.Documents = "-"
	cmd := testbed.Command(t, "pipeline", in.training("run", "--out", dir)...)
	stdin, _ := cmd.StdinPipe()
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// The warning about the broken line shows that the program is reading, and the pipe stays open.
	go func() {
		_, _ = stdin.Write(append(bytes.Repeat(documents, 40), "{broken\n"+strings.Repeat(string(documents), 40)...))
	}()
	log := bufio.NewReader(stderr)
	for line := ""; !strings.Contains(line, "skipped"); {
		var err error
		line, err = log.ReadString('\n')
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(log)
	_ = cmd.Wait()
	if left, _ := os.ReadDir(dir); cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(rest, []byte("interrupted")) || len(left) > 0 {
		t.Errorf("exit %d, %v left\n%s", cmd.ProcessState.ExitCode(), left, rest)
	}
}

func TestEveryHelpHasAnExampleAndFlagsComeFromTheEnvironment(t *testing.T) {
	for _, command := range []string{"pipeline", "pipeline run", "ingest", "ingest docs",
		"ingest entities", "trainer", "trainer fit", "scorer", "scorer run", "scorer eval"} {
		args := strings.Fields(command + " --help")
		if help := testbed.Run(t, args[0], args[1:]...).Stdout; !strings.Contains(help, "Example") {
			t.Errorf("%s --help has no example", command)
		}
	}
	in := newSampleInput(t)
	cmd := testbed.Command(t, "scorer", "run")
	cmd.Env = append(os.Environ(), "CITESTREAM_DOCS="+in.Documents, "CITESTREAM_ENTITIES="+in.Entities,
		"CITESTREAM_OUT=-", "CITESTREAM_SCENARIO=vital+useful")
	if result := testbed.Finish(t, cmd); !strings.Contains(result.Stdout, `"scenario":"central+relevant"`) {
		t.Error(result.Stdout, result.Stderr)
	}
}

func TestEveryLearnerRunsInThePipeline(t *testing.T) {
	in := newSampleInput(t)
	for learner, name := range map[string]string{"svm": " SVM ", "ranking-svm": "RankingSVM",
		"svm+": "SVM+", "u-svm": "U-SVM", "us-svm": "Us-SVM"} {
		if summary := testbed.Run(t, "pipeline", in.training("run", "--learner", learner)...).Stdout; !strings.Contains(summary, name) {
			t.Errorf("%s:\n%s", learner, summary)
		}
	}
}

func TestCompareGivesThePipelinesFigureForEachMethod(t *testing.T) {
	in, dir := newSampleInput(t), t.TempDir()
	testbed.Run(t, "pipeline", in.training("run", "--learner", "svm", "--out", dir)...)
	rows := map[string][]string{}
	for line := range strings.Lines(testbed.Run(t, "trainer", in.training("compare")...).Stdout) {
		if cells := strings.Fields(line); len(cells) == 11 {
			rows[cells[0]] = cells
		}
	}
	for i, scenario := range metricsIn(t, dir).Scenarios {
		if want := fmt.Sprintf("%.3f", scenario.Runs[0].Macro.F); len(rows) != 16 || rows["SVM"][1+5*i] != want {
			t.Errorf("want a heading, 15 methods and F = %s for SVM: %v", want, rows)
		}
	}
}
