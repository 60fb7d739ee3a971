package store

// version2 is released, and never changes.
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

// noveltyStep is a step of version 2. The novelty column is a sort key for what a row adds to its
// article. The changes column counts the updates to a row since its novelty was computed.
const noveltyStep = `
ALTER TABLE rows ADD COLUMN novelty INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rows ADD COLUMN changes INTEGER NOT NULL DEFAULT 1;
CREATE INDEX rows_novelty ON rows (box, novelty, id, time);
CREATE INDEX rows_uncompared ON rows (entity) WHERE changes > 0 AND (recommended OR novelty > 0);
CREATE TRIGGER row_changed AFTER UPDATE OF central, recommended, scored_by ON rows WHEN new.recommended OR new.novelty > 0 BEGIN
	UPDATE rows SET changes = changes + 1 WHERE id = new.id;
END;`

// expiryStep is a step of version 2. Only a new database, which is still at version 0, gets the
// default of 180 days: an upgrade must not delete rows that the user expects to keep.
const expiryStep = `
INSERT INTO settings SELECT '` + ExpirySetting + `', CAST('180' AS BLOB) FROM pragma_user_version WHERE user_version = 0;
CREATE INDEX rows_arrived ON rows (arrived) WHERE level IS NULL AND mark = '';`

// rejudgedStep is a step of version 2. Its table lists the entities whose judgments have changed since
// their rows were scored. A trigger fills the table, so that a crash cannot lose a change.
const rejudgedStep = `CREATE TABLE rejudged (entity TEXT PRIMARY KEY) WITHOUT ROWID;
	INSERT INTO rejudged SELECT DISTINCT entity FROM rows WHERE level IS NOT NULL;
	CREATE TRIGGER level_changed AFTER UPDATE OF level ON rows WHEN old.level IS NOT new.level BEGIN
		INSERT OR IGNORE INTO rejudged VALUES (new.entity);
	END;`
