package entities

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBadNamesakesAndExclusionsAreReportedWithTheirLine(t *testing.T) {
	for field, want := range map[string]string{
		`"exclude": 5`: `"exclude" must be text`, `"exclude": [5]`: `"exclude" must be text`, `"exclude": ["--"]`: "no letter or digit",
		`"exclude": ["ann"]`: "would veto every story", `"namesakes": 5`: "must be a list", `"namesakes": [5]`: "must be a list",
		`"namesakes": [{}]`: "needs a", `"namesakes": [{"nam": "Ann"}]`: "must be a list", `"namesakes": [null]`: "needs a",
	} {
		path := filepath.Join(t.TempDir(), "entities.jsonl")
		if err := os.WriteFile(path, []byte(`{"name": "Bo"}`+"\n"+`{"name": "Ann Lee", `+field+"}"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Load(t.Context(), []string{path}, Options{})
		if err == nil || !strings.Contains(err.Error(), ":2:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", field, err, want)
		}
	}
}

func TestATableGivesNamesakesAndExclusions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "entities.csv")
	const table = "name,exclude,namesakes\nAnn Lee,cello; Shakers,\"Ann Lee (judge), a judge|Ann Lee (singer)\"\n"
	if err := os.WriteFile(path, []byte(table), 0o600); err != nil {
		t.Fatal(err)
	}
	list, err := Load(t.Context(), []string{path}, Options{})
	if err != nil || strings.Join(list[0].Exclude, "|") != "cello|Shakers" || len(list[0].Namesakes) != 2 ||
		list[0].Namesakes[0].Text != "a judge" {
		t.Errorf("%+v, %v", list, err)
	}
}
