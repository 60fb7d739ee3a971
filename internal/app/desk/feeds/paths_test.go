package feeds

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/stream"
)

func TestAWarningLastsAsLongAsItsFault(t *testing.T) {
	folder, sound := t.TempDir(), string(desktest.Story(1, "X", true).AppendJSON(nil))+"\n"
	r := newRig(t, Config{Paths: []string{folder}, Reading: stream.Options{OnProblem: func(*stream.Problem) error { return nil }}})
	for _, step := range []struct{ file, content, warns string }{
		{"a.jsonl", sound + "{broken\n", "a.jsonl"},
		{"b.jsonl", sound, "a.jsonl"},
		{"a.jsonl", sound, ""},
		{"notes.txt", "hello\n", "notes.txt"},
		{"c.jsonl", sound, "notes.txt"},
		{"notes.txt", "", ""},
	} {
		path := filepath.Join(folder, step.file)
		err := os.WriteFile(path, []byte(step.content), 0o600)
		if step.content == "" {
			err = os.Remove(path)
		}
		if err != nil {
			t.Fatal(err)
		}
		r.pollAll(t) // a file that has just changed is postponed once
		if got := r.pollAll(t).Warning; !strings.Contains(got, step.warns) || (got == "") != (step.warns == "") {
			t.Errorf("after writing %s, the warning is %q, want one of %q", step.file, got, step.warns)
		}
	}
}
