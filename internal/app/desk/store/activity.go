package store

import (
	"context"
	"database/sql"
	"slices"
	"time"
)

// ActKind says what an editor did about an event.
type ActKind string

// The kinds of act.
const (
	Decided ActKind = "verdict"
	Claimed ActKind = "claim"
	Noted   ActKind = "note"
)

// Act is something that an editor did about a row, and so about its event.
type Act struct {
	Kind   ActKind
	Row    int64
	Editor EditorID
	// Name is empty unless the editor is an invited one.
	Name string
	// Time is zero for a verdict from database version 1.
	Time time.Time
	// Verdict has the level and the mark of a verdict. Stands means that its row still has it.
	Verdict Verdict
	Stands  bool
	// NoteID and Text are those of a note.
	NoteID int64
	Text   string
}

// Activity is all that was done about an event, in order of time.
type Activity []Act

// eventRows selects the ids of the row ?1 and of those that are listed together with it.
const eventRows = `SELECT ?1 UNION SELECT id ` + underHead + `(SELECT head FROM rows WHERE id = ?1)`

const activityQuery = `WITH event (row) AS MATERIALIZED (` + eventRows + `), acts AS (
		SELECT 'verdict' AS kind, row, editor, v.decided AS time, v.level, v.mark, on_event, v.decided = rows.decided AS stands,
				0 AS note, '' AS text
			FROM event CROSS JOIN verdicts v USING (row) CROSS JOIN rows ON id = row
		UNION ALL SELECT 'verdict', row, 0, decided, level, mark, on_event, 1, 0, '' FROM event CROSS JOIN rows ON id = row
			WHERE (level IS NOT NULL OR mark <> '') AND NOT EXISTS (SELECT 1 FROM verdicts v WHERE v.row = id AND v.decided = rows.decided)
		UNION ALL SELECT 'claim', row, editor, time, NULL, '', 0, 0, 0, '' FROM event CROSS JOIN claims USING (row)
		UNION ALL SELECT 'note', row, editor, time, NULL, '', 0, 0, id, text FROM event CROSS JOIN notes USING (row))
	SELECT acts.*, coalesce((SELECT name FROM editors WHERE id = editor), '') FROM acts ORDER BY time`

func (list *Activity) scan(rows *sql.Rows) error {
	var a Act
	err := rows.Scan(&a.Kind, &a.Row, &a.Editor, microseconds{&a.Time}, &a.Verdict.Level, &a.Verdict.Mark, &a.Verdict.OnEvent, &a.Stands,
		&a.NoteID, &a.Text, &a.Name)
	*list = append(*list, a)
	return err
}

// Activity returns what was done about a row's event.
func (s *Store) Activity(ctx context.Context, row int64) (list Activity, err error) {
	err = s.each(ctx, activityQuery, []any{row}, list.scan)
	return list, err
}

func (tx *Tx) activity(row int64) (list Activity) {
	tx.each(activityQuery, []any{row}, list.scan)
	return list
}

func (list Activity) last(matches func(Act) bool) (Act, bool) {
	for _, act := range slices.Backward(list) {
		if matches(act) {
			return act, true
		}
	}
	return Act{}, false
}

// Verdict returns the latest verdict that stands. Putting a row back counts as one.
func (list Activity) Verdict() (Act, bool) { return list.last(func(a Act) bool { return a.Stands }) }

// Claim returns the claim on the event. One counts only until the event is cited or dismissed.
func (list Activity) Claim() (Act, bool) {
	if act, found := list.Verdict(); found && (act.Verdict.Box() == Cited || act.Verdict.Box() == Dismissed) {
		return Act{}, false
	}
	return list.last(func(a Act) bool { return a.Kind == Claimed })
}

// Actor is an editor who is about to change something.
type Actor struct {
	Editor EditorID
	// Overrules is the time up to which the editor knows what others have done, and means to go against it.
	Overrules time.Time
}

// Objection is the error for a change that goes against another editor's verdict or claim. Nothing was changed.
type Objection struct{ Act }

func (o Objection) Error() string { return "another editor has a " + string(o.Kind) + " on this event" }

// mustHear reports whether an actor is to be told of an act before going against it.
func (by Actor) mustHear(of Act) bool {
	return of.Editor != by.Editor && of.Editor != TheDesk && (by.Overrules.IsZero() || of.Time.After(by.Overrules))
}

// objection returns an Objection if giving a row a verdict would overrule another editor.
func (list Activity) objection(by Actor, row int64, to Verdict) error {
	against, found := list.last(func(a Act) bool {
		was := a.Verdict
		relevelled := a.Row == row && was.Level != nil && (to.Level == nil || *to.Level != *was.Level)
		// Citing what another has chosen to cite is the next step, and no disagreement.
		moved := was.Box() != to.Box() && was.Box() != ToReview && (was.Box() != Kept || to.Box() != Cited)
		return a.Stands && (relevelled || moved) && by.mustHear(a)
	})
	if claim, claimed := list.Claim(); claimed && by.mustHear(claim) && (!found || claim.Time.After(against.Time)) {
		against, found = claim, true
	}
	if found {
		return Objection{against}
	}
	return nil
}

// onRow runs a change to what was done about a row's event. It returns ErrNotFound if there is no such row.
func (s *Store) onRow(ctx context.Context, row int64, change func(*Tx, Activity) error) error {
	return s.Update(ctx, func(tx *Tx) error {
		if _, found := tx.verdictOf(row); !found && tx.err == nil {
			return ErrNotFound
		}
		return change(tx, tx.activity(row))
	})
}

// Claim says that an editor is working on a row's event or, if wanted is false, that nobody is. It may return an Objection.
func (s *Store) Claim(ctx context.Context, by Actor, row int64, wanted bool) error {
	return s.onRow(ctx, row, func(tx *Tx, done Activity) error {
		if claim, claimed := done.Claim(); claimed && by.mustHear(claim) {
			return Objection{claim}
		}
		tx.exec("DELETE FROM claims WHERE row IN ("+eventRows+")", row)
		if wanted {
			tx.exec("INSERT INTO claims VALUES (?, ?, ?)", row, by.Editor, time.Now().UnixMicro())
		}
		return nil
	})
}

// AddNote leaves a note on a row's event.
func (s *Store) AddNote(ctx context.Context, by EditorID, row int64, text string) error {
	return s.onRow(ctx, row, func(tx *Tx, _ Activity) error {
		tx.exec("INSERT INTO notes (row, editor, time, text) VALUES (?, ?, ?, ?)", row, by, time.Now().UnixMicro(), text)
		return nil
	})
}

// DeleteNote deletes a note if it is the editor's own. The owner can delete any.
func (s *Store) DeleteNote(ctx context.Context, by EditorID, note int64) error {
	return s.Update(ctx, func(tx *Tx) error {
		tx.exec("DELETE FROM notes WHERE id = ?1 AND ?2 IN (editor, ?3)", note, by, Owner)
		return nil
	})
}
