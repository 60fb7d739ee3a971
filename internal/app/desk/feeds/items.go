package feeds

// This file turns a feed's entries into items, with the details for their citations.

import (
	"cmp"
	"slices"
	"time"

	"github.com/citestream/citestream/internal/app/desk/cite"
	"github.com/citestream/citestream/internal/app/desk/dedupe"
	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/stream"
)

// FileItem turns a document from a file or the API into an item. The document's time must still be in its original time zone.
func FileItem(doc *stream.Document, undated bool) store.Item {
	item := store.Item{Document: doc, Keys: dedupe.DocumentKeys(doc, undated), Undated: undated}
	if !undated {
		item.Provenance.SetDay(doc.Time)
	}
	item.Provenance.Agency, doc.Time = cite.DatelineAgency(doc.Text), doc.Time.UTC()
	return item
}

// newsAge is the age beyond which a story from an entity's first news search is not news.
const newsAge = 48 * time.Hour

// feedItems returns the items of a fetched feed.
func feedItems(source Source, feed *stream.FetchedFeed) []store.Item {
	fetch, sites := dedupe.NewFetch(source.Address, feed), map[string]bool{}
	for _, doc := range feed.Items {
		sites[cite.Site(doc.URL)] = true
	}
	items := make([]store.Item, len(feed.Items))
	for i, doc := range feed.Items {
		metadata := feed.Metadata[i]
		item := store.Item{Document: doc, Undated: metadata.Published.IsZero()}
		sharedLink := fetch.Identify(&item, metadata.GUID)
		item.Provenance = store.Provenance{Feed: source.Address, Home: metadata.Home, Agency: cite.DatelineAgency(doc.Text)}
		item.Provenance.ReadAs = source.Encoding
		item.Provenance.Backlog = source.Search != "" && source.Succeeded.IsZero() && time.Since(doc.Time) > newsAge
		if !item.Undated {
			item.Provenance.SetDay(metadata.Published)
		}
		unwrap(&item, source.Address, metadata.Canonical)
		item.Provenance.Page.Unread = isWebAddress(doc.URL) && !sharedLink
		doc.Publisher = cmp.Or(metadata.Publication, source.Publication)
		item.Provenance.Named = doc.Publisher != ""
		// The title of a search, or of a feed that gathers several sites, names no publisher.
		if doc.Publisher == "" && source.Search == "" && len(sites) == 1 && !item.Provenance.Wrapper {
			doc.Publisher = cite.NameInFeedTitle(feed.Title, store.Card{URL: doc.URL}.Domain())
		}
		items[i] = item
	}
	return items
}

// unwrap replaces an aggregator's link with the publisher's address, where that is known without a request.
func unwrap(item *store.Item, feed, canonical string) {
	link, home := cite.Site(item.URL), cite.Site(item.Provenance.Home)
	onFeedsSite := link == cite.Site(feed)
	item.Provenance.Wrapper = cite.IsWrapper(item.URL) || onFeedsSite && home != "" && home != link
	inner := ""
	if item.Provenance.Wrapper || onFeedsSite {
		inner = cite.Unwrap(item.URL)
	}
	relink(item, cmp.Or(canonical, inner, item.URL))
}

// stripSecrets removes a feed's secrets from an item. It follows each fetch of the item's page, which may need them or repeat them.
func stripSecrets(item *store.Item, feed string) {
	if item.Provenance.Feed = secret.Redact(feed); item.Provenance.Feed == feed {
		return
	}
	keys, from := secret.KeysOf(feed), &item.Provenance
	for _, link := range []*string{&item.URL, &item.ID, &from.Link, &from.Home} {
		*link = keys.Link(*link)
	}
	for i, link := range from.Copies {
		from.Copies[i] = keys.Link(link)
	}
	from.Copies = slices.DeleteFunc(from.Copies, func(link string) bool { return link == item.URL })
	for _, text := range []*string{&item.Title, &item.Text, &item.Author, &item.Publisher} {
		*text = keys.Text(*text)
	}
	from.Page.Problem = secret.Hide(from.Page.Problem, feed)
}
