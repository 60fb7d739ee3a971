package corpus_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/corpus"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
)

// The fixture's input is gone, so a line that is misread would lose its documents.
func TestSelectRefusesADamagedJournal(t *testing.T) {
	stored, more := t.TempDir(), []string{writeChunk(t, sixHours()[0])}
	check(t, os.CopyFS(stored, os.DirFS("testdata/selection-v2")))
	path := filepath.Join(stored, ".selection")
	sound, err := os.ReadFile(path)
	check(t, err)
	for change, content := range testbed.Damaged(sound) {
		check(t, os.WriteFile(path, content, 0o644))
		_, err := corpus.Select(t.Context(), more, stream.Options{}, aboutAda(stored))
		if err == nil || !strings.Contains(err.Error(), "is damaged") && !strings.Contains(err.Error(), "newer") {
			t.Fatalf("%s: %v", change, err)
		}
	}
	// A crash may cut the last line short.
	check(t, os.WriteFile(path, append(sound, "0159eb7463ba"...), 0o644))
	_, err = corpus.Select(t.Context(), more, stream.Options{}, aboutAda(stored))
	check(t, err)
	wantTexts(t, stored, "Ada stored|Ada0")
}

func TestEachVersionIsResumedAndSaysWhetherItKeptTheJudged(t *testing.T) {
	for version, lacks := range map[string]bool{"v1": true, "v2": true, "v3": false} {
		selection := aboutAda(t.TempDir())
		check(t, os.CopyFS(selection.Dir, os.DirFS("testdata/selection-"+version)))
		if corpus.MayLackJudged(selection.Dir) != lacks {
			t.Errorf("that %s may lack judged documents should be %v", version, lacks)
		}
		_, err := corpus.Select(t.Context(), []string{writeChunk(t, sixHours()[0])}, stream.Options{}, selection)
		check(t, err)
		wantTexts(t, selection.Dir, "Ada stored|Ada0")
	}
}
