package feeds

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// The errors of editing the subscriptions.
var (
	ErrNoFeed    = errors.New("there is no such feed")
	ErrDuplicate = errors.New("another feed has that address")
)

// Subscriptions returns the feeds that the editor has chosen. Their addresses may hold secrets.
func (p *Poller) Subscriptions() []store.Subscription {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.subscriptions)
}

func (p *Poller) find(matches func(store.Subscription) bool) (store.Subscription, error) {
	list := p.Subscriptions()
	if at := slices.IndexFunc(list, matches); at >= 0 {
		return list[at], nil
	}
	return store.Subscription{}, ErrNoFeed
}

// Subscription returns the feed with that id.
func (p *Poller) Subscription(id int64) (store.Subscription, error) {
	return p.find(func(feed store.Subscription) bool { return feed.ID == id })
}

// SubscriptionAt returns the feed with that address, or that has moved to it.
func (p *Poller) SubscriptionAt(address string) (store.Subscription, error) {
	return p.find(func(feed store.Subscription) bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return feed.Address == address || p.states[feed.Address].MovedTo == address
	})
}

// Subscribe adds the feeds that are new, and returns their number. The addresses have passed CheckAddress.
func (p *Poller) Subscribe(ctx context.Context, addresses ...string) (added int, err error) {
	err = p.editSubscriptions(ctx, func(tx *store.Tx) error {
		taken := map[string]bool{}
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, feed := range p.subscriptions {
			taken[feed.Address], taken[p.states[feed.Address].MovedTo] = true, true
		}
		for _, address := range addresses {
			if !taken[address] {
				tx.Subscribe(address)
				taken[address], p.asked[address] = true, true
				added++
			}
		}
		return nil
	})
	return added, err
}

// Change lets edit change a feed's address, publication, encoding or pause. A feed keeps its count of documents at a new address.
func (p *Poller) Change(ctx context.Context, id int64, edit func(*store.Subscription) error) error {
	var moved []store.Feed
	err := p.editSubscriptions(ctx, func(tx *store.Tx) error {
		old, err := p.Subscription(id)
		if err != nil {
			return err
		}
		changed := old
		if err := edit(&changed); err != nil {
			return err
		}
		if other, err := p.SubscriptionAt(changed.Address); err == nil && other.ID != id {
			return ErrDuplicate
		}
		tx.ChangeSubscription(old, changed)
		if changed.Address != old.Address {
			moved = p.movedCounts(old.Address, changed.Address)
		}
		for _, state := range moved {
			tx.PutFeed(state)
		}
		return nil
	}, func() {
		for _, state := range moved {
			p.states[state.Address] = state
		}
	})
	if err == nil {
		p.CheckFeed(id)
	}
	return err
}

// movedCounts returns the states that result from moving the counts of documents to another address.
func (p *Poller) movedCounts(from, to string) []store.Feed {
	names := []string{""}
	if IsSearch(from) || IsSearch(to) {
		names = p.sink.Names()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	states := map[string]store.Feed{}
	for _, name := range names {
		old, next := fillIn(from, name), fillIn(to, name)
		if _, done := states[old]; !done {
			states[old] = store.Feed{Address: old}
			states[next] = store.Feed{Address: next, Documents: cmp.Or(states[next].Documents, p.states[next].Documents) + p.states[old].Documents}
		}
	}
	return slices.Collect(maps.Values(states))
}

// Unsubscribe removes a feed. Its stories stay.
func (p *Poller) Unsubscribe(ctx context.Context, id int64) error {
	return p.editSubscriptions(ctx, func(tx *store.Tx) error {
		_, err := p.Subscription(id)
		tx.Unsubscribe(id)
		return err
	})
}

// Resubscribe undoes Unsubscribe.
func (p *Poller) Resubscribe(ctx context.Context, id int64) error {
	return p.editSubscriptions(ctx, func(tx *store.Tx) error {
		tx.Resubscribe(id)
		return nil
	})
}

// editSubscriptions commits an edit, and reloads the subscriptions. The functions in after run under the same lock as the reload.
func (p *Poller) editSubscriptions(ctx context.Context, edit func(*store.Tx) error, after ...func()) error {
	p.editing.Lock()
	defer p.editing.Unlock()
	if err := p.store.Update(ctx, edit); err != nil {
		return err
	}
	list, err := p.store.Subscriptions(context.WithoutCancel(ctx)) // the change is committed, so the list must be reloaded
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.subscriptions, p.secrets = list, map[int64]secrecy{}
	for _, feed := range list {
		p.secrets[feed.ID] = secrecy{secret.Redact(feed.Address) != feed.Address, secret.IsRedacted(feed.Address)}
	}
	for _, update := range after {
		update()
	}
	return nil
}
