package index_test

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/index"
	"github.com/citestream/citestream/internal/index/folder"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/text/words"
)

// indexed is also what testdata/index-v1 holds.
var indexed = []entities.Entity{
	{ID: "Karl_Otto_Pöhl", Name: "Karl Otto Pöhl", Type: entities.Person, Text: "He led the Bundesbank, far from Vienna."},
	{ID: "Vienna", Name: "Vienna", Aliases: []string{"Wien"}, TrainUntil: time.Date(2012, 1, 2, 3, 0, 0, 0, time.UTC)},
	{ID: "http://en.wikipedia.org/wiki/OPEC", Name: "OPEC", Type: entities.Organisation, Aliases: []string{"Vienna Group"},
		Text: "An oil cartel." + strings.Repeat(" é", 400) + " Appendix", Links: []string{"Vienna"},
		Citations: []string{"https://example.org/a"}},
}

func ids(list []entities.Entity) []string {
	var ids []string
	for _, entity := range list {
		ids = append(ids, entity.ID)
	}
	return ids
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(cli.Advise(err), part) {
			t.Errorf("error %v, want one with %q", err, part)
		}
	}
}

func writeIndex(t *testing.T, dir string, list []entities.Entity) string {
	t.Helper()
	if err := index.Write(t.Context(), dir, list, nil); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestIndexStoresAndSearches(t *testing.T) {
	pohl, vienna, opec := indexed[0].ID, indexed[1].ID, indexed[2].ID
	for kind, index := range map[string]*index.Index{
		"memory":    index.New(indexed),
		"disk":      index.New(must(folder.Read[entities.Entity](writeIndex(t, t.TempDir(), indexed)))(t)),
		"version 1": index.New(must(folder.Read[entities.Entity]("testdata/index-v1"))(t)),
	} {
		defer index.Close()
		if !reflect.DeepEqual(index.All(), indexed) {
			t.Errorf("%s: All = %+v", kind, index.All())
		}
		if got, _ := index.Get("OPEC"); got.ID != opec {
			t.Errorf("%s: Get(OPEC) = %+v", kind, got)
		}
		if _, found := index.Get("Paris"); found {
			t.Errorf("%s: has Paris", kind)
		}
		for text, want := range map[string][]string{
			"vienna": {vienna, opec, pohl}, "VIEN": {vienna, opec, pohl}, "pohl ka": {pohl}, "Po\u0308hl": {pohl}, "wien": {vienna},
			"oil +cartel*": {opec}, "oil bundesbank": nil, "appendix": nil, " ": nil, `"(`: nil,
		} {
			if got := ids(must(index.Search(t.Context(), text, 10))(t)); !slices.Equal(got, want) {
				t.Errorf("%s: Search(%q) = %q, want %q", kind, text, got, want)
			}
		}
	}
}

func TestWriteIndexReplacesOnlyAnIndex(t *testing.T) {
	dir := writeIndex(t, filepath.Join(t.TempDir(), "new", "index"), indexed)
	reader := must(index.OpenCatalog(t.Context(), dir))(t)
	writeIndex(t, dir, indexed[:1])
	if got, _ := reader.Entity(1); got.ID != "Vienna" {
		t.Error("an open index did not outlive its replacement")
	}

	stopped, stop := context.WithCancel(t.Context())
	stop()
	if err := index.Write(stopped, dir, indexed, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("interrupted write: %v", err)
	}
	if got := must(entities.Load(t.Context(), []string{dir}, entities.Options{}))(t); !reflect.DeepEqual(got, indexed[:1]) {
		t.Errorf("index holds %q", ids(got))
	}
	if left := must(os.ReadDir(filepath.Dir(dir)))(t); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}

	notes := testbed.WriteFile(t, "notes.txt", "mine")
	inIndex := filepath.Join(dir, "notes.txt")
	must(0, os.WriteFile(inIndex, []byte("mine"), 0o644))(t)
	wantError(t, index.Write(t.Context(), filepath.Dir(notes), indexed, nil), "no part of an index")
	wantError(t, index.Write(t.Context(), dir, indexed, nil), "no part of an index")
	wantError(t, index.Write(t.Context(), notes, indexed, nil), "not a directory")
	must(os.Stat(notes))(t)
	must(os.Stat(inIndex))(t)
}

func TestOpenIndexRefusals(t *testing.T) {
	for manifest, want := range map[string]string{
		`{"version": 3, "entities": 3}`: "format version 3",
		`{"version": 1, "entities": 4}`: "3 of its 4 entities",
		`{"version": 1, "ent`:           "build it again",
	} {
		dir := writeIndex(t, t.TempDir(), indexed)
		must(0, os.WriteFile(filepath.Join(dir, "citestream-index.json"), []byte(manifest), 0o644))(t)
		_, err := folder.Read[entities.Entity](dir)
		wantError(t, err, want)
	}
	_, err := folder.Read[entities.Entity](t.TempDir())
	wantError(t, err, "not an entity index")
}

func BenchmarkNewIndex(b *testing.B) {
	for _, name := range []string{"reuters/entities.jsonl", "wikipedia/profiles.jsonl.gz"} {
		b.Run(filepath.Dir(name), func(b *testing.B) {
			list := must(entities.Load(b.Context(), []string{testbed.Shared(b, name)}, entities.Options{}))(b)
			for b.Loop() {
				index := index.New(list)
				must(index.Search(b.Context(), "bank", 1))(b)
				index.Close()
			}
		})
	}
}

var writeFixture = flag.Bool("write-fixture", false, "write testdata/index-v2; never after version 2 is released")

func TestEveryVersionOfTheIndexOpensAsACatalog(t *testing.T) {
	if *writeFixture {
		writeIndex(t, "testdata/index-v2", indexed)
	}
	for _, dir := range []string{"testdata/index-v1", "testdata/index-v2"} {
		catalog := must(index.OpenCatalog(t.Context(), dir))(t)
		for i, want := range indexed {
			if got, _ := catalog.Entity(i); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, want %+v", dir, got, want)
			}
		}
		matches := catalog.Matcher().Find(words.Parsed("They met Poehl in Wien."))
		if len(matches) != 2 || catalog.IDs()[matches[1].Entity] != "Vienna" || len(catalog.Summary().TrainUntil) != 1 {
			t.Errorf("%s: %+v, %+v", dir, matches, catalog.Summary())
		}
	}
}

// Version 1 has a checksum only for the profiles, so a change elsewhere may be harmless, but it must not change an entity.
func TestAChangedByteOfAVersion1IndexIsNotMisread(t *testing.T) {
	random, refused := rand.New(rand.NewPCG(1, 2)), 0
	for _, name := range []string{"bleve/store/000000000002.zap", "bleve/store/root.bolt", "bleve/index_meta.json", "citestream-index.json"} {
		content := must(os.ReadFile(filepath.Join("testdata/index-v1", name)))(t)
		for range 30 {
			dir, at := t.TempDir(), random.IntN(len(content))
			for content[at] == 0 { // most of bolt's file is unused
				at = random.IntN(len(content))
			}
			changed := slices.Clone(content)
			changed[at] ^= byte(1 + random.IntN(255))
			must(0, errors.Join(os.CopyFS(dir, os.DirFS("testdata/index-v1")), os.WriteFile(filepath.Join(dir, name), changed, 0o600)))(t)
			if list, err := entities.Load(t.Context(), []string{dir}, entities.Options{}); err != nil {
				refused++
			} else if !reflect.DeepEqual(list, indexed) {
				t.Errorf("with byte %d of %s changed: %+v", at, name, list)
			}
		}
	}
	if refused < 60 {
		t.Errorf("only %d changes were refused", refused)
	}
}
