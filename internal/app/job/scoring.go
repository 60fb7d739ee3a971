package job

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/trec"
)

// Scoring is the work of scorer run.
type Scoring struct {
	Watch *filter.Watchlist
	Model *filter.Model
	// Since is the time of the first document to score. If it is zero, each entity is scored from the end of its own
	// training period.
	Since time.Time
	// RunPath is the run file; ScoresPath and ExplainPath are optional JSON Lines.
	RunPath, ScoresPath, ExplainPath string
	// Checker, if set, compares the recommended documents with the articles, for the explanations.
	Checker *claims.Checker
	RunFlags
}

// Run scores the reader's observations and writes the files.
func (s Scoring) Run(ctx context.Context, reader ObservationReader) error {
	var files outputs
	defer files.discard()
	runFile, runErr := files.create(s.RunPath)
	scoreLines, scoresErr := files.createRowLines(s.ScoresPath)
	defer scoreLines.close()
	explanationLines, explainErr := files.createRowLines(s.ExplainPath)
	defer explanationLines.close()
	if err := errors.Join(runErr, scoresErr, explainErr); err != nil {
		return err
	}
	run := NewRun()
	defer run.Reset()
	var languages LanguageCheck
	named := namedEntities{}
	comparer := filter.NewComparer(s.Watch, s.Checker)
	counts, err := reader.Observe(ctx, s.Watch, nil, func(observations []filter.Observation) error {
		named.add(observations)
		observations = slices.DeleteFunc(observations, s.tooEarly)
		languages.Count(observations)
		rows, scores := s.score(observations)
		for _, row := range rows {
			if err := run.Add(row); err != nil {
				return err
			}
		}
		if err := s.explain(ctx, comparer, observations, explanationLines); err != nil {
			return err
		}
		return writeLines(scoreLines, observations, scores)
	})
	if err != nil {
		return err
	}
	info, rows, aboveCutoff := s.Model.Info(), 0, 0
	err = run.Write(runFile, s.RunFlags, info, func(row trec.Row) {
		rows++
		if row.Confidence > info.Cutoff {
			aboveCutoff++
		}
	})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if err := cmp.Or(scoreLines.finish(run.repeats.All()), explanationLines.finish(run.repeats.All())); err != nil {
		return err
	}
	if err := files.commit(); err != nil {
		return err
	}
	named.warn(ctx, s.Watch)
	languages.Warn(ctx, info)
	log := zerolog.Ctx(ctx)
	if rows == 0 && counts.Candidates > 0 {
		log.Warn().Msg("the run is empty, because every candidate is before --since or in its entity's training period")
	}
	log.Info().Int("rows", rows).Int("late_repeats", run.Repeats).Int("above_cutoff", aboveCutoff).Int("cutoff", info.Cutoff).
		Str("scenario", string(info.Scenario)).Msg("wrote " + s.RunPath)
	return nil
}

// score returns the observations' rows of the run file, and their whole scores if those are to be written.
func (s Scoring) score(observations []filter.Observation) (rows []trec.Row, scores []filter.Score) {
	if s.ScoresPath == "" {
		return s.Model.Rows(s.Watch, observations), nil
	}
	scores = s.Model.ScoreAll(s.Watch, observations)
	for _, score := range scores {
		rows = append(rows, score.Row())
	}
	return rows, scores
}

// explain adds a line to out for each observation, with the reasons for its score. It does nothing if out is nil.
func (s Scoring) explain(ctx context.Context, comparer filter.Comparer, observations []filter.Observation, out *rowLines) error {
	if out == nil {
		return nil
	}
	explanations := s.Model.ExplainAll(s.Watch, observations)
	if s.Checker != nil {
		if err := comparer.Complete(ctx, explanations, observations); err != nil {
			return err
		}
	}
	return writeLines(out, observations, explanations)
}

func (s Scoring) tooEarly(o filter.Observation) bool {
	if s.Since.IsZero() {
		return o.Time.Before(s.Watch.TrainUntil(o.Entity, time.Time{}))
	}
	return o.Time.Before(s.Since)
}
