package desk

import (
	"context"

	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// newItems is a batch without the items that are already stored.
type newItems struct {
	// items are new, or replace stored ones. added counts the new ones.
	items []store.Item
	added int
	// repeats holds the keys of the dropped duplicates, by the stream id of the stored copy.
	repeats map[string][]store.Key
	// positions maps an item's keys to its index in items.
	positions map[string]int
}

// deduplicate drops the items that are duplicates of stored ones or of each other. Of two copies, the fuller text is kept.
func (w *Watcher) deduplicate(ctx context.Context, items []store.Item) (*newItems, error) {
	batch := &newItems{repeats: map[string][]store.Key{}, positions: map[string]int{}}
	for _, item := range items {
		if batch.merge(item) {
			continue
		}
		earlier, err := w.Store.Earlier(ctx, item)
		if err != nil {
			return nil, err
		}
		switch {
		case item.Replaces:
			stored, err := w.Store.Item(ctx, item.StreamID)
			if err != nil {
				return nil, err
			}
			if stored.Document != nil && len(stored.Text) > len(item.Text) {
				item.Text = stored.Text // a fuller copy was stored while this item's page was being fetched
			}
			batch.add(item)
		case !earlier.Seen:
			batch.add(item)
			batch.added++
		case earlier.GivesWayTo(item):
			stored, err := w.Store.Item(ctx, earlier.StreamID)
			if err != nil {
				return nil, err
			}
			stored.Replaces = true
			if fuller := feeds.Fuller(stored, item); !batch.merge(fuller) {
				batch.add(fuller)
			}
		default:
			batch.repeats[earlier.StreamID] = append(batch.repeats[earlier.StreamID], item.AllKeys()...)
		}
	}
	return batch, nil
}

func (b *newItems) add(item store.Item) {
	for _, key := range item.AllKeys() {
		// A key with an owner marks a duplicate only across feeds, and all items of a batch come from one feed.
		if key.Owner == "" && !key.Old {
			b.positions[key.Text] = len(b.items)
		}
	}
	b.items = append(b.items, item)
}

// merge folds an item into its copy in the batch, keeping the fuller text. It returns false if the batch has no copy.
func (b *newItems) merge(item store.Item) bool {
	for _, key := range item.AllKeys() {
		at, found := b.positions[key.Text]
		// Two stored documents are never merged, even if their links lead to the same page.
		if !found || item.Replaces && b.items[at].StreamID != item.StreamID {
			continue
		}
		if store.IsFuller(len(item.Text), len(b.items[at].Text)) {
			b.items[at] = feeds.Fuller(b.items[at], item)
		} else {
			b.items[at].Keys = append(b.items[at].Keys, item.AllKeys()...)
		}
		return true
	}
	return false
}
