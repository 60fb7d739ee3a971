package store

import "context"

// rejudgedStep is a migration step of version 2. Its table lists the entities whose judgments have changed since
// their rows were scored. A trigger fills the table, so that a crash cannot lose a change.
const rejudgedStep = `CREATE TABLE rejudged (entity TEXT PRIMARY KEY) WITHOUT ROWID;
	INSERT INTO rejudged SELECT DISTINCT entity FROM rows WHERE level IS NOT NULL;
	CREATE TRIGGER level_changed AFTER UPDATE OF level ON rows WHEN old.level IS NOT new.level BEGIN
		INSERT OR IGNORE INTO rejudged VALUES (new.entity);
	END;`

// Rejudged returns the entities whose judgments have changed since Tx.ApplyJudgments.
func (s *Store) Rejudged(ctx context.Context) ([]string, error) {
	return collect[string](ctx, s, "SELECT entity FROM rejudged ORDER BY entity")
}

// Rejudge makes Rejudged return an entity, if the entity has any judgment.
func (tx *Tx) Rejudge(entity string) {
	tx.exec("INSERT OR IGNORE INTO rejudged SELECT entity FROM rows WHERE entity = ? AND level IS NOT NULL LIMIT 1", entity)
}

// ApplyJudgments removes an entity from the result of Rejudged, and makes its rows stale.
func (tx *Tx) ApplyJudgments(entity string) {
	tx.exec("DELETE FROM rejudged WHERE entity = ?", entity)
	tx.Outdate(entity)
}

// JudgedFor returns an entity's rows that have a level, in order of time.
func (s *Store) JudgedFor(ctx context.Context, entity string) ([]Row, error) {
	return s.rows(ctx, "WHERE entity = ? AND level IS NOT NULL ORDER BY time, stream_id", entity)
}
