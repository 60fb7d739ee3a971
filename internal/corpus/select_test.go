package corpus_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/corpus"
	"github.com/citestream/citestream/internal/corpus/hours"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sixHours has two items an hour, of which the first is about Ada.
func sixHours() (items []testbed.Item) {
	for i := range 12 {
		items = append(items, testbed.Item{
			Time: noon.Add(time.Duration(i) * 30 * time.Minute), URL: fmt.Sprint("u", i), Text: fmt.Sprint([]string{"Ada", "Bob"}[i%2], i/2),
		})
	}
	return items
}

func aboutAda(dir string) corpus.Selection {
	return corpus.Selection{Dir: dir, Criterion: "Ada", Keep: func(doc *stream.Document) bool { return strings.Contains(doc.Text, "Ada") }}
}

var noon = time.Date(2012, 3, 4, 12, 0, 0, 0, time.UTC)

func writeChunk(t *testing.T, items ...testbed.Item) string {
	return testbed.WriteFile(t, "chunk.sc", string(testbed.Chunk(testbed.V030, items...)))
}

func wantTexts(t *testing.T, path, want string) {
	t.Helper()
	var texts []string
	_, err := stream.Read(t.Context(), []string{path}, stream.Options{}, func(doc *stream.Document) error {
		texts = append(texts, doc.Text)
		return nil
	})
	if got := strings.Join(texts, "|"); err != nil || got != want {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestSelectResumesWithoutReadingFinishedHours(t *testing.T) {
	input, selection := []string{testbed.WriteCorpus(t, testbed.V020, nil, sixHours())}, aboutAda(t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	selection.OnProgress = func(done, _ int) {
		if done == 3 {
			cancel()
		}
	}
	if _, err := corpus.Select(ctx, input, stream.Options{}, selection); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	wantTexts(t, selection.Dir, "Ada0|Ada1")

	var seen atomic.Int64
	keep := selection.Keep
	selection.Keep = func(doc *stream.Document) bool { return seen.Add(1) > 0 && keep(doc) }
	for _, want := range []int{2, 6} {
		result, err := corpus.Select(t.Context(), input, stream.Options{}, selection)
		if err != nil || result.FilesDoneBefore != want || seen.Load() != 8 {
			t.Errorf("%+v, %v, after %d documents", result, err, seen.Load())
		}
		wantTexts(t, selection.Dir, "Ada0|Ada1|Ada2|Ada3|Ada4|Ada5")
	}
}

func TestSelectReadsAnHourAgainWhenItChanges(t *testing.T) {
	input, selection := testbed.WriteCorpus(t, testbed.V010, nil, sixHours()), aboutAda(t.TempDir())
	opts := stream.Options{OnProblem: func(*stream.Problem) error { return nil }}
	_, err := corpus.Select(t.Context(), []string{input}, opts, selection)
	check(t, err)

	late := testbed.Chunk(testbed.V010, testbed.Item{Time: noon.Add(5 * time.Hour), Text: "Ada out of place"})
	check(t, os.WriteFile(filepath.Join(input, "2012-03-04-12", "more.sc"), late, 0o644))
	check(t, os.RemoveAll(filepath.Join(selection.Dir, "2012-03-04-13")))
	check(t, os.RemoveAll(filepath.Join(input, "2012-03-04-14")))
	check(t, os.Truncate(filepath.Join(input, "2012-03-04-15", "chunk.sc.xz"), 0))
	result, err := corpus.Select(t.Context(), []string{input}, opts, selection)
	if err != nil || result.Files != 4 {
		t.Errorf("%+v, %v", result, err)
	}
	wantTexts(t, selection.Dir, "Ada0|Ada out of place|Ada1|Ada2|Ada3|Ada4|Ada5")
}

func TestSelectSortsOtherInputIntoHours(t *testing.T) {
	items, selection := sixHours(), aboutAda(filepath.Join(t.TempDir(), "new"))
	slices.Reverse(items)
	paths := []string{writeChunk(t, items[:5]...), writeChunk(t, items[5:]...)}
	for count := 1; count <= 2; count++ {
		if result, err := corpus.Select(t.Context(), paths[:count], stream.Options{}, selection); err != nil || result.Files != 1 {
			t.Fatalf("%+v, %v", result, err)
		}
	}
	wantTexts(t, selection.Dir, "Ada0|Ada1|Ada2|Ada3|Ada4|Ada5")
	if !hours.Hold([]string{selection.Dir}) || hours.Hold(paths) {
		t.Error("only the output is in hour folders")
	}
}

func TestSelectRefusesAFolderThatIsNotItsOwn(t *testing.T) {
	input := testbed.WriteCorpus(t, testbed.V020, nil, sixHours())
	stored := t.TempDir()
	check(t, os.CopyFS(stored, os.DirFS("testdata/selection-v1")))
	other := aboutAda(stored)
	other.Criterion = "Bob"
	for want, selection := range map[string]corpus.Selection{
		"holds other files": aboutAda(filepath.Dir(testbed.WriteFile(t, "notes.txt", ""))),
		"newer citestream":  aboutAda(filepath.Dir(testbed.WriteFile(t, ".selection", "citestream selection 4 x\n"))),
		"overlap":           aboutAda(filepath.Join(input, "kept")),
		"other entities":    other,
	} {
		_, err := corpus.Select(t.Context(), []string{input}, stream.Options{}, selection)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	selection := aboutAda(stored)
	selection.OnProgress = func(int, int) {
		_, err := corpus.Select(t.Context(), []string{input}, stream.Options{}, aboutAda(stored))
		if err == nil || !strings.Contains(err.Error(), "another program") {
			t.Errorf("a second writer got %v", err)
		}
	}
	_, err := corpus.Select(t.Context(), []string{input}, stream.Options{}, selection)
	check(t, err)
	wantTexts(t, stored, "Ada stored|Ada0|Ada1|Ada2|Ada3|Ada4|Ada5")
}

// Once the file outside the hour folders is finished, the rest is read in order of hours, and no longer of names.
func TestSelectResumesMixedInput(t *testing.T) {
	items, root, selection := sixHours(), t.TempDir(), aboutAda(t.TempDir())
	write := func(name string, item testbed.Item) {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o777))
		check(t, os.WriteFile(filepath.Join(root, name), testbed.Chunk(testbed.V030, item), 0o644))
	}
	run := func() {
		_, err := corpus.Select(t.Context(), []string{root}, stream.Options{}, selection)
		check(t, err)
	}
	write("loose.sc", items[0])
	run()
	write("a/2012-03-04-14/chunk.sc", items[4])
	write("b/2012-03-04-13/chunk.sc", items[2])
	run()
	// Each part must belong to its own file, or the file's change would replace another's part.
	items[4].Text = "Ada corrected"
	write("a/2012-03-04-14/chunk.sc", items[4])
	run()
	wantTexts(t, selection.Dir, "Ada0|Ada1|Ada corrected")
}
