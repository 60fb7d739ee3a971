package filter

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/internal/entityid"
	"github.com/citestream/citestream/trec"
)

// Training counts what a model learned from.
type Training struct {
	// Judged counts the training period's judged pairs of watched entities.
	Judged int `json:"judged"`
	// Rows counts the judged pairs that had a candidate, which are the training rows. Positives counts the
	// rows of the positive class.
	Rows      int `json:"rows"`
	Positives int `json:"positives"`
	// Disputed counts the rows whose judgments disagree about the level. They are left out of preference
	// pairs.
	Disputed int `json:"disputed"`
	// MissedPositives counts the positive judged pairs that had no candidate, because the document was not
	// read or has none of the entity's names.
	MissedPositives int `json:"missed_positives"`
	// Unjudged counts the candidates that served as unlabelled rows.
	Unjudged int `json:"unjudged,omitempty"`
}

type pairKey struct{ streamID, entity string }

// levelRange is the lowest and the highest level among the judgments of one document and entity.
type levelRange struct{ lowest, highest trec.Level }

// trainingRows are the candidates that a model learns from, in the order of Compare.
type trainingRows struct {
	examples     []features.Example
	observations []*Observation
	disputed     []bool
	// missed holds the levels of the judged pairs that had no candidate.
	missed []trec.Level
}

func (w *Watchlist) trainingRows(observations []Observation, judgments []trec.Judgment, opts TrainOptions) (*trainingRows, error) {
	levels, err := w.judgedLevels(judgments, opts.Until)
	if err != nil {
		return nil, err
	}
	level := func(v levelRange) trec.Level {
		if opts.AnyUp {
			return v.highest
		}
		return v.lowest
	}
	var chosen []*Observation
	var unjudged []Observation
	for i := range observations {
		o := &observations[i]
		switch _, judged := levels[pairKey{o.StreamID, o.Entity}]; {
		case !w.InTraining(o.Entity, o.Time, opts.Until):
		case judged:
			chosen = append(chosen, o)
		case opts.Learner == SelfTrainingSVM:
			unjudged = append(unjudged, *o)
		}
	}
	unjudged = SampleUnjudged(unjudged)
	for i := range unjudged {
		chosen = append(chosen, &unjudged[i])
	}
	slices.SortStableFunc(chosen, func(a, b *Observation) int { return Compare(&a.Candidate, &b.Candidate) })
	rows, taken := &trainingRows{}, map[pairKey]bool{}
	for _, o := range chosen {
		if key := (pairKey{o.StreamID, o.Entity}); !taken[key] {
			v, judged := levels[key]
			taken[key] = true
			delete(levels, key)
			rows.examples = append(rows.examples, features.Example{Pair: w.pair(o), StreamID: o.StreamID, Level: level(v), Unjudged: !judged})
			rows.observations = append(rows.observations, o)
			rows.disputed = append(rows.disputed, v.lowest != v.highest)
		}
	}
	for _, v := range levels {
		rows.missed = append(rows.missed, level(v))
	}
	if rows.count(Central).Rows == 0 {
		return nil, fmt.Errorf("none of the %d judged pairs of the training period matches a document that names its entity: "+
			"check that the judgments are of these documents", len(rows.missed))
	}
	return rows, nil
}

// InTraining reports whether a time is in an entity's training period. If neither until nor the entity gives
// an end, every time is.
func (w *Watchlist) InTraining(entity string, at, until time.Time) bool {
	end := w.TrainUntil(entity, until)
	return end.IsZero() || at.Before(end)
}

// CheckJudgments returns an error if no judgment concerns a watched entity within the training period. It
// reads no document, so a command can fail early.
func (w *Watchlist) CheckJudgments(judgments []trec.Judgment, until time.Time) error {
	_, err := w.judgedLevels(judgments, until)
	return err
}

// judgedLevels returns the range of levels of each judged pair that has a watched entity and is in the
// training period.
func (w *Watchlist) judgedLevels(judgments []trec.Judgment, until time.Time) (map[pairKey]levelRange, error) {
	if len(judgments) == 0 {
		return nil, errors.New("there are no judgments to learn from")
	}
	judgments = slices.Clone(judgments)
	entityid.Respell(judgments, w.IDs())
	levels := map[pairKey]levelRange{}
	var earliest time.Time // the earliest judgment after the training period, for the error message
	for _, j := range judgments {
		if _, watched := w.position(j.Entity); !watched {
			continue
		}
		if at, ok := trec.StreamTime(j.StreamID); ok && !w.InTraining(j.Entity, at, until) {
			if earliest.IsZero() || at.Before(earliest) {
				earliest = at
			}
			continue
		}
		key := pairKey{j.StreamID, j.Entity}
		v, seen := levels[key]
		if !seen {
			v = levelRange{j.Level, j.Level}
		}
		levels[key] = levelRange{min(v.lowest, j.Level), max(v.highest, j.Level)}
	}
	switch {
	case len(levels) > 0:
		return levels, nil
	case earliest.IsZero():
		return nil, fmt.Errorf("no judgment is of a watched entity: the judgments have ids like %q, and the entities like %q; "+
			"give both the same ids", judgments[0].Entity, w.ids[:min(len(w.ids), 1)])
	}
	return nil, fmt.Errorf("no judgment is in the training period: the earliest is of %s, so end the period later",
		earliest.UTC().Format(time.RFC3339))
}

// count returns the numbers of rows and positives under a scenario.
func (rows *trainingRows) count(scenario Scenario) Training {
	var training Training
	for i, e := range rows.examples {
		if e.Unjudged {
			training.Unjudged++
			continue
		}
		training.Rows++
		if e.Level >= scenario.Level() {
			training.Positives++
		}
		if rows.disputed[i] {
			training.Disputed++
		}
	}
	for _, level := range rows.missed {
		if level >= scenario.Level() {
			training.MissedPositives++
		}
	}
	training.Judged = training.Rows + len(rows.missed)
	return training
}
