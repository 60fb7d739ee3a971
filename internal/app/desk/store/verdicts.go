package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/citestream/citestream/trec"
)

// Mark says what the editor did with a row. Unlike a level, it is not used for training.
type Mark string

// The marks.
const (
	Unmarked      Mark = ""
	MarkCited     Mark = "cited"
	MarkDismissed Mark = "dismissed"
)

// Verdict is the editor's decision on a row: a level, a mark, or both.
type Verdict struct {
	// Level is nil until the row is judged.
	Level *trec.Level
	// HeldOut means that the row was offered at random, so that it can test a model.
	HeldOut bool
	Mark    Mark
	// Decided is when the verdict was given, or the row was put back, in epoch microseconds. It is 0 for verdicts from database version 1.
	Decided int64
	// OnEvent is false for a verdict from before database version 3. That was given to one story, and Relevant then meant To cite.
	OnEvent bool
}

// Box returns the box in which the verdict puts a story.
func (v Verdict) Box() Box {
	switch {
	case v.Mark != Unmarked:
		return Box(v.Mark)
	case v.Level == nil:
		return ToReview
	case *v.Level == trec.Central, *v.Level == trec.Relevant && !v.OnEvent:
		return Kept
	}
	return Dismissed
}

const verdictColumns = "level = ?, held_out = ?, mark = ?, decided = ?, on_event = ?"

// Overruling returns an actor who need not be told of anything that has been done.
func Overruling(editor EditorID) Actor { return Actor{editor, time.Now().AddDate(1, 0, 0)} }

// DecideAs changes a row's verdict, unless it returns an Objection. The change is on the disk when it returns.
func (s *Store) DecideAs(ctx context.Context, by Actor, id int64, change func(*Verdict)) (before, after Verdict, err error) {
	err = s.onRow(ctx, id, func(tx *Tx, done Activity) error {
		before, _ = tx.verdictOf(id)
		after = before
		if change(&after); after == before {
			return nil
		}
		if err := done.objection(by, id, after); err != nil {
			return err
		}
		tx.touch("UPDATE rows SET "+verdictColumns+" WHERE id = ?"+returningGroups,
			after.Level, after.HeldOut, after.Mark, after.Decided, after.OnEvent, id)
		tx.credit(by.Editor, id, before, after)
		return nil
	})
	return before, after, err
}

func (tx *Tx) verdictOf(id int64) (v Verdict, found bool) {
	tx.each("SELECT level, held_out, mark, decided, on_event FROM rows WHERE id = ?", []any{id}, func(rows *sql.Rows) error {
		found = true
		return rows.Scan(&v.Level, &v.HeldOut, &v.Mark, &v.Decided, &v.OnEvent)
	})
	return v, found
}

// credit records who has changed a row's verdict. An undo goes back to an earlier verdict, which stays its author's.
func (tx *Tx) credit(editor EditorID, id int64, before, after Verdict) {
	const insert = "INSERT INTO verdicts VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO "
	if before.Box() != ToReview {
		tx.exec(insert+"NOTHING", id, before.Decided, Owner, before.Level, before.Mark)
	}
	tx.exec("DELETE FROM verdicts WHERE row = ? AND decided > ? AND editor = ?", id, after.Decided, editor)
	if after.Box() != ToReview || after.Decided > 0 {
		tx.exec(insert+"UPDATE SET editor = ?3, level = ?4, mark = ?5 WHERE level IS NOT ?4 OR mark <> ?5",
			id, after.Decided, editor, after.Level, after.Mark)
	}
}
