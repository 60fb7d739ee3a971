package trec

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/testbed"
)

const doc = "1330000000-4f1896b0949181219100380f7328e442"

func TestKey(t *testing.T) {
	entities := [][]string{
		{"Bill_Coen", "Bill Coen", " bill  Coen ", "Bill%20Coen", "Bill\u00a0Coen", "http://en.wikipedia.org/wiki/Bill_Coen",
			"HTTPS://EN.wikipedia.org/wiki/Bill%5FCoen", "https://en.m.wikipedia.org/wiki/Bill_Coen", "en.wikipedia.org/wiki/Bill_Coen"},
		{"Léon_Bottou", "Le\u0301on Bottou", "http://en.wikipedia.org/wiki/L%C3%A9on_Bottou", "Le%cc%81on_Bottou"},
		{"https://de.wikipedia.org/wiki/Bill_Coen", "http://de.m.wikipedia.org/wiki/bill Coen"},
		{"https://twitter.com/CorbinSpeedway", "http://www.twitter.com/corbinspeedway/"},
		{"https://kb.diffeo.com/Bill_Coen"}, {"https://kb.diffeo.com/_Bill_Coen"},
		{"100%_Renewable", "100%25 Renewable"}, {"AC/DC", "https://en.wikipedia.org/wiki/AC/DC"},
		{"C++", "C%2B%2B"}, {"C"}, {"SAP"}, {"Sap", "sap"},
	}
	owner := map[string]string{}
	for _, spellings := range entities {
		key := Key(spellings[0])
		if other, taken := owner[key]; taken {
			t.Errorf("%q and %q share the key %q", other, spellings[0], key)
		}
		owner[key] = spellings[0]
		for _, id := range spellings {
			if Key(id) != key {
				t.Errorf("Key(%q) = %q, want %q", id, Key(id), key)
			}
		}
	}
}

func TestOfficialTopics(t *testing.T) {
	for _, c := range []struct {
		year            string
		count, excluded int
		first           Target
	}{
		{"2012", 29, 0, Target{ID: "Aharon_Barak", Name: "Aharon Barak"}},
		{"2013", 170, 0, Target{
			ID: "http://en.wikipedia.org/wiki/Stuart_Powell_Field", Name: "Stuart Powell Field", Type: "FAC", Group: "danville",
		}},
		{"2014", 109, 35, Target{ID: "https://kb.diffeo.com/Joby_Shimomura", Name: "Joby Shimomura", Type: "PER",
			Profiles: []string{"http://www.governor.wa.gov/office/seniorstaff.aspx"}, TrainUntil: time.Date(2013, 1, 3, 23, 0, 0, 0, time.UTC)}},
	} {
		data, err := os.ReadFile(testbed.Shared(t, "kba/"+c.year+"/topics.json"))
		if err != nil {
			t.Fatal(err)
		}
		topics, err := DecodeTopics(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		excluded := 0
		for _, target := range topics.Targets {
			if target.Excluded {
				excluded++
			}
			if (target.Name == "") != strings.Contains(target.ID, "twitter.com") || strings.Contains(target.Name, "%") {
				t.Errorf("%s is named %q", target.ID, target.Name)
			}
		}
		if len(topics.Targets) != c.count || excluded != c.excluded || !reflect.DeepEqual(topics.Targets[0], c.first) {
			t.Errorf("%s: %d targets, %d excluded, the first %+v", c.year, len(topics.Targets), excluded, topics.Targets[0])
		}
	}
}

func TestBadTopics(t *testing.T) {
	for text, want := range map[string]string{
		`{"targets": [`:                 "not a TREC topics file",
		`{"id": "OPEC"}`:                "no entities",
		`{"targets": [{"group": "g"}]}`: "entity 1: it has no target_id",
		"{\"topic_names\": [\"\xe9\"]}": "UTF-8",
		`{"targets": [{"target_id": "A", "training_time_range_end": "May"}]}`: "write an hour",
	} {
		if _, err := DecodeTopics(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestJudgmentsOf2012HaveTheCountsOfTable6(t *testing.T) {
	judgments, err := JudgmentReader{}.Read([]string{testbed.Shared(t, "kba/2012/judgments.tsv")})
	if err != nil {
		t.Fatal(err)
	}
	got := map[Level][2]int{}
	for _, j := range judgments {
		when, _ := StreamTime(j.StreamID)
		counts := got[j.Level]
		counts[when.Year()-2011]++
		got[j.Level] = counts
	}
	want := map[Level][2]int{Garbage: {9382, 20439}, Neutral: {1757, 2470}, Relevant: {6500, 8426}, Central: {3525, 5256}}
	if len(judgments) != 57755 || !reflect.DeepEqual(got, want) {
		t.Errorf("%d judgments; training and test counts are %v, want %v", len(judgments), got, want)
	}
}

func TestRunLayouts(t *testing.T) {
	for line, want := range map[string]Row{
		"t s " + doc + " A 414":                                    {doc, "A", 414, Central},
		"t\ts\t2012-02-23-12\t" + doc + "\tA\t1":                   {doc, "A", 1, Central},
		"t s " + doc + " A 650.7 1 1 2012-02-23-12 NULL -1 0-0":    {doc, "A", 650, Relevant},
		"t\ts\t" + doc + "\tA\t3\t0\t1\t\tNULL\t-1\t0-0\r\n":       {doc, "A", 3, Neutral},
		"\ufefft\ts\t" + strings.ToUpper(doc) + "\tApollo 11\t2\n": {doc, "Apollo 11", 2, Central},
		"# a note\n\nt  s\t" + doc + " A\t7 2":                     {doc, "A", 7, Central},
	} {
		run, err := DecodeRun(strings.NewReader(line), "run", nil)
		if err != nil || len(run.Rows) != 1 || run.Rows[0] != want || run.Header.SystemID != "s" {
			t.Errorf("%q: got %+v, %v", line, run, err)
		}
	}
}

func TestBadRowsAreReportedByLine(t *testing.T) {
	good := "t s " + doc + " A 5 2\n"
	for line, want := range map[string]string{
		"t s":                            "2 columns",
		"t s 17 A 5 2":                   "not a stream id",
		"t s " + doc + " A NaN 2":        "not a confidence",
		"t s " + doc + " A 1001 2":       "not a confidence",
		"t s " + doc + " A 5 3":          "not a level",
		"t s " + doc + " A 5":            "cut short",
		"t s " + doc + " \xe9 5 2":       "UTF-8",
		"t\ts\t" + doc + "\t\t5\t2\t1":   "empty",
		strings.Repeat("x", maxLine+100): "limit",
	} {
		var problems []*Problem
		run, err := DecodeRun(strings.NewReader(good+line+"\n"+good), "run", func(p *Problem) error {
			problems = append(problems, p)
			return nil
		})
		if err != nil || len(run.Rows) != 2 || len(problems) != 1 || problems[0].Line != 2 || !strings.Contains(problems[0].Error(), want) {
			t.Errorf("%.60q: got %v and %v, want %q on line 2", line, err, problems, want)
		}
	}
}

func TestWriter(t *testing.T) {
	const header = `#{"corpus_id":"unspecified","note":"a\nb","run_type":"automatic","system_id":"my_system",` +
		`"task_id":"kba-ccr","team_id":"1","topic_set_id":"unspecified"}` + "\n"
	for layout, tail := range map[Layout]string{Layout2012: "", Layout2013: "\t1\t1\t2012-02-23-12\tNULL\t-1\t0-0"} {
		var text strings.Builder
		w, err := NewRunWriter(&text, Header{TeamID: "#1", SystemID: "my system", Extra: map[string]any{"note": "a\nb"}}, layout)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range []Row{{doc, "L%C3%A9on", 0, Relevant}, {doc, "Léon", 9, Relevant}, {doc, "a b\tc\nd\u2028e", 2000, Relevant}} {
			if err := w.Write(row); err != nil {
				t.Fatal(err)
			}
		}
		want := header + "1\tmy_system\t" + doc + "\tL%C3%A9on\t1" + tail + "\n1\tmy_system\t" + doc + "\ta_b_c_d_e\t1000" + tail + "\n"
		if text.String() != want {
			t.Errorf("got\n%s\nwant\n%s", &text, want)
		}
		if w.Write(Row{StreamID: "1 2", Entity: "A"}) == nil {
			t.Error("a row without a stream id was written")
		}
	}
}
