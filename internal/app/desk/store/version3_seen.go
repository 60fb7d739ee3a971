package store

// seenStep lets the keys of items that no source lists any more be forgotten; listings.go has the rule. The column "needed" is a day
// since the epoch. Earlier versions did not record what a source lists, so their keys have no day, and stay.
const seenStep = `
ALTER TABLE seen ADD COLUMN needed INTEGER;
CREATE TABLE listings (source BLOB, file TEXT, version TEXT NOT NULL, keys BLOB NOT NULL, PRIMARY KEY (source, file));`
