package feeds

// This file asks a search feed for words of the editor's choosing.

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// maxSearchWait is the longest delay of a search's server that SearchOnce waits for.
const maxSearchWait = time.Minute

// chosenSearch returns the first search feed that is in use.
func (p *Poller) chosenSearch() (store.Subscription, error) {
	return p.find(func(feed store.Subscription) bool {
		return IsSearch(feed.Address) && !feed.Paused && !secret.IsRedacted(feed.Address)
	})
}

// HasSearch reports whether SearchOnce has a search to ask.
func (p *Poller) HasSearch() bool {
	_, err := p.chosenSearch()
	return err == nil
}

// SearchOnce asks the news search for a name together with some words, stores the stories, and returns how many were new. It keeps
// to the rate at which that search is polled. Its error has no secret.
func (p *Poller) SearchOnce(ctx context.Context, name string, words []string) (added int, err error) {
	feed, err := p.chosenSearch()
	if err != nil {
		return 0, errors.New("the desk has no news search")
	}
	if err := p.awaitTurn(ctx, feed.Address); err != nil {
		return 0, err
	}
	// The words must stay outside the quotation marks that the address may have round the name.
	template := strings.NewReplacer("%22"+namePlace+"%22", namePlace, `"`+namePlace+`"`, namePlace).Replace(feed.Address)
	if template != feed.Address {
		name = `"` + name + `"`
	}
	source := Source{ID: feed.ID, Search: feed.Address, Name: name, Publication: feed.Publication, Encoding: feed.Encoding}
	source.Address = fillIn(template, strings.Join(slices.Insert(words, 0, name), " "))
	added, err = p.fetchOnce(ctx, source)
	if err == nil {
		return added, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waitUntil[feed.Address] = latest(p.waitUntil[feed.Address], time.Now().Add(requestedDelay(err, p.config.Interval)))
	return 0, errors.New(secret.Hide(cli.Advise(err), source.Address))
}

// awaitTurn returns when a search may be asked, and keeps its polls a tick away on either side. They get a turn between two calls.
func (p *Poller) awaitTurn(ctx context.Context, search string) error {
	for taken := false; !taken; {
		p.mu.Lock()
		wait := time.Until(p.waitUntil[search].Add(tick))
		if taken = wait <= 0; taken {
			wait, p.waitUntil[search] = tick, time.Now().Add(2*tick)
		}
		p.mu.Unlock()
		if wait > maxSearchWait {
			return fmt.Errorf("the search's server has asked for a rest until %s UTC", time.Now().Add(wait).UTC().Format("2 Jan 15:04"))
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// fetchOnce is fetchFeed for an address whose state is not kept.
func (p *Poller) fetchOnce(ctx context.Context, source Source) (added int, err error) {
	lease := p.memory.lease()
	defer lease.release()
	answer, err := p.articles.get(ctx, request{
		address: source.Address, header: http.Header{"Accept": {acceptFeeds}}, limit: largeFeedBytes, lease: lease, trusted: source.Address,
	})
	if err != nil {
		return 0, err
	}
	items, _, err := p.newItems(ctx, source, answer, &store.Feed{})
	if err != nil {
		return 0, err
	}
	err = p.sink.Ingest(ctx, items, func(_ *store.Tx, count int) { added = count })
	return added, err
}
