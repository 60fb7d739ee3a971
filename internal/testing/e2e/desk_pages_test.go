package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestACitationWaitsForItsPageAndKnowsItsCopies(t *testing.T) {
	t.Parallel()
	site, story, release := desktest.NewSite(t), desktest.Story(1, mapMuseum, true), make(chan struct{})
	link, text := site.URL+"/news/museum-to-close", strings.Repeat(story.Text+" ", 5)
	site.Set("/feed", desktest.Channel("Top stories",
		fmt.Sprintf("<title>%s</title><link>%s</link><description>%s</description>", story.Title, link, text)))
	site.Handle("/news/museum-to-close", func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-r.Context().Done():
		}
		fmt.Fprintf(w, `<html lang="en"><title>%s</title><meta property="og:site_name" content="Harbour Gazette">`+
			`<meta name="author" content="Kesh, Daniel W., Jr."><meta name="date" content="04.03.2024"><link rel="canonical" href="/news/">`+
			`<link rel="amphtml" href="/amp/47"><p>%s`, story.Title, text)
	})
	list := testbed.WriteFile(t, "entities.jsonl", fmt.Sprintf(`{"name": %q, "citations": [%q]}`, mapMuseum, site.URL+"/amp/47"))
	d := startDesk(t, "watch", "--no-wiki", "--allow-private-links", "--entities", list, "--feed", site.URL+"/feed", "--interval", "200ms",
		"--data", t.TempDir())
	desktest.Eventually(t, "the story has a row", func() bool { return len(d.rows("box=all")) == 1 })
	if row := d.rows("box=all")[0]; strings.Contains(row.Citation, "work=") || !strings.Contains(row.Warning, "not been read yet") {
		t.Errorf("before its page is read, the row is %+v", row)
	}
	close(release)
	desktest.Eventually(t, "the story counts as cited", func() bool { return d.rows("box=all")[0].AlreadyCited })
	want := fmt.Sprintf("|author=Kesh, Daniel W. Jr. |title=%s |url=%s |work=Harbour Gazette |date=2024-03-04", story.Title, link)
	if row := d.rows("box=all")[0]; !strings.Contains(row.Citation, want) || row.Warning != "" {
		t.Errorf("got %+v, want %s", row, want)
	}
}

func TestStoriesThatLinkToAHomePageStayApart(t *testing.T) {
	t.Parallel()
	site := desktest.NewSite(t)
	item := func(number int) string {
		story := desktest.Story(number, mapMuseum, true)
		return desktest.Channel("Wire", fmt.Sprintf("<title>%s</title><link>%s/</link><guid>%[2]s/</guid><description>%s</description>"+
			"<pubDate>Mon, 04 Mar 2024 00:00:00 GMT</pubDate>", story.Title, site.URL, story.Text))
	}
	site.Set("/first", item(1))
	site.Set("/second", item(2))
	d := startDesk(t, "watch", "--no-wiki", "--entities", testbed.WriteFile(t, "list.txt", mapMuseum+"\n"), "--feed", site.URL+"/first",
		"--feed", site.URL+"/second", "--interval", "100ms", "--data", t.TempDir())
	stored := func() int { feeds := d.feeds(); return feeds[0].Documents + feeds[1].Documents }
	desktest.Eventually(t, "each feed's story is stored", func() bool { return stored() == 2 })
	site.Set("/first", item(3))
	desktest.Eventually(t, "the next story is stored", func() bool { return stored() == 3 })
	site.AwaitPoll(t, "/first")
	if got := stored(); got != 3 {
		t.Errorf("%d documents are stored", got)
	}
}
