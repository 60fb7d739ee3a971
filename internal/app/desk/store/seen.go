package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"slices"
	"strings"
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

// findKeys reports whether any key has been recorded, and returns the document of the first key that has one.
func (s *Store) findKeys(ctx context.Context, keys []Key) (seen bool, streamID string, err error) {
	hashes := make([]any, len(keys))
	for i, key := range keys {
		hashes[i] = hash(key.Text)
	}
	first := len(keys)
	places := strings.TrimSuffix(strings.Repeat("?,", len(keys)), ",")
	query := "SELECT key, owner, coalesce(stream_id, '') FROM seen WHERE key IN (" + places + ")"
	err = s.each(ctx, query, hashes, func(rows *sql.Rows) error {
		var sum, owner []byte
		var document string
		if err := rows.Scan(&sum, &owner, &document); err != nil {
			return err
		}
		at := slices.IndexFunc(hashes, func(wanted any) bool { return bytes.Equal(wanted.([]byte), sum) })
		if keys[at].Owner != "" && bytes.Equal(owner, keys[at].ownerHash()) {
			return nil
		}
		seen = true
		if document != "" && at < first {
			first, streamID = at, document
		}
		return nil
	})
	return seen, streamID, err
}

// Earlier describes the copy of an item that was stored before, if there was one.
type Earlier struct {
	Seen bool
	// StreamID is empty if the document is no longer kept.
	StreamID   string
	TextBytes  int
	Provenance Provenance
}

// Earlier looks for a copy of an item by its keys.
func (s *Store) Earlier(ctx context.Context, item Item) (Earlier, error) {
	seen, streamID, err := s.findKeys(ctx, item.AllKeys())
	earlier := Earlier{Seen: seen}
	if err != nil || !seen {
		return earlier, err
	}
	if streamID == "" {
		streamID = item.StreamID // database version 1 did not record which document a key belongs to
	}
	err = s.each(ctx, `SELECT stream_id, coalesce(text_bytes, length(body)), record FROM documents LEFT JOIN provenance USING (stream_id)
		WHERE stream_id = ?`, []any{streamID}, func(rows *sql.Rows) error {
		return rows.Scan(&earlier.StreamID, &earlier.TextBytes, decoded{&earlier.Provenance})
	})
	return earlier, err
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
