package trec

import (
	"slices"
	"strings"
	"testing"
)

func TestJudgmentsAsPeopleSaveThem(t *testing.T) {
	want := []Judgment{{StreamID: doc, Entity: "Léon Bottou", Level: Central}, {StreamID: "a-17", Entity: "OPEC", Level: Garbage}}
	for _, c := range []struct{ encoding, text string }{
		{"", "document,entity,level\n" + doc + ",Léon Bottou,2\na-17,OPEC,-1\n"},
		{"", "\ufeffMy labels;;\r\n\r\nRating;Note;Target ID; Doc ID\r\n" +
			" VITAL ;\"a; b\";Léon Bottou;" + strings.ToUpper(doc) + "\r\n;;;\r\nGarbage;;OPEC;a-17\r\n"},
		{"", "id\tentity\tlevel\n" + doc + "\tLéon Bottou\t2.0\na-17\tOPEC\t\u22121"},
		{"windows-1252", "document,entity,level\n" + doc + ",L\xe9on Bottou,central\na-17,OPEC,-1\n"},
		{"", "#{}\rt\ta\t" + doc + "\tLéon Bottou\t1000\t2\t1\r\"t\"\t\"a\"\t\"a-17\"\t\"OPEC\"\t0\t\"-1\"\t1\r"},
		{"", "#{}\nt\ta\t" + doc + "\tLéon Bottou\t1000\t2\t1\nt a a-17 OPEC 0 -1 1\n"},
	} {
		got, err := JudgmentReader{Encoding: c.encoding}.Decode(strings.NewReader(c.text), "j")
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %+v, %v", c.text, got, err)
		}
	}
}

func TestBadJudgmentsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "lacks: document, entity, level",
		"document,entity\n1,A\n":                "lacks: level",
		"t s " + doc + " A 500\n":               "has the columns of a run",
		"document,entity,level\n":               "no usable judgment",
		"document,entity,level\n1,A,2\n2,A,3\n": `j:3: malformed judgment: "3" is not a level`,
		"document,entity,level\n,A,2\n":         "names no document",
		"document,entity,level\n1,L\xe9on,2\n":  "j:2: wrong encoding",
		"t a 1 A 0 2 1\r\nt a 2 A\r\n":          "j:2: malformed judgment: it has 4 columns",
	} {
		if _, err := (JudgmentReader{}).Decode(strings.NewReader(text), "j"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
