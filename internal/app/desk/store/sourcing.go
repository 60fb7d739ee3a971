package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk/cite"
	"github.com/citestream/citestream/internal/standing"
	"github.com/citestream/citestream/internal/vital"
)

// Sourcing says how well an event is supported.
type Sourcing struct {
	// Independent counts the event's sources. A story's copies are one, and so are all the reports of one agency or one site.
	// Barred sources, press releases and Wikipedia's mirrors are none.
	Independent int `json:"independent_sources"`
	// Unconfirmed marks a death, an arrest or a scandal of a living person that no reliable source reports.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// harm groups the kinds that can harm a living person if they are untrue. A report confirms only what is in its own group.
// A scandal is of the kind Life, and is often read as Legal.
var harm = map[vital.Kind]vital.Kind{vital.Death: vital.Death, vital.Legal: vital.Legal, vital.Life: vital.Legal}

// deathNews is how far apart two reports of one death may be.
const deathNews = 3 * 24 * time.Hour

// MayBeLiving reports whether the entity is a person who is not known to be dead. Wikipedia presumes the same.
// A title of no known type may be one too, while its article is awaited.
func (e Entity) MayBeLiving() bool {
	if e.Article == nil {
		awaited := e.Unchecked() || len(e.Lists) > 0 && e.Fetched.IsZero()
		return e.Given.Type == entities.Person || e.Given.Type == "" && awaited
	}
	return cmp.Or(e.Given.Type, entities.Type(e.Article.Type)) == entities.Person && !e.Article.Dead
}

// Sourcing returns that of a row's event. The entity is the row's.
func (s *Store) Sourcing(ctx context.Context, row Row, entity Entity) (Sourcing, error) {
	type origin struct{ agency, site string }
	origins, sites, claim := map[string]origin{}, map[string]string{}, harm[vital.Kind(row.Kind)]
	sourcing := Sourcing{Unconfirmed: claim != "" && entity.MayBeLiving()}
	const (
		columns = "SELECT story, domain, agency, standing, caution, kind, time, id "
		inEvent = "FROM rows INDEXED BY rows_event WHERE entity = ?3 AND event = nullif(?4, '') AND kind <> '' AND ?5 <> ''"
		counts  = " AND NOT blocked AND (id = ?1 OR level IS NULL OR level > 0)"
	)
	var story, domain, agency, rating, caution, kind string
	var order int64
	fields := []any{&story, &domain, &agency, &rating, &caution, &kind, &order, &order}
	err := s.each(ctx, columns+inEvent+counts+" UNION ALL "+columns+`FROM rows
		WHERE id IN (SELECT ?1 UNION SELECT id `+underHead+"?2 EXCEPT SELECT id "+inEvent+")"+counts+" ORDER BY time, id",
		[]any{row.ID, row.Head, row.Entity, row.Event, row.Kind}, func(rows *sql.Rows) error {
			err := rows.Scan(fields...)
			r := standing.Rating{Standing: standing.Standing(rating), Caution: standing.Caution(caution)}
			if r.Standing == standing.Reliable && r.Caution == "" && harm[vital.Kind(kind)] == claim {
				sourcing.Unconfirmed = false
			}
			if !r.Standing.Barred() && r.Caution != standing.PressRelease && r.Caution != standing.Mirror {
				first := origins[story]
				if _, known := sites[domain]; !known {
					sites[domain] = cite.Site("http://" + domain)
				}
				origins[story] = origin{cmp.Or(first.agency, agency), cmp.Or(first.site, sites[domain])}
			}
			return err
		})
	distinct := map[string]bool{}
	for story, o := range origins {
		distinct[cmp.Or(o.agency, o.site, story)] = true
	}
	sourcing.Independent = len(distinct)
	if err == nil && sourcing.Unconfirmed && claim == vital.Death {
		// A person dies once, so a report confirms the death even if it was not found to be of the same event.
		err = s.readers.QueryRowContext(ctx, `SELECT NOT EXISTS (SELECT 1 FROM rows INDEXED BY rows_event WHERE entity = ? AND kind <> ''
			AND kind = 'death' AND standing = 'reliable' AND caution = '' AND recommended AND NOT blocked AND (level IS NULL OR level > 0)
			AND abs(time - ?) < ?)`, row.Entity, row.Time.Unix(), deathNews.Seconds()).Scan(&sourcing.Unconfirmed)
	}
	return sourcing, err
}

// isFitToAnnounce reports whether an alert may tell of a head. Its headline may be about any entity that the document names.
func (s *Store) isFitToAnnounce(ctx context.Context, head Row) (bool, error) {
	rows, err := s.rows(ctx, "WHERE stream_id = ?1 AND (id = ?2 OR NOT unwatched AND (level IS NULL OR level >= 0))", head.StreamID, head.ID)
	if err != nil || head.Standing.Barred() {
		return false, err
	}
	for _, row := range rows {
		if harm[vital.Kind(row.Kind)] == "" {
			continue
		}
		var entity Entity
		err := s.each(ctx, "SELECT record FROM entities WHERE id = ?", []any{row.Entity},
			func(rows *sql.Rows) error { return rows.Scan(decoded{&entity}) })
		if err != nil {
			return false, err
		}
		if sourcing, err := s.Sourcing(ctx, row, entity); err != nil || sourcing.Unconfirmed {
			return false, err
		}
	}
	return true, nil
}
