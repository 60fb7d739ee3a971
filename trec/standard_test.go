package trec

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func docID(n int) string { return fmt.Sprintf("1330000000-%032d", n) }

func decode(t *testing.T, text string) *Run {
	t.Helper()
	run, err := DecodeRun(strings.NewReader(text), "run", nil)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestSixColumnLayoutsAreToldApart(t *testing.T) {
	for line, want := range map[string]Row{
		"A Q0 DOC 1 650.7 bm25":                    {doc, "A", 650, Central},
		"A q0 DOC 1.0 6.5e2 2":                     {doc, "A", 650, Central},
		"A Q0 DOC NA 650 bm25":                     {doc, "A", 650, Central},
		"51 0 DOC 7 650 bm25":                      {doc, "51", 650, Central},
		"Apollo 11\tQ0\tDOC\t1\t650\tbm25":         {doc, "Apollo 11", 650, Central},
		`"A" "Q0" "DOC" 1 650 "bm25"`:              {doc, "A", 650, Central},
		"A Q0 DOC 1 0 psvm;level=1":                {doc, "A", 0, Relevant},
		"team system 2012-02-23-12 DOC A 650":      {doc, "A", 650, Central},
		"team Q0 2012-02-23-12 DOC 1984 650":       {doc, "1984", 650, Central},
		"team Q0 DOC A 650 1":                      {doc, "A", 650, Relevant},
		"team system DOC 1984 650 1":               {doc, "1984", 650, Relevant},
		"team system 2012-02-23-12 DOC Infinity 9": {doc, "Infinity", 9, Central},
	} {
		if run := decode(t, strings.Replace(line, "DOC", doc, 1)); !slices.Equal(run.Rows, []Row{want}) || run.Scaling != nil {
			t.Errorf("%s: got %+v", line, run)
		}
	}
}

func TestScoresOutsideTheScaleAreScaled(t *testing.T) {
	for scores, want := range map[string]string{
		"1 17.9 1000":    "[1 17 1000] <nil>",
		"0 0.2504 0.9":   "[1 250 900] &{0 0.9 true}",
		"-12 -2 8":       "[1 501 1000] &{-12 8 false}",
		"0 500 1000":     "[1 501 1000] &{0 1000 false}",
		"-3 -3":          "[1000 1000] &{-3 -3 false}",
		"-1e308 0 1e308": "[1 501 1000] &{-1e+308 1e+308 false}",
	} {
		text := ""
		for i, score := range strings.Fields(scores) {
			text += fmt.Sprintf("A Q0 %s %d %s tag\n", docID(i), i, score)
		}
		run := decode(t, text)
		var confidences []int
		for _, row := range run.Rows {
			confidences = append(confidences, row.Confidence)
		}
		if got := fmt.Sprint(confidences, run.Scaling); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", scores, got, want)
		}
	}
}

func TestBadStandardRunsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"A Q0 DOC 1 NaN tag":                    "is not a score",
		"A Q0 DOC 1 0,5 tag":                    "decimal point",
		"A Q0 FBIS3-10082 1 3 tag":              "is not a stream id",
		"A Q0 DOC 1 3 tag;level=9":              "without a level",
		"A 0 DOC 1":                             "qrels",
		"A Q0 DOC 1 3 tag\nteam system DOC A 3": "layout differs",
	} {
		_, err := DecodeRun(strings.NewReader(strings.ReplaceAll(text, "DOC", doc)), "run", nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestQrels(t *testing.T) {
	text := strings.ReplaceAll("A 0 DOC 1\r\nApollo 11\t0\tDOC\t2\nB Q0 own-7 -2\nC  4.5  DOC  4\n", "DOC", doc)
	got, err := JudgmentReader{}.Decode(strings.NewReader(text), "qrels")
	want := []Judgment{
		{StreamID: doc, Entity: "A", Level: Relevant}, {StreamID: doc, Entity: "Apollo 11", Level: Central},
		{StreamID: "own-7", Entity: "B", Level: Garbage}, {StreamID: doc, Entity: "C", Level: Central, AboveCentral: 2},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, run := range []string{"A Q0 " + doc + " 1 0.5 bm25", "A Q0 " + doc + " 1 0.5 1"} {
		if _, err := (JudgmentReader{}).Decode(strings.NewReader(run), "j"); err == nil || !strings.Contains(err.Error(), "columns of a run") {
			t.Errorf("%s as judgments: %v", run, err)
		}
	}

	twice := []Judgment{{StreamID: doc, Entity: "#1 fan", Level: Central}, {StreamID: doc, Entity: "#1_fan", Level: Neutral}}
	for anyUp, grade := range map[bool]string{false: "0", true: "2"} {
		var file strings.Builder
		if err := WriteQrels(&file, twice, anyUp); err != nil || file.String() != "%231_fan 0 "+doc+" "+grade+"\n" {
			t.Errorf("got %q, %v", &file, err)
		}
	}
}

func TestRecognise(t *testing.T) {
	for text, want := range map[string]struct{ run, judgments bool }{
		"A 0 DOC 1":                     {false, true},
		"document,entity,level\n1,A,2":  {false, true},
		"t a DOC A 1000 2 1":            {false, true},
		"A Q0 DOC 1 0.5 bm25":           {true, false},
		"#{}\nt s DOC A 500":            {true, false},
		"t s 2012-02-23-12 DOC A 2":     {true, false},
		"t s DOC A 500 2 1 h NULL -1 0": {true, true},
	} {
		if run, judgments := Recognise([]byte(strings.Replace(text, "DOC", doc, 1))); run != want.run || judgments != want.judgments {
			t.Errorf("%s: got %v and %v, want %v", text, run, judgments, want)
		}
	}
}

// bestConfidences is what the sweep sees of a run: each pair's highest confidence, for each least level.
func bestConfidences(run *Run) map[string]int {
	best := map[string]int{}
	for _, row := range run.Rows {
		for level := Garbage; level <= row.Level; level++ {
			key := fmt.Sprint(row.StreamID, Key(row.Entity), level)
			best[key] = max(best[key], row.Confidence)
		}
	}
	return best
}

func TestARoundTripKeepsWhatTheSweepSees(t *testing.T) {
	for seed := range uint64(50) {
		random, run := rand.New(rand.NewPCG(seed, 0)), &Run{}
		for range 1 + random.IntN(40) {
			entity := []string{"A", "a", "B c", "#d"}[random.IntN(4)]
			run.Rows = append(run.Rows, Row{docID(random.IntN(5)), entity, 250 * random.IntN(5), Level(random.IntN(4) - 1)})
		}
		var standard, kba bytes.Buffer
		if err := WriteStandardRun(&standard, run); err != nil {
			t.Fatal(err)
		}
		pairs := map[string]bool{}
		for line := range strings.Lines(standard.String()) {
			columns := strings.Fields(line)
			if pair := columns[0] + columns[2]; len(columns) != 6 || pairs[pair] {
				t.Fatalf("trec_eval would refuse %q", line)
			}
			pairs[columns[0]+columns[2]] = true
		}
		if err := WriteRun(&kba, decode(t, standard.String())); err != nil {
			t.Fatal(err)
		}
		if got, want := bestConfidences(decode(t, kba.String())), bestConfidences(run); !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}
