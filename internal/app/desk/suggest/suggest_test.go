package suggest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
)

func TestSuggestions(t *testing.T) {
	var names Names
	names.Add("Ost Rovers win", "Ostrey Rovers beat Vale on Monday. Fans of Ost Rovers cheered, and so did the Harbour Fund (Harfun).")
	names.Add("", "Talks with Muammar Gadhafi and Anna Gaddafi ended. The HF paid Ost Rovers, Tal Mart and the Harbour Police.")
	names.Add("", "It rained in Manchester and in Boston, where Dunmarrow has an office.")
	for _, c := range []struct {
		entity entities.Entity
		want   string
	}{
		{entities.Entity{Name: "Ostrey Rovers F.C."}, "Ost Rovers, 2, a short form"},
		{entities.Entity{Name: "Ostrey Rovers F.C.", Aliases: []string{"Ost Rovers"}}, ""},
		{entities.Entity{Name: "Muammar Gaddafi", Type: entities.Person}, "Muammar Gadhafi, 1, another spelling"},
		{entities.Entity{Name: "Harbour Fund"}, "HF, 1, its initials; Harfun, 1, follows the name in brackets"},
		{entities.Entity{Name: "Talmart Inc."}, "Tal Mart, 1, another spelling"},
		{entities.Entity{Name: "Manchester United F.C."}, ""},
		{entities.Entity{Name: "Boston Scientific"}, ""},
		{entities.Entity{Name: "Dunmarrow Tidal Works"}, "Dunmarrow, 1, a short form"},
		{entities.Entity{Name: "Zenith Oil"}, ""},
	} {
		var got []string
		for _, alias := range names.For(c.entity) {
			got = append(got, fmt.Sprintf("%s, %d, %s", alias.Name, alias.Documents, alias.Why))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", c.entity.Name, got, c.want)
		}
	}
}
