package store

// editStep adds the standing of each row's source, and the events that an edit has closed.
//
// A row is recommended if it is above the cutoff and its source is not barred. Store.restoreRatings rates the rows of an upgraded file.
// The table edited keeps an entity's record from before its article changed, until its events have been compared with that change.
// A trigger fills it, so that a crash cannot lose an edit.
const editStep = `
ALTER TABLE rows ADD COLUMN standing TEXT NOT NULL DEFAULT '';
ALTER TABLE rows ADD COLUMN caution TEXT NOT NULL DEFAULT '';
ALTER TABLE rows ADD COLUMN agency TEXT NOT NULL DEFAULT '';
ALTER TABLE rows ADD COLUMN above_cutoff INTEGER NOT NULL DEFAULT 0;
UPDATE rows SET above_cutoff = 1 WHERE recommended;

CREATE TABLE closings (row INTEGER PRIMARY KEY REFERENCES rows ON DELETE CASCADE, decided INTEGER NOT NULL, record BLOB NOT NULL);
CREATE TABLE edited (entity TEXT PRIMARY KEY, record BLOB NOT NULL);
CREATE TRIGGER article_edited BEFORE INSERT ON entities
WHEN EXISTS (SELECT 1 FROM tallies WHERE box IN ('open', 'kept', 'cited') AND entity = new.id AND stories > 0)
	AND NOT EXISTS (SELECT 1 FROM edited WHERE entity = new.id) BEGIN
	INSERT INTO edited SELECT id, record FROM entities
	WHERE id = new.id AND CAST(record AS TEXT) ->> '$.article.Title' IS NOT NULL
		AND CAST(record AS TEXT) ->> '$.article.Revision' IS NOT CAST(new.record AS TEXT) ->> '$.article.Revision';
END;`
