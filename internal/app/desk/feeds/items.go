package feeds

// This file turns a feed's entries into items: it gives them the keys that
// identify duplicates, and the details for their citations.

import (
	"cmp"
	"strings"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk/cite"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/stream"
)

// minDistinctText is the length from which a text identifies an item. A shorter one may be "Click for more".
const minDistinctText = 100

// DocumentKeys returns the keys that identify a document whatever its date: its link and
// title or, if it has neither a link nor a date, its title and text.
func DocumentKeys(doc *stream.Document, undated bool) []store.Key {
	switch {
	case doc.URL != "":
		return []store.Key{key("page", entities.URLKey(doc.URL), doc.Title)}
	case undated:
		return []store.Key{key("text", doc.Title, doc.Text)}
	}
	return nil
}

func key(parts ...string) store.Key { return store.Key{Text: strings.Join(parts, "\x00")} }

// FileItem turns a document from a file or the API into an item. The document's time must still be in its original time zone.
func FileItem(doc *stream.Document, undated bool) store.Item {
	item := store.Item{Document: doc, Keys: DocumentKeys(doc, undated), Undated: undated}
	if !undated {
		item.Provenance.SetDay(doc.Time)
	}
	item.Provenance.Agency, doc.Time = cite.DatelineAgency(doc.Text), doc.Time.UTC()
	return item
}

// feedItems returns the items of a fetched feed.
func feedItems(source Source, feed *stream.FetchedFeed) []store.Item {
	// Some feeds give all their items one link, or one GUID.
	links, guids, sites := sharing{}, sharing{}, map[string]bool{}
	for i, doc := range feed.Items {
		links.add(entities.URLKey(doc.URL), doc.Title)
		guids.add(feed.Metadata[i].GUID, entities.URLKey(doc.URL)+doc.Title)
		sites[cite.Site(doc.URL)] = true
	}
	items := make([]store.Item, len(feed.Items))
	for i, doc := range feed.Items {
		metadata, link := feed.Metadata[i], entities.URLKey(doc.URL)
		guid, sharedLink := metadata.GUID, links.isShared(link)
		if guids.isShared(guid) {
			guid = ""
		}
		item := store.Item{Document: doc, Keys: itemKeys(source.Address, doc, guid, sharedLink), Undated: metadata.Published.IsZero()}
		if sharedLink {
			// Items that share a link and a time would otherwise get the same stream id.
			doc.StreamID = (&stream.Document{Time: doc.Time, URL: doc.URL + "#" + guid + doc.Title}).MakeStreamID()
		}
		item.Provenance = store.Provenance{Feed: source.Address, Home: metadata.Home, Agency: cite.DatelineAgency(doc.Text)}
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

// sharing detects the values, such as links or GUIDs, that a feed uses for more than one distinct item.
type sharing map[string]struct {
	first  string
	shared bool
}

func (s sharing) add(value, with string) {
	entry, found := s[value]
	if !found {
		entry.first = with
	}
	entry.shared = entry.shared || entry.first != with
	s[value] = entry
}

func (s sharing) isShared(value string) bool { return value != "" && s[value].shared }

// itemKeys returns the keys that identify an item even after the feed has edited it. A feed may reuse a GUID or a link, so each
// key pairs one of them with another field. Only a link that another feed has had is enough by itself.
func itemKeys(feed string, doc *stream.Document, guid string, sharedLink bool) []store.Key {
	keys, link := DocumentKeys(doc, guid == ""), entities.URLKey(doc.URL)
	if guid == doc.URL && guid != "" {
		guid = link
	}
	if guid != "" && doc.Title != "" {
		keys = append(keys, key("guid and title", feed, guid, doc.Title))
	}
	if guid != "" && len(doc.Text) >= minDistinctText {
		keys = append(keys, key("guid and text", feed, guid, doc.Text))
	}
	if sharedLink {
		return keys
	}
	if guid != "" {
		old := key("guid", feed, guid)
		old.Old = true
		keys = append(keys, key("guid and link", feed, guid, link), old)
	}
	if link != "" {
		owned := key("link", link)
		owned.Owner = feed
		keys = append(keys, owned)
	}
	if link != "" && guid == "" && len(doc.Text) >= minDistinctText {
		keys = append(keys, key("link and text", link, doc.Text))
	}
	return keys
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

// Fuller returns a stored item with the text of a fuller copy, and with any metadata that only the copy has.
func Fuller(stored, fuller store.Item) store.Item {
	doc := *stored.Document
	stored.Document, stored.Keys = &doc, append(stored.Keys, fuller.AllKeys()...)
	if isTeaser(&doc) {
		doc.Text = JoinTexts(doc.Text, fuller.Text)
	} else {
		doc.Text = fuller.Text
	}
	doc.Author, doc.Publisher = cmp.Or(doc.Author, fuller.Author), cmp.Or(doc.Publisher, fuller.Publisher)
	if !stored.Provenance.Zoned && fuller.Provenance.Zoned || stored.Provenance.Day == "" {
		stored.Provenance.Day, stored.Provenance.Zoned = fuller.Provenance.Day, fuller.Provenance.Zoned
	}
	if stored.Provenance.Wrapper && !fuller.Provenance.Wrapper {
		doc.URL, stored.Provenance.Wrapper = fuller.URL, false
	}
	if !isTeaser(&doc) {
		stored.Provenance.Page.Problem = ""
	}
	return stored
}
