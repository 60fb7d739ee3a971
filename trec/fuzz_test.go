package trec

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"
)

func skipAll(*Problem) error { return nil }

// FuzzRun checks that whatever was read can be written, and reads back the same.
func FuzzRun(f *testing.F) {
	f.Add("#{\"team_id\": \"t\", \"n\": [1]}\nt s " + doc + " A 650.7 2 1 2012-02-23-12 NULL -1 0-0\n")
	f.Add("t\ts\t2012-02-23-12\t" + doc + "\tApollo 11\t1\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		run, err := DecodeRun(strings.NewReader(text), "run", skipAll)
		if err != nil {
			return
		}
		var file bytes.Buffer
		w, err := NewRunWriter(&file, run.Header, Layout2013)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range run.Rows {
			if err := w.Write(row); err != nil {
				t.Fatal(err)
			}
		}
		again, err := DecodeRun(&file, "copy", nil)
		pairs := map[[2]string]bool{}
		for _, row := range run.Rows {
			pairs[[2]string{row.StreamID, Key(row.Entity)}] = true
		}
		if err != nil || len(again.Rows) != len(pairs) {
			t.Fatalf("%d rows became %+v, %v", len(run.Rows), again, err)
		}
	})
}

// FuzzWriter checks that no id adds a column or a row, or changes its entity.
func FuzzWriter(f *testing.F) {
	f.Add("#team", "http://en.wikipedia.org/wiki/L%C3%A9on Bottou\n")
	f.Add("", "")
	f.Add(`"team"`, `"Heroes"`)
	f.Add("a\u0085b", "e\u0301 %20\u2028%CC%81")
	f.Fuzz(func(t *testing.T, team, entity string) {
		var file bytes.Buffer
		w, err := NewRunWriter(&file, Header{TeamID: team, SystemID: entity}, Layout2013)
		if err != nil {
			t.Fatal(err)
		}
		if err := w.Write(Row{doc, entity, 5, Central}); err != nil {
			t.Fatal(err)
		}
		_, line, _ := strings.Cut(file.String(), "\n")
		run, err := DecodeRun(&file, "run", nil)
		if err != nil || len(run.Rows) != 1 || len(strings.Fields(line)) != 11 {
			t.Fatalf("%q: %v", line, err)
		}
		if got := run.Rows[0].Entity; utf8.ValidString(entity) && Key(got) != Key(entity) {
			t.Errorf("%q became %q, another entity", entity, got)
		}
	})
}

func FuzzJudgments(f *testing.F) {
	f.Add("#{}\nt\ta\t" + doc + "\tA\t1000\t-1\t1\t2012-02-23-12\tNULL\t-1\t0-0\t100\n")
	f.Add("Labels\r\ndocument;entity;level\r\n17;\"A; B\";vital\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		judgments, err := JudgmentReader{OnProblem: skipAll}.Decode(strings.NewReader(text), "judgments")
		if (err == nil) == (len(judgments) == 0) {
			t.Fatalf("%d judgments, and %v", len(judgments), err)
		}
		for _, j := range judgments {
			if j.StreamID == "" || j.Entity == "" || j.Level < Garbage || j.Level > Central || !utf8.ValidString(j.StreamID+j.Entity) {
				t.Errorf("read %+v", j)
			}
		}
	})
}

func FuzzTopics(f *testing.F) {
	f.Add(`{"topic_names": ["Bill_Coen"], "topic_set_id": "s"}`)
	f.Add(`{"targets": [{"target_id": "https://twitter.com/a", "external_profile": ["u"], "training_time_range_end": "2013-01-03-22"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		topics, err := DecodeTopics(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, target := range topics.Targets {
			if target.ID == "" ||
				target.Excluded && !target.TrainUntil.IsZero() {
				t.Errorf("read %+v", target)
			}
		}
	})
}
