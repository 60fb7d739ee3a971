package desk

import (
	"context"
	"maps"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// Scoring is slow, so it happens outside the desk's locks and outside transactions.
// A row is first committed without scores, which keeps it out of the lists, and is
// then scored. Each row records which models scored it. A row that does not name the
// active models is stale, and a background task scores it, also after a crash.

const rescoreChunkRows = 500

// scorer is the roster and the models of one moment.
type scorer struct {
	roster *Roster
	models *activeModels
}

func (l *Learner) scorer() scorer { return scorer{l.desk.Roster(), l.active.Load()} }

// newRow returns the row for an observation, without scores.
func newRow(o *filter.Observation) store.Row {
	return store.Row{
		StreamID: o.StreamID, Entity: o.Entity, Story: o.Past.Story, Time: o.Time, Observation: o,
		Card: store.Card{
			Title: o.Title, URL: o.URL, Source: o.Source, Author: o.Author, Publisher: o.Publisher, Language: o.Language,
			Evidence: o.Facts.Evidence,
		},
	}
}

// putUnscored stores a row for each observation, and returns the rows for scoreNew.
func putUnscored(tx *store.Tx, observations []filter.Observation) []store.Row {
	rows := make([]store.Row, len(observations))
	for i := range observations {
		rows[i] = tx.PutUnscored(newRow(&observations[i]))
	}
	return rows
}

// scoreNew scores rows that have just been committed. It returns no error, because the background task makes up for a failure.
func (l *Learner) scoreNew(ctx context.Context, by scorer, rows []store.Row) {
	if len(rows) == 0 {
		return
	}
	if err := l.scoreRows(context.WithoutCancel(ctx), by, rows); err != nil {
		zerolog.Ctx(ctx).Warn().Err(err).Int("rows", len(rows)).Msg("cannot save new scores, and will try again")
		l.rescoreDue.raise()
	}
}

// scoreRows scores stored rows and saves the scores. If the roster or the models
// were replaced in the meantime, the rows take the scores but stay stale.
func (l *Learner) scoreRows(ctx context.Context, by scorer, rows []store.Row) error {
	l.scoring.Add(1)
	defer l.scoring.Add(-1)
	scores := by.models.score(by.roster.Watchlist, observationsOf(rows))

	l.desk.publishing.Lock()
	defer l.desk.publishing.Unlock()
	if l.scorer() != by {
		for i := range scores {
			scores[i].ScoredBy = ""
		}
		defer l.rescoreDue.raise()
	}
	return l.desk.Store.Update(ctx, func(tx *store.Tx) error {
		for i, row := range rows {
			tx.Rescore(row, scores[i])
		}
		return nil
	})
}

// rescore scores all stale rows. It commits them in chunks, so that other writers get their turn.
func (l *Learner) rescore(ctx context.Context) error {
	for after := int64(0); ; {
		by, rows, err := l.staleRows(ctx, after)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := l.scoreRows(ctx, by, rows); err != nil {
			return err
		}
		after = rows[len(rows)-1].ID
	}
}

// rescoreAfterVerdict scores one chunk of stale rows, so that the next page already
// reflects a verdict. It does nothing if other rows are being scored.
func (l *Learner) rescoreAfterVerdict(ctx context.Context) error {
	if l.scoring.Load() > 0 {
		return nil
	}
	by, rows, err := l.staleRows(ctx, 0)
	if err != nil || len(rows) == 0 {
		return err
	}
	return l.scoreRows(ctx, by, rows)
}

// staleRows applies the latest judgments, and returns a chunk of the stale rows after an id, with the scorer for them.
func (l *Learner) staleRows(ctx context.Context, after int64) (scorer, []store.Row, error) {
	l.desk.publishing.Lock()
	defer l.desk.publishing.Unlock()
	if err := l.applyJudgments(ctx); err != nil {
		return scorer{}, nil, err
	}
	by := l.scorer()
	rows, err := l.desk.Store.Stale(ctx, by.models.trained.id(), after, rescoreChunkRows)
	return by, rows, err
}

// applyJudgments corrects the identity estimates of the entities whose judgments
// have changed, and makes their rows stale. The caller holds the publishing lock.
func (l *Learner) applyJudgments(ctx context.Context) error {
	db := l.desk.Store
	rejudged, err := db.Rejudged(ctx)
	if err != nil || len(rejudged) == 0 {
		return err
	}
	next := *l.active.Load()
	next.byEntity = maps.Clone(next.byEntity)
	defer l.active.Store(&next)
	for _, entity := range rejudged {
		// The entity leaves the list before its judgments are read, so that a judgment in between lists it again.
		err := db.Update(ctx, func(tx *store.Tx) error {
			tx.ApplyJudgments(entity)
			return nil
		})
		if err != nil {
			return err
		}
		judged, err := db.JudgedFor(context.WithoutCancel(ctx), entity)
		if err != nil {
			return err
		}
		corrected, err := next.trained.corrected(l.desk.Roster().Watchlist, judged)
		if err != nil {
			return err
		}
		next.byEntity[entity] = corrected
	}
	return nil
}
