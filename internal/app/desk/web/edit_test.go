package web

import (
	"regexp"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/store"
)

func TestARowPointsToABetterCopyThatIsBelowTheCutoff(t *testing.T) {
	s := newTestSite(t, "Quillon Museum")
	row, err := s.Store.Row(t.Context(), s.add("Quillon_Museum", "sale", "deal", 510))
	check(t, err)
	row.StreamID, row.URL, row.Scores = "copy", "https://www.reuters.com/a", store.Scores{Central: 490, Relevant: 490, Kind: "routine"}
	check(t, s.Store.Update(t.Context(), func(tx *store.Tx) error { tx.PutRow(row); return nil }))
	const advice = `<b>Cite instead</b> <a href="/rows/2">`
	if !strings.Contains(s.expectRows("/", "1"), advice) || strings.Contains(s.get("/rows/2"), "Cite instead") {
		t.Error("only the row with the worse source should point to the other")
	}
	for path, reference := range map[string]string{"/": `data-citation="[^"]*`, "/report.wiki": `<code>.*`} {
		if got := regexp.MustCompile(reference).FindString(s.get(path)); !strings.Contains(got, "|url=https://www.reuters.com/a ") {
			t.Errorf("%s has the reference %s", path, got)
		}
	}
}
