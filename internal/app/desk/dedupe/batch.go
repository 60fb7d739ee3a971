// Package dedupe decides whether an item is new, a duplicate to drop, or a fuller copy of a stored document.
//
// An item first gets its keys, from a Fetch or from DocumentKeys. Unseen then spares the poller the pages of known items. NewBatch
// makes the final decision just before the items are stored, and Batch.Put stores them. The store only remembers the keys.
package dedupe

import (
	"context"
	"time"

	"github.com/citestream/citestream/internal/app/desk/store"
)

// Unseen returns the items that are new, or fuller than their stored copies. For the others it returns the state of their pages.
func Unseen(ctx context.Context, db *store.Store, items []store.Item) (unseen []store.Item, known []store.Page, err error) {
	copies, err := db.Earlier(ctx, items...)
	if err != nil {
		return nil, nil, err
	}
	for i, item := range items {
		if earlier := copies[i]; !earlier.Seen || givesWay(earlier, item) || wasMisread(earlier, item) {
			unseen = append(unseen, item)
		} else {
			known = append(known, earlier.Provenance.Page)
		}
	}
	return unseen, known, nil
}

// Batch holds the items of one fetch, without those that are already stored.
type Batch struct {
	// Items are new, or replace stored ones. Added counts the new ones.
	Items []store.Item
	Added int
	// repeats holds the keys of the dropped duplicates, by the stream id of the stored copy.
	repeats map[string][]store.Key
	// positions maps an item's keys to its index in Items.
	positions map[string]int
}

// NewBatch drops the items that are duplicates of stored ones or of each other. Of two copies, the fuller text is kept.
// Nothing else may store documents until the batch has been put.
func NewBatch(ctx context.Context, db *store.Store, items []store.Item) (*Batch, error) {
	batch := &Batch{repeats: map[string][]store.Key{}, positions: map[string]int{}}
	copies, err := db.Earlier(ctx, items...)
	if err != nil {
		return nil, err
	}
	for i, item := range items {
		if batch.merge(item) {
			continue
		}
		switch earlier := copies[i]; {
		case item.Replaces:
			stored, err := db.Item(ctx, item.StreamID)
			if err != nil {
				return nil, err
			}
			if stored.Document != nil && len(stored.Text) > len(item.Text) {
				item.Text = stored.Text // a fuller copy was stored while this item's page was being fetched
			}
			batch.add(item)
		case !earlier.Seen:
			batch.add(item)
			batch.Added++
		case wasMisread(earlier, item):
			stored, err := db.Item(ctx, earlier.StreamID)
			if err != nil {
				return nil, err
			}
			item.StreamID, item.Time, item.Replaces = stored.StreamID, stored.Time, true
			batch.add(item)
		case givesWay(earlier, item):
			stored, err := db.Item(ctx, earlier.StreamID)
			if err != nil {
				return nil, err
			}
			stored.Replaces = true
			if fuller := withFuller(stored, item); !batch.merge(fuller) {
				batch.add(fuller)
			}
		default:
			batch.repeats[earlier.StreamID] = append(batch.repeats[earlier.StreamID], item.AllKeys()...)
		}
	}
	return batch, nil
}

// Put stores the batch's documents, and remembers the keys of the dropped duplicates too.
func (b *Batch) Put(tx *store.Tx) {
	for _, item := range b.Items {
		tx.AddDocument(item, time.Now())
	}
	for streamID, keys := range b.repeats {
		tx.RememberAs(streamID, keys...)
	}
}

func (b *Batch) add(item store.Item) {
	for _, key := range item.AllKeys() {
		// A key with an owner marks a duplicate only across feeds, and all items of a batch come from one feed.
		if key.Owner == "" && !key.Old {
			b.positions[key.Text] = len(b.Items)
		}
	}
	b.Items = append(b.Items, item)
}

// merge folds an item into its copy in the batch, keeping the fuller text. It returns false if the batch has no copy.
func (b *Batch) merge(item store.Item) bool {
	for _, key := range item.AllKeys() {
		at, found := b.positions[key.Text]
		// Two stored documents are never merged, even if their links lead to the same page.
		if !found || item.Replaces && b.Items[at].StreamID != item.StreamID {
			continue
		}
		if isFuller(len(item.Text), len(b.Items[at].Text)) {
			b.Items[at] = withFuller(b.Items[at], item)
		} else {
			b.Items[at].Keys = append(b.Items[at].Keys, item.AllKeys()...)
		}
		return true
	}
	return false
}
