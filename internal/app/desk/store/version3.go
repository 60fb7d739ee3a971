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
	eventsStep,

	// A row that a search of the stored documents made is no news for an alert. An alert lists a document once, whatever it names.
	`ALTER TABLE rows ADD COLUMN backlog INTEGER NOT NULL DEFAULT 0;
	CREATE INDEX announced_document ON announced (stream_id);`,

	// The transformer's reading of a row, as vital.Recall gives it. The index of arrivals is smaller, and grows only at its end.
	`ALTER TABLE rows ADD COLUMN reading BLOB;
	DROP INDEX documents_arrived;
	CREATE INDEX documents_arrived ON documents (arrived);`,

	teamStep,
	seenStep,
	editStep,
	quickPagesStep,
}

// isListed is the condition of the lists' indexes, which a query must repeat. They leave out the hidden rows, so that a new row
// enters them once, after it has been scored and arranged.
const isListed = "box <> 'hidden'"

// underHead starts a query for the rows under a head, whose id follows.
const underHead = "FROM rows INDEXED BY rows_head WHERE head > 0 AND head = "

// eventsStep lets rows be listed by event. The box is no longer generated, since it now depends on
// other rows; arrange.go sets it, with the head. The day is the start of the publisher's day, taken as a day in UTC.
const eventsStep = `
ALTER TABLE rows ADD COLUMN kind TEXT NOT NULL DEFAULT '';
ALTER TABLE rows ADD COLUMN event TEXT NOT NULL DEFAULT '';
ALTER TABLE rows ADD COLUMN lasting INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rows ADD COLUMN identity INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rows ADD COLUMN sank INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rows ADD COLUMN on_event INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rows ADD COLUMN head INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rows ADD COLUMN day INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rows ADD COLUMN placed TEXT NOT NULL DEFAULT 'hidden';

DROP TRIGGER tally_insert;
DROP TRIGGER tally_delete;
DROP TRIGGER tally_update;
DROP INDEX rows_central;
DROP INDEX rows_relevant;
DROP INDEX rows_time;
DROP INDEX rows_uncertain;
DROP INDEX rows_lot;
DROP INDEX rows_entity;
DROP INDEX rows_novelty;
UPDATE rows SET placed = box,
	head = coalesce((SELECT id FROM rows o WHERE o.entity = rows.entity AND o.story = rows.story AND o.box <> 'hidden'), 0),
	day = coalesce((SELECT unixepoch(CAST(record AS TEXT) ->> '$.day') FROM provenance p WHERE p.stream_id = rows.stream_id),
		unixepoch(time, 'unixepoch', 'start of day'));
ALTER TABLE rows DROP COLUMN box;
ALTER TABLE rows RENAME COLUMN placed TO box;

CREATE INDEX rows_central ON rows (box, central, id, day, recommended, head) WHERE ` + isListed + `;
CREATE INDEX rows_relevant ON rows (box, relevant, id, day, recommended, head) WHERE ` + isListed + `;
CREATE INDEX rows_time ON rows (box, time, id, day, central, recommended, head) WHERE ` + isListed + `;
CREATE INDEX rows_novelty ON rows (box, novelty, id, day) WHERE ` + isListed + `;
CREATE INDEX rows_recommended ON rows (box, central, id, day, entity, relevant, time, recommended, head) WHERE recommended AND head = id;
CREATE INDEX rows_newest ON rows (id) WHERE box = 'open' AND recommended AND head = id;
CREATE INDEX rows_uncertain ON rows (uncertainty) WHERE box = 'open';
CREATE INDEX rows_lot ON rows (lot) WHERE box = 'open';
CREATE INDEX rows_entity ON rows (entity, box, central, relevant, time, day, recommended, head) WHERE ` + isListed + `;
CREATE INDEX rows_by_id ON rows (entity, id);
CREATE INDEX rows_sank ON rows (entity, sank) WHERE sank > 0;

ALTER TABLE tallies ADD COLUMN events INTEGER NOT NULL DEFAULT 0;
UPDATE tallies SET events = stories;
DELETE FROM tallies WHERE box = 'hidden';
CREATE TRIGGER tally_delete AFTER DELETE ON rows WHEN old.box <> 'hidden' BEGIN ` + untally + ` END;
CREATE TRIGGER tally_update AFTER UPDATE OF box, head, recommended ON rows
WHEN old.box <> new.box OR old.recommended <> new.recommended OR (old.head = old.id) <> (new.head = new.id) BEGIN ` + untally + `
	INSERT INTO tallies SELECT new.entity, new.box, 1, new.recommended AND new.head = new.id, new.head = new.id WHERE new.box <> 'hidden'
	ON CONFLICT DO UPDATE SET stories = stories + 1, recommended = recommended + excluded.recommended, events = events + excluded.events;
END;`

// isCounted is the condition for a row that an entity's timeline counts, and isHidden for a story that a blocked domain hides.
const (
	isCounted = "(NOT blocked OR level IS NOT NULL OR mark <> '')"
	isHidden  = "blocked AND lead AND level IS NULL AND mark = '' AND NOT unwatched"
)

// quickPagesStep lets pages count an entity's days, and an event's hundreds of reports and their sources, in an index alone.
// A row's novelty is now outdated only if its score has really changed.
const quickPagesStep = `
CREATE INDEX rows_head ON rows (head, blocked, story, central) WHERE head > 0;
CREATE INDEX rows_event ON rows (entity, event, blocked, level, time, story, domain, agency, standing, caution, kind) WHERE kind <> '';
CREATE INDEX rows_days ON rows (entity, day, recommended) WHERE ` + isCounted + `;
DROP INDEX rows_blocked;
CREATE INDEX rows_blocked ON rows (domain, entity) WHERE ` + isHidden + `;
DROP INDEX rows_judged;
CREATE INDEX rows_judged ON rows (entity, level, held_out) WHERE level IS NOT NULL;
DROP TRIGGER row_changed;
CREATE TRIGGER row_changed AFTER UPDATE OF central, recommended ON rows
WHEN (new.recommended OR new.novelty > 0) AND (new.central <> old.central OR new.recommended <> old.recommended) BEGIN
	UPDATE rows SET changes = changes + 1 WHERE id = new.id;
END;`

// untally takes a row's old state out of the tallies, whose recommended column now counts events.
const untally = `UPDATE tallies SET stories = stories - 1, events = events - (old.head = old.id),
	recommended = recommended - (old.recommended AND old.head = old.id) WHERE entity = old.entity AND box = old.box;`
