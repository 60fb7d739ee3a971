//go:build mediawiki

package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/mediawiki"
	"github.com/citestream/citestream/internal/testing/wikitest"
)

// awaitWatched waits until the desk watches exactly these entities, each with its profile.
func (d *servedDesk) awaitWatched(want string) {
	d.t.Helper()
	got := ""
	defer func() {
		if got != want {
			d.t.Logf("the desk watches %s", got)
		}
	}()
	desktest.Eventually(d.t, want, func() bool {
		var ids []string
		for _, entity := range decodeReply[struct {
			Entities []struct {
				ID         string
				HasProfile bool `json:"has_profile"`
			}
		}](d.t, d.get("/api/entities")).Entities {
			ids = append(ids, entity.ID+map[bool]string{false: "?"}[entity.HasProfile])
		}
		slices.Sort(ids)
		got = strings.Join(ids, " ")
		return got == want
	})
}

// checkList has a list read again, and returns the page of the lists once that is done.
func (d *servedDesk) checkList(id int) (page string) {
	d.t.Helper()
	d.post(fmt.Sprint("/lists/", id), nil)
	desktest.Eventually(d.t, "the list to be read", func() bool {
		page = d.get("/lists")
		return !strings.Contains(page, "being read")
	})
	return page
}

func TestRealWikiLists(t *testing.T) {
	t.Parallel()
	const museums, banner = "[[Category:Museums]]", "[[Category:WikiProject Ostrey articles]]"
	pages := []wikitest.Revision{
		{Title: mapMuseum, Wikitext: "The '''Quillon Museum''' is a museum of maps." + museums},
		{Title: "Brine Gallery", Wikitext: "'''Brine Gallery''' is a gallery." + museums},
		{Title: "Quillon", Wikitext: "#REDIRECT [[Quillon Museum]]" + museums},
		{Title: "Gallery", Wikitext: "* [[Brine Gallery]]\n{{disambiguation}}" + museums},
		{Title: "Template:Museum", Wikitext: museums},
		{Title: "Category:Museums", Wikitext: "[[Category:Ship museums]]"}, // the two contain each other
		{Title: "Category:Ship museums", Wikitext: museums},
		{Title: "Hulk: 100% Oak", Wikitext: "It is a ship.[[Category:Ship museums]]"},
		{Title: tidalWorks, Wikitext: "'''Halvard Tidal Works''' is a company."},
		{Title: ferryLine, Wikitext: "'''Dunmarrow Ferries''' is a company."},
		{Title: "Dunmarrow", Wikitext: "#REDIRECT [[Dunmarrow Ferries]]"},
		{Title: "Talk:" + tidalWorks, Wikitext: banner}, {Title: "Talk:Quillon", Wikitext: banner}, {Title: "Talk:Deleted", Wikitext: banner},
		{Title: "Project:WikiProject Ostrey", Wikitext: "[[Brine Gallery]]"},
		{Title: "List of ferries", Wikitext: "[[Dunmarrow]], [[Unwritten]], [[Talk:Quillon]]"},
	}
	// The wiki gives two pages a reply, so that the desk has to follow continuations.
	w := mediawiki.Start(t, mediawiki.Options{Settings: `$wgHooks['APIGetAllowedParams'][] = function ( $module, &$params ) {
		if ( $module->getModuleName() === 'categorymembers' ) { $params['limit'][ApiBase::PARAM_MAX] = 2; } };`}, pages...)
	d := startDesk(t, "watch", "--data", t.TempDir(), "--wiki-cache", t.TempDir(), "--wiki-api", w.API)
	d.expect(http.StatusOK, http.MethodPost, "/api/documents", string(desktest.Story(1, mapMuseum, true).AppendJSON(nil)))
	subscribe := func(page, count string) {
		t.Helper()
		key := regexp.MustCompile(`name="count" value="(\w+)"`).FindStringSubmatch(page)
		if key == nil || !strings.Contains(page, "has <b>"+count+"</b>") {
			t.Fatalf("want an offer of %s: %s", count, page)
		}
		d.post("/lists", url.Values{"count": {key[1]}})
	}

	// Pasting a category offers it, and adds nothing.
	before := w.Requests()
	offer := d.post("/entities", url.Values{"title": {w.URL + "/index.php/Category:Museums"}})
	if asked := w.Requests() - before; asked < 3 {
		t.Errorf("the category took %d requests, so it was not continued", asked)
	}
	d.awaitWatched("")
	subscribe(offer, "3 articles") // this wiki does not mark its disambiguation page
	d.awaitWatched("Brine_Gallery Quillon_Museum")
	subscribe(d.post("/lists/count", url.Values{"list": {"category:museums"}, "depth": {"5"}}), "4 articles")
	d.awaitWatched("Brine_Gallery Hulk:_100%_Oak Quillon_Museum")
	desktest.Eventually(t, "the stored story", func() bool { return len(d.rows("")) == 1 })
	d.post("/rows/1", url.Values{"level": {"central"}})

	// One article leaves, one moves, one is edited, and one that the owner has removed stays removed.
	d.post("/entity/remove", url.Values{"id": {"Hulk:_100%_Oak"}})
	w.Edit(mapMuseum, "The '''Quillon Museum''' has closed.")
	w.Move("Brine Gallery", "Salt Gallery")
	w.Edit("Gallery", "A '''gallery''' is a long room."+museums)
	d.checkList(1)
	d.awaitWatched("Brine_Gallery Gallery")
	w.Edit(mapMuseum, "The '''Quillon Museum''' has reopened."+museums)
	d.checkList(1)
	desktest.Eventually(t, "the new text", func() bool { return strings.Contains(d.get("/entity?id=Quillon_Museum"), "has reopened") })
	if rows := d.rows("box=kept"); len(rows) != 1 || !strings.Contains(d.get("/entity?id=Brine_Gallery"), "has moved from") {
		t.Errorf("the article that came back has the verdicts %+v, or the move is not shown", rows)
	}

	subscribe(d.post("/entities", url.Values{"title": {"Project:WikiProject Ostrey"}}), "2 articles")
	subscribe(d.post("/entities", url.Values{"title": {"List of ferries"}}), "1 article")
	const all = "Brine_Gallery Dunmarrow_Ferries Gallery Halvard_Tidal_Works Quillon_Museum"
	d.awaitWatched(all)
	w.Edit("List of ferries", "Blanked.")
	if page := d.checkList(3); !strings.Contains(page, "the wiki gave no articles") {
		t.Errorf("an empty list shows as %s", page)
	}
	d.checkList(2)
	d.awaitWatched(all)

	token := w.Watch(ferryLine, "Unwritten", "Talk:Quillon")
	refused := d.expect(http.StatusBadRequest, http.MethodPost, "/lists/count", "user=Admin&token=0123456789")
	if !strings.Contains(html.UnescapeString(refused), "Incorrect watchlist token") {
		t.Errorf("a wrong token gives %s", refused)
	}
	subscribe(d.post("/lists/count", url.Values{"user": {"Admin"}, "token": {token}}), "1 article")
	for id := range 3 {
		d.expect(http.StatusOK, http.MethodDelete, fmt.Sprint("/api/lists/", id+1), "")
	}
	d.awaitWatched("Dunmarrow_Ferries")

	w.Stop()
	d.post("/lists/4", nil)
	desktest.Eventually(t, "the failure", func() bool { return strings.Contains(d.get("/lists"), "It stays as it was") })
	d.awaitWatched("Dunmarrow_Ferries")
}
