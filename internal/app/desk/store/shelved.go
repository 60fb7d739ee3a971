package store

import (
	"context"
	"time"
)

// Shelved is a verdict that was set aside, because the run under review lacks its document and entity.
// It is in no box and trains no model, until a later run has that pair again.
type Shelved struct {
	StreamID, Entity string
	// Name is the entity's name, and Title the document's title.
	Name, Title string
	Verdict
	// SetAside is when the verdict was set aside. Verdicts with the same time come from the same run.
	SetAside time.Time
}

const shelvedSetting = "shelved"

// Shelved returns the verdicts that were set aside.
func (s *Store) Shelved(ctx context.Context) (list []Shelved, err error) {
	err = s.Get(ctx, shelvedSetting, &list)
	return list, err
}

// Decided returns the rows that have a level or a mark, in order of time.
func (s *Store) Decided(ctx context.Context) ([]Row, error) {
	return s.rows(ctx, "WHERE level IS NOT NULL OR mark <> '' ORDER BY time, stream_id, entity")
}

// SetAside replaces the list of earlier verdicts, and deletes their rows.
func (tx *Tx) SetAside(list []Shelved) {
	for _, e := range list {
		tx.touch("DELETE FROM rows WHERE stream_id = ? AND entity = ?"+returningGroups, e.StreamID, e.Entity)
	}
	tx.Set(shelvedSetting, list)
}

// Restore puts a verdict that was set aside back on the row for its document and entity.
func (tx *Tx) Restore(e Shelved) {
	tx.touch("UPDATE rows SET "+verdictColumns+" WHERE stream_id = ? AND entity = ?"+returningGroups,
		e.Level, e.HeldOut, e.Mark, e.Decided, e.OnEvent, e.StreamID, e.Entity)
}

// DropUndecidedDocuments deletes the documents of which no row has a verdict.
func (tx *Tx) DropUndecidedDocuments() {
	tx.exec("DELETE FROM documents WHERE stream_id NOT IN (SELECT stream_id FROM rows WHERE level IS NOT NULL OR mark <> '')")
}
