package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/wikitest"
)

type deskEntity struct {
	ID, Name string
	Profile  bool `json:"has_profile"`
}

func (d *servedDesk) entities() []deskEntity {
	d.t.Helper()
	return decodeReply[struct{ Entities []deskEntity }](d.t, d.get("/api/entities")).Entities
}

func (d *servedDesk) add(title string) string {
	d.t.Helper()
	return html.UnescapeString(d.post("/entities", url.Values{"title": {title}}))
}

// watch starts the desk with a watchlist, and waits until it has read the feed.
func (n *newsroom) watch(t *testing.T, titles ...string) *servedDesk {
	t.Helper()
	if err := os.WriteFile(n.flags[2], []byte(strings.Join(titles, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	n.feed.Set(n.docs...)
	d := startDesk(t, n.flags...)
	n.feed.AwaitRead(t)
	return d
}

func (d *servedDesk) expectOnly(name string, kept int) {
	d.t.Helper()
	desktest.Eventually(d.t, "the profile", func() bool { return d.entities()[0].Profile })
	if list, rows := d.entities(), d.rows("box=kept"); len(list) != 1 || list[0].Name != name || len(rows) != kept {
		d.t.Errorf("got %+v with %d stories to cite, want only %s with %d", list, len(rows), name, kept)
	}
}

func TestDeskKeepsJudgmentsWhenATitleIsCorrected(t *testing.T) {
	t.Parallel()
	for _, first := range []string{"quillon museum", "Quillon museum", "Map Museum"} {
		t.Run(first, func(t *testing.T) {
			room := newNewsroom(t, 6)
			room.wiki.Edit(wikitest.Revision{Title: "Map Museum", Wikitext: "#REDIRECT [[Quillon Museum]]"})
			d := room.watch(t, first)
			d.post(fmt.Sprint("/rows/", d.rows("")[0].ID), url.Values{"level": {"central"}})
			for range 2 {
				d.stop()
				d = room.watch(t, mapMuseum)
				d.expectOnly(mapMuseum, 1)
			}
		})
	}
}

func TestDeskCorrectsATitleOnThePage(t *testing.T) {
	room := newNewsroom(t, 6)
	d := room.watch(t, "Quillon museum")
	for _, path := range []string{"/entities", "/?entity=Quillon_museum"} {
		if !strings.Contains(d.get(path), "the wiki has no such page") {
			t.Errorf("%s does not say why there is no profile", path)
		}
	}
	d.post(fmt.Sprint("/rows/", d.rows("")[0].ID), url.Values{"level": {"central"}})
	d.add(mapMuseum)
	d.expectOnly(mapMuseum, 1)
	d.stop()
	room.flags = append(room.flags, "--wiki-refresh")
	d = room.watch(t, "Quillon museum")
	d.expectOnly(mapMuseum, 1)
	page := d.expect(http.StatusBadRequest, http.MethodPost, "/entities", "title=Quillon+Musuem")
	if !strings.Contains(page, "the wiki has no such page") || len(d.entities()) != 1 {
		t.Errorf("a typing error passes in silence:\n%s", page)
	}
}

func TestDeskKnowsAnEntityByItsArticle(t *testing.T) {
	room := newNewsroom(t, 6)
	room.wiki.Edit(wikitest.Revision{Title: "Map Museum", Wikitext: "#REDIRECT [[Quillon Museum]]"})
	room.wiki.Edit(wikitest.Revision{Title: "Quillon MUSEUM", Wikitext: "'''Quillon MUSEUM''' is a band."})
	d := room.watch(t, mapMuseum)
	d.add("Map Museum")
	d.add("QUILLON museum")
	d.expectOnly(mapMuseum, 0)
	if d.add("Quillon MUSEUM"); len(d.entities()) != 2 {
		t.Errorf("got %+v, want the band beside the museum", d.entities())
	}
	d.stop()

	d = room.watch(t, mapMuseum, "Map Museum")
	desktest.Eventually(t, "word of the double", func() bool {
		return strings.Contains(d.get("/entities"), "It has the same article as Quillon Museum")
	})
	d.post("/entity/remove", url.Values{"id": {"Map Museum"}})
	if page := d.expect(http.StatusOK, http.MethodGet, "/entities", ""); strings.Contains(page, "the same article") {
		t.Errorf("a removed entity still counts as a double:\n%s", page)
	}
}
