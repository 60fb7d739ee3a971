package feeds

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/desk/store"
	"github.com/citestream/citestream/stream"
)

const (
	maxFeedBytes = 16 << 20
	// articleTime bounds how long one fetch goes on starting requests for articles.
	articleTime    = 2 * time.Minute
	articlesAtOnce = 4
)

// fetchFeed commits a feed's new items with its new state. After an error the state is the old one.
func (p *Poller) fetchFeed(ctx context.Context, source Source) (store.Feed, error) {
	header := http.Header{"Accept": {"application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.5"}}
	for name, value := range map[string]string{"If-None-Match": source.ETag, "If-Modified-Since": source.LastModified} {
		if value != "" {
			header.Set(name, value)
		}
	}
	answer, err := p.articles.get(ctx, request{address: source.Address, header: header, limit: maxFeedBytes, trusted: true})
	if err != nil {
		return source.Feed, err
	}
	state := healthy(source.Feed)
	var items []store.Item
	if answer.status != http.StatusNotModified {
		if items, err = p.newItems(ctx, source, answer, &state); err != nil {
			return source.Feed, err
		}
	}
	err = p.sink.Ingest(ctx, items, func(tx *store.Tx, added int) {
		state.Documents += added
		tx.PutFeed(state)
	})
	if err != nil {
		return source.Feed, err
	}
	return state, nil
}

func (p *Poller) newItems(ctx context.Context, source Source, answer *response, state *store.Feed) ([]store.Item, error) {
	fetched, base := time.Now().UTC().Truncate(time.Second), *answer.url
	base.User = nil // or relative links would carry the password
	feed, err := stream.ParseFeed(answer.body, answer.header.Get("Content-Type"), base.String(), fetched)
	if err != nil && strings.Contains(answer.header.Get("Content-Type"), "text/html") {
		return nil, errors.New("this is a web page, not a feed: look on it for a link named RSS or Atom")
	} else if err != nil {
		return nil, err
	}
	var items []store.Item
	identities := map[string]string{} // by stream id
	for _, doc := range feed.Items {
		item := store.Item{Document: doc, Keys: itemKeys(source.Address, doc), Undated: doc.Time.Equal(fetched)}
		// Items with one link and one time would otherwise pass for one.
		if other, taken := identities[doc.StreamID]; taken && other != doc.ID {
			doc.StreamID = (&stream.Document{Time: doc.Time, URL: doc.URL + "#" + doc.ID}).MakeStreamID()
		}
		identities[doc.StreamID] = doc.ID
		if source.Search != "" {
			doc.Publisher = "" // the feed's title names the search, not the newspaper
		}
		if seen, err := p.store.Seen(ctx, item.AllKeys()...); err != nil {
			return nil, err
		} else if !seen {
			items = append(items, item)
		}
	}

	state.Title, state.ETag, state.LastModified = feed.Title, answer.header.Get("ETag"), answer.header.Get("Last-Modified")
	var warnings []string
	if len(feed.Problems) > 0 {
		warnings = append(warnings, fmt.Sprintf("Unusable items: %d (%v).", len(feed.Problems), feed.Problems[0].Err))
	}
	ready, failures := p.completeTeasers(ctx, items)
	if len(failures) > 0 {
		warnings = append(warnings, fmt.Sprintf("Items scored by their teaser alone: %d (%v).", len(failures), failures[0]))
	}
	if len(ready) < len(items) {
		state.ETag, state.LastModified = "", "" // so that the rest is offered again
		warnings = append(warnings, fmt.Sprintf("Items left for the next check: %d.", len(items)-len(ready)))
	}
	if len(items)+len(warnings) > 0 {
		state.Warning = strings.Join(warnings, " ")
	}
	return ready, ctx.Err()
}

// DocumentKeys recognise a document whatever its date: by its link and title,
// or by its text if it has no link and its date means nothing.
func DocumentKeys(doc *stream.Document, undated bool) []store.Key {
	switch {
	case doc.URL != "":
		return []store.Key{{Text: "page\x00" + entities.URLKey(doc.URL) + "\x00" + doc.Title}}
	case undated:
		return []store.Key{{Text: "text\x00" + doc.Title + "\x00" + doc.Text}}
	}
	return nil
}

// itemKeys also recognise an item by its GUID in this feed, and by a link that
// another feed had. The link alone is not enough, because some feeds give all
// their items the same one.
func itemKeys(feed string, doc *stream.Document) []store.Key {
	keys, guid, link := DocumentKeys(doc, doc.ID == ""), doc.ID, entities.URLKey(doc.URL)
	if guid == doc.URL {
		guid = link
	}
	if guid != "" {
		keys = append(keys, store.Key{Text: "guid\x00" + feed + "\x00" + guid})
	}
	if link != "" {
		keys = append(keys, store.Key{Text: "link\x00" + link, Owner: feed})
	}
	return keys
}

// completeTeasers returns the items that need not wait for the next fetch, and
// why some of them are still teasers.
func (p *Poller) completeTeasers(ctx context.Context, items []store.Item) (ready []store.Item, failures []error) {
	results, until := make([]error, len(items)), time.Now().Add(articleTime)
	var group errgroup.Group
	group.SetLimit(articlesAtOnce)
	// Feeds list the newest first, and the oldest will be the first to go.
	for i, item := range slices.Backward(items) {
		if isTeaser(item.Document) {
			group.Go(func() error {
				results[i] = p.articles.complete(ctx, item.Document, until)
				return nil
			})
		}
	}
	_ = group.Wait() // the results hold the errors
	for i, err := range results {
		if errors.Is(err, errLater) {
			continue
		}
		if ready = append(ready, items[i]); err != nil {
			failures = append(failures, err)
		}
	}
	return ready, failures
}
