package dedupe

import (
	"strings"

	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/article"
	"github.com/citestream/citestream/internal/text/urlkey"
	"github.com/citestream/citestream/stream"
)

// minDistinctText is the length from which a text identifies an item. A shorter one may be "Click for more".
const minDistinctText = 100

// DocumentKeys returns the keys that identify a document whatever its date: its link and
// title or, if it has neither a link nor a date, its title and text.
func DocumentKeys(doc *stream.Document, undated bool) []store.Key {
	switch {
	case doc.URL != "" && doc.Title != "" || article.IsOwnURL(doc.URL, doc.Time):
		return []store.Key{key("page", urlkey.Of(doc.URL), doc.Title)}
	case undated:
		return []store.Key{key("text", doc.Title, doc.Text)}
	}
	return nil
}

func key(parts ...string) store.Key { return store.Key{Text: strings.Join(parts, "\x00")} }

// Fetch gives keys to the items of one fetch of a feed. It looks at them together, because some
// feeds give all their items one link, or one GUID.
type Fetch struct {
	address      string
	links, guids sharing
}

// NewFetch prepares to identify the items of the feed at an address.
func NewFetch(address string, feed *stream.FetchedFeed) Fetch {
	f := Fetch{address, sharing{}, sharing{}}
	for i, doc := range feed.Items {
		f.links.add(urlkey.Of(doc.URL), doc.Title)
		f.guids.add(feed.Metadata[i].GUID, urlkey.Of(doc.URL)+doc.Title)
	}
	return f
}

// Identify sets an item's keys, and reports whether other items of the fetch have its link.
func (f Fetch) Identify(item *store.Item, guid string) (sharedLink bool) {
	sharedLink = f.links.isShared(urlkey.Of(item.URL))
	if f.guids.isShared(guid) {
		guid = ""
	}
	item.Keys = itemKeys(f.address, item.Document, guid, sharedLink)
	if sharedLink {
		// Items that share a link and a time would otherwise get the same stream id.
		item.StreamID = (&stream.Document{Time: item.Time, URL: item.URL + "#" + guid + item.Title}).MakeStreamID()
	}
	return sharedLink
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
	keys, link := DocumentKeys(doc, guid == ""), urlkey.Of(doc.URL)
	if guid == doc.URL && guid != "" {
		guid = link
	}
	if guid != "" && doc.Title != "" {
		keys = append(keys, key("guid and title", feed, guid, doc.Title))
	}
	if guid != "" && len(doc.Text) >= minDistinctText {
		keys = append(keys, key("guid and text", feed, guid, doc.Text))
	}
	// A home page or a section's may be the link of another story in a later fetch, or in another feed.
	isCommon := link != "" && !article.IsOwnURL(doc.URL, doc.Time)
	if sharedLink || isCommon && guid == link {
		return keys
	}
	if guid != "" {
		old := key("guid", feed, guid)
		old.Old = true
		keys = append(keys, key("guid and link", feed, guid, link), old)
	}
	if link != "" && !isCommon {
		owned := key("link", link)
		owned.Owner = feed
		keys = append(keys, owned)
	}
	if link != "" && guid == "" && len(doc.Text) >= minDistinctText {
		keys = append(keys, key("link and text", link, doc.Text))
	}
	return keys
}
