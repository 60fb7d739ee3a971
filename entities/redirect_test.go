package entities_test

import (
	"slices"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/names"
	"github.com/citestream/citestream/internal/testing/wikitest"
)

func TestARedirectIsLookedForByItsArticlesNames(t *testing.T) {
	dump := wikitest.Dump(
		wikitest.Revision{Title: "Ostrey Rovers F.C.", Wikitext: "'''Ostrey Rovers Football Club''', or '''Ost Rovers''', is a football club."},
		wikitest.Revision{Title: "Ost Rovers", Wikitext: "#REDIRECT [[Ostrey Rovers F.C.]]"},
	)
	list, _, err := loadTexts(t, entities.Options{}, dump, "Ost Rovers")
	if err != nil || len(list) != 1 || list[0].ID != "Ost_Rovers" {
		t.Fatalf("%+v, %v", list, err)
	}
	var spelled []string
	for _, spelling := range names.Spellings(list[0]) {
		spelled = append(spelled, spelling.Text)
	}
	if !slices.Contains(spelled, "Ostrey Rovers") || !slices.Contains(spelled, "Ost Rovers") {
		t.Errorf("it is looked for as %q", spelled)
	}
}
