package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"slices"
	"time"

	"github.com/citestream/citestream/stream"
)

// Item is a document as a source gives it.
type Item struct {
	*stream.Document
	// Keys identify it, besides its stream id. It is new if all of them are.
	Keys []Key
	// Undated means that its time is only that of its arrival.
	Undated bool
}

// Key is something that identifies an item.
type Key struct {
	Text string
	// Owner, if set, may use the key again: it is a repeat only from another owner.
	Owner string
}

func hash(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:16]
}

// AllKeys returns the keys with the stream id among them.
func (i Item) AllKeys() []Key { return append(slices.Clip(i.Keys), Key{Text: i.StreamID}) }

// Seen reports whether any of the keys was remembered.
func (s *Store) Seen(ctx context.Context, keys ...Key) (bool, error) {
	for _, key := range keys {
		found, err := collect[int](ctx, s, "SELECT 1 FROM seen WHERE key = ? AND (? OR owner <> ?)", hash(key.Text), key.Owner == "", hash(key.Owner)[:8])
		if err != nil || len(found) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// Remember makes keys seen.
func (tx *Tx) Remember(keys ...Key) {
	for _, key := range keys {
		tx.exec("INSERT OR IGNORE INTO seen VALUES (?, ?)", hash(key.Text), hash(key.Owner)[:8])
	}
}

// AddDocument keeps an item and remembers its keys.
func (tx *Tx) AddDocument(item Item, arrived time.Time) {
	tx.Remember(item.AllKeys()...)
	tx.exec("INSERT OR IGNORE INTO documents VALUES (?, ?, ?, ?, ?)", item.StreamID, item.Time.Unix(), arrived.Unix(), item.Undated, tx.encode(item.Document))
}

// Expire drops the documents that arrived before a time, but for those that a
// row needs: to be read, to be found again after a change of names, or to be exported.
func (tx *Tx) Expire(before time.Time) {
	tx.exec("DELETE FROM documents WHERE arrived < ? AND NOT EXISTS (SELECT 1 FROM rows WHERE rows.stream_id = documents.stream_id)", before.Unix())
}

// Documents passes every document to emit, in order of time and stream id.
func (s *Store) Documents(ctx context.Context, emit func(*stream.Document) error) error {
	return s.documents(ctx, "ORDER BY time, stream_id", nil, emit)
}

// TrainingDocuments is Documents for those that name an entity with judgments.
// The unjudged ones among them make the history that features draw on.
func (s *Store) TrainingDocuments(ctx context.Context, emit func(*stream.Document) error) error {
	return s.documents(ctx, `WHERE stream_id IN (SELECT stream_id FROM rows WHERE entity IN (SELECT entity FROM rows WHERE level IS NOT NULL))
		ORDER BY time, stream_id`, nil, emit)
}

// Document returns a document, or nil if it is not kept.
func (s *Store) Document(ctx context.Context, streamID string) (doc *stream.Document, err error) {
	err = s.documents(ctx, "WHERE stream_id = ?", []any{streamID}, func(found *stream.Document) error {
		doc = found
		return nil
	})
	return doc, err
}

func (s *Store) documents(ctx context.Context, clauses string, args []any, emit func(*stream.Document) error) error {
	return s.each(ctx, "SELECT body FROM documents "+clauses, args, func(rows *sql.Rows) error {
		var doc stream.Document
		if err := rows.Scan(decoded{&doc}); err != nil {
			return err
		}
		return emit(&doc)
	})
}

// CountDocuments returns the number of documents that are kept.
func (s *Store) CountDocuments(ctx context.Context) (count int, err error) {
	err = s.readers.QueryRowContext(ctx, "SELECT count(*) FROM documents").Scan(&count)
	return count, err
}

// Feed is the state of a feed, or of a watched file or folder.
type Feed struct {
	Address string `json:"address"`
	Title   string `json:"title,omitempty"`
	// ETag and LastModified make the next request conditional.
	ETag         string    `json:"etag,omitempty"`
	LastModified string    `json:"last_modified,omitempty"`
	Checked      time.Time `json:"checked,omitzero"`
	Succeeded    time.Time `json:"succeeded,omitzero"`
	Next         time.Time `json:"next,omitzero"`
	// Failures counts those in a row, and Error is the last of them.
	Failures int    `json:"failures"`
	Error    string `json:"error,omitempty"`
	// Warning says what was wrong with items of the last fetch that had news.
	Warning   string `json:"warning,omitempty"`
	Documents int    `json:"documents"`
}

// PutFeed keeps a feed's state.
func (tx *Tx) PutFeed(feed Feed) {
	tx.exec("REPLACE INTO feeds VALUES (?, ?)", feed.Address, tx.encode(feed))
}

// Feeds returns the states by address.
func (s *Store) Feeds(ctx context.Context) (map[string]Feed, error) {
	feeds := map[string]Feed{}
	return feeds, s.each(ctx, "SELECT state FROM feeds", nil, func(rows *sql.Rows) error {
		var feed Feed
		err := rows.Scan(decoded{&feed})
		feeds[feed.Address] = feed
		return err
	})
}
