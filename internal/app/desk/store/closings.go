package store

// This file keeps the events that an edit to their article has closed.

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"
)

// Closing tells of the edit that closed an event.
type Closing struct {
	// Sentence is the article's that tells the event. It is empty if the article cites one of its reports.
	Sentence string `json:"sentence,omitempty"`
	// Revision has the change. If Since is set, any revision after that one and up to Revision may have made it.
	Revision int64  `json:"revision"`
	Since    int64  `json:"since,omitempty"`
	User     string `json:"user,omitempty"`
	// OnArrival means that Revision already cited the story when the desk came to score it. Which edit did that is not known.
	OnArrival bool `json:"on_arrival,omitempty"`
	// Before is the verdict that the closing replaced.
	Before Verdict `json:"before"`
}

// revertTime is how long a closed event's article is watched for the edit to be undone.
const revertTime = 7 * 24 * time.Hour

// standingClosings joins the closings to their rows, unless an editor has given another verdict since.
const standingClosings = "closings c CROSS JOIN rows r ON r.id = c.row AND r.decided = c.decided AND r.mark = 'cited'"

// Awaited returns the entities that an edit matters to: those with events that are recommended, are to be cited, or have just closed.
func (s *Store) Awaited(ctx context.Context) ([]string, error) {
	return collect[string](ctx, s, `SELECT entity FROM tallies WHERE box = 'open' AND recommended > 0 OR box = 'kept' AND events > 0
		UNION SELECT entity FROM `+standingClosings+` WHERE c.decided > ?`, time.Now().Add(-revertTime).UnixMicro())
}

// NextEdited returns the earlier record of an entity whose article has changed, if there is one. Settle takes it off the list.
func (s *Store) NextEdited(ctx context.Context) (before *Entity, err error) {
	err = s.each(ctx, "SELECT record FROM edited LIMIT 1", nil, func(rows *sql.Rows) error { return rows.Scan(decoded{&before}) })
	return before, err
}

// Unsettled returns the latest reports of an entity's events that are to review or to cite.
func (s *Store) Unsettled(ctx context.Context, entity string, limit int) ([]Row, error) {
	return s.rows(ctx, `WHERE id IN (SELECT id FROM rows INDEXED BY rows_head WHERE head > 0 AND head IN (
		SELECT id FROM rows INDEXED BY rows_entity WHERE entity = ? AND box IN ('open', 'kept') AND `+isListed+` AND head = id)
		ORDER BY id DESC LIMIT ?) ORDER BY id`, entity, limit)
}

// JustClosed returns an entity's rows that an edit has closed, for as long as that edit is watched.
func (s *Store) JustClosed(ctx context.Context, entity string) ([]Row, error) {
	return s.rows(ctx, "WHERE id IN (SELECT row FROM "+standingClosings+" WHERE entity = ? AND c.decided > ?)",
		entity, time.Now().Add(-revertTime).UnixMicro())
}

// Closing returns the edit that closed a row's event, or nil.
func (s *Store) Closing(ctx context.Context, row Row) (closing *Closing, err error) {
	if row.Placed != Cited {
		return nil, nil
	}
	err = s.each(ctx, `SELECT c.record FROM rows r INDEXED BY rows_head CROSS JOIN closings c ON r.id = c.row AND r.decided = c.decided
		WHERE r.head > 0 AND r.head = ? ORDER BY c.decided DESC LIMIT 1`, []any{row.Head},
		func(rows *sql.Rows) error { return rows.Scan(decoded{&closing}) })
	return closing, err
}

// Close marks a row as cited in the desk's name, unless its verdict has changed since it was read.
func (tx *Tx) Close(row Row, closing Closing) {
	before, found := tx.verdictOf(row.ID)
	if !found || before.Decided != row.Decided {
		return
	}
	after := before
	after.Mark, after.Decided, after.OnEvent, closing.Before = MarkCited, time.Now().UnixMicro(), true, before
	tx.decideForDesk(row.ID, before, after)
	tx.exec("REPLACE INTO closings VALUES (?, ?, ?)", row.ID, after.Decided, tx.encode(closing))
}

// CloseOnArrival closes rows that have just been scored, and that the given revisions of their articles cite. As after an edit, a
// row is closed only if its event is to review or to cite. One that an editor has acted on is left alone.
func (tx *Tx) CloseOnArrival(revisions map[int64]int64) {
	if len(revisions) > 0 {
		tx.arrangeTouched()
	}
	for _, id := range slices.Sorted(maps.Keys(revisions)) {
		var unsettled bool
		tx.each(`SELECT 1 FROM rows r CROSS JOIN rows h ON h.id = r.head
			WHERE r.id = ? AND r.level IS NULL AND r.mark = '' AND r.decided = 0 AND h.box IN ('open', 'kept')`, []any{id},
			func(rows *sql.Rows) error { return rows.Scan(&unsettled) })
		if unsettled {
			tx.Close(Row{ID: id}, Closing{Revision: revisions[id], OnArrival: true})
		}
	}
}

// Reopen takes back a closing, unless the row has had another verdict since.
func (tx *Tx) Reopen(id int64) {
	var closing *Closing
	tx.each("SELECT c.record FROM "+standingClosings+" WHERE c.row = ?", []any{id},
		func(rows *sql.Rows) error { return rows.Scan(decoded{&closing}) })
	if closing != nil {
		closed, _ := tx.verdictOf(id)
		tx.decideForDesk(id, closed, closing.Before)
		tx.exec("DELETE FROM closings WHERE row = ?", id)
	}
}

func (tx *Tx) decideForDesk(id int64, before, after Verdict) {
	tx.touch("UPDATE rows SET mark = ?, decided = ?, on_event = ? WHERE id = ?"+returningGroups, after.Mark, after.Decided, after.OnEvent, id)
	tx.credit(TheDesk, id, before, after)
}

// Settle records that an entity's events have been compared with the revision in a record. If the article has changed again
// meanwhile, the entity stays on the list of NextEdited.
func (tx *Tx) Settle(compared Entity) {
	tx.exec("DELETE FROM edited WHERE entity = ?", compared.Given.ID)
	if compared.Article != nil {
		tx.exec("INSERT INTO edited SELECT id, ? FROM entities WHERE id = ? AND CAST(record AS TEXT) ->> '$.article.Revision' <> ?",
			tx.encode(compared), compared.Given.ID, compared.Article.Revision)
	}
}
