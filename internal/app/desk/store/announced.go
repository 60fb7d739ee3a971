package store

import "context"

// Unannounced returns the stories to review that a channel has not yet announced, the best
// first. It leaves out any story that has a row with an id up to after.
func (s *Store) Unannounced(ctx context.Context, channel string, after int64, minScore, limit int) ([]Row, error) {
	return s.rows(ctx, `WHERE id IN (
		SELECT id FROM rows r INDEXED BY rows_central WHERE box = 'open' AND central >= ?3 AND id > ?2 AND NOT EXISTS (
			SELECT 1 FROM rows other INDEXED BY rows_story WHERE other.entity = r.entity AND other.story = r.story AND (other.id <= ?2 OR EXISTS (
				SELECT 1 FROM announced a WHERE a.entity = other.entity AND a.stream_id = other.stream_id AND a.channel = ?1)))
		ORDER BY central DESC, id DESC LIMIT ?4) ORDER BY central DESC, id DESC`, channel, after, minScore, limit)
}

// Announce records that a channel has sent an alert about a row.
func (tx *Tx) Announce(channel string, row Row) {
	tx.exec("INSERT OR IGNORE INTO announced VALUES (?, ?, ?)", row.Entity, row.StreamID, channel)
}

// LastRowID returns the highest id of a row, or 0.
func (s *Store) LastRowID(ctx context.Context) (id int64, err error) {
	err = s.readers.QueryRowContext(ctx, "SELECT coalesce(max(id), 0) FROM rows").Scan(&id)
	return id, err
}
