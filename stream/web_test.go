package stream_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"

	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
)

func TestRealCrawlsAndFeeds(t *testing.T) {
	for _, c := range []struct {
		file                       string
		count                      int
		time, title, phrase, chaff string
	}{
		{"warc/cc.warc.gz", 1, "2019-12-10T10:00:01Z", "Common Crawl", "open repository of web crawl data", "Terms of Use"},
		{"warc/example.warc.gz", 1, "2017-03-06T04:02:06Z", "Example Domain", "illustrative examples", "font-family"},
		{"warc/whirlwind.warc.gz", 1, "2024-05-18T01:58:10Z", "Escopete", "A suya población ye de 84", "Menú principal"},
		{"warc/whirlwind.warc.wet.gz", 1, "2024-05-18T01:58:10Z", "Escopete - Biquipedia", "ye un municipio", "WARC"},
		{"feeds/content-encoded.rss", 7, "2018-04-09T18:55:38Z", "THE CREATIVE FORAGER", "Food is all around us", "<p>"},
		{"feeds/encoding.rss", 40, "2018-01-03T13:47:00Z", "Mãe de utente", "Sónia Laygue", "<img"},
		{"feeds/feedburner.atom", 25, "2016-06-03T14:38:00Z", "AdWords and DFP", "After November 2016", "href"},
		{"feeds/guardian.rss", 55, "2018-01-31T07:26:05Z", "Trump State of the Union", "The president’s", "<p>"},
		{"feeds/heise.atom", 15, "2016-02-01T16:22:00Z", "Java-Anwendungsserver", "nun verfügbare Version 10", "<a"},
		{"web-pages.jsonl.gz", 88, "2012-02-20T00:21:41Z", "Obama’s Recovery?", "With November’s election", "Privacy"},
	} {
		docs, problems := readAll(t, stream.Options{}, testbed.Shared(t, "formats/"+c.file))
		if c.file == "web-pages.jsonl.gz" {
			wantProblems(t, problems, ":81: no text") // it only redirects
		} else {
			wantProblems(t, problems)
		}
		if doc := docs[0]; len(docs) != c.count || doc.Time.Format(time.RFC3339) != c.time || !strings.HasPrefix(doc.URL, "http") ||
			!strings.HasPrefix(doc.Title, c.title) || !strings.Contains(doc.Text, c.phrase) || strings.Contains(doc.Text, c.chaff) {
			t.Errorf("%s: %d documents, the first %+v", c.file, len(docs), doc)
		}
	}
}

func warcRecord(kind, block string) string {
	return fmt.Sprintf("WARC/1.1\r\nwarc-type: %s\r\nWARC-Date: 2012-03-04T12:00:00Z\r\nWARC-Target-URI: <http://a/>\r\n"+
		"Content-Type: application/http\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", kind, len(block), block)
}

func response(header, body string) string {
	return warcRecord("response", "HTTP/2 200\r\n"+header+"\r\n\r\n"+body)
}

func gzipped(text string) string {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = w.Write([]byte(text))
	w.Close()
	return compressed.String()
}

func TestWARCRecords(t *testing.T) {
	const page = "Content-Type: text/html"
	zipped := gzipped("<p>zipped")
	crawl := warcRecord("request", "GET / HTTP/1.1\r\n\r\n") +
		response(page+"; charset=koi8-r\r\nno colon", "<p>\xe4\xc1") +
		response(page+"\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip", fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(zipped), zipped)) +
		response(page+"\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip", "<p>undone already") +
		response("Content-Type: image/png", "PNG") +
		warcRecord("response", "HTTP/1.1 404 Not Found\r\n"+page+"\r\n\r\n<p>gone") +
		response(page+"\r\nContent-Encoding: gzip", gzipped(strings.Repeat(" ", stream.MaxDocumentBytes+1))) +
		response(page+"; charset=utf-8", "<p>Zo\xeb") +
		response("Content-Type: text/plain", "a <b> c")
	for ending, want := range map[string]string{
		response(page, "<p>cut short")[:170]:                 "file cut short",
		"WARC/1.0\r\nContent-Length: 99999999999999\r\n\r\n": `Content-Length of "99999999999999"`,
		"WARC/1.0\r\nA: " + strings.Repeat("x", 2<<20):       "header is longer than the limit",
		"junk\n": "cannot start with",
	} {
		docs, problems := readAll(t, stream.Options{}, testbed.WriteFile(t, "crawl", crawl+ending))
		wantProblems(t, problems, "crawl:7: document too large", want)
		if texts(docs) != "Да|zipped|undone already|Zo\ufffd|a <b> c" || docs[0].URL != "http://a/" {
			t.Errorf("got %+v", docs)
		}
	}
}

func TestPagesInTheirEncoding(t *testing.T) {
	for _, c := range []struct{ contentType, page, want string }{
		{"", "<head>" + strings.Repeat(" ", 2000) + `<meta charset="shift_jis"><p>` + "\x93\xfa\x96\x7b", "日本"},
		{"", "<head>" + strings.Repeat(" ", 2000) + "<p>Zoë", "Zoë"},
		{"text/html", "<p>Zo\xeb", "Zoë"},
		{"text/html; charset=iso-8859-1", "<p>Zoë", "Zoë"},
		{"text/html; charset=utf-8", "<p>Zoë and Zo\xc3", "Zoë and Zo\ufffd"},
		{"text/html; charset=utf-8", utf16("<p>Zoë"), "Zoë"},
		{"", `<div id="menu">Bob</div><p>Ada<script>Bob()</script></p><div class="footer">Bob</div>`, "Ada"},
	} {
		doc, _, err := stream.ParseArticle([]byte(c.page), c.contentType, "http://a/", noon)
		if err != nil || doc.Text != c.want || doc.Time != noon {
			t.Errorf("%q: %+v, %v", c.want, doc, err)
		}
	}
}

func TestPageLimits(t *testing.T) {
	var unclosed strings.Builder
	for i := range 400 {
		fmt.Fprintf(&unclosed, "<b id=%d>", i)
	}
	for page, want := range map[string]string{
		strings.Repeat("<div>", 600):                                      "512",
		strings.Repeat("</p>a", 300000):                                   "limit of 200000 tags",
		"<p>" + unclosed.String() + strings.Repeat("</p><p>x", 10000):     "never closed",
		strings.Repeat("x", stream.MaxDocumentBytes+1):                    "document too large",
		"<p>" + strings.Repeat("<font size=2>old style, but sound<p>", 9): "",
	} {
		_, _, err := stream.ParseArticle([]byte(page), "", "", noon)
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

const rss = `<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0"><channel><title>Wire</title><lastBuildDate>Sun, 04 Mar 2012 12:00:00 GMT</lastBuildDate>
<item><guid>g1</guid><link>/one</link><title>Oil &lt;SRD&gt; &amp;amp; Zoë</title><pubDate>Sun, 04 Mar 2012 06:00:00 EST</pubDate>
  <description>&lt;p&gt;One&lt;/p&gt;&lt;script&gt;x()&lt;/script&gt;</description></item>
<item><link>http://b/two</link><description>Two` + "\x0b" + `</description></item>
<item><description>Three</description><pubDate>Sun, 04 Mar 2999 12:00:00 GMT</pubDate></item>
<item><guid>empty</guid></item>
</channel></rss>`

func TestParseFeed(t *testing.T) {
	fetched := noon.Add(time.Hour)
	feed, err := stream.ParseFeed([]byte(rss), "application/rss+xml", "http://a/news/feed", fetched)
	check(t, err)
	if len(feed.Items) != 3 || len(feed.Problems) != 1 || feed.Problems[0].Line != 7 || feed.Title != "Wire" {
		t.Fatalf("%+v", feed)
	}
	for i, want := range []stream.Document{
		{ID: "g1", URL: "http://a/one", Time: noon.Add(-time.Hour), Title: "Oil <SRD> & Zoë", Text: "One"},
		{ID: "http://b/two", URL: "http://b/two", Time: fetched, Text: "Two"},
		{Time: fetched, Text: "Three"},
	} {
		want.StreamID, want.Publisher = want.MakeStreamID(), "Wire"
		wantDocuments(t, []stream.Document{*feed.Items[i]}, want)
	}
	for _, inner := range []string{strings.Repeat("<a:b>", 1000), "<item" + strings.Repeat(` xmlns:a="b"`, 1000) + ">"} {
		if _, err := stream.ParseFeed([]byte("<rss>"+inner), "", "", noon); !strings.Contains(fmt.Sprint(err), "nests deeper") {
			t.Errorf("got %v", err)
		}
	}
}

func TestFeedFiles(t *testing.T) {
	clean, problems := readAll(t, stream.Options{}, testbed.WriteFile(t, "feed", rss))
	wantProblems(t, problems, "feed:7: no text")
	if texts(clean) != "One|Two|Three" || clean[1].Time != noon || clean[2].Time != noon {
		t.Fatalf("%+v", clean)
	}
	latin := strings.ReplaceAll(rss, "ë", "\xeb")
	for text, encoding := range map[string]string{
		"\ufeff\n" + rss: "", utf16(strings.Replace(rss, "UTF-8", "UTF-16", 1)): "",
		strings.Replace(latin, "UTF-8", "ISO-8859-1", 1): "", latin: "latin1",
	} {
		docs, _ := readAll(t, stream.Options{Encoding: encoding}, testbed.WriteFile(t, "feed", text))
		wantDocuments(t, docs, clean...)
	}
	docs, problems := readAll(t, stream.Options{}, testbed.WriteFile(t, "feed", latin))
	wantProblems(t, problems, "feed:7: no text", "--encoding")
	if texts(docs) != texts(clean) {
		t.Errorf("a stray byte left %+v", docs)
	}
	docs, problems = readAll(t, stream.Options{}, testbed.WriteFile(t, "feed", rss[:strings.Index(rss, "Three")]))
	wantProblems(t, problems, "feed:6: file cut short")
	wantDocuments(t, docs, clean[:2]...)
}

func TestPageMetadata(t *testing.T) {
	const page = `<head><link rel="canonical" href="/story"><meta property="og:site_name" content="Harbour Gazette">
		<meta name="author" content="Doe, Jane"><meta name="author" content="Li Wei">
		<script type="application/ld+json">{"@context": "https://schema.org", "@type": "NewsArticle",
		"datePublished": "2024-12-21T20:30:00-05:00", "publisher": {"name": "Harbour Media Ltd"}}</script></head><p>Text`
	doc, metadata, err := stream.ParseArticle([]byte(page), "", "https://a.example/amp/story?x=1", noon)
	check(t, err)
	if doc.Author != "Doe, Jane; Li Wei" || metadata.Canonical != "https://a.example/story" || metadata.Publication != "Harbour Gazette" ||
		metadata.Published.Format(time.DateOnly) != "2024-12-21" {
		t.Errorf("got %+v and %+v", doc, metadata)
	}
}

func TestABrotliResponseIsRead(t *testing.T) {
	var compressed bytes.Buffer
	w := brotli.NewWriter(&compressed)
	_, _ = w.Write([]byte("<p>Squeezed"))
	check(t, w.Close())
	const header = "Content-Type: text/html\r\nContent-Encoding: br"
	crawl := response(header, compressed.String()) + response(header, "\xff\xff")
	docs, problems := readAll(t, stream.Options{}, testbed.WriteFile(t, "crawl", crawl))
	wantProblems(t, problems, "crawl:2: malformed")
	if texts(docs) != "Squeezed" {
		t.Errorf("got %+v", docs)
	}
}
