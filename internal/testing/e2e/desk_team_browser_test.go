//go:build browser

package e2e

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/citestream/citestream/internal/testing/wikitest"
)

func TestBrowserProjectWorksTogether(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		const category = "[[Category:Ostrey people]]"
		wiki := wikitest.Serve(t,
			wikitest.Revision{Title: "Ilse Varnhagen", Wikitext: "'''Ilse Varnhagen''' is a composer of operas who lives in Ostrey." + category},
			wikitest.Revision{Title: "Jon Velden", Wikitext: "'''Jon Velden''' is a footballer." + category})
		d := startDesk(t, "watch", "--wiki-api", wiki.API, "--wiki-cache", t.TempDir(), "--data", t.TempDir())
		b.visit(d.base)
		b.fill("#add", "Category:Ostrey people")
		b.tap("#start")
		b.awaitText("#count", "2 articles")
		b.look("list-count")
		b.tap("#subscribe")
		b.awaitText("#lists", "Category:Ostrey people")
		b.look("lists")
		d.reportFrom("https://www.reuters.com/world/a", 0)

		b.visit(d.base + "/project")
		b.fill("[name=name]", "Ann")
		b.tap("#editors .primary")
		b.awaitText(".invitation", "Ann")
		b.look("invitation")
		link := b.text("document.querySelector('#link').value")

		// From here on the browser is Ann's, and the owner works through requests.
		b.Browser().MustSetCookies()
		b.MustNavigate(link).MustWaitLoad()
		b.await("document.querySelector('.row') && !location.search && !document.querySelector('[href=\"/settings\"]')")
		b.tap("[name=claim]")
		b.awaitText(".activity", "You claimed it")
		b.tap(".team summary")
		b.fill("[name=note]", "Waiting for <b>a second</b> obituary")
		b.tap(".team details button")
		b.awaitText(".activity", "Waiting for <b>a second</b> obituary")
		b.look("claimed")

		told := d.expect(http.StatusConflict, http.MethodPost, "/rows/1", "level=relevant", "Accept", "application/json")
		d.post("/rows/1", url.Values{"level": {"relevant"}, "overrule": {decodeReply[struct{ Overrule string }](t, told).Overrule}})
		b.tap("[value=central]")
		b.awaitText("#unsaved", "The owner chose “Routine”")
		b.awaitText("#retry", "Overrule")
		b.look("overrule")
		if len(d.rows("box=dismissed")) != 1 {
			t.Error("the owner's verdict was overruled without a warning")
		}
		b.tap("#retry")
		b.awaitText(".empty", "All caught up")
		b.MustNavigate(d.base + "/?box=kept").MustWaitLoad()
		b.awaitText(".activity", "The owner chose “Routine”")
		b.awaitText(".activity", "You chose “Cite”")
		b.look("overruled")
		b.tap("header [href='/project']")
		b.awaitText("#editors", "You are Ann")
		b.look("project-editor")

		d.post("/project/revoke", url.Values{"id": {"1"}})
		for _, address := range []string{d.base, link} {
			b.MustNavigate(address).MustWaitLoad()
			b.awaitText("h1", "needs its access token")
		}
	})
}
