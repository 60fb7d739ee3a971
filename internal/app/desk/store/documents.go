package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/citestream/citestream/stream"
)

// Item is a document from a feed or a file, with what is needed to store it.
type Item struct {
	*stream.Document
	// Keys identify the item, in addition to its stream id. The item is new only if none of them has been seen.
	Keys []Key
	// Undated means that the document had no date, so its time is the time of its arrival.
	Undated    bool
	Provenance Provenance
	// Replaces means that the item is a changed version of a stored document.
	Replaces bool
}

// AddDocument stores an item and records its keys as seen. A replaced document keeps its time and its time of arrival.
func (tx *Tx) AddDocument(item Item, arrived time.Time) {
	tx.RememberAs(item.StreamID, item.AllKeys()...)
	tx.exec("INSERT INTO documents VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET body = ?5",
		item.StreamID, item.Time.Unix(), arrived.Unix(), item.Undated, tx.encode(item.Document))
	tx.writeProvenance(item)
	if item.Replaces { // a new document has no rows yet
		tx.redate(item)
	}
}

// Expire deletes the documents that arrived before a time and have no row. A row's
// document is still needed for reading, for rescans and for exports.
func (tx *Tx) Expire(before time.Time) {
	tx.exec("DELETE FROM documents WHERE arrived < ? AND NOT EXISTS (SELECT 1 FROM rows WHERE rows.stream_id = documents.stream_id)",
		before.Unix())
}

// Documents passes every document to emit, in order of time and stream id.
func (s *Store) Documents(ctx context.Context, emit func(*stream.Document) error) error {
	return s.documents(ctx, "ORDER BY time, stream_id", nil, emit)
}

// LatestDocuments passes the last limit documents that arrived to emit, the latest first.
func (s *Store) LatestDocuments(ctx context.Context, limit int, emit func(*stream.Document) error) error {
	return s.documents(ctx, "ORDER BY rowid DESC LIMIT ?", []any{limit}, emit)
}

// LatestDocument returns a number that changes when a document arrives.
func (s *Store) LatestDocument(ctx context.Context) (latest int64, err error) {
	err = s.readers.QueryRowContext(ctx, "SELECT coalesce(max(rowid), 0) FROM documents").Scan(&latest)
	return latest, err
}

// TrainingDocuments passes to emit, in order of time, the documents that name any entity with judgments.
// Unjudged documents are included, because the burst and novelty features depend on them.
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
