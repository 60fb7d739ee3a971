package cutoff

// The usual mistakes in an evaluation give a plausible low figure and no sign
// of their cause. This file detects them, and words the errors and warnings.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/trec"
)

// ErrNoPositives is wrapped by the error for settings that leave no positive
// judgment to evaluate.
var ErrNoPositives = errors.New("no positive judgment is left to evaluate")

// ErrNoOverlap is wrapped by the error for judgments that share no entity or no
// document with the run.
var ErrNoOverlap = errors.New("the judgments do not fit the run")

// OptionError is an error that another value of an option would avoid. Its
// Option is a field of Settings, as in "cutoff.Settings.Since", or
// "resolver.Resolver" where judgments name documents by ids that were not resolved.
type OptionError = input.OptionError

func settingErrorf(field, value, format string, args ...any) error {
	return input.OptionErrorf("cutoff.Settings."+field, value, format, args...)
}

func unresolvedErrorf(format string, args ...any) error {
	return input.OptionErrorf("resolver.Resolver", "", format, args...)
}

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
		return unresolvedErrorf("the judgments name documents by ids such as %.60q, and a run by stream ids", judgments[0].StreamID)
	}
	if len(rows) == 0 {
		return nil
	}
	if !slices.ContainsFunc(rows, func(row trec.Row) bool { return j.target(row.Entity) != nil }) {
		return fmt.Errorf("%w: they match no entity of it, as they have ids such as %.100q and it has %.100q; use the same ids in both",
			ErrNoOverlap, judgments[0].Entity, rows[0].Entity)
	}
	for _, row := range rows {
		if judged[row.StreamID] {
			return nil
		}
		runSpan.add(row.StreamID)
	}
	return fmt.Errorf("%w: they match no document of it, as they cover %v and it %v; check that both are of the same stream and period",
		ErrNoOverlap, judgedSpan, runSpan)
}

func (j *join) noPositives() error {
	s, entities, most := j.settings, j.coverage.Entities, 0
	for _, t := range j.byKey {
		most = max(most, t.positives)
	}
	var cause error
	switch judged := entities.Evaluated+entities.FewPositives > 0; {
	case entities.NotSelected == len(j.byKey):
		cause = settingErrorf("Only", "", "the selection of entities matches none that is judged")
	case most > 0:
		cause = settingErrorf("RequirePositives", strconv.Itoa(most), "no entity has %d positives, the most being %d", s.RequirePositives, most)
	case judged && s.Positive == trec.Central:
		cause = settingErrorf("Positive", trec.Relevant.String(), "no pair is judged %v or higher", s.Positive)
	case judged:
		cause = fmt.Errorf("no pair is judged %v or higher", s.Positive)
	case j.coverage.Judgments.ShortText > 0:
		cause = settingErrorf("MinTextLength", "0", "the judged texts are shorter than %d", s.MinTextLength)
	default:
		cause = settingErrorf("Since", "", "all judgments are older than the test period")
	}
	return fmt.Errorf("%w: %w", ErrNoPositives, cause)
}

func (r *Result) mistakes(rows []trec.Row) (mistakes []error) {
	warn := func(mistake error) { mistakes = append(mistakes, mistake) }
	if n := r.Coverage.Judgments.NoStreamID; n > 0 {
		warn(unresolvedErrorf("%d of the judgments were left out, as they do not name their document by a stream id", n))
	}
	var run span
	highest := 0
	for _, row := range rows {
		run.add(row.StreamID)
		highest = max(highest, row.Confidence)
	}
	switch count := r.Coverage.Rows; {
	case len(rows) == 0:
		warn(errors.New("the run has no rows, so every positive is a miss"))
	case count.Evaluated == 0 && count.BelowLevel > 0:
		warn(settingErrorf("Positive", trec.Relevant.String(), "%d rows claim a level below %v and are ignored, which leaves none",
			count.BelowLevel, r.Settings.Positive))
	case count.Evaluated == 0:
		warn(fmt.Errorf("no row counts: %d are of entities that are not evaluated, %d are before the test period and %d are unjudged",
			count.OtherEntity, count.Early, count.Unjudged))
	case highest <= 1:
		warn(errors.New("no confidence is above 1: the scale is 1 to 1000 and fractions are dropped, so multiply probabilities by 1000"))
	case highest <= r.Settings.Step:
		warn(settingErrorf("Step", "1", "no confidence is above %d, so every cutoff but 0 rejects all rows", r.Settings.Step))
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
	// A run that starts on time may still miss the first few positives, so warn only about a sizeable share.
	const minEarly, minPercent = 3, 5
	if early >= minEarly && 100*early >= minPercent*positives {
		warn(settingErrorf("Since", run.first.Format(time.DateOnly),
			"%d of the %d positives are older than the run's first row and count as misses", early, positives))
	}
	return mistakes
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
