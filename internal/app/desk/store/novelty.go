package store

import (
	"context"
	"database/sql"
)

// Uncompared returns up to limit rows whose novelty is outdated, with each row's count of changes for SetNovelty.
func (s *Store) Uncompared(ctx context.Context, limit int) ([]Row, map[int64]int, error) {
	changes, ids := map[int64]int{}, []int64{}
	err := s.each(ctx, `SELECT id, changes FROM rows INDEXED BY rows_uncompared
		WHERE changes > 0 AND (recommended OR novelty > 0) AND NOT unwatched LIMIT ?`, []any{limit}, func(rows *sql.Rows) error {
		var id int64
		var count int
		err := rows.Scan(&id, &count)
		changes[id], ids = count, append(ids, id)
		return err
	})
	if err != nil || len(ids) == 0 {
		return nil, nil, err
	}
	rows, err := s.rows(ctx, "WHERE id IN (SELECT value FROM json_each(?))", jsonList(ids))
	return rows, changes, err
}

// SetNovelty stores a row's novelty, unless the row has changed again since Uncompared returned it.
func (tx *Tx) SetNovelty(id int64, changes, novelty int) {
	tx.exec("UPDATE rows SET novelty = ?, changes = 0 WHERE id = ? AND changes = ?", novelty, id, changes)
}

// Recompare marks the novelty of an entity's recommended rows as outdated.
func (tx *Tx) Recompare(entity string) {
	tx.exec("UPDATE rows SET changes = changes + 1 WHERE entity = ? AND recommended", entity)
}

// possibleSources selects an entity's latest rows, except those judged Garbage and those from blocked domains or barred sources.
const possibleSources = `SELECT id FROM rows WHERE entity = ? AND NOT blocked AND (level IS NULL OR level >= 0)
	AND standing NOT IN ('deprecated', 'blacklisted') ORDER BY time DESC, id DESC LIMIT ?`

// PossibleSources returns the rows that are searched for sources for an entity's uncited sentences.
func (s *Store) PossibleSources(ctx context.Context, entity string, limit int) ([]Row, error) {
	return s.rows(ctx, "WHERE id IN ("+possibleSources+") ORDER BY id", entity, limit)
}

// SourcesStamp is a fingerprint of the result of PossibleSources. It changes when a row comes or goes, or gets its full text.
type SourcesStamp struct{ Rows, IDs, Bytes int64 }

// StampSources returns the fingerprint without decoding any row, so it is a cheap test of a cached search.
func (s *Store) StampSources(ctx context.Context, entity string, limit int) (stamp SourcesStamp, err error) {
	err = s.readers.QueryRowContext(ctx, `SELECT count(*), coalesce(sum(id), 0), coalesce(sum(length(observation)), 0)
		FROM details WHERE id IN (`+possibleSources+`)`, entity, limit).Scan(&stamp.Rows, &stamp.IDs, &stamp.Bytes)
	return stamp, err
}
