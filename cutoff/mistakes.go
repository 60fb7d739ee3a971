package cutoff

// The usual mistakes in an evaluation give a plausible low figure and no sign
// of their cause. This file names them.

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/citestream/citestream/trec"
)

// ErrNoPositives is wrapped by the error for settings that leave no positive
// judgment to evaluate.
var ErrNoPositives = errors.New("no positive judgment is left to evaluate")

func (j *join) checkOverlap(rows []trec.Row, judgments []trec.Judgment) error {
	if len(judgments) == 0 {
		return fmt.Errorf("%w: there are no judgments", ErrNoPositives)
	}
	judged := make(map[string]bool, len(judgments))
	var judgedSpan, runSpan span
	for _, judgment := range judgments {
		judged[judgment.StreamID] = true
		judgedSpan.add(judgment.StreamID)
	}
	if !judgedSpan.known {
		return fmt.Errorf("the judgments name documents by ids such as %.60q, and a run by stream ids: give the documents that have those ids with --docs", judgments[0].StreamID)
	}
	if len(rows) == 0 {
		return nil
	}
	if !slices.ContainsFunc(rows, func(row trec.Row) bool { return j.target(row.Entity) != nil }) {
		return fmt.Errorf("the judgments match no entity of the run: they have ids such as %.100q, and the run has %.100q; use the same ids in both", judgments[0].Entity, rows[0].Entity)
	}
	for _, row := range rows {
		if judged[row.StreamID] {
			return nil
		}
		runSpan.add(row.StreamID)
	}
	return fmt.Errorf("the judgments match no document of the run: they cover %v, and the run %v; check that both are of the same stream and period", judgedSpan, runSpan)
}

func (j *join) noPositives() error {
	s, entities, most := j.settings, j.coverage.Entities, 0
	for _, t := range j.byKey {
		most = max(most, t.positives)
	}
	var cause string
	switch {
	case entities.NotSelected == len(j.byKey):
		cause = "the flags that select entities match none that is judged; check their values and the ids"
	case most > 0:
		cause = fmt.Sprintf("no entity has %d positives, the most being %d; lower --require-positives", s.RequirePositives, most)
	case entities.Evaluated+entities.FewPositives > 0:
		cause = fmt.Sprintf("no pair is judged %v or higher", s.Positive)
		if s.Positive == trec.Central {
			cause += "; --include-useful makes relevant pairs positives too"
		}
	case j.coverage.Judgments.ShortText > 0:
		cause = fmt.Sprintf("the judged texts are shorter than %d; lower --min-len-clean-visible", s.MinTextLength)
	default:
		cause = "all judgments are older than the test period; start it earlier"
	}
	return fmt.Errorf("%w: %s", ErrNoPositives, cause)
}

func (r *Result) warnings(rows []trec.Row) (warnings []string) {
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	if n := r.Coverage.Judgments.NoStreamID; n > 0 {
		warn("%d of the judgments were left out: they name a document by neither a stream id nor the id of a document given with --docs", n)
	}
	var run span
	highest := 0
	for _, row := range rows {
		run.add(row.StreamID)
		highest = max(highest, row.Confidence)
	}
	switch count := r.Coverage.Rows; {
	case len(rows) == 0:
		warn("the run has no rows, so every positive is a miss")
	case count.Evaluated == 0 && count.BelowLevel > 0:
		warn("%d rows claim a level below %v and are ignored, which leaves none; a central+relevant run needs --include-useful", count.BelowLevel, r.Settings.Positive)
	case count.Evaluated == 0:
		warn("no row counts: %d are of entities that are not evaluated, %d are before the test period and %d are unjudged", count.OtherEntity, count.Early, count.Unjudged)
	case highest <= 1:
		warn("no confidence is above 1: the scale is 1 to 1000 and fractions are dropped, so multiply probabilities by 1000")
	}

	early, positives := 0, 0
	for _, e := range r.Entities {
		positives += e.Positives
		for _, pair := range e.Pairs[len(e.hits)-1:] {
			if when, _ := trec.StreamTime(pair.StreamID); run.known && when.Before(run.first) {
				early++
			}
		}
	}
	// A run that starts on time may still miss the first few positives.
	if early > 2 && early*20 >= positives {
		warn("%d of the %d positives are older than the run's first row and count as misses; if they are the training period, add --since %s",
			early, positives, run.first.Format(time.DateOnly))
	}
	return warnings
}

// span is the period that some stream ids cover.
type span struct {
	first, last time.Time
	known       bool
}

func (s *span) add(streamID string) {
	when, ok := trec.StreamTime(streamID)
	if !ok {
		return
	}
	if !s.known || when.Before(s.first) {
		s.first = when
	}
	if !s.known || when.After(s.last) {
		s.last = when
	}
	s.known = true
}

func (s span) String() string {
	return s.first.Format(time.DateOnly) + " to " + s.last.Format(time.DateOnly)
}
