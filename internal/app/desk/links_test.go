package desk

import (
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk/store"
)

func TestLinks(t *testing.T) {
	const own = "https://wiki.example/mw/api.php"
	for _, c := range []struct{ api, id, article, edit string }{
		{"", "AT&T", "https://en.wikipedia.org/wiki/AT&T", "https://en.wikipedia.org/w/index.php?title=AT%26T&action=edit"},
		{"", "Who?", "https://en.wikipedia.org/wiki/Who%3F", "https://en.wikipedia.org/w/index.php?title=Who%3F&action=edit"},
		{"", "http://de.wikipedia.org/wiki/A", "https://de.wikipedia.org/wiki/A", "https://de.wikipedia.org/w/index.php?title=A&action=edit"},
		{own, "A_b", "https://wiki.example/mw/index.php?title=A_b", "https://wiki.example/mw/index.php?title=A_b&action=edit"},
		{own, "https://other.example/wiki/A", "https://other.example/wiki/A", "https://other.example/wiki/A?action=edit"},
		{"", "https://twitter.com/a", "https://twitter.com/a", ""},
	} {
		var d Desk
		d.wiki.Store(&WikiSettings{API: c.api})
		d.roster.Store(newRoster(map[string]store.Entity{c.id: {Given: entities.Entity{ID: c.id}}}, nil))
		if got := d.Links(c.id); got != (Links{c.article, c.edit}) {
			t.Errorf("%s gives %+v", c.id, got)
		}
	}
}
