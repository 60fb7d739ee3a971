package store

import (
	"context"
	"database/sql"
)

// Rejudged returns the entities whose judgments have changed since Tx.Followed, each with its count of changes.
func (s *Store) Rejudged(ctx context.Context) (map[string]int, error) {
	return collectMap[int](ctx, s, "SELECT entity, changes FROM rejudged")
}

// Rejudge makes Rejudged return an entity, if the entity has any judgment.
func (tx *Tx) Rejudge(entity string) {
	tx.exec(`INSERT INTO rejudged SELECT entity, 1 FROM rows WHERE entity = ? AND level IS NOT NULL LIMIT 1
		ON CONFLICT DO UPDATE SET changes = changes + 1`, entity)
}

// Followed removes an entity from the result of Rejudged, unless the count has changed.
func (tx *Tx) Followed(entity string, changes int) {
	tx.exec("DELETE FROM rejudged WHERE entity = ? AND changes = ?", entity, changes)
}

// JudgedFor returns an entity's rows that have a level, in order of time.
func (s *Store) JudgedFor(ctx context.Context, entity string) ([]Row, error) {
	return s.rows(ctx, `WHERE id IN (SELECT id FROM rows INDEXED BY rows_judged WHERE entity = ? AND level IS NOT NULL)
		ORDER BY time, stream_id`, entity)
}

// ToRescore returns up to limit of a watched entity's rows, before an id and the latest first. They have only their id, entity,
// observation and scores, since an entity may have thousands. The rows that are yet to be scored are left to Stale.
func (s *Store) ToRescore(ctx context.Context, entity string, before int64, limit int) (list []Row, err error) {
	err = s.each(ctx, "SELECT id, observation, reading, "+scoreColumns+` FROM rows INDEXED BY rows_by_id CROSS JOIN details USING (id)
		WHERE entity = ? AND id < ? AND NOT unwatched AND scored_by NOT GLOB '`+unscored+`*' ORDER BY id DESC LIMIT ?`,
		[]any{entity, before, limit}, func(rows *sql.Rows) error {
			r := Row{Entity: entity}
			var reading []byte
			err := rows.Scan(append([]any{&r.ID, unpacked{&r.Observation}, &reading}, r.fields()...)...)
			rememberReading(r, reading)
			list = append(list, r)
			return err
		})
	return list, err
}
