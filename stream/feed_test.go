package stream_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
)

func rssOf(items ...string) string {
	return `<?xml version="1.0" encoding="UTF-8"?>` + "\n" + `<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/" ` +
		`xmlns:media="http://search.yahoo.com/mrss/" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Wire</title>` +
		"\n<item>" + strings.Join(items, "</item>\n<item>") + "</item>\n</channel></rss>"
}

func fetchFeed(t *testing.T, body string) *stream.FetchedFeed {
	t.Helper()
	feed, err := stream.ParseFeed([]byte(body), "", "http://a/feed", time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC))
	check(t, err)
	return feed
}

func TestABadCharacterCostsNoItem(t *testing.T) {
	for bad, want := range map[string]string{
		"&#29;": "", "&#x1B;": "", "&#0;": "", "&#xFFFF;": "", "&#55357;": "", "&#99999999999;": "", "\x0c": "",
		"&#233;": "é", "\x92": "\ufffd", " < ": " < ", "<3": "<3", "]]>": "]]>", " & ": " & ", "<![CDATA[ < ]]>": " < ",
	} {
		feed := fetchFeed(t, rssOf("<title>Zoë</title>", "<title>a"+bad+"b</title>", "<title>Third</title>"))
		if len(feed.Items) != 3 || feed.Items[0].Title != "Zoë" || feed.Items[1].Title != "a"+want+"b" || len(feed.Problems) > 0 {
			t.Errorf("%q gives %v, %v", bad, feed.Items, feed.Problems)
		}
		if feed.Misencoded != (bad == "\x92") || len(feed.Warnings) > 0 {
			t.Errorf("%q gives %+v", bad, feed)
		}
	}
}

func TestADamagedItemCostsNoOther(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		var items, want []string
		var lines []int
		for i := range 8 {
			item := fmt.Sprintf("<title>%d</title>", i)
			if i > 0 && source.IntN(3) == 0 {
				item += []string{"<a b='<b'/>", "</wrong>"}[source.IntN(2)]
				lines = append(lines, i+3)
			} else {
				want = append(want, fmt.Sprint(i))
			}
			items = append(items, item)
		}
		feed := fetchFeed(t, rssOf(items...))
		var got []string
		for _, doc := range feed.Items {
			got = append(got, doc.Title)
		}
		if !slices.Equal(got, want) ||
			!slices.EqualFunc(feed.Problems, lines, func(p *stream.Problem, line int) bool { return p.Line == line }) {
			t.Fatalf("got %v and %v, want %v and problems on the lines %v", got, feed.Problems, want, lines)
		}
	}
}

func TestWhereAnItemKeepsItsText(t *testing.T) {
	const text = "The Quillon Museum will close."
	atom := func(entry string) string {
		return `<feed xmlns="http://www.w3.org/2005/Atom" xmlns:m="http://search.yahoo.com/mrss/" xmlns:xh="http://www.w3.org/1999/xhtml">` +
			"<updated>2012-03-04T12:00:00Z</updated><entry><title>News</title>" + entry + "</entry></feed>"
	}
	jsonFeed := func(member string) string {
		return `{"version": "https://jsonfeed.org/version/1.1", "title": "Wire", "items": [{"id": 1, "title": "News", ` + member + `}]}`
	}
	for _, body := range []string{
		atom("<m:group><m:description>" + text + "</m:description></m:group>"),
		atom(`<content type="xhtml"><xh:div><xh:p>The <xh:b>Quillon</xh:b> Museum will close.</xh:p></xh:div></content>`),
		rssOf("<title>News</title><media:description>" + text + "</media:description>"),
		rssOf(`<title>News</title><media:content url="v"><media:description type="html">&lt;p>` + text +
			`&lt;/p></media:description></media:content>`),
		rssOf("<media:title>News</media:title><description>The Quillon…</description><media:description>" + text + "</media:description>"),
		rssOf("<title>News</title><description>" + text +
			"</description><media:description>A long caption of some other picture</media:description>"),
		rssOf("<title>News</title><description>" + text + `</description><content:encoded>&lt;img src="x"></content:encoded>`),
		rssOf("<title>News</title><description><![CDATA[<p>" + text + `</p><p>Read more: <a href="/x">Another story</a></p>]]></description>`),
		jsonFeed(`"content_text": "` + text + `"`),
		strings.ReplaceAll(jsonFeed(`"content_html": "<p>`+text+`</p>"`), ", ", ",\n"),
	} {
		docs, problems := readAll(t, stream.Options{}, testbed.WriteFile(t, "feed", body))
		wantProblems(t, problems)
		if len(docs) != 1 || docs[0].Title != "News" || docs[0].Text != text {
			t.Errorf("got %+v from %s", docs, body)
		}
		if feed := fetchFeed(t, body); len(feed.Items) != 1 || feed.Items[0].Text != text {
			t.Errorf("fetched %+v from %s", feed.Items, body)
		}
	}
}

func TestItemMetadata(t *testing.T) {
	feed := fetchFeed(t, rssOf(
		`<title>One</title><source url="https://gazette.example/">Harbour Gazette</source><pubDate>Sat, 21 Dec 2024 20:30:00 -0500</pubDate>`+
			`<dc:creator>Jane Doe (Reuters)</dc:creator><dc:creator>Li Wei</dc:creator>`,
		`<title>Two</title><pubDate>the day before</pubDate><author>desk@a.example (Ann Lee)</author>`,
	))
	first, metadata := feed.Items[0], feed.Metadata[0]
	if first.Publisher != "Harbour Gazette" || first.Author != "Jane Doe (Reuters), Li Wei" || metadata.Home != "https://gazette.example/" ||
		metadata.Published.Day() != 21 || first.Time.Day() != 22 {
		t.Errorf("got %+v, %+v", first, metadata)
	}
	if feed.Items[1].Author != "Ann Lee" || !feed.Metadata[1].Published.IsZero() {
		t.Errorf("got %+v, %+v", feed.Items[1], feed.Metadata[1])
	}
	if len(feed.Warnings) != 1 || feed.Warnings[0].Line != 4 || !strings.Contains(feed.Warnings[0].Error(), "the day before") {
		t.Errorf("an unreadable date gives the warnings %v", feed.Warnings)
	}
}

func TestKeepZone(t *testing.T) {
	doc, err := stream.Options{KeepZone: true}.DecodeJSON([]byte(`{"time": "21 Dec 2024 20:30 EST", "text": "x"}`))
	check(t, err)
	if got := doc.Time.Format(time.RFC3339); got != "2024-12-21T20:30:00-05:00" {
		t.Errorf("got %s", got)
	}
}
