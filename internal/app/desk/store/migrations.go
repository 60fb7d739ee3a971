package store

import (
	"context"
	"fmt"
)

// migrations[i] has the steps that take a file from version i to version i+1.
// A new file goes through all of them. PRAGMA user_version holds the version.
// A released version never changes.
var migrations = [][]string{{version1}, version2}

// version2 has one step for each feature. To add a table or a column, append a step.
var version2 = []string{
	// The feeds to poll. Version 1 kept only their state, so each feed that it polled becomes one.
	`CREATE TABLE subscriptions (
		id      INTEGER PRIMARY KEY AUTOINCREMENT,
		address TEXT NOT NULL UNIQUE,
		name    TEXT NOT NULL DEFAULT '',
		origin  TEXT NOT NULL,
		paused  INTEGER NOT NULL DEFAULT 0,
		removed INTEGER NOT NULL DEFAULT 0
	);
	INSERT INTO subscriptions (address, origin)
	SELECT address, 'version1' FROM feeds WHERE address LIKE 'http://%' OR address LIKE 'https://%' ORDER BY address;`,

	// Where a document came from, and when its page is to be fetched, in epoch milliseconds.
	`ALTER TABLE seen ADD COLUMN stream_id TEXT;
	CREATE TABLE provenance (
		stream_id  TEXT PRIMARY KEY REFERENCES documents (stream_id) ON DELETE CASCADE,
		text_bytes INTEGER NOT NULL,
		site       TEXT NOT NULL,
		unread     INTEGER NOT NULL,
		due        INTEGER,
		record     BLOB NOT NULL
	) WITHOUT ROWID;
	CREATE INDEX provenance_due ON provenance (due) WHERE due IS NOT NULL;
	CREATE TRIGGER page_wanted AFTER INSERT ON rows BEGIN
		UPDATE provenance SET due = 0 WHERE stream_id = new.stream_id AND unread AND due IS NULL;
	END;`,

	// The editor's corrections to a document's citation.
	`CREATE TABLE citations (stream_id TEXT PRIMARY KEY, fields BLOB NOT NULL) WITHOUT ROWID;`,

	// The latest verdict on any row of a story decides its box.
	`ALTER TABLE rows ADD COLUMN decided INTEGER NOT NULL DEFAULT 0;
	CREATE INDEX rows_blocked ON rows (entity, domain, lead, level, mark, unwatched) WHERE blocked;`,

	// The rows that each alert channel has announced.
	`CREATE TABLE announced (entity TEXT, stream_id TEXT, channel TEXT, PRIMARY KEY (entity, stream_id, channel)) WITHOUT ROWID;`,

	noveltyStep,
	expiryStep,
	rejudgedStep,
}

// migrate runs the steps that the file lacks in one transaction, so that a failure leaves it as it was.
func (s *Store) migrate(ctx context.Context, versions [][]string) error {
	return s.Update(ctx, func(tx *Tx) error {
		var version int
		if err := tx.tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
			return err
		}
		if version > len(versions) {
			return fmt.Errorf("the file has schema version %d and this program reads up to %d: upgrade citestream", version, len(versions))
		}
		for ; version < len(versions); version++ {
			for _, step := range versions[version] {
				if _, err := tx.tx.Exec(step); err != nil {
					return fmt.Errorf("cannot upgrade the file to schema version %d: %w", version+1, err)
				}
			}
		}
		_, err := tx.tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", version))
		return err
	})
}
