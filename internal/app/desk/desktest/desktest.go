// Package desktest gives tests invented news, and a feed of it on a loopback server.
package desktest

import (
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/citestream/citestream/stream"
)

var vocabulary = strings.Fields(`harbour council budget winter turbine ferry market bridge school report festival orchard railway
	tunnel library weather contract island garden museum voyage factory survey charter granite lantern meadow pension quarry
	reservoir saddle timber uniform village warehouse anchor barley canal dairy estuary furnace glacier hospital insurer journal`)

// Story invents a document from a number. It mentions name throughout, with "announces" in its title, or else only once.
// Documents from different numbers are not near-duplicates, and none is short enough to be a teaser.
func Story(number int, name string, throughout bool) *stream.Document {
	source := rand.New(rand.NewPCG(uint64(number), 1))
	word := func() string { return vocabulary[source.IntN(len(vocabulary))] }
	doc := &stream.Document{
		ID: fmt.Sprint("story-", number), URL: fmt.Sprint("https://news.example/", number), Publisher: "The Ostrey Courier",
		Time:  time.Date(2024, 3, 1, 9, 0, 0, 0, time.UTC).Add(time.Duration(number%2000) * 5 * time.Hour),
		Title: fmt.Sprintf("The %s and the %s, part %d", word(), word(), number),
	}
	if throughout {
		doc.Title = fmt.Sprintf("%s announces %s %s number %d", name, word(), word(), number)
	}
	var text strings.Builder
	for sentence := range 10 {
		switch {
		case throughout && sentence%3 == 0:
			fmt.Fprintf(&text, "%s said that its %s %s would replace the %s %s %s. ", name, word(), word(), word(), word(), word())
		case sentence == 8:
			fmt.Fprintf(&text, "A %s %s stands on the way to %s, by the %s %s. ", word(), word(), name, word(), word())
		default:
			fmt.Fprintf(&text, "The %s %s was a %s %s for the %s %s %s. ", word(), word(), word(), word(), word(), word(), word())
		}
	}
	doc.Text, doc.StreamID = strings.TrimSpace(text.String()), doc.MakeStreamID()
	return doc
}

// RSS writes documents as a feed. One with a zero time is undated.
func RSS(docs ...*stream.Document) string {
	var feed strings.Builder
	feed.WriteString(`<?xml version="1.0"?><rss version="2.0"><channel><title>The Ostrey Courier</title>`)
	for _, doc := range docs {
		feed.WriteString("\n<item>")
		for _, element := range [][2]string{{"guid", doc.ID}, {"link", doc.URL}, {"title", doc.Title}, {"description", doc.Text}} {
			if element[1] != "" {
				fmt.Fprintf(&feed, "<%s>%s</%[1]s>", element[0], html.EscapeString(element[1]))
			}
		}
		if !doc.Time.IsZero() {
			fmt.Fprintf(&feed, "<pubDate>%s</pubDate>", doc.Time.Format(time.RFC1123Z))
		}
		feed.WriteString("</item>")
	}
	return feed.String() + "\n</channel></rss>"
}

// Feed is a feed that answers conditional requests.
type Feed struct {
	URL string

	mu                 sync.Mutex
	body               string
	version, unchanged int
}

// Serve starts a feed that ends with the test.
func Serve(t testing.TB, docs ...*stream.Document) *Feed {
	feed := &Feed{body: RSS(docs...)}
	server := httptest.NewServer(feed)
	t.Cleanup(server.Close)
	feed.URL = server.URL + "/news.rss"
	return feed
}

// Set replaces the items.
func (f *Feed) Set(docs ...*stream.Document) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.body, f.version, f.unchanged = RSS(docs...), f.version+1, 0
}

// AwaitRead waits until a poller has fetched the current items, polled again, and been answered "not modified".
func (f *Feed) AwaitRead(t testing.TB) {
	t.Helper()
	Eventually(t, "a conditional request for the feed", func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.unchanged > 0
	})
}

func (f *Feed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	tag := fmt.Sprintf(`"%d"`, f.version)
	if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
		f.unchanged++
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("Content-Type", "application/rss+xml")
	fmt.Fprint(w, f.body)
}

// Eventually waits for a condition, and fails the test if that takes a minute.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}
