package store

import (
	"context"
	"database/sql"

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

// Decide changes a row's verdict. The change is on the disk when it returns.
func (s *Store) Decide(ctx context.Context, id int64, change func(*Verdict)) (before, after Verdict, err error) {
	err = s.Update(ctx, func(tx *Tx) error {
		found := false
		tx.each("SELECT level, held_out, mark, decided, on_event FROM rows WHERE id = ?", []any{id}, func(rows *sql.Rows) error {
			found = true
			return rows.Scan(&before.Level, &before.HeldOut, &before.Mark, &before.Decided, &before.OnEvent)
		})
		if !found && tx.err == nil {
			return ErrNotFound
		}
		after = before
		change(&after)
		tx.touch("UPDATE rows SET "+verdictColumns+" WHERE id = ?"+returningGroups,
			after.Level, after.HeldOut, after.Mark, after.Decided, after.OnEvent, id)
		return nil
	})
	return before, after, err
}
