package store

// teamStep adds the project's editors, and what each has done. Times are epoch microseconds. The owner is in no table.
//
// The table verdicts says who gave each of a row's verdicts, the overruled ones too. A verdict that it lacks is the owner's.
const teamStep = `
CREATE TABLE editors (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	name    TEXT NOT NULL,
	invited INTEGER NOT NULL,
	digest  TEXT NOT NULL,
	revoked INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE verdicts (
	row     INTEGER NOT NULL REFERENCES rows ON DELETE CASCADE,
	decided INTEGER NOT NULL,
	editor  INTEGER NOT NULL,
	level   INTEGER,
	mark    TEXT NOT NULL,
	PRIMARY KEY (row, decided)
) WITHOUT ROWID;
CREATE TABLE claims (row INTEGER PRIMARY KEY REFERENCES rows ON DELETE CASCADE, editor INTEGER NOT NULL, time INTEGER NOT NULL);
CREATE TABLE notes (
	id     INTEGER PRIMARY KEY AUTOINCREMENT,
	row    INTEGER NOT NULL REFERENCES rows ON DELETE CASCADE,
	editor INTEGER NOT NULL,
	time   INTEGER NOT NULL,
	text   TEXT NOT NULL
);
CREATE INDEX notes_row ON notes (row);` + retalliedStep
