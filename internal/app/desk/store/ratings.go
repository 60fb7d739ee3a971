package store

// This file keeps the ratings of sources, and gives each row its standing.

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"time"

	"github.com/citestream/citestream/internal/app/desk/cite"
	"github.com/citestream/citestream/internal/standing"
)

const (
	ratingsSetting = "ratings"
	// ratedSetting has the digest of the ratings that the rows have.
	ratedSetting = "rated"
)

// RatingSettings are what the desk's ratings are made from.
type RatingSettings struct {
	// Own has the project's ratings, as standing.ParseOwn reads them.
	Own string `json:"own,omitempty"`
	// Fetched is the last list that the wiki gave, if any.
	Fetched standing.List `json:"fetched,omitzero"`
	// Checked is when the wiki last answered, and Problem why its list was not taken.
	Checked time.Time `json:"checked,omitzero"`
	Problem string    `json:"problem,omitempty"`
}

// List returns the later of the fetched list and the shipped one.
func (r RatingSettings) List() standing.List {
	if shipped := standing.ShippedList(); shipped.Date > r.Fetched.Date {
		return shipped
	}
	return r.Fetched
}

// Ratings returns the current ratings.
func (s *Store) Ratings() *standing.Ratings { return s.ratings.Load() }

// RatingSettings returns what the current ratings are made from.
func (s *Store) RatingSettings(ctx context.Context) (settings RatingSettings, err error) {
	err = s.Get(ctx, ratingsSetting, &settings)
	return settings, err
}

// restoreRatings makes the stored ratings the current ones.
func (s *Store) restoreRatings(ctx context.Context) error {
	return s.ChangeRatings(ctx, func(*RatingSettings) {})
}

// ChangeRatings changes the settings and, if that changes any rating, rates all rows again.
func (s *Store) ChangeRatings(ctx context.Context, change func(*RatingSettings)) error {
	var old, ratings *standing.Ratings
	err := s.Update(ctx, func(tx *Tx) error {
		var settings RatingSettings
		var rated string
		for name, into := range map[string]any{ratingsSetting: &settings, ratedSetting: &rated} {
			tx.each("SELECT value FROM settings WHERE name = ?", []any{name}, func(rows *sql.Rows) error { return rows.Scan(decoded{into}) })
		}
		change(&settings)
		own, err := standing.ParseOwn(settings.Own)
		if err != nil {
			return err
		}
		tx.Set(ratingsSetting, settings)
		// They are replaced before the commit, so that the next transaction cannot start with the old ones.
		ratings = standing.New(settings.List().Entries, own)
		old, tx.ratings = s.ratings.Swap(ratings), ratings
		if sum := sha256.Sum256(tx.encode([]any{settings.List().Entries, own})); rated != hex.EncodeToString(sum[:]) {
			tx.rateAgain(rated == "", "")
			tx.Set(ratedSetting, hex.EncodeToString(sum[:]))
		}
		return nil
	})
	if err != nil {
		s.ratings.CompareAndSwap(ratings, old)
	}
	return err
}

// Rating rates a row's source: by the address in its citation or, behind an aggregator's link, by the publisher's site.
func (r Row) Rating(ratings *standing.Ratings) standing.Rating {
	address := r.URL
	if r.Corrected != nil && r.Corrected.URL != "" && r.Corrected.URL != cite.CleanURL(r.URL) {
		address = r.Corrected.URL
	} else if r.Provenance.site() != "" {
		address = r.Provenance.Home
	}
	return ratings.Rate(address, r.Day())
}

func (r Row) agency() string {
	return cite.AgencyOf(cite.Source{Byline: r.Author, Publisher: r.Publisher, Agency: r.Provenance.Agency, Domain: r.Domain()})
}

// rateAgain updates the standing of the rows that a clause selects, and their agencies too if those are not yet known.
func (tx *Tx) rateAgain(withAgencies bool, clause string, args ...any) {
	type change struct {
		id     int64
		agency string
		standing.Rating
	}
	var changes []change
	tx.each(`SELECT id, time, standing, caution, agency, card, (SELECT record FROM provenance p WHERE p.stream_id = rows.stream_id),
		(SELECT fields FROM citations c WHERE c.stream_id = rows.stream_id) FROM rows CROSS JOIN details USING (id) `+clause, args,
		func(rows *sql.Rows) error {
			var r Row
			var agency string
			err := rows.Scan(&r.ID, seconds{&r.Time}, &r.Standing, &r.Caution, &agency,
				decoded{&r.Card}, decoded{&r.Provenance}, decoded{&r.Corrected})
			now := change{r.ID, agency, r.Rating(tx.ratings)}
			if withAgencies {
				now.agency = r.agency()
			}
			if now.Standing != r.Standing || now.Caution != r.Caution || now.agency != agency {
				changes = append(changes, now)
			}
			return err
		})
	for _, c := range changes {
		tx.touch("UPDATE rows SET standing = ?, caution = ?, agency = ?, recommended = above_cutoff AND NOT ? WHERE id = ?"+returningGroups,
			c.Standing, c.Caution, c.agency, c.Standing.Barred(), c.id)
	}
}
