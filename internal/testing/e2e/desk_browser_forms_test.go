//go:build browser

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
)

func TestBrowserFormsLoseNothing(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		room := newNewsroom(t, 3)
		d := startDesk(t, room.flags...)
		room.feed.AwaitRead(t)
		value := func(selector string) string { return b.text(fmt.Sprintf("document.querySelector(%q).value", selector)) }

		// Two forms are edited and one is saved, while another tab changes what the other has.
		b.visit(d.base + "/entity?id=Quillon_Museum")
		b.fill("#aliases", "Map House")
		b.fill("#exclude", "swords")
		d.post("/entity/exclude", url.Values{"id": {"Quillon_Museum"}, "exclude": {"fencing"}})
		b.tap("#names .primary")
		b.awaitText("#exclusions .draft", "not saved yet")
		b.look("draft")
		b.tap("#exclusions .primary")
		b.awaitText("#exclusions [role=alert]", "fencing")
		if got := d.get("/api/entities?q=quillon"); value("#exclude") != "swords" || !strings.Contains(got, `"exclude":["fencing"]`) ||
			!strings.Contains(got, "Map House") {
			t.Errorf("the field has %q, and the desk %s", value("#exclude"), got)
		}

		// A stale form changes only the field that was edited, and not if another tab has changed that one.
		feed := fmt.Sprint("/api/feeds/", d.feeds()[0].ID)
		b.visit(d.base + "/sources")
		d.expect(http.StatusOK, http.MethodPatch, feed, fmt.Sprintf(`{"url": "%s?page=2"}`, room.feed.URL))
		b.tap(".tools summary")
		b.fill("[name=publication]", "The Courier")
		b.tap(".tools .primary")
		b.await("document.querySelector('[name=was_publication]').value === 'The Courier'")
		if got := d.feeds()[0]; !strings.HasSuffix(got.URL, "?page=2") || got.Documents != 3 {
			t.Errorf("got %+v, want the new address with the old count", got)
		}
		d.expect(http.StatusOK, http.MethodPatch, feed, `{"publication": "The Gazette"}`)
		b.tap(".tools summary")
		b.fill("[name=publication]", "The Times")
		b.tap(".tools .primary")
		b.awaitText(".tools [role=alert]", "The Gazette")
		if got := d.get("/api/feeds"); value("[name=publication]") != "The Times" || !strings.Contains(got, "The Gazette") {
			t.Errorf("the field has %q, and the desk %s", value("[name=publication]"), got)
		}

		// A feed that was paused and removed is read when it is added again.
		b.tap("[value=pause]")
		b.awaitText(".paused", "Paused")
		b.tap("[value=remove]")
		b.awaitText(".empty", "No sources yet")
		room.feed.Set(desktest.Story(50, mapMuseum, true))
		b.fill("#feed", room.feed.URL+"?page=2")
		b.tap(".line .primary")
		b.tap("#found .primary")
		b.awaitText(".healthy", "4 documents")
	})
}

func TestBrowserCorrectsATitleToAnotherSubject(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		d := newNewsroom(t, 6).watch(t, mapMuseum)
		d.post(fmt.Sprint("/rows/", d.rows("")[0].ID), url.Values{"level": {"central"}})
		b.visit(d.base + "/entity?id=Quillon_Museum")
		b.fill("#retitle", ferryLine)
		b.tap("#title .primary")
		b.awaitText("[role=status]", "another subject than Quillon Museum")
		b.look("replaced")
		d.expectOnly(ferryLine, 0)
		b.visit(d.base + "/entities")
		b.fill("#add", mapMuseum)
		b.tap(".line .primary")
		b.awaitText("h1", mapMuseum)
		b.awaitText("[data-box=kept]", "1")
	})
}

func TestBrowserAddsTitlesWhileTheWikiIsDown(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		room, wiki := newNewsroom(t, 0), desktest.NewSite(t)
		wiki.Fail("/w/api.php", http.StatusForbidden, "")
		d := startDesk(t, "watch", "--data", t.TempDir(), "--wiki-api", wiki.URL+"/w/api.php", "--wiki-cache", t.TempDir(),
			"--profile-lifetime", "300ms")
		b.visit(d.base + "/entities")
		b.fill("#add", mapMuseum+"\nDunmarrow Feries")
		b.tap(".line .primary")
		b.awaitText("#unchecked", "2 titles are unchecked")
		b.look("unchecked")
		wiki.Handle("/w/api.php", room.wiki.ServeHTTP)
		desktest.Eventually(t, "the check", func() bool { return !strings.Contains(d.get("/api/entities"), "unchecked") })
		b.visit(d.base + "/entities")
		b.awaitText(".list .error", "no such page")
		b.await("document.querySelectorAll('.list .error').length === 1 && !document.querySelector('#unchecked')")
	})
}

func TestBrowserCopiesACorrectionFromAnotherRowAndFiltersByTheShownDay(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		d := startDesk(t, newNewsroom(t, 0).flags...)
		d.expect(http.StatusOK, http.MethodPost, "/api/documents", `{"time": "2024-12-21T20:30:00-05:00", "url": "https://news.example/sale",
			"title": "Sale", "text": "The Quillon Museum has sold its hall. Halvard Tidal Works has bought it."}`)
		b.visit(d.base + "/?show=all&from=2024-12-22")
		b.awaitText(".empty", "No story passes")
		b.visit(d.base + "/?show=all&from=2024-12-21&to=2024-12-21")
		b.awaitText(".row time", "21 Dec 2024")

		b.tap(".menu summary")
		b.tap("[data-key=e]")
		b.fill(".cite [name=title]", "Hall sold")
		b.tap(".cite .primary")
		b.awaitText("#toast", "Citation copied")
		b.MustEval("() => { document.querySelector('#toast span').textContent = ''; return navigator.clipboard.writeText(''); }")
		b.tap(".row ~ .row [data-key=c]")
		b.awaitText("#toast", "Citation copied")
		if got := b.text("navigator.clipboard.readText()"); !strings.Contains(got, "|title=Hall sold |") {
			t.Errorf("the other entity's row gives %s", got)
		}
	})
}

func TestBrowserCopiesTheReferenceOfABetterCopy(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		d := startDesk(t, newNewsroom(t, 0).flags...)
		for _, address := range []string{"https://news.example/sale", "https://www.reuters.com/sale"} {
			d.expect(http.StatusOK, http.MethodPost, "/api/documents", `{"time": "2024-12-21T20:30:00Z", "url": "`+address+`",
				"title": "Sale", "text": "The Quillon Museum has sold its hall, which it had used for maps since the harbour was built."}`)
		}
		b.visit(d.base + "/rows/1")
		b.awaitText(".row .better", "Cite instead")
		b.tap(".row [data-key=c]")
		b.awaitText("#toast", "Citation copied")
		if got := b.text("navigator.clipboard.readText()"); !strings.Contains(got, "|url=https://www.reuters.com/sale ") {
			t.Errorf("got %s", got)
		}
	})
}
