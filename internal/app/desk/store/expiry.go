package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// ExpirySetting holds the number of days after which rows without a verdict are deleted. If it is missing or 0, none are.
const ExpirySetting = "expire_days"

// undecided is the SQL condition for a row that has no level, no mark and no corrected citation.
const undecided = `level IS NULL AND mark = '' AND NOT EXISTS (SELECT 1 FROM citations c WHERE c.stream_id = rows.stream_id)`

// ExpireRows deletes up to limit undecided rows that arrived before a time, and returns their number.
func (tx *Tx) ExpireRows(before time.Time, limit int) int {
	return tx.dropRows("SELECT id FROM rows INDEXED BY rows_arrived WHERE arrived < ? AND "+undecided+" LIMIT ?", before.Unix(), limit)
}

// ExpireEntity deletes up to limit of an entity's undecided rows, and returns their
// number. After the last one it deletes the entity's history.
func (tx *Tx) ExpireEntity(entity string, limit int) int {
	count := tx.dropRows("SELECT id FROM rows WHERE entity = ? AND "+undecided+" LIMIT ?", entity, limit)
	if count < limit {
		tx.exec("DELETE FROM histories WHERE entity = ?", entity)
	}
	return count
}

// dropRows deletes the rows that a query selects, and the documents that no other row needs.
func (tx *Tx) dropRows(selection string, args ...any) int {
	var dropped []Row
	tx.each("DELETE FROM rows WHERE id IN ("+selection+") RETURNING stream_id, entity, story, event", args, func(rows *sql.Rows) error {
		var row Row
		err := rows.Scan(&row.StreamID, &row.Entity, &row.Story, &row.Event)
		dropped = append(dropped, row)
		return err
	})
	for _, row := range dropped {
		tx.touchGroups(row.Entity, row.Story, row.Event)
		tx.exec("DELETE FROM announced WHERE entity = ? AND stream_id = ?", row.Entity, row.StreamID)
		tx.exec("DELETE FROM documents WHERE stream_id = ?1 AND NOT EXISTS (SELECT 1 FROM rows WHERE stream_id = ?1)", row.StreamID)
	}
	return len(dropped)
}

// Bytes returns the size of the database.
func (s *Store) Bytes(ctx context.Context) (size int64, err error) {
	err = s.readers.QueryRowContext(ctx, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").Scan(&size)
	return size, err
}

// Shrink gives the space of what was deleted back to the file system.
func (s *Store) Shrink(ctx context.Context) error {
	var free, all, autoVacuum int
	err := s.writer.QueryRowContext(ctx, `SELECT freelist_count, page_count, auto_vacuum
		FROM pragma_freelist_count, pragma_page_count, pragma_auto_vacuum`).Scan(&free, &all, &autoVacuum)
	const (
		incremental    = 2 // the value of PRAGMA auto_vacuum = INCREMENTAL
		pagesAtOnce    = 2048
		rewriteDivisor = 4
	)
	switch {
	case err != nil || free == 0:
		return err
	case autoVacuum == incremental:
		// Pages are freed in steps, so that a verdict never waits long. The pragma
		// frees one page for each result row that is read.
		for ; free > 0 && err == nil; free -= pagesAtOnce {
			rows, queryErr := s.writer.QueryContext(ctx, fmt.Sprintf("PRAGMA incremental_vacuum(%d)", pagesAtOnce))
			err = scanAll(rows, queryErr, func(*sql.Rows) error { return nil })
		}
	case rewriteDivisor*free >= all:
		// A database from version 1 cannot shrink in steps until it has been rewritten
		// once. That is done when a quarter of it is free.
		_, err = s.writer.ExecContext(ctx, "PRAGMA temp_store = FILE; PRAGMA auto_vacuum = INCREMENTAL; VACUUM; PRAGMA temp_store = MEMORY")
	}
	if err == nil {
		_, err = s.writer.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
	}
	return err
}
