package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/standing"
	"github.com/citestream/citestream/internal/wiki"
)

const (
	ratingsLifetime = 7 * 24 * time.Hour
	// A list with less than leastRatings of the entries of the one before is taken to have changed its form.
	leastRatings = 0.8
)

// refreshOldRatings refreshes the ratings once a week, on a desk that has had an article from its wiki.
func (w *Watcher) refreshOldRatings(ctx context.Context) error {
	settings, err := w.Store.RatingSettings(ctx)
	if err != nil || time.Since(settings.Checked) < ratingsLifetime || !slices.ContainsFunc(w.Roster().IDs(), w.CanEdit) {
		return err
	}
	return w.RefreshRatings(ctx)
}

// RefreshRatings fetches the list of perennial sources. If that is missing or far shorter than before, the old ratings stay, and
// the settings say why.
func (w *Watcher) RefreshRatings(ctx context.Context) error {
	client := w.wiki.Load().client
	if client == nil {
		return desk.Refusef("the desk uses no wiki")
	}
	rows, err := client.SourceRows(ctx)
	missing := errors.Is(err, wiki.ErrNoArticle)
	if err != nil && !missing {
		return w.wikiFailure(err)
	}
	list := standing.Read(rows, time.Now().UTC().Format(time.DateOnly))
	return w.Store.ChangeRatings(ctx, func(settings *store.RatingSettings) {
		settings.Checked, settings.Problem = time.Now().UTC(), ""
		switch had := len(settings.List().Entries); {
		case missing:
			settings.Problem = "the wiki has no list of perennial sources"
		case float64(len(list.Entries)) < leastRatings*float64(had):
			settings.Problem = fmt.Sprintf("only %d of the list's rows could be read, where there were %d, so its form may have changed",
				len(list.Entries), had)
			zerolog.Ctx(ctx).Warn().Int("rows", len(list.Entries)).Int("before", had).
				Msg("the list of perennial sources has far fewer rows than before, so the old ratings are kept")
		default:
			settings.Fetched = list
		}
	})
}
