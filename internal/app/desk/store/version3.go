package store

// version3 is the current version.
var version3 = []string{
	// For each entity, the digest of the names for which the stored documents were last searched. An
	// upgraded desk has none, so all its entities are searched again.
	`CREATE TABLE searched (entity TEXT PRIMARY KEY, digest TEXT NOT NULL) WITHOUT ROWID;
	DELETE FROM settings WHERE name = 'facts';`,

	// Earlier versions kept a feed's secrets with each of its documents. Store.cleanLinks removes them.
	`INSERT INTO settings SELECT '` + uncleanSetting + `', CAST('true' AS BLOB) FROM documents LIMIT 1;`,

	// The count of changes tells whether an entity was judged again while its judgments were being applied.
	`ALTER TABLE rejudged ADD COLUMN changes INTEGER NOT NULL DEFAULT 1;
	DROP TRIGGER level_changed;
	CREATE TRIGGER level_changed AFTER UPDATE OF level ON rows WHEN old.level IS NOT new.level BEGIN
		INSERT INTO rejudged VALUES (new.entity, 1) ON CONFLICT DO UPDATE SET changes = changes + 1;
	END;`,

	`ALTER TABLE subscriptions ADD COLUMN encoding TEXT NOT NULL DEFAULT '';`,
}
