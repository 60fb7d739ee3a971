package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/testbed"
)

const (
	closure = "The Quillon Museum will close in May, its trustees said on Monday, after three years in which visits fell by half."
	monday  = "<pubDate>Mon, 04 Mar 2024 08:00:00 GMT</pubDate>"
)

// watchSite starts a desk on some of a site's feeds. It watches the museum, which cites /cited, and a firm called Norvex.
func watchSite(t *testing.T, site *desktest.Site, paths ...string) *servedDesk {
	t.Helper()
	list := fmt.Sprintf(`{"name": %q, "citations": ["%s/cited"]}`+"\n"+`{"name": "Norvex"}`, mapMuseum, site.URL)
	flags := []string{
		"watch", "--no-wiki", "--allow-private-links", "--interval", "100ms", "--data", t.TempDir(),
		"--entities", testbed.WriteFile(t, "entities.jsonl", list),
	}
	for _, path := range paths {
		flags = append(flags, "--feed", site.URL+path)
	}
	d := startDesk(t, flags...)
	for _, path := range paths {
		site.AwaitPoll(t, path)
	}
	return d
}

func (d *servedDesk) expectTitles(want ...string) {
	d.t.Helper()
	var got []string
	for _, row := range d.rows("box=all") {
		got = append(got, row.Title)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		d.t.Errorf("got the stories %q, want %q", got, want)
	}
}

func articlePage(head, title, text string) string {
	return fmt.Sprintf("<html><head>%s<title>%s</title></head><body><div><p>%s</p></div></body></html>", head, title, text)
}

func TestDeskKeepsATeaserBehindAWall(t *testing.T) {
	site := desktest.NewSite(t)
	const consent = "We and our partners, among them Norvex, use cookies to choose advertising for you, and to measure audiences. "
	var items, titles []string
	for i, page := range []string{
		articlePage("", "Before you continue", strings.Repeat(consent, 4)),
		articlePage("", "Town loses a landmark 1",
			strings.Repeat("Subscribe to continue reading. Norvex readers may sign in for unlimited access. ", 4)),
		articlePage("", "Moment mal", strings.Repeat("Norvex und andere möchten wissen, womit sie Ihnen eine Freude machen dürfen. ", 5)),
		articlePage("", "Town loses a landmark 3", desktest.Story(3, "The council", true).Text), // a story that does not repeat its teaser
	} {
		titles = append(titles, fmt.Sprint("Town loses a landmark ", i))
		teaser := "The Quillon Museum is shutting. " + strings.Join(strings.Fields(desktest.Story(10+i, "It", false).Text)[:25], " ")
		items = append(items, fmt.Sprintf("<title>%s</title><link>BASE/%d</link><description>%s</description>", titles[i], i, teaser))
		site.Set(fmt.Sprint("/", i), page)
	}
	site.Set("/feed", desktest.Channel("Gazette", items...))
	d := watchSite(t, site, "/feed")
	d.expectTitles(titles...)
	if got := d.feeds()[0].Warning; !strings.Contains(got, "teaser alone: 3 (the page is a consent form or a paywall)") {
		t.Errorf("Sources says %q", got)
	}
}

func TestDeskTellsItemsApartThatShareALinkOrAGUID(t *testing.T) {
	t.Parallel()
	titles := []string{"Quillon Museum opens wing", "Thieves rob Quillon Museum", "Flood shuts Quillon Museum"}
	for name, rest := range map[string]string{
		"link":          "<link>BASE/news</link>" + monday,
		"undated link":  "<link>BASE/news</link>",
		"guid":          "<guid>none</guid><link>BASE/NUMBER</link>" + monday,
		"guid and link": "<guid>none</guid><link>BASE/news</link>" + monday,
	} {
		t.Run(name, func(t *testing.T) {
			site := desktest.NewSite(t)
			site.Set("/news", articlePage("", "News", desktest.Story(1, "The town", true).Text))
			publish := func(count int) {
				var items []string
				for i, title := range titles[:count] {
					items = slices.Insert(items, 0, "<title>"+title+"</title>"+strings.ReplaceAll(rest, "NUMBER", fmt.Sprint(i)))
				}
				site.Set("/feed", desktest.Channel("Gazette", items...))
			}
			publish(2)
			d := watchSite(t, site, "/feed")
			publish(3)
			site.AwaitPoll(t, "/feed")
			d.expectTitles(titles...)
			if got := d.feeds()[0].Documents; got != 3 {
				t.Errorf("got %d documents, want 3", got)
			}
		})
	}
}

func TestDeskTakesAFullerCopy(t *testing.T) {
	t.Parallel()
	for _, later := range []string{"/a", "/b"} {
		site := desktest.NewSite(t)
		item := func(text string) string {
			return desktest.Channel("Gazette", "<title>Town loses a landmark</title><link>BASE/1</link><description>"+text+"</description>"+monday)
		}
		site.Set("/a", item("A sad day for Norvex."))
		site.Set("/b", desktest.Channel("Gazette"))
		d := watchSite(t, site, "/a", "/b")
		d.post("/rows/1", url.Values{"level": {"neutral"}})
		site.Set(later, item(closure+" "+desktest.Story(1, "The council", true).Text))
		site.AwaitPoll(t, later)
		open, judged := d.rows(""), d.rows("box=dismissed")
		if len(open) != 1 || len(judged) != 1 || open[0].StreamID != judged[0].StreamID ||
			!strings.Contains(open[0].Evidence.Sentence, "in May") {
			t.Errorf("with the fuller copy in %s, got %+v and the judged %+v", later, open, judged)
		}
	}
}

func TestDeskCitesThePublisherAndNotTheAggregator(t *testing.T) {
	site := desktest.NewSite(t)
	title := func(number int) string {
		return fmt.Sprint(number, ": ", desktest.Story(number, mapMuseum, true).Title)
	}
	item := func(number int, link, more string) string {
		return fmt.Sprintf("<title>%s - Harbour Gazette</title><link>%s</link>%s%s", title(number), link, monday, more)
	}
	const source = `<source url="https://www.gazette.example/">Harbour Gazette</source>`
	long := "<description>" + desktest.Story(3, mapMuseum, true).Text + "</description>"
	site.Set("/feed", desktest.Channel(`"Quillon Museum" - Example News Search`,
		item(0, "BASE/r/0", source), item(1, "BASE/r/1", ""), item(2, "BASE/out?url=https%3A%2F%2Fgazette.example%2F2%3Ffbclid%3D1", source),
		item(3, "BASE/r/3", long)))
	site.Redirect("/r/1", "/amp/1", http.StatusFound)
	site.Set("/amp/1", articlePage(`<link rel="canonical" href="/cited?utm_source=amp">
		<meta property="og:site_name" content="Harbour Gazette">
		<meta property="article:published_time" content="2024-03-03T22:00:00-10:00">`,
		title(1), desktest.Story(1, mapMuseum, true).Text))
	site.Redirect("/r/3", "/3", http.StatusMovedPermanently)
	site.Set("/3", articlePage(`<meta property="og:site_name" content="Harbour Gazette">`, title(3), "Subscribe, or sign in."))
	d := watchSite(t, site, "/feed")
	var rows []deskRow
	desktest.Eventually(t, "the page of the full item", func() bool {
		rows = d.rows("")
		return len(rows) == 4 && slices.ContainsFunc(rows, func(row deskRow) bool { return row.URL == site.URL+"/3" })
	})
	slices.SortFunc(rows, func(a, b deskRow) int { return strings.Compare(a.Title, b.Title) })
	for i, address := range []string{site.URL + "/r/0", site.URL + "/cited", "https://gazette.example/2", site.URL + "/3"} {
		day := map[bool]string{true: "03", false: "04"}[i == 1]
		want := fmt.Sprintf("|title=%s |url=%s |work=Harbour Gazette |date=2024-03-%s |", title(i), address, day)
		if row := rows[i]; !strings.Contains(row.Citation, want) || (row.Warning != "") != (i == 0) || row.AlreadyCited != (i == 1) {
			t.Errorf("got %+v, want %s", row, want)
		}
	}
	d.post("/block", url.Values{"domain": {"gazette.example"}})
	d.expectTitles(rows[1].Title, rows[3].Title)
}

func TestDeskCitesAPostedDocumentByItsOwnDay(t *testing.T) {
	d := watchSite(t, desktest.NewSite(t))
	d.expect(http.StatusOK, http.MethodPost, "/api/documents", `{"time": "2024-12-21T20:30:00-05:00", "title": "Quillon Museum shuts"}`)
	if got := d.rows("from=2024-12-21&to=2024-12-21"); len(got) != 1 || !strings.Contains(got[0].Citation, "|date=2024-12-21") {
		t.Errorf("got %+v", got)
	}
}

func TestDeskTriesAnArticleAgain(t *testing.T) {
	site := desktest.NewSite(t)
	site.Set("/feed", desktest.Channel("Gazette", "<title>Town loses a landmark</title><link>BASE/1</link>"))
	site.Fail("/1", http.StatusServiceUnavailable, "")
	d := watchSite(t, site, "/feed")
	if got := d.feeds()[0].Warning; !strings.Contains(got, "will be tried again: 1") || len(d.rows("")) != 0 {
		t.Errorf("Sources says %q", got)
	}
	d.stop()
	site.Set("/1", articlePage("", "Town loses a landmark", closure))
	d = startDesk(t, d.cmd.Args[1:len(d.cmd.Args)-2]...)
	desktest.Eventually(t, "the story, and the end of the warning", func() bool { return len(d.rows("")) == 1 && d.feeds()[0].Warning == "" })
}

func TestDeskKeepsItsFeeds(t *testing.T) {
	room, site := newNewsroom(t, 3), desktest.NewSite(t)
	d := startDesk(t, room.flags...)
	site.Set("/", `<html><body><a href="/all/rss.xml">RSS</a>`)
	site.Set("/all/rss.xml", desktest.RSS(desktest.Story(7, mapMuseum, true)))
	site.Set("/data", `{"items": []}`)
	for range 2 {
		added := decodeReply[deskFeed](t, d.expect(http.StatusOK, http.MethodPost, "/api/feeds", `{"url": "`+site.URL+`"}`))
		if added.URL != site.URL+"/all/rss.xml" || added.ID != 2 {
			t.Errorf("the site gives %+v", added)
		}
	}
	for body, want := range map[string]string{
		`{"url": "file:///etc/passwd"}`: "not a feed's address", `{"uri": "x"}`: "send JSON",
		`{"url": "` + site.URL + `/data"}`: "not a JSON Feed",
	} {
		if got := d.expect(http.StatusBadRequest, http.MethodPost, "/api/feeds", body); !strings.Contains(got, want) {
			t.Errorf("%s gives %s", body, got)
		}
	}
	d.expect(http.StatusBadRequest, http.MethodPatch, "/api/feeds/2", `{"url": "`+room.feed.URL+`"}`)
	d.expect(http.StatusOK, http.MethodPatch, "/api/feeds/2", `{"paused": true}`)
	d.stop()

	d = startDesk(t, "watch", "--data", room.flags[len(room.flags)-1], "--wiki-cache", t.TempDir(), "--interval", "100ms")
	hits := site.Hits("/all/rss.xml")
	room.feed.Set(desktest.Story(8, mapMuseum, true))
	room.feed.AwaitRead(t)
	if got := d.feeds(); len(got) != 2 || !got[1].Paused || site.Hits("/all/rss.xml") != hits {
		t.Errorf("after a restart without flags, got %+v", got)
	}
	d.expect(http.StatusOK, http.MethodDelete, "/api/feeds/1", "")
	d.expect(http.StatusNotFound, http.MethodDelete, "/api/feeds/1", "")
	d.stop()
	if got := startDesk(t, room.flags...).feeds(); len(got) != 1 {
		t.Errorf("--feed brought back what was removed on the page: %+v", got)
	}
}

func TestDeskAddsEntitiesByTheAPIAndByAList(t *testing.T) {
	room := newNewsroom(t, 3)
	d := startDesk(t, room.flags...)
	room.feed.AwaitRead(t)
	for name, want := range map[string]string{
		"Dunmarrow Feries": `"choices":["Dunmarrow Ferries"]`, room.feed.URL: "address of a feed", "": "one title", `a\nb`: "one title",
	} {
		if got := d.expect(http.StatusBadRequest, http.MethodPost, "/api/entities", `{"name": "`+name+`"}`); !strings.Contains(got, want) {
			t.Errorf("%q gives %s", name, got)
		}
	}
	added := decodeReply[deskEntity](t, d.expect(http.StatusOK, http.MethodPost, "/api/entities", `{"name": "[[Dunmarrow Ferries]]"}`))
	if added.Name != ferryLine || !added.Profile || len(d.rows("entity="+added.ID)) != 1 {
		t.Errorf("got %+v", added)
	}
	d.expect(http.StatusOK, http.MethodPost, "/api/entities", `{"name": "Nobody Known", "by_name": true}`)
	list := url.Values{"title": {"* [[Quillon Museum|the museum]]\nNobody Else\n" + room.feed.URL}}
	page := d.expect(http.StatusBadRequest, http.MethodPost, "/entities", list.Encode())
	if !strings.Contains(page, "Look for feeds there") || !strings.Contains(page, "no such page") || len(d.entities()) != 4 {
		t.Errorf("got %+v and\n%s", d.entities(), page)
	}
}
