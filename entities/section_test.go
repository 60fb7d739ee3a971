package entities_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/index"
	"github.com/citestream/citestream/internal/plumbing/input"
)

func TestSectionsComeFromFilesAndSurviveAnIndex(t *testing.T) {
	want := []entities.Entity{{
		ID: "Ada", Name: "Ada", Text: "A cellist.\n\nShe won; he lost.", CitationNeeded: []string{"She won; he lost."},
		Sections: []entities.Section{{Heading: []string{}, Text: "A cellist."}, {Heading: []string{"Career"}, Text: "She won; he lost."}},
	}}
	sections := `[{"text": "A cellist."}, {"heading": "Career", "text": "She won; he lost."}]`
	for name, content := range map[string]string{
		"a.jsonl": `{"name": "Ada", "citation_needed": ["She won; he lost."], "sections": ` + sections + "}",
		"a.csv":   "name,sections,citation needed\nAda,\"" + strings.ReplaceAll(sections, `"`, `""`) + "\",She won; he lost.\n",
	} {
		path, dir := filepath.Join(t.TempDir(), name), filepath.Join(t.TempDir(), "index")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		list, err := entities.Load(t.Context(), []string{path}, entities.Options{})
		if err != nil || !reflect.DeepEqual(list, want) {
			t.Fatalf("%s: %+v, %v", name, list, err)
		}
		if err := index.Write(t.Context(), dir, list, nil); err != nil {
			t.Fatal(err)
		}
		list, err = entities.Load(t.Context(), []string{dir}, entities.Options{})
		if err != nil || !reflect.DeepEqual(list, want) {
			t.Errorf("%s from an index: %+v, %v", name, list, err)
		}
	}
}

func TestMalformedSectionsAreReported(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.jsonl")
	if err := os.WriteFile(path, []byte(`{"name": "Ada", "sections": ["Career"]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	var strict input.Handler
	_, err := entities.Load(t.Context(), []string{path}, entities.Options{OnProblem: strict})
	if err == nil || !strings.Contains(err.Error(), `"sections" must be a list`) {
		t.Errorf("got %v", err)
	}
}
