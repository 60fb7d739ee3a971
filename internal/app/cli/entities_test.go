package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rs/zerolog"
)

func TestANameThatCannotMatchGetsAWarning(t *testing.T) {
	path := filepath.Join(t.TempDir(), "entities.jsonl")
	list := `{"name": "!!!"}` + "\n" + `{"name": "+/-", "aliases": ["Plus Minus"]}` + "\n"
	if err := os.WriteFile(path, []byte(list), 0o600); err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	if _, err := new(EntityReadFlags).Load(zerolog.New(&log).WithContext(t.Context()), []string{path}, nil); err != nil {
		t.Fatal(err)
	}
	if got := log.String(); strings.Count(got, "no letter or digit") != 1 || !strings.Contains(got, "!!!") {
		t.Errorf("the log is %s", got)
	}
}
