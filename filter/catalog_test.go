package filter_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/index"
	"github.com/citestream/citestream/stream"
)

func indexedCases(t *testing.T, terms index.Terms) (dir string, list []entities.Entity, docs []stream.Document) {
	t.Helper()
	for _, c := range identityCases {
		list, docs = append(list, c.entity), append(docs, stream.Document{StreamID: c.title, Title: c.title, Text: c.text})
	}
	list = entities.Merge(append(list, entities.Entity{ID: "p", TrainUntil: until, Namesakes: []entities.Homonym{{Text: "oil tycoon"}}}))
	dir = filepath.Join(t.TempDir(), "index")
	if err := index.Write(t.Context(), dir, list, terms); err != nil {
		t.Fatal(err)
	}
	return dir, list, docs
}

func TestAnIndexGivesTheScoresOfItsList(t *testing.T) {
	model, err := filter.Builtin(filter.CentralRelevant)
	if err != nil {
		t.Fatal(err)
	}
	for _, terms := range []index.Terms{nil, extract.ProfileTerms} {
		dir, list, docs := indexedCases(t, terms)
		catalog, err := index.OpenCatalog(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		listed, indexed := filter.NewWatchlist(list), filter.WatchCatalog(catalog)
		want := model.ExplainAll(listed, observeNow(listed, docs...))
		if got := model.ExplainAll(indexed, observeNow(indexed, docs...)); len(want) < len(docs) || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
		wantSummary, _ := listed.Summary()
		if summary, _ := indexed.Summary(); !reflect.DeepEqual(summary, wantSummary) || !reflect.DeepEqual(indexed.Entities(), list) {
			t.Errorf("the index has other entities: %+v", summary)
		}
		if end := indexed.TrainUntil("p", start); !end.Equal(until) {
			t.Errorf("the training period ends at %v", end)
		}
	}
}

// If the stored terms were not what is read, those of another text would change nothing.
func TestProfilesTakeTheirTermsFromTheIndex(t *testing.T) {
	model, err := filter.Builtin(filter.Central)
	if err != nil {
		t.Fatal(err)
	}
	dir, _, docs := indexedCases(t, func(entities.Entity) []byte { return extract.ProfileTerms(professor) })
	catalog, err := index.OpenCatalog(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	w := filter.WatchCatalog(catalog)
	if score := model.Score(w, &observeNow(w, docs[0])[0]); score.Identity > 500 {
		t.Errorf("with a professor's terms, a recital has the identity %d", score.Identity)
	}
}

func TestAChangedByteOfAnIndexIsRefused(t *testing.T) {
	dir, _, _ := indexedCases(t, extract.ProfileTerms)
	random, changes := rand.New(rand.NewPCG(1, 2)), 0
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		for range 20 {
			at, flipped := random.IntN(len(content)), byte(1+random.IntN(255))
			content[at] ^= flipped
			err = errors.Join(err, os.WriteFile(path, content, 0o600))
			_, catalogErr := index.OpenCatalog(t.Context(), dir)
			if _, loadErr := entities.Load(t.Context(), []string{dir}, entities.Options{}); catalogErr == nil || loadErr == nil {
				t.Errorf("%s opens with byte %d changed", entry.Name(), at)
			}
			content[at] ^= flipped
			changes++
		}
		return errors.Join(err, os.WriteFile(path, content, 0o600))
	})
	if _, openErr := index.OpenCatalog(t.Context(), dir); err != nil || openErr != nil || changes < 100 {
		t.Errorf("after %d changes: %v, %v", changes, err, openErr)
	}
}
