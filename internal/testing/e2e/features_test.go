package e2e

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/sample"
	"github.com/citestream/citestream/internal/testing/testbed"
)

const sampleUntil = "2024-04-01"

func sampleFiles(t *testing.T) (inputs []string, judgments string) {
	t.Helper()
	files, err := sample.Write(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return []string{"--docs", files.Documents, "--entities", files.Entities}, files.Judgments
}

func featureText(t *testing.T, inputs []string, flags ...string) string {
	t.Helper()
	return testbed.Run(t, "trainer", slices.Concat([]string{"features", "--out", "-"}, inputs, flags)...).Stdout
}

func featureTable(t *testing.T, inputs []string, flags ...string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(featureText(t, inputs, flags...))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// relabelled writes the table's judgments as qrels, with the levels that level gives.
func relabelled(t *testing.T, table [][]string, level func(row []string) string) string {
	qrels := ""
	for _, row := range table[1:] {
		if grade := level(row); grade != "" {
			qrels += fmt.Sprintln(row[1], 0, row[0], grade)
		}
	}
	return testbed.WriteFile(t, "qrels", qrels)
}

func TestNoJudgmentLeaksIntoAFeature(t *testing.T) {
	inputs, judgments := sampleFiles(t)
	table := featureTable(t, inputs, "--judgments", judgments, "--train-until", sampleUntil)
	got := strings.Join(table[0], ",")
	if !strings.HasPrefix(got, "stream_id,entity,time,level,length,") || !strings.Contains(got, ",like_cited,") {
		t.Fatalf("the header is %s", got)
	}
	run := testbed.Run(t, "scorer", append([]string{"run", "--out", "-"}, inputs...)...).Stdout
	if candidates := strings.Count(run, "\n") - 1; len(table)-1 != candidates {
		t.Errorf("%d rows for %d candidates", len(table)-1, candidates)
	}

	inTest := func(row []string) bool { return row[2] >= sampleUntil }
	for _, grade := range []string{"", "2"} {
		other := featureTable(t, inputs, "--train-until", sampleUntil, "--judgments", relabelled(t, table, func(row []string) string {
			return map[bool]string{false: row[3], true: grade}[inTest(row)]
		}))
		for i, row := range other[1:] {
			if !slices.Equal(row[4:], table[i+1][4:]) || inTest(row) && row[3] != grade {
				t.Fatalf("with %q for every test judgment, %v became %v", grade, table[i+1], row)
			}
		}
	}

	// The last training row has no later one, through whose citation features its judgment could come back.
	last := slices.IndexFunc(table[1:], inTest)
	flipped := featureTable(t, inputs, "--train-until", sampleUntil, "--judgments", relabelled(t, table, func(row []string) string {
		if row[0] == table[last][0] && row[1] == table[last][1] {
			return map[bool]string{false: "2", true: "-1"}[row[3] == "2"]
		}
		return row[3]
	}))
	if !slices.Equal(flipped[last][4:], table[last][4:]) || slices.Equal(flipped[last+1][4:], table[last+1][4:]) {
		t.Errorf("a training judgment must change later rows and not its own:\n%v\n%v", table[last], flipped[last])
	}
}

func TestFeaturesInLIBSVMForm(t *testing.T) {
	inputs, judgments := sampleFiles(t)
	flags := []string{"--judgments", judgments, "--train-until", sampleUntil, "--period", "training", "--judged-only"}
	text, table := featureText(t, inputs, append(flags, "--format", "libsvm")...), featureTable(t, inputs, flags...)
	var qids []string
	for _, line := range strings.Split(strings.TrimSpace(text), "\n")[1:] {
		fields := strings.Fields(line)
		qids = append(qids, fields[1])
		at := slices.IndexFunc(table, func(row []string) bool { return slices.Equal(row[:2], fields[len(fields)-2:]) })
		if at < 0 || fields[0] != table[at][3] || fields[2] != "1:"+table[at][4] || table[at][2] >= sampleUntil {
			t.Fatalf("%s is not a training row of the CSV", line)
		}
	}
	if len(qids) != len(table)-1 || !slices.IsSorted(qids) || len(slices.Compact(qids)) != 4 {
		t.Errorf("the rows of an entity must stand together: %v", qids)
	}
	testbed.Run(t, "trainer", "table", "fit", "--strict", "--threshold", "1.5", "--pairs", "10", "--group", "qid",
		testbed.WriteFile(t, "t.libsvm", text), "model")

	without := featureTable(t, inputs)
	if without[1][3] != "" || slices.Contains(without[0], "like_cited") || !slices.Contains(without[0], "burst") {
		t.Errorf("without judgments: %v", without[:2])
	}
	testbed.Refused(t, 2, "--train-until", "trainer", append([]string{"features", "--out", "f.csv", "--judgments", judgments}, inputs...)...)
}
