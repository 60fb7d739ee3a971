package store

// version1 makes the first released schema, and never changes.
// Times are epoch seconds.
const version1 = `
CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE entities (id TEXT PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE histories (entity TEXT PRIMARY KEY, history BLOB NOT NULL);
CREATE TABLE feeds (address TEXT PRIMARY KEY, state BLOB NOT NULL);
CREATE TABLE blocked (domain TEXT PRIMARY KEY) WITHOUT ROWID;

-- Hashes of all that was ever taken in. They outlive the documents, because a
-- feed may list an item for years.
CREATE TABLE seen (key BLOB PRIMARY KEY, owner BLOB NOT NULL) WITHOUT ROWID;

CREATE TABLE documents (
	stream_id TEXT NOT NULL UNIQUE,
	time      INTEGER NOT NULL,
	arrived   INTEGER NOT NULL,
	undated   INTEGER NOT NULL,
	body      BLOB NOT NULL
);
CREATE INDEX documents_time ON documents (time, stream_id);
CREATE INDEX documents_arrived ON documents (arrived, stream_id);

-- A row is a document that names an entity, with the curator's verdict on it.
-- It is narrow, so that lists scan little. One row of each story is its lead.
CREATE TABLE rows (
	id          INTEGER PRIMARY KEY AUTOINCREMENT,
	stream_id   TEXT NOT NULL,
	entity      TEXT NOT NULL,
	story       TEXT NOT NULL,
	time        INTEGER NOT NULL,
	arrived     INTEGER NOT NULL DEFAULT (unixepoch()),
	domain      TEXT NOT NULL,
	central     INTEGER NOT NULL,
	relevant    INTEGER NOT NULL,
	recommended INTEGER NOT NULL,
	uncertainty REAL NOT NULL,
	scored_by   TEXT NOT NULL,
	lot         INTEGER NOT NULL DEFAULT (random()),
	lead        INTEGER NOT NULL DEFAULT 1,
	blocked     INTEGER NOT NULL DEFAULT 0,
	unwatched   INTEGER NOT NULL DEFAULT 0,
	level       INTEGER CHECK (level BETWEEN -1 AND 2),
	held_out    INTEGER NOT NULL DEFAULT 0,
	mark        TEXT NOT NULL DEFAULT '' CHECK (mark IN ('', 'cited', 'dismissed')),
	box         TEXT GENERATED ALWAYS AS (CASE
		WHEN unwatched OR NOT lead THEN 'hidden'
		WHEN mark <> '' THEN mark
		WHEN level >= 1 THEN 'kept'
		WHEN level < 1 THEN 'dismissed'
		WHEN blocked THEN 'hidden'
		ELSE 'open' END) STORED,
	UNIQUE (stream_id, entity)
);
CREATE INDEX rows_central ON rows (box, central, id, time);
CREATE INDEX rows_relevant ON rows (box, relevant, id, time);
CREATE INDEX rows_time ON rows (box, time, id, central);
CREATE INDEX rows_uncertain ON rows (uncertainty) WHERE box = 'open';
CREATE INDEX rows_lot ON rows (lot) WHERE box = 'open';
CREATE INDEX rows_entity ON rows (entity, box, central, relevant, time);
CREATE INDEX rows_story ON rows (entity, story);
CREATE INDEX rows_judged ON rows (level, held_out) WHERE level IS NOT NULL;

CREATE TABLE details (
	id          INTEGER PRIMARY KEY REFERENCES rows ON DELETE CASCADE,
	card        BLOB NOT NULL,
	observation BLOB
);

-- Every page shows these counts, and must not scan the rows for them.
CREATE TABLE tallies (
	entity TEXT, box TEXT, stories INTEGER NOT NULL, recommended INTEGER NOT NULL,
	PRIMARY KEY (box, entity)
) WITHOUT ROWID;
CREATE TRIGGER tally_insert AFTER INSERT ON rows BEGIN
	INSERT INTO tallies VALUES (new.entity, new.box, 1, new.recommended)
	ON CONFLICT DO UPDATE SET stories = stories + 1, recommended = recommended + new.recommended;
END;
CREATE TRIGGER tally_delete AFTER DELETE ON rows BEGIN
	UPDATE tallies SET stories = stories - 1, recommended = recommended - old.recommended WHERE entity = old.entity AND box = old.box;
END;
CREATE TRIGGER tally_update AFTER UPDATE ON rows WHEN old.box <> new.box OR old.recommended <> new.recommended BEGIN
	UPDATE tallies SET stories = stories - 1, recommended = recommended - old.recommended WHERE entity = old.entity AND box = old.box;
	INSERT INTO tallies VALUES (new.entity, new.box, 1, new.recommended)
	ON CONFLICT DO UPDATE SET stories = stories + 1, recommended = recommended + new.recommended;
END;
`
