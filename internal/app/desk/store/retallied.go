package store

import (
	"context"
	"database/sql"
)

// retalliedStep numbers the changes to the tallies, so that a reader need not read those of every entity each time.
const retalliedStep = `
CREATE TABLE retallied (entity TEXT PRIMARY KEY, change INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX retallied_change ON retallied (change);
INSERT INTO retallied SELECT DISTINCT entity, 1 FROM tallies;
CREATE TRIGGER retally_insert AFTER INSERT ON tallies BEGIN ` + retally + ` END;
CREATE TRIGGER retally_update AFTER UPDATE ON tallies BEGIN ` + retally + ` END;`

const retally = `INSERT INTO retallied VALUES (new.entity, (SELECT coalesce(max(change), 0) + 1 FROM retallied))
	ON CONFLICT DO UPDATE SET change = excluded.change;`

// TalliesSince returns the tallies of the entities that have had a change after the given one, the empty boxes too, and the
// number of the last change. After 0 it returns all.
func (s *Store) TalliesSince(ctx context.Context, change int64) (tallies []Tally, last int64, err error) {
	last = change
	err = s.each(ctx, `SELECT change, entity, box, stories, events, recommended FROM retallied CROSS JOIN tallies USING (entity)
		WHERE change > ? AND box IN ('open', 'kept', 'cited', 'dismissed')`, []any{change}, func(rows *sql.Rows) error {
		var t Tally
		var number int64
		err := rows.Scan(&number, &t.Entity, &t.Box, &t.Stories, &t.Events, &t.Recommended)
		tallies, last = append(tallies, t), max(last, number)
		return err
	})
	return tallies, last, err
}
