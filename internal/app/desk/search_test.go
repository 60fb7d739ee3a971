package desk

import (
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk/store"
)

func TestSearchRanksNamesAboveAliasesAndOpenings(t *testing.T) {
	records := map[string]store.Entity{"gone": {Given: entities.Entity{ID: "gone", Name: "Zoe"}, Removed: store.OnPage}}
	for _, e := range []entities.Entity{
		{ID: "opening", Name: "Ann Lee", Text: "She is the sister of Zoë."}, {ID: "alias", Name: "Z. Ball", Aliases: []string{"Zoe Ball"}},
		{ID: "prefix", Name: "Zoetrope"}, {ID: "name", Name: "Zoë Wanamaker"}, {ID: "han", Name: "東京大学"},
	} {
		records[e.ID] = store.Entity{Given: e}
	}
	roster := newRoster(records, nil)
	for text, want := range map[string]string{
		"ZOE": "name prefix alias opening", "wana zoë": "name", "大学": "han", "anamaker": "", "zoe oslo": "", "*": "",
	} {
		if got := strings.Join(roster.Search(text, 10), " "); got != want {
			t.Errorf("%q finds %q, want %q", text, got, want)
		}
	}
}
