package feeds

import (
	"slices"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/stream"
)

func TestOnlyTheStorysOwnCanonicalAddressIsCited(t *testing.T) {
	const site = "https://gazette.example"
	for _, c := range []struct {
		link, canonical string
		taken           bool
	}{
		{"/news/museum-to-close", "/news/", false},
		{"/news/museum-to-close", "/news", false},
		{"/news/2024/03/museum-to-close", "/news/2024/03/", false},
		{"/news/museum-to-close", "/news/ferry-fares-to-rise", false},
		{"/news/4711", "/news/4712", false},
		{"/story.php?id=4711", "/story.php", false},
		{"/quillon-museum/4711", "/quillon-museum/", false},
		{"/news/museum-to-close", "https://staging.gazette.example/news/museum-to-close", false},
		{"/news/museum-to-close/amp/", "/news/museum-to-close", true},
		{"/amp/4711", "/news/", false},
		{"/amp/4711", "/a/xyz", true},
		{"/amp/news/4711.html", "/news/4711", true},
		{"/?p=4711", "/2024/03/quillon-museum-to-close/", true},
		{"/news/first-wording-of-it-8812345", "/culture/another-wording-8812345", true},
		{"/wire/museum-to-close", "https://agency.example/museum-to-close", true},
	} {
		doc := &stream.Document{URL: site + c.link, Title: "Quillon Museum to close in May", Text: "Read on."}
		item, canonical := &store.Item{Document: doc}, c.canonical
		if canonical[0] == '/' {
			canonical = site + canonical
		}
		if err := usePage(item, &stream.Document{Title: doc.Title, Text: article}, stream.Metadata{Canonical: canonical}); err != nil {
			t.Fatal(err)
		}
		if (item.URL == canonical) != c.taken {
			t.Errorf("%+v gives %s", c, item.URL)
		}
	}
}

func TestAStoryIsKnownByItsCopies(t *testing.T) {
	const link = "https://gazette.example/news/museum-to-close"
	page, metadata, err := stream.ParseArticle([]byte(`<title>Museum to close</title><link rel="amphtml" href="museum-to-close/amp/">`+
		`<link rel="alternate" media="print" href="/print/47"><link rel="shortlink" href="/?p=47"><link rel="alternate" media="all" href="/">`+
		`<link rel="alternate" type="application/rss+xml" href="/feed"><p>`+article), "", link, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	item := &store.Item{Document: &stream.Document{URL: link, Title: page.Title}}
	want := []string{link + "/amp/", "https://gazette.example/print/47", "https://gazette.example/?p=47"}
	if err := usePage(item, page, metadata); err != nil || !slices.Equal(item.Provenance.Copies, want) {
		t.Errorf("got %q, %v", item.Provenance.Copies, err)
	}
}
