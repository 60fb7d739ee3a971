package desk

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// Scoring is slow, so it happens outside locks and outside transactions. A row is first committed without scores, which
// keeps it out of the lists, and is then scored. Each row records which models scored it. A row that does not name the
// active models is stale, and a background task scores it, also after a crash.

// scoredAtOnce is how many rows are scored before their scores are committed.
const scoredAtOnce = 200

// Scorer scores with the roster and the models of one moment.
type Scorer struct {
	learner *Learner
	roster  *Roster
	models  *activeModels
}

// Scorer returns the current scorer.
func (l *Learner) Scorer() Scorer { return Scorer{l, l.desk.Roster(), l.active.Load()} }

// Score scores observations in both scenarios.
func (s Scorer) Score(observations []filter.Observation) []store.Scores {
	return s.models.score(s.roster.Watchlist, observations)
}

// NewRow returns the row for an observation, without scores.
func NewRow(o *filter.Observation) store.Row {
	return store.Row{
		StreamID: o.StreamID, Entity: o.Entity, Story: o.Past.Story, Time: o.Time, Observation: o,
		Card: store.Card{
			Title: o.Title, URL: o.URL, Source: o.Source, Author: o.Author, Publisher: o.Publisher, Language: o.Language,
			Evidence: o.Facts.Evidence,
		},
	}
}

// PutUnscored stores a row for each observation, and returns the rows for ScoreNew. Backlog means that they are no news.
func PutUnscored(tx *store.Tx, observations []filter.Observation, backlog bool) []store.Row {
	rows := make([]store.Row, len(observations))
	for i := range observations {
		row := NewRow(&observations[i])
		row.Backlog = backlog
		rows[i] = tx.PutUnscored(row)
	}
	return rows
}

// ScoreNew scores rows that have just been committed. It returns no error, because the background task makes up for a failure.
func (s Scorer) ScoreNew(ctx context.Context, rows []store.Row) {
	for chunk := range slices.Chunk(rows, scoredAtOnce) {
		if err := s.scoreRows(ctx, chunk); err != nil {
			if ctx.Err() == nil {
				zerolog.Ctx(ctx).Warn().Err(err).Int("rows", len(rows)).Msg("cannot save new scores, and will try again")
			}
			s.learner.RescoreSoon()
			return
		}
	}
}

// scoreRows scores stored rows and saves the scores. If the roster or an entity's models were replaced
// in the meantime, the rows take the scores but stay stale.
func (s Scorer) scoreRows(ctx context.Context, rows []store.Row) error {
	scores, l, cited := s.Score(observationsOf(rows)), s.learner, s.roster.citedOnArrival(rows)
	l.desk.publishing.Lock()
	defer l.desk.publishing.Unlock()
	now := l.Scorer()
	var changed []int
	for i, row := range rows {
		if now.roster != s.roster || now.models.of(row.Entity)[filter.Central] != s.models.of(row.Entity)[filter.Central] {
			scores[i].ScoredBy = ""
		}
		if scores[i] != row.Scores {
			changed = append(changed, i)
		}
	}
	if now != s {
		defer l.RescoreSoon()
	}
	if now.roster != s.roster {
		cited = now.roster.citedOnArrival(rows)
	}
	if len(changed) == 0 {
		return nil
	}
	return l.desk.Store.Update(ctx, func(tx *store.Tx) error {
		for _, i := range changed {
			tx.Rescore(rows[i], scores[i])
		}
		tx.CloseOnArrival(cited)
		return nil
	})
}

// Rescoring reports whether many rows are being rescored.
func (l *Learner) Rescoring() bool { return l.rescoring.Load() > 0 }

// RescoreSoon has the background task score the stale rows.
func (l *Learner) RescoreSoon() { l.rescoreDue.Raise() }

// Rescore scores the stale rows of an entity, or of all if entity is empty, the latest first.
func (l *Learner) Rescore(ctx context.Context, entity string) error {
	return l.rescore(ctx, entity == "", func(by Scorer, before int64) ([]store.Row, error) {
		return l.desk.Store.Stale(ctx, by.models.trained.id(), entity, before, scoredAtOnce)
	})
}

// rescore scores the rows that next gives, a chunk at a time and by falling ids. If shown is set, the pages tell of a long rescoring.
func (l *Learner) rescore(ctx context.Context, shown bool, next func(by Scorer, before int64) ([]store.Row, error)) error {
	for before := int64(math.MaxInt64); ; {
		by, began := l.Scorer(), time.Now()
		rows, err := next(by, before)
		if err != nil || len(rows) == 0 {
			return err
		}
		if l.desk.settledRoster() != by.roster {
			continue // the rows may be those of an entity that the scorer lacks
		}
		if err := by.scoreRows(ctx, rows); err != nil {
			return err
		}
		if before == math.MaxInt64 && len(rows) == scoredAtOnce && shown {
			l.rescoring.Add(1)
			defer l.rescoring.Add(-1)
		}
		before = rows[len(rows)-1].ID
		if len(rows) == scoredAtOnce {
			l.verdicts.giveWay(time.Since(began))
		}
	}
}
