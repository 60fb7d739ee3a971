package feeds

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/stream"
)

func TestAPageBringsNoKeyBack(t *testing.T) {
	const key, query = "9f8e7d6c5b4a3f2e", "?feed_token=9f8e7d6c5b4a3f2e"
	for _, later := range []bool{false, true} {
		site := desktest.NewSite(t)
		feed, link := site.URL+"/feed"+query+"&series=premier-league&company=Quillon%20Museum", site.URL+"/premier-league/story"
		r := newRig(t, Config{Feeds: []string{feed}, Network: Network{AllowPrivate: true}})
		doc := &stream.Document{URL: link + query, Title: "Maps", Text: "Read on.", Time: time.Now()}
		site.Set("/feed", desktest.RSS(doc))
		site.Set("/premier-league/story", fmt.Sprintf(`<html><head><link rel="canonical" href="%s"><link rel="amphtml" href="%s">
			</head><body><article><p>%s Your key is %s.</p></article>`, link, link+"/amp"+query, article, key))
		if later {
			doc.URL, doc.StreamID = link, "1-a"
			item := store.Item{Document: doc, Provenance: store.Provenance{Page: store.Page{Unread: true, Due: time.Now().Add(-time.Second)}}}
			stripSecrets(&item, feed)
			if err := r.Ingest(t.Context(), []store.Item{item}, func(*store.Tx, int) {}); err != nil {
				t.Fatal(err)
			}
			if _, err := r.readDuePages(t.Context()); err != nil {
				t.Fatal(err)
			}
		} else {
			r.pollAll(t)
		}
		item := r.items[len(r.items)-1]
		if all := fmt.Sprint(*item.Document, item.Provenance); strings.Contains(all, key) || item.URL != link ||
			!strings.Contains(item.Text, article) || !slices.Equal(item.Provenance.Copies, []string{link + "/amp"}) {
			t.Errorf("later is %v: got %s", later, all)
		}
	}
}
