package trec

// This file reads the layouts of trec_eval, in which an entity is the query:
//
//	run    entity Q0 stream-id rank score tag
//	qrels  entity iteration document grade
//
// A KBA row also claims a level, for which such a run has no column, and a run
// may not list a document twice. So WriteStandardRun puts what the sweep needs
// into the tag, which trec_eval does not interpret:
//
//	system                        the row claims central
//	system;level=1                it claims that level, and the score is a confidence
//	system;level=1;level=2:500    another row claimed level 2 with confidence 500

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	standardRunColumns = "entity, Q0, stream id, rank, score and tag"
	qrelsColumns       = "entity, 0, document and grade"
	levelMark          = ";level="
)

// isStandardRunRow reports whether a row is in trec_eval's run layout. KBA rows can have six
// columns too, but their fourth is an entity or a stream id instead of a rank, and their last is a number.
func isStandardRunRow(columns []string) bool {
	if len(columns) != 6 {
		return false
	}
	_, hasRank := parseNumber(columns[3])
	hasQ0 := strings.EqualFold(columns[1], "Q0")
	if !hasRank && !hasQ0 {
		return false
	}
	_, err := ParseLevel(columns[5])
	return hasQ0 && hasRank || err != nil && !isEarlyRunRow(columns)
}

func isQrelsRow(columns []string) bool {
	if len(columns) != 4 {
		return false
	}
	_, isIteration := parseNumber(columns[1])
	return isIteration || strings.EqualFold(columns[1], "Q0")
}

// parseQrel parses a row of qrels. It accepts any integer grade, because other TREC tracks use grades from -2 to 4.
func parseQrel(columns []string) (Judgment, error) {
	const maxGrade = 1000
	grade, ok := parseNumber(columns[3])
	if !ok || grade != math.Trunc(grade) || math.Abs(grade) > maxGrade {
		return newJudgment(columns[2], columns[0], columns[3])
	}
	level := min(max(Level(grade), Garbage), Central)
	judgment, err := newJudgment(columns[2], columns[0], level.String())
	judgment.AboveCentral = max(int(grade)-int(Central), 0)
	return judgment, err
}

func (p *runParser) standardRow(columns []string) error {
	id, ok := cleanStreamID(columns[2])
	if !ok {
		return notStreamID(id)
	}
	if columns[0] == "" {
		return errNoEntity
	}
	score, ok := parseNumber(columns[4])
	if !ok || math.IsNaN(score) || math.IsInf(score, 0) {
		return fmt.Errorf("%.40q is not a score: write a finite number with a decimal point", columns[4])
	}
	parts := strings.Split(columns[5], levelMark)
	rows, scores := []Row{{StreamID: id, Entity: columns[0], Level: Central}}, []float64{score}
	for i, claim := range parts[1:] {
		levelText, confidenceText, hasConfidence := strings.Cut(claim, ":")
		level, err := ParseLevel(levelText)
		confidence, confidenceErr := strconv.ParseUint(confidenceText, 10, 16)
		switch {
		case err != nil || hasConfidence != (i > 0) || hasConfidence && confidenceErr != nil:
			return fmt.Errorf("the tag %.60q has %q without a level after it", columns[5], levelMark)
		case i == 0:
			rows[0].Level = level
		default:
			rows, scores = append(rows, Row{StreamID: id, Entity: columns[0], Level: level}), append(scores, float64(confidence))
		}
	}
	lowest := 1.0
	if len(parts) > 1 {
		lowest = 0
	}
	if slices.Min(scores) < lowest || slices.Max(scores) > MaxConfidence {
		p.needsScaling = true
	}
	if header := &p.run.Header; header.SystemID == "" {
		header.SystemID = parts[0]
	}
	p.run.Rows, p.run.Scores = append(p.run.Rows, rows...), append(p.run.Scores, scores...)
	return nil
}

var errMixedLayouts = errors.New("its layout differs from that of the rows before it; keep each run in a file of its own")

// Scaling is how the scores of a standard run became confidences.
type Scaling struct {
	// Lowest and Highest are the run's extreme scores.
	Lowest  float64 `json:"lowest_score"`
	Highest float64 `json:"highest_score"`
	// Probabilities means that all scores are from 0 to 1, and were multiplied by
	// 1000. Otherwise Lowest became 1 and Highest 1000, linearly.
	Probabilities bool `json:"probabilities"`
}

func (s Scaling) confidence(score float64) int {
	switch {
	case s.Probabilities:
		return max(int(math.Round(score*MaxConfidence)), 1)
	case s.Lowest == s.Highest:
		return MaxConfidence
	}
	// Halved, so that the distance between any two finite scores is finite.
	share := (score/2 - s.Lowest/2) / (s.Highest/2 - s.Lowest/2)
	return 1 + int(math.Round(share*(MaxConfidence-1)))
}

// setConfidences completes the rows of a standard run, once all scores are known.
func (p *runParser) setConfidences() {
	run := &p.run
	if p.needsScaling {
		lowest, highest := slices.Min(run.Scores), slices.Max(run.Scores)
		run.Scaling = &Scaling{Lowest: lowest, Highest: highest, Probabilities: lowest >= 0 && highest <= 1}
	}
	for i, score := range run.Scores {
		if run.Scaling != nil {
			run.Rows[i].Confidence = run.Scaling.confidence(score)
		} else {
			run.Rows[i].Confidence = int(score)
		}
	}
}
