//go:build browser

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/internal/testing/wikitest"
)

// newGazette is a site that announces two feeds. The first has one teaser, whose link redirects to its story.
func newGazette(t *testing.T) *desktest.Site {
	site := desktest.NewSite(t)
	site.Set("/", `<html><head><link rel="alternate" type="application/rss+xml" href="/news.xml">
		<link rel="alternate" type="application/rss+xml" href="/sport.xml"></head><body>Welcome</body></html>`)
	site.Set("/news.xml", desktest.Channel("World news | Gazette", `<title>Quillon Museum to close - Harbour Gazette</title>
		<link>BASE/go/1?utm_source=rss</link><pubDate>Sat, 21 Dec 2024 20:30:00 -0500</pubDate>
		<dc:creator>Jane Doe, Arts correspondent</dc:creator><dc:creator>Reuters</dc:creator>
		<description>The Quillon Museum will close in May.</description>`))
	site.Set("/sport.xml", desktest.Channel("Sport | Gazette", "<title>Rowers win the harbour race</title>"))
	site.Redirect("/go/1", "/museum?utm_medium=feed", http.StatusFound)
	site.Set("/museum", `<html><head><title>Quillon Museum to close</title><meta property="og:site_name" content="Harbour Gazette"></head>
		<body><article><h1>Quillon Museum to close</h1><p>The Quillon Museum will close in May. Halvard Tidal Works has bought the building.</p>
		<p>`+desktest.Story(1, mapMuseum, true).Text+`</p></article></body></html>`)
	return site
}

func TestBrowserFromAnEmptyFolder(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		wiki, site := newNewsroom(t, 0).wiki, newGazette(t)
		wiki.Edit(wikitest.Revision{Title: "Halvard", Wikitext: "* [[Halvard Tidal Works]]\n* [[Halvard Solness]]\n{{disambiguation}}"})
		t.Setenv("CITESTREAM_DATA", t.TempDir())
		t.Setenv("CITESTREAM_WIKI_CACHE", t.TempDir())
		// The one flag lets the feed's links lead to the loopback site.
		d := startDesk(t, "watch", "--allow-private-links")
		b.visit(d.base)
		b.awaitText("h1", "Set up your desk")
		b.look("setup")

		b.fill("[name=wiki]", wiki.API)
		b.fill("[name=contact]", "editor@example.org")
		b.fill("#add", "quillon m")
		b.awaitText("#suggestions", mapMuseum)
		b.tap("#suggestions [role=option]")
		b.MustInsertText("* [[Halvard]]")
		b.fill("#feeds", site.URL+"\n"+site.URL+"/missing")
		b.tap("#start")
		b.awaitText("main", "is a disambiguation page")
		b.awaitText("main", "/missing: the server answered 404")
		b.awaitText("#choices", "Rowers win the harbour race")
		b.look("setup-refused")
		if len(d.feeds()) != 0 {
			t.Error("one of the site's feeds was taken without a choice")
		}
		b.fill("#feeds", "")
		b.tap(`[name=swap][value$="Tidal Works"]`)

		b.await("document.querySelector('#rest')")
		b.visit(d.base + "/?show=all&entity=Quillon_Museum")
		b.awaitText(".also", tidalWorks)
		b.await(`document.querySelector('.row [data-key=w]').href.endsWith('/w/index.php?title=Quillon_Museum&action=edit')`)
		b.tap("[data-key=c]")
		b.awaitText("#toast", "Citation copied")
		want := "<ref>{{cite news |author=Jane Doe |title=Quillon Museum to close |url=" + site.URL +
			"/museum |work=Harbour Gazette |agency=Reuters |date=2024-12-21 |access-date="
		if got := b.text("navigator.clipboard.readText()"); !strings.HasPrefix(got, want) {
			t.Errorf("copied %q, want %q…", got, want)
		}
		if !strings.Contains(wiki.UserAgent(), "editor@example.org") || site.Heard("editor@example.org") {
			t.Error("the contact must go to the wiki, and to no news site")
		}

		b.tap(".menu summary")
		b.tap("[data-key=e]")
		b.fill(".cite [name=date]", "yesterday")
		b.tap(".cite .primary")
		b.awaitText(".cite [role=alert]", "write the date as")
		b.fill(".cite [name=date]", "21 December 2024")
		b.fill(".cite [name=authors]", "Jane Doe; Li Wei")
		b.tap(".cite .primary")
		const corrected = "|author1=Jane Doe |author2=Li Wei |"
		b.awaitText(".cite .citation", corrected)
		desktest.Eventually(t, "the clipboard", func() bool { return strings.Contains(b.text("navigator.clipboard.readText()"), corrected) })
		b.tap("[data-key=r]")
		b.awaitText(".text mark.other", tidalWorks)
		b.awaitText(".text mark:not(.other)", mapMuseum)
		b.look("unfolded")
		b.tap("[value=central]")
		b.awaitText("#toast", "Cite: ")

		// With no flag at all, it goes on with the same wiki, feed and judgment.
		d.stop()
		site.Set("/news.xml", desktest.RSS(desktest.Story(2, ferryLine, true)))
		d = startDesk(t, "watch")
		b.visit(d.base + "/entities")
		b.fill("#add", "Dunmarrow Feries")
		b.Keyboard.MustType(input.Enter)
		b.awaitText("[role=alert]", "the wiki has no such page")
		b.look("mistyped")
		b.tap("[name=swap]")
		b.await("document.querySelector('#rest')")
		b.visit(d.base + "/?show=all&entity=Dunmarrow_Ferries")
		b.awaitText(".row h2", ferryLine+" announces")
		if kept := d.rows("box=kept"); len(kept) != 1 || !strings.Contains(kept[0].Citation, corrected) {
			t.Fatalf("after the restart, got %v to cite", kept)
		}
		b.visit(fmt.Sprint(d.base, "/rows/", d.rows("box=kept")[0].ID))
		b.look("story")
	})
}

func TestBrowserEditsSources(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		site := newGazette(t)
		d := startDesk(t, "watch", "--no-wiki", "--data", t.TempDir(), "--interval", "200ms")
		b.visit(d.base + "/sources")
		b.fill("#feed", site.URL+"/museum")
		b.tap(".line .primary")
		b.awaitText("[role=alert]", "a web page, not a feed")
		b.fill("#feed", site.URL)
		b.tap(".line .primary")
		b.awaitText("#found", "Rowers win the harbour race")
		b.look("found")
		if len(d.feeds()) != 0 {
			t.Error("a preview saved a feed")
		}
		b.tap("#found .primary")
		b.awaitText(".healthy", "1 document")

		// The page follows a fault and its end by itself.
		site.Set("/news.xml", "<html><body>Down for maintenance")
		b.awaitText(".failing", "a web page, not a feed")
		b.tap(".tools summary")
		b.look("failing")
		b.fill("[name=address]", "not an address")
		b.tap(".tools .primary")
		b.awaitText(".tools [role=alert]", "is not a feed's address")
		site.Set("/news.xml", desktest.RSS())
		b.await("document.querySelector('.healthy') && !document.querySelector('.alarm')")
		b.fill("[name=address]", site.URL+"/sport.xml")
		b.tap(".tools .primary")
		b.awaitText(".healthy", "Sport | Gazette")

		b.tap("[value=pause]")
		b.awaitText(".paused", "Paused")
		exported := d.get("/export/feeds.opml")
		b.tap("[value=remove]")
		b.awaitText(".empty", "No sources yet")
		b.MustElement("[name=opml]").MustSetFiles(testbed.WriteFile(t, "feeds.opml", exported))
		b.tap("[enctype] button")
		b.awaitText("#sources", site.URL+"/sport.xml")

		receiver := desktest.NewSite(t)
		b.visit(d.base + "/settings")
		b.fill("#webhook [name=url]", receiver.URL+"/hook")
		b.tap("#webhook [name=test]")
		b.awaitText("#webhook [role=alert]", "404")
		receiver.Set("/hook", "")
		b.tap("#webhook [name=test]")
		b.awaitText("#webhook [role=status]", "The test was sent")
		b.look("settings")
	})
}

func TestBrowserCorrectsAndRestoresAnEntity(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		room := newNewsroom(t, 6)
		room.docs = append(room.docs, desktest.Story(50, "Quillon Musuem", true))
		d := room.watch(t, "Quillon Musuem")
		b.visit(d.base + "/?show=all&entity=Quillon_Musuem")
		b.tap("[value=central]")
		b.awaitCounts("0,1,0,0")
		b.tap(".notice.bad a")
		b.fill("#retitle", "Quillon Mus")
		b.tap("#title .primary")
		b.tap("[name=chosen]")
		b.awaitText("[role=status]", "The title is corrected")
		b.awaitText("h1", mapMuseum)
		b.tap("#remove button")
		b.awaitText("#removed", mapMuseum)
		b.look("removed")
		b.tap("#removed button")
		b.awaitText("[role=status]", "watched again")
		d.stop()
		d = room.watch(t, "Quillon Musuem")
		d.expectOnly(mapMuseum, 1)
		if open := d.rows(""); len(open) != 2 {
			t.Errorf("the corrected title has %d stories to review, want 2", len(open))
		}
	})
}

func TestBrowserRestoresABackupInTheFolder(t *testing.T) {
	room := newNewsroom(t, 6)
	d := startDesk(t, append(room.flags, "--feed", room.feed.URL+"?apikey=a-key")...)
	room.feed.AwaitRead(t)
	d.post("/rows/1", url.Values{"level": {"central"}})
	backup := d.get("/export/backup.db")
	atBothWidths(t, func(t *testing.T, b tab) {
		d := startDesk(t, "watch", "--no-wiki", "--data", filepath.Dir(testbed.WriteFile(t, "desk-2024-12-31 (1).db", backup)))
		b.visit(d.base)
		b.awaitText(".backup", "2 entities and 1 verdict")
		b.look("restore")
		b.tap(".backup button")
		b.awaitText("[data-box=kept]", "1")
		b.tap("#missing a")
		b.awaitText("#sources", "type its password or key in place of xxxxx")
		b.look("missing")
		d.expect(http.StatusBadRequest, http.MethodPost, "/setup/restore", "backup=desk-2024-12-31+(1).db")
	})
}

func TestBrowserFirstRunTakesTheChosenFeeds(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b tab) {
		site, links := desktest.NewSite(t), ""
		for i := range 5 {
			links += fmt.Sprintf(`<link rel="alternate" type="application/rss+xml" href="/%d.xml">`, i)
			site.Set(fmt.Sprintf("/%d.xml", i), desktest.Channel(fmt.Sprint("Section ", i), fmt.Sprintf("<title>Story %d</title>", i)))
		}
		site.Set("/", "<html><head>"+links+"</head><body>Welcome</body></html>")
		d := startDesk(t, "watch", "--no-wiki", "--data", t.TempDir())
		b.visit(d.base)
		b.fill("#add", mapMuseum)
		b.fill("#feeds", site.URL)
		b.tap("#start")
		b.tap("#choices li:nth-child(4) input")
		b.look("choices")
		b.tap("#start")
		b.awaitText("h1", "All entities")
		if feeds := d.feeds(); len(feeds) != 2 || feeds[1].URL != site.URL+"/3.xml" {
			t.Errorf("got %+v, want the first and the fourth feed", feeds)
		}
	})
}
