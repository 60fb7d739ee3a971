package index

import (
	"path/filepath"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/text/words"
)

func TestAnIndexFromBeforeALanguageWasAddedIsAnalysedAgain(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "index")
	terms := func(entities.Entity) []byte { return []byte("terms") }
	if err := Write(t.Context(), dir, []entities.Entity{{ID: "Peru", Text: "Peru is a country."}}, terms); err != nil {
		t.Fatal(err)
	}
	check := func(wantTerms string) {
		t.Helper()
		catalog, err := OpenCatalog(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		_, terms := catalog.Entity(0)
		if matches := catalog.Matcher().Find(words.Parsed("They flew to Peru.")); string(terms) != wantTerms || len(matches) != 1 {
			t.Errorf("got the terms %q and the matches %+v, want %q and one", terms, matches, wantTerms)
		}
	}
	check("terms")

	// With a shorter base list, one language counts as added since the index was written.
	all := baseLanguages
	t.Cleanup(func() { baseLanguages = all })
	baseLanguages = all[1:]
	check("")
}
