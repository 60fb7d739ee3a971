package e2e

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/testing/testbed"
)

// ownCase is the sample with levels drawn at random, which only the feature "hint" can tell.
type ownCase struct {
	inputs, training []string
	// lines are those of a file with that feature, in a very small unit.
	lines []string
}

func newOwnCase(t *testing.T) ownCase {
	inputs, _ := sampleFiles(t)
	table, random := featureTable(t, inputs), rand.New(rand.NewPCG(1, 1))
	c := ownCase{inputs: inputs, lines: []string{"stream_id,entity,hint"}}
	qrels := relabelled(t, table, func(row []string) string {
		level := 2 * random.IntN(2)
		c.lines = append(c.lines, fmt.Sprintf("%s,%s,%ge-9", row[0], row[1], float64(level)+random.Float64()/2))
		return fmt.Sprint(level)
	})
	c.training = []string{"--judgments", qrels, "--train-until", sampleUntil}
	return c
}

func featureFile(t *testing.T, lines []string) string {
	return testbed.WriteFile(t, "own.csv", strings.Join(lines, "\n")+"\n")
}

func (c ownCase) fit(t *testing.T, flags ...string) string {
	t.Helper()
	model := filepath.Join(t.TempDir(), "m.model")
	testbed.Run(t, "trainer", slices.Concat([]string{"fit", "--scenario", "central", "--out", model}, c.inputs, c.training, flags)...)
	return model
}

func (c ownCase) scoring(model string, flags ...string) []string {
	return slices.Concat([]string{"run", "--model", model, "--since", sampleUntil, "--out", "-"}, c.inputs, flags)
}

func TestAnOwnFeatureIsLearnedExplainedAndAblated(t *testing.T) {
	c := newOwnCase(t)
	file, why := featureFile(t, c.lines), filepath.Join(t.TempDir(), "why.jsonl")
	with, without := c.fit(t, "--features", file, "--kernel", "linear"), c.fit(t, "--kernel", "linear")
	f := func(model string, flags ...string) float64 {
		run := testbed.WriteFile(t, "a.run", testbed.Run(t, "scorer", c.scoring(model, flags...)...).Stdout)
		out, _ := evalJSON(t, "--judgments", c.training[1], "--since", sampleUntil, "--require-positives", "1", run)
		return out.Runs[0].Micro.F
	}
	if got, plain := f(with, "--features", file, "--explain", why), f(without); got < 0.9 || plain > 0.8 {
		t.Errorf("F is %v with the feature and %v without", got, plain)
	}
	if reasons := string(contentOf(t, why)); !strings.Contains(reasons, `"feature":"own:hint","text":"your feature hint is high"`) {
		t.Errorf("no reason names the feature: %.1000s", reasons)
	}
	if model, err := filter.LoadModel(with); err != nil || !slices.Equal(model.Info().OwnFeatures, []string{"hint"}) {
		t.Errorf("the model does not record the name: %v", err)
	}
	ablated := c.fit(t, "--features", file, "--without", "own", "--kernel", "linear")
	if !slices.Equal(contentOf(t, ablated), contentOf(t, without)) {
		t.Error("--without own does not give the model without the feature")
	}
	table := testbed.Run(t, "trainer", slices.Concat([]string{"compare", "--features", file, "--require-positives", "1"},
		c.inputs, c.training)...)
	if !strings.Contains(table.Stdout, "PSVM-2L_300 without own") {
		t.Errorf("trainer compare gives %s", table.Stdout)
	}

	out := t.TempDir()
	summary := testbed.Run(t, "pipeline", slices.Concat([]string{"run", "--features", featureFile(t, c.lines[:len(c.lines)-1]),
		"--kernel", "linear", "--out", out}, c.inputs, c.training)...).Stdout
	if !slices.Equal(contentOf(t, out, "central.model"), contentOf(t, with)) || !strings.Contains(summary, "hint for 1 of the") {
		t.Errorf("pipeline run must train the same model, and count the missing row:\n%s", summary)
	}
	if page := startDesk(t, "review", out).get("/"); !strings.Contains(page, "Your feature hint is high") {
		t.Error("the review page does not know the feature")
	}
}

func TestEachFormOfAFeatureFileGivesTheSameModel(t *testing.T) {
	c := newOwnCase(t)
	want := contentOf(t, c.fit(t, "--features", featureFile(t, c.lines)))
	table := featureTable(t, c.inputs, c.training...)
	pandas, added, run := []string{",Entity,Stream ID,hint"}, []string{strings.Join(table[0], ",") + ",hint"}, []string{}
	for i, line := range c.lines[1:] {
		cells := strings.Split(line, ",")
		pandas = append(pandas, fmt.Sprintf("%d,%s,%s,%s\r", i, strings.ReplaceAll(cells[1], "_", " "), cells[0], cells[2]))
		added = append(added, strings.Join(table[i+1], ",")+","+cells[2])
		run = append(run, fmt.Sprintf("%s Q0 %s 0 %s hint", cells[1], cells[0], cells[2]))
	}
	for name, flags := range map[string][]string{
		"with an index":      {"--features", featureFile(t, pandas)},
		"added to the table": {"--features", featureFile(t, added)},
		"a run":              {"--features", featureFile(t, run)},
		"in two files":       {"--features", featureFile(t, c.lines[:9]), "--features", featureFile(t, slices.Concat(c.lines[:1], c.lines[8:]))},
	} {
		if !slices.Equal(contentOf(t, c.fit(t, append(flags, "--strict")...)), want) {
			t.Errorf("%s: another model", name)
		}
	}
}

func TestNothingAboutOwnFeaturesIsMissingInSilence(t *testing.T) {
	c := newOwnCase(t)
	model, last := c.fit(t, "--features", featureFile(t, c.lines)), len(c.lines)-1
	pair := c.lines[last][:strings.LastIndex(c.lines[last], ",")]
	with := func(lines ...string) []string {
		return []string{"--features", featureFile(t, slices.Concat(c.lines[:last], lines))}
	}
	for _, want := range []struct {
		exit    int
		message string
		flags   []string
	}{
		{1, "needs features of your own: hint; give their values with --features", nil},
		{1, "check the path", []string{"--features", "absent.csv"}},
		{1, `needs the feature "hint"`, []string{"--features", featureFile(t, []string{"stream_id,entity,other", pair + ",1"})}},
		{1, "lacks: entity", []string{"--features", featureFile(t, []string{"stream_id,hint", "1,1"})}},
		{1, "no column of your own", []string{"--features", featureFile(t, []string{"stream_id,entity,level", pair + ",1"})}},
		{1, "a value for none of the", []string{"--features", featureFile(t, c.lines[:3])}},
		{1, "two values", with(pair+",1", pair+",2")},
		{0, "hint for", []string{"--features", featureFile(t, []string{"stream_id,entity,HINT,remark", pair + ",1,checked"})}},
		{0, "training mean: hint for 1 of the", with()},
		{0, "training mean: hint for 1 of the", with(pair + ",NA")},
		{0, `"inf" in the column "hint" is not a number`, with(pair + ",inf")},
		{1, "has no value for", append(with(), "--strict")},
	} {
		testbed.Refused(t, want.exit, want.message, "scorer", c.scoring(model, want.flags...)...)
	}
	testbed.Refused(t, 2, "trained without features", "scorer", c.scoring(c.fit(t), with()...)...)
	testbed.Refused(t, 1, "needs features of your own", "trainer",
		slices.Concat([]string{"fit", "--scenario", "central", "--base", model, "--out", "m"}, c.inputs, c.training)...)
	testbed.Refused(t, 1, "needs features of your own", "pipeline", "watch", "--no-wiki", "--model", model, "--listen", "127.0.0.1:0")
}
