package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/testing/testbed"
)

type tableFit struct {
	Stop      string
	Objective float64
	Pairs     int
	Rows      int
	model     string
}

func fitTable(t *testing.T, args ...string) (fit tableFit) {
	t.Helper()
	fit.model = filepath.Join(t.TempDir(), "table.model")
	result := testbed.Run(t, "trainer", append(append([]string{"table", "fit", "--json"}, args...), fit.model)...)
	if err := json.Unmarshal([]byte(result.Stdout), &fit); err != nil {
		t.Fatal(err)
	}
	return fit
}

func predictTable(t *testing.T, model, rows string, flags ...string) string {
	t.Helper()
	return testbed.Run(t, "trainer", append([]string{"table", "predict", testbed.WriteFile(t, "rows", rows), model, "-"}, flags...)...).Stdout
}

// lineTable has 40 rows along a line, of which the upper half is "keep".
func lineTable(t *testing.T) string {
	text := "x,day,grade,site,verdict\n"
	for i := range 40 {
		text += fmt.Sprintf("%g,2020-01-%02d,%d,%c,%s\n", float64(i)/10, 1+i%20, i/10, 'a'+i%2, []string{"drop", "keep"}[i/20])
	}
	return testbed.WriteFile(t, "line.csv", text)
}

func TestTableObjectivesEqualLIBSVMs(t *testing.T) {
	for name, want := range map[string]float64{
		"heart_scale": -100.877, "svmguide1": -1061.529, "phishing_8404": -2665.190, "a9a": -11596.355, "w8a": -2594.669,
	} {
		if fit := fitTable(t, testbed.Shared(t, "svm/libsvm/"+name)); fit.Stop != "converged" || math.Abs(fit.Objective/want-1) > 1e-4 {
			t.Errorf("%s: %+v, want the objective %v", name, fit, want)
		}
	}
}

func TestTablePredictionEqualsLIBSVMs(t *testing.T) {
	fit := fitTable(t, testbed.Shared(t, "svm/libsvm/svmguide1"))
	result := testbed.Run(t, "trainer", "table", "predict", testbed.Shared(t, "svm/libsvm/svmguide1.t"), fit.model, "labels.txt")
	if !strings.Contains(result.Stdout, "(2677/4000)") {
		t.Errorf("got %q, want svm-predict's 2677 of 4000", result.Stdout)
	}
}

func TestTableLabelsComeBackAsGiven(t *testing.T) {
	sparse := fitTable(t, testbed.WriteFile(t, "train", "+7 1:1 # a comment\r\n7.0 1:1\r\n02\r\n02\r\n"))
	if got := predictTable(t, sparse.model, "? 1:1\n0\n"); got != "+7\n02\n" {
		t.Errorf("LIBSVM rows: %q", got)
	}
	// A feature that training never saw still moves a row away: here to exp(-1)
	// of its decision value.
	var near, far float64
	if _, err := fmt.Sscanf(predictTable(t, sparse.model, "? 1:1\n? 1:1 5:0.6 9:0.8\n", "--decisions"),
		"+7\t%g\n+7\t%g", &near, &far); err != nil || math.Abs(far-near/math.E) > 1e-5 {
		t.Errorf("decision values %v and %v; %v", near, far, err)
	}

	csv := fitTable(t, "--decimal-comma", "--label", "kind",
		testbed.WriteFile(t, "train.csv", "\ufeffMy sheet\n;kind;a;b\n1;größer;2,5;0\n2;\"no; never\";0,5;0\n"))
	if got := predictTable(t, csv.model, "note,b,a\nx,0,0.4\ny,0,3\n"); got != "no; never\ngrößer\n" {
		t.Errorf("CSV rows: %q", got)
	}
}

func TestTableLearnersAndPreferences(t *testing.T) {
	line, more := lineTable(t), testbed.WriteFile(t, "more.csv", "x\n1.9\n2\n0.35\n3.55\n")
	objectives := map[float64]string{}
	for flags, want := range map[string]tableFit{
		"":                                 {Rows: 40},
		"--weight keep=3":                  {Rows: 40},
		"--prefer-level grade --pairs 999": {Rows: 40, Pairs: 200},
		"--prefer-level grade --pairs 999 --group site":                                 {Rows: 40, Pairs: 100},
		"--prefer-higher grade --pair-form difference":                                  {Rows: 40, Pairs: 150},
		"--prefer-earlier day --sampler random --pairs 5":                               {Rows: 40, Pairs: 5},
		"--pairs-file " + testbed.WriteFile(t, "pairs.csv", "other,preferred\n39,40\n"): {Rows: 40, Pairs: 1},
		"--learner ranking-svm":                                                         {Rows: 40, Pairs: 80},
		"--learner svm+ --privileged grade":                                             {Rows: 40},
		"--learner u-svm --universum " + more:                                           {Rows: 44},
		"--learner us-svm --unlabelled " + more:                                         {Rows: 44},
		"--learner tsvm --unlabelled " + more:                                           {Rows: 44},
		"--learner lapsvm --unlabelled " + more:                                         {Rows: 44},
	} {
		fit := fitTable(t, append(strings.Fields(flags), "--ignore", "day,grade,site", line)...)
		if got := predictTable(t, fit.model, "x\n0.8\n3.1\n"); got != "drop\nkeep\n" ||
			fit.Stop != "converged" || fit.Rows != want.Rows || fit.Pairs != want.Pairs {
			t.Errorf("%s: %+v predicts %q", flags, fit, got)
		}
		if other, same := objectives[fit.Objective]; same {
			t.Errorf("%q and %q solve the same problem", flags, other)
		}
		objectives[fit.Objective] = flags
	}
}

func TestTablePreferencesPointTheRightWay(t *testing.T) {
	// The second feature is the only difference within each class.
	rows := testbed.WriteFile(t, "rows.csv", "a,b,when,y\n0,0,1,no\n0,1,2,no\n9,0,1,yes\n9,1,2,yes\n")
	for flag, rises := range map[string]bool{"--prefer-higher": true, "--prefer-level": true, "--prefer-earlier": false} {
		var low, high float64
		got := predictTable(t, fitTable(t, "-c", "10", flag, "when", rows).model, "a,b\n9,0\n9,1\n", "--decisions")
		if _, err := fmt.Sscanf(got, "yes\t%g\nyes\t%g", &low, &high); err != nil || (high > low+0.5) != rises || (low > high+0.5) == rises {
			t.Errorf("%s: %q", flag, got)
		}
	}
}

func TestTableSearch(t *testing.T) {
	model := filepath.Join(t.TempDir(), "best.model")
	flags := []string{"table", "search", "--label", "grade", "--threshold", "median", "--ignore", "day,site,verdict", "--scale", lineTable(t)}
	var found struct{ Trials []struct{} }
	for extra, want := range map[string]int{"--grid paper": 273, "--pairs 9": 23, "--grid paper --pairs 9 -c 1,2 -g 1": 42} {
		out := testbed.Run(t, "trainer", append(flags, append(strings.Fields(extra), "--json")...)...).Stdout
		if err := json.Unmarshal([]byte(out), &found); err != nil || len(found.Trials) != want {
			t.Errorf("%s: %d trials, want %d; %v", extra, len(found.Trials), want, err)
		}
	}
	if out := testbed.Run(t, "trainer", append(flags, model)...).Stdout; !strings.Contains(out, "Chosen, at") ||
		predictTable(t, model, "x\n0.8\n3.1\n") != "-1\n1\n" {
		t.Errorf("the best model is wrong; the search printed %q", out)
	}
}

func TestTableSaysWhatItSkippedAndWhereItStopped(t *testing.T) {
	rows := testbed.WriteFile(t, "rows", "1 1:1\n1 1:2\n1 1:x\n0 1:3\n0 1:4\n")
	result := testbed.Run(t, "trainer", "table", "fit", "--max-iterations", "1", rows, "model")
	if !strings.Contains(result.Stdout, "iteration limit") || !strings.Contains(result.Stdout, "from 4 rows") ||
		!strings.Contains(result.Stderr, "short of the optimum") || !strings.Contains(result.Stderr, "skipped") {
		t.Errorf("%+v", result)
	}
	testbed.Refused(t, 1, "rows:3", "trainer", "table", "fit", "--strict", rows, "model")
	testbed.Refused(t, 1, "rows:3", "trainer", "table", "predict", rows, fitTable(t, rows).model, "labels")
}

func TestTableRefusals(t *testing.T) {
	for message, content := range map[string]string{
		"third label":         "1 1:1\n2 1:2\n3 1:3\n",
		"one class":           "1 1:1\n+1 1:2\n",
		"--label or --ignore": "name,a,y\nAda,1,x\n",
		"names the columns":   "1.5,2,yes\n2.5,3,no\n",
		"neither LIBSVM":      "",
		"no row has a label":  "a,y\n1,\n",
		"no rows":             "a,b\n",
		"--decimal-comma":     "a;b\n1,5;x\n2,5;y\n",
		"past the limit":      "1 999999999:1\n",
		"must ascend":         "1 2:1 1:1\n",
		"value is missing":    "a,b,y\n1,,x\n",
		"not a number betwe":  "1 1:NaN\n",
	} {
		testbed.Refused(t, 1, message, "trainer", "table", "fit", testbed.WriteFile(t, "rows", content), "model")
	}
	rows := testbed.WriteFile(t, "rows", "1 1:1\r0 1:2\r") // two rows, or else one class
	fitTable(t, rows)
	for message, flags := range map[string]string{
		"-c must be positive": "-c 0", "gamma is -1": "--gamma=-1", "--pairs needs": "--pairs 5", "go together": "--learner u-svm",
	} {
		testbed.Refused(t, 2, message, "trainer", append([]string{"table", "fit", rows, "model"}, strings.Fields(flags)...)...)
	}
	testbed.Refused(t, 2, "would replace", "trainer", "table", "fit", rows, rows)
	testbed.Refused(t, 1, "from 1 to 2", "trainer", "table", "fit", "--pairs-file",
		testbed.WriteFile(t, "p.csv", "preferred,other\n0,1\n"), rows, "model")
}

func TestTableModelFiles(t *testing.T) {
	fixture := filepath.Join(testbed.Root(), "internal", "app", "table", "testdata", "model-v1.json")
	if got := predictTable(t, fixture, "height\n150\n190\n"); got != "short\ntall\n" {
		t.Errorf("the stored model gives %q", got)
	}
	stored, err := os.ReadFile(fixture)
	if err != nil {
		t.Fatal(err)
	}
	rows := testbed.WriteFile(t, "rows", "1 1:1\n")
	for message, content := range map[string]string{
		"cut short":         string(stored[:len(stored)/2]),
		"newer program":     strings.Replace(string(stored), `"version": 1`, `"version": 3`, 1),
		"not a model":       "svm_type c_svc\n",
		"not in the format": string(stored),
	} {
		testbed.Refused(t, 1, message, "trainer", "table", "predict", rows, testbed.WriteFile(t, "model", content), "labels")
	}
}

func TestTableRefusesFlagsThatWouldDoNothing(t *testing.T) {
	rows := testbed.WriteFile(t, "rows", "1 1:1\n1 1:2\n0 1:3\n")
	for _, c := range []struct {
		exit          int
		args, message string
	}{
		{1, "fit --ignore 1", `no column "1"`},
		{1, "fit --label y", `no column "y"`},
		{1, "fit --threshold median", "the threshold 1 leaves one class"},
		{1, "fit --pairs-file " + testbed.WriteFile(t, "p.csv", "preferred,other\n2,2\n"), "p.csv:2: row 2 is preferred to itself"},
		{1, "search", "two rows of each class"},
		{2, "fit --pair-cost 2", "--pair-cost needs"},
		{2, "search --pair-cost 2", "--pair-cost needs"},
		{2, "fit --threshold 0.5 --sampler random", "--sampler needs"},
		{2, "search --learner ranking-svm --pair-cost 2", "with -c"},
		{2, "fit --neighbours 6", "--neighbours needs --learner lapsvm"},
		{2, "fit --learner lapsvm --rounds 3", "--rounds needs --learner us-svm"},
		{2, "search --learner tsvm --universum-weight 2", "--universum-weight needs"},
		{2, "fit --learner svm --pair-form difference", "--pair-form needs --learner"},
		{2, "fit --threshold 0.5 --pairs 3 --sampler random --edges 9", "--edges needs"},
		{2, "fit --kernel linear -g 2", "has no gamma"},
	} {
		testbed.Refused(t, c.exit, c.message, "trainer", append(strings.Fields("table "+c.args), rows, "model")...)
	}
}

func TestTableOutputDoesNotMislead(t *testing.T) {
	run := func(flags string) string {
		return testbed.Run(t, "trainer", append(strings.Fields("table "+flags), "--ignore", "day,grade,site", lineTable(t), "model")...).Stdout
	}
	for flags, want := range map[string]string{
		"fit --kernel linear":                                    "a hyperplane from 40 rows",
		"search --prefer-level grade":                            "\nWithout pairs, ",
		"fit --json --prefer-higher grade":                       `"sampler":"two-layer"`,
		"fit --json --prefer-higher grade --learner ranking-svm": `"sampler":"random"`,
	} {
		if got := run(flags); !strings.Contains(got, want) {
			t.Errorf("%s: %q lacks %q", flags, got, want)
		}
	}
	if got := run("search --learner ranking-svm --seed 5"); strings.Contains(got, "no pairs") {
		t.Errorf("a RankingSVM always has pairs: %q", got)
	}
	model := fitTable(t, testbed.WriteFile(t, "train", "1 1:1\n-1 1:2\n")).model
	if result := testbed.Run(t, "trainer", "table", "predict", testbed.WriteFile(t, "test", "1 1:1\n0 1:2\n"),
		model, "labels"); !strings.Contains(result.Stderr, "1 labels are of neither class") {
		t.Errorf("%+v", result)
	}
}

func TestTableWarnsOfAModelThatPredictsOneClass(t *testing.T) {
	rows := "a,y\n"
	for i := range 60 {
		label := map[int]string{0: "low", 10: "low", 20: "low", 35: "high"}[i]
		rows += fmt.Sprintf("%v,%s\n", float64(i)/10, label)
	}
	path := testbed.WriteFile(t, "rows.csv", rows)
	for flags, want := range map[string]bool{"--learner lapsvm": true, "--learner lapsvm --smoothness 0.01 -c 10": false} {
		log := testbed.Run(t, "trainer", append(strings.Fields("table fit "+flags), path, "model")...).Stderr
		if strings.Contains(log, "every training row the same label") != want {
			t.Errorf("%s: %s", flags, log)
		}
	}
}

func TestARefinedModelDoesNotReplaceItsBase(t *testing.T) {
	base, other := testbed.WriteFile(t, "base.model", "{}"), testbed.WriteFile(t, "other", "")
	testbed.Refused(t, 2, "would replace", "trainer", "fit", "--docs", other, "--entities", other,
		"--judgments", other, "--scenario", "central", "--base", base, "--out", base)
}
