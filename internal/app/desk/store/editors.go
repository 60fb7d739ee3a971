package store

import (
	"context"
	"database/sql"
	"time"
)

// EditorID says who has done something at the desk. The ids of invited editors are positive.
type EditorID int64

const (
	// Owner is whoever has the desk's own token.
	Owner EditorID = 0
	// TheDesk is the desk itself, as when it closes an event that the article has come to cite.
	TheDesk EditorID = -1
)

// Editor is someone whom the owner has invited. A revoked one is kept, because verdicts and notes bear the name.
type Editor struct {
	ID      EditorID
	Name    string
	Invited time.Time
	// Digest recognises the editor's link, which cannot be recovered from it. It is empty if the editor has no link.
	Digest  string
	Revoked bool
}

// Editors returns all editors in the order of their first invitations.
func (s *Store) Editors(ctx context.Context) (list []Editor, err error) {
	err = s.each(ctx, "SELECT id, name, invited, digest, revoked FROM editors ORDER BY id", nil, func(rows *sql.Rows) error {
		var e Editor
		err := rows.Scan(&e.ID, &e.Name, microseconds{&e.Invited}, &e.Digest, &e.Revoked)
		list = append(list, e)
		return err
	})
	return list, err
}

// Invite gives the editor of that name a link in place of any earlier one, and adds the editor if there is none.
func (tx *Tx) Invite(name, digest string) {
	now := time.Now().UnixMicro()
	tx.exec("INSERT INTO editors (name, invited, digest) SELECT ?1, 0, '' WHERE NOT EXISTS (SELECT 1 FROM editors WHERE name = ?1)", name)
	tx.exec("UPDATE editors SET invited = ?, digest = ?, revoked = 0 WHERE name = ?", now, digest, name)
}

// Revoke takes away an editor's link and claims.
func (tx *Tx) Revoke(id EditorID) {
	tx.exec("UPDATE editors SET digest = '', revoked = 1 WHERE id = ?", id)
	tx.exec("DELETE FROM claims WHERE editor = ?", id)
}

// microseconds scans epoch microseconds into a time. It leaves the time zero for 0.
type microseconds struct{ into *time.Time }

func (m microseconds) Scan(column any) error {
	if value, ok := column.(int64); ok && value != 0 {
		*m.into = time.UnixMicro(value).UTC()
	}
	return nil
}
