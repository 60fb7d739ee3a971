package store

import "context"

// Searched returns, for each entity, the digest of the names for which the stored documents were last searched.
func (s *Store) Searched(ctx context.Context) (map[string]string, error) {
	return collectMap[string](ctx, s, "SELECT entity, digest FROM searched")
}

// SetSearched records an entity's digest. An empty one means that the documents are to be searched again.
func (tx *Tx) SetSearched(entity, digest string) {
	tx.exec("REPLACE INTO searched VALUES (?, ?)", entity, digest)
}

// UndecidedRows returns the ids of an entity's rows that have no verdict, by stream id.
func (s *Store) UndecidedRows(ctx context.Context, entity string) (map[string]int64, error) {
	return collectMap[int64](ctx, s, "SELECT stream_id, id FROM rows WHERE entity = ? AND level IS NULL AND mark = ''", entity)
}

// DropRow deletes a row, unless it has a verdict.
func (tx *Tx) DropRow(id int64) {
	tx.touch("DELETE FROM rows WHERE id = ? AND level IS NULL AND mark = ''"+returningGroups, id)
}
