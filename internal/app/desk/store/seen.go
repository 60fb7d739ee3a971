package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"slices"
	"time"
)

// Key is a string by which an item is recognised when it comes again, such as its link with its title.
type Key struct {
	Text string
	// Owner, if set, is a feed that may reuse the key. The key then marks a duplicate only if another feed had it.
	Owner string
	// Old marks a kind of key that only database version 1 wrote. It is still looked up, but never written.
	Old bool
}

// The seen table stores this many bytes of the hash of a key, and of its owner.
const keyHashBytes, ownerHashBytes = 16, 8

func hash(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:keyHashBytes]
}

func (k Key) ownerHash() []byte { return hash(k.Owner)[:ownerHashBytes] }

// AllKeys returns the keys with the stream id among them.
func (i Item) AllKeys() []Key { return append(slices.Clip(i.Keys), Key{Text: i.StreamID}) }

// seenKey is what the store has for a key.
type seenKey struct {
	owner    []byte
	streamID string
}

// findKeys returns those of some items' keys that have been recorded, by their text.
func (s *Store) findKeys(ctx context.Context, items []Item) (map[string]seenKey, error) {
	var texts, hashes []string
	for _, item := range items {
		for _, key := range item.AllKeys() {
			texts, hashes = append(texts, key.Text), append(hashes, hex.EncodeToString(hash(key.Text)))
		}
	}
	found := map[string]seenKey{}
	return found, s.each(ctx, `SELECT wanted.key, owner, coalesce(stream_id, '')
		FROM json_each(?) wanted CROSS JOIN seen ON seen.key = unhex(wanted.value)`, []any{jsonList(hashes)}, func(rows *sql.Rows) error {
		var at int
		var seen seenKey
		err := rows.Scan(&at, &seen.owner, &seen.streamID)
		found[texts[at]] = seen
		return err
	})
}

// Earlier describes the copy of an item that was stored before, if there was one.
type Earlier struct {
	Seen bool
	// StreamID is empty if the document is no longer kept.
	StreamID   string
	TextBytes  int
	Provenance Provenance
}

// Earlier looks for a copy of each item by its keys. The first key that has a document decides which copy that is.
func (s *Store) Earlier(ctx context.Context, items ...Item) ([]Earlier, error) {
	found, err := s.findKeys(ctx, items)
	list := make([]Earlier, len(items))
	for i := 0; i < len(items) && len(found) > 0 && err == nil; i++ {
		earlier, streamID := &list[i], ""
		for _, key := range items[i].AllKeys() {
			if seen, has := found[key.Text]; has && (key.Owner == "" || !bytes.Equal(seen.owner, key.ownerHash())) {
				earlier.Seen, streamID = true, cmp.Or(streamID, seen.streamID)
			}
		}
		if !earlier.Seen {
			continue
		}
		// Database version 1 did not record which document a key belongs to.
		err = s.each(ctx, `SELECT stream_id, coalesce(text_bytes, length(body)), record FROM documents LEFT JOIN provenance USING (stream_id)
			WHERE stream_id = ?`, []any{cmp.Or(streamID, items[i].StreamID)}, func(rows *sql.Rows) error {
			return rows.Scan(&earlier.StreamID, &earlier.TextBytes, decoded{&earlier.Provenance})
		})
	}
	return list, err
}

// RememberAs stores a document's deduplication keys, so that a later item with one of them is recognised as a duplicate.
func (tx *Tx) RememberAs(streamID string, keys ...Key) {
	today := time.Now().Unix() / secondsInDay
	for _, key := range keys {
		if !key.Old {
			tx.exec("INSERT OR IGNORE INTO seen VALUES (?, ?, nullif(?, ''), ?)", hash(key.Text), key.ownerHash(), streamID, today)
		}
	}
}
