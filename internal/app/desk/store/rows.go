package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"strings"
	"time"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/cite"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/standing"
	"github.com/citestream/citestream/trec"
)

// Row is a document paired with an entity that it names. An entity's rows that are near-duplicates share a Story.
type Row struct {
	ID                      int64
	StreamID, Entity, Story string
	Time, Arrived           time.Time
	Undated                 bool
	Card
	Scores
	Verdict
	// Head is the row under which the inbox lists this one, and Placed is that row's box. Both are zero for a row that is in no list.
	Head   int64
	Placed Box
	// Standing and Caution are those of the row's source. PutRow ignores them.
	Standing standing.Standing
	Caution  standing.Caution
	// Backlog means that the row is no news, although it is new. It counts only when the row is first put.
	Backlog bool
	// Novelty is the sort key for ByNovelty. Only SetNovelty writes it.
	Novelty int
	// Provenance and Corrected belong to the document. They are read with a row, but PutRow ignores them.
	Provenance Provenance
	Corrected  *cite.Fields
	// Observation is nil for a row from a scores topic.
	Observation *filter.Observation
}

// Domain returns the publisher's domain, also behind an aggregator's link.
func (r Row) Domain() string { return cmp.Or(r.Provenance.site(), r.Card.Domain()) }

// Day returns the start of the publisher's day or, if that is not known, of the document's day in UTC.
func (r Row) Day() time.Time {
	if day, err := time.Parse(time.DateOnly, r.Provenance.Day); err == nil {
		return day
	}
	return r.Time.UTC().Truncate(24 * time.Hour)
}

// Card is what a row shows of its document.
type Card struct {
	Title     string           `json:"title,omitempty"`
	URL       string           `json:"url,omitempty"`
	Source    string           `json:"source,omitempty"`
	Author    string           `json:"author,omitempty"`
	Publisher string           `json:"publisher,omitempty"`
	Language  string           `json:"language,omitempty"`
	Evidence  extract.Evidence `json:"evidence"`
	// Reasons are stored only for rows from a scores topic. For other rows they are computed from the observation when needed.
	Reasons []filter.Reason `json:"reasons,omitempty"`
	// Identity, Doubt and the Comparison are stored in the same case as Reasons. filter.Score defines the first two.
	Identity int    `json:"identity,omitempty"`
	Doubt    string `json:"doubt,omitempty"`
	claims.Comparison
}

// Link returns the URL if it is that of a web page, and else nothing.
func (c Card) Link() string {
	if address, err := url.Parse(c.URL); err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != "" {
		return c.URL
	}
	return ""
}

// Domain returns the link's host, without "www.".
func (c Card) Domain() string {
	address, _ := url.Parse(c.Link()) // Link has parsed it
	return strings.TrimPrefix(strings.TrimSuffix(strings.ToLower(address.Hostname()), "."), "www.")
}

// Scores holds a row's confidence in each scenario. Zero means that it has no score in that scenario.
type Scores struct {
	Central, Relevant int
	// Recommended is given as the model has it. It is stored as false while the row's source is barred.
	Recommended bool
	Uncertainty float64
	// Kind and Event are as filter.Score defines them, and Sureness is its Identity.
	Kind, Event string
	Sureness    int
	// Lasting says whether the kind is a lasting one. While the row has a verdict, it stays as it was when that was given.
	Lasting bool
	// ScoredBy identifies the models that gave the scores. Any other value than that of the current models makes the row stale.
	ScoredBy string
}

const scoreColumns = "central, relevant, recommended, uncertainty, kind, event, identity, lasting, scored_by"

// fields returns pointers to the fields, in the order of scoreColumns.
func (s *Scores) fields() []any {
	return []any{&s.Central, &s.Relevant, &s.Recommended, &s.Uncertainty, &s.Kind, &s.Event, &s.Sureness, &s.Lasting, &s.ScoredBy}
}

// sankFrom reports whether a row has become a probable namesake, or has lost its recommendation by becoming more like one.
func (s Scores) sankFrom(old Scores) bool {
	const evenChance = trec.MaxConfidence / 2
	return s.Sureness <= evenChance && old.Sureness > evenChance || s.Sureness < old.Sureness && old.Recommended && !s.Recommended
}

// unscored starts the ScoredBy of a row that has been put, but not scored since.
const unscored = "unscored "

// Unscored reports whether a row is new or replaced, and is yet to be scored.
func (s Scores) Unscored() bool { return strings.HasPrefix(s.ScoredBy, unscored) }

// PutRow adds a row with its scores, or replaces the one for that document and entity, whose id and verdict stay.
func (tx *Tx) PutRow(row Row) {
	tx.Rescore(tx.PutUnscored(row), row.Scores)
}

// PutUnscored is PutRow for a row that is yet to be scored, and returns the row to pass to Rescore.
// Until then the row is stale: a new one is in no list, and a replaced one keeps its old scores.
func (tx *Tx) PutUnscored(row Row) Row {
	// The value is unique, so that Rescore can tell whether the row has been replaced again.
	row.Scores = Scores{ScoredBy: unscored + rand.Text()}
	doc := Row{Time: row.Time, Card: row.Card}
	var old Row
	var oldDomain string
	tx.each(`SELECT (SELECT record FROM provenance WHERE stream_id = ?1), (SELECT fields FROM citations WHERE stream_id = ?1)`,
		[]any{row.StreamID}, func(rows *sql.Rows) error { return rows.Scan(decoded{&doc.Provenance}, decoded{&doc.Corrected}) })
	tx.each("SELECT id, story, event, domain, standing, caution FROM rows WHERE stream_id = ? AND entity = ?", []any{row.StreamID, row.Entity},
		func(rows *sql.Rows) error {
			return rows.Scan(&old.ID, &old.Story, &old.Event, &oldDomain, &old.Standing, &old.Caution)
		})
	row.Provenance, row.Corrected = doc.Provenance, doc.Corrected
	domain, rating := doc.Domain(), doc.Rating(tx.ratings)
	const columns = "story, domain, scored_by, blocked, standing, caution, agency"
	values := []any{row.Story, domain, row.ScoredBy, tx.isBlocked(domain), rating.Standing, rating.Caution, doc.agency()}
	if row.ID = old.ID; row.ID == 0 {
		row.ID = tx.insert(`INSERT OR FAIL INTO rows (`+columns+`, stream_id, entity, time, day, backlog,
			central, relevant, recommended, uncertainty, lead) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, 0, 0, 0)`,
			append(values, row.StreamID, row.Entity, row.Time.Unix(), doc.Day().Unix(), row.Backlog || doc.Provenance.Backlog)...)
	} else {
		tx.exec("UPDATE rows SET ("+columns+") = (?, ?, ?, ?, ?, ?, ?), recommended = above_cutoff AND NOT ?, changes = changes + 1 WHERE id = ?",
			append(values, rating.Standing.Barred(), row.ID)...)
		if old.Story != row.Story || oldDomain != domain || old.Standing != rating.Standing || old.Caution != rating.Caution {
			tx.touchGroups(row.Entity, old.Story, old.Event)
			tx.touchGroups(row.Entity, row.Story, "")
		}
	}
	tx.exec("INSERT INTO details VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET card = ?2, observation = ?3",
		row.ID, tx.encode(row.Card), packObservation(row.Observation))
	return row
}

// Rescore replaces the scores of a row that was read or put earlier. If the row has since been outdated, it
// takes the scores but stays stale. If it has since been replaced or rescored, it takes them only if it has none.
func (tx *Tx) Rescore(row Row, s Scores) {
	var old Row
	tx.each("SELECT entity, story, level, mark, standing, "+scoreColumns+" FROM rows WHERE id = ?", []any{row.ID}, func(rows *sql.Rows) error {
		return rows.Scan(append([]any{&old.Entity, &old.Story, &old.Level, &old.Mark, &old.Standing}, old.fields()...)...)
	})
	aboveCutoff := s.Recommended
	s.Recommended = aboveCutoff && !old.Standing.Barred()
	if old.ScoredBy != row.ScoredBy {
		if old.ScoredBy != "" && old.Central+old.Relevant > 0 {
			return
		}
		s.ScoredBy = old.ScoredBy
	}
	if old.Box() != ToReview && old.Kind != "" {
		// The verdict itself may change the kind, and must go on settling what it has settled.
		s.Lasting = old.Lasting
	}
	// Most rescorings change only what no list depends on. Setting a column rewrites its indexes, even if it keeps its value.
	const unlisted = "identity = ?, scored_by = ?, above_cutoff = ?, reading = coalesce(?, reading) WHERE id = ?"
	values := []any{s.Sureness, s.ScoredBy, aboveCutoff, readingOf(row), row.ID}
	if s.sankFrom(old.Scores) {
		tx.exec("UPDATE rows SET sank = ? WHERE id = ?", time.Now().UnixMicro(), row.ID)
	}
	if old.Sureness, old.ScoredBy = s.Sureness, s.ScoredBy; old.Scores == s {
		tx.exec("UPDATE OR FAIL rows SET "+unlisted, values...)
		return
	}
	tx.exec("UPDATE OR FAIL rows SET (central, relevant, recommended, uncertainty, kind, event, lasting) = (?, ?, ?, ?, ?, ?, ?), "+unlisted,
		append([]any{s.Central, s.Relevant, s.Recommended, s.Uncertainty, s.Kind, s.Event, s.Lasting}, values...)...)
	tx.touchGroups(old.Entity, old.Story, old.Event)
	tx.touchGroups(old.Entity, old.Story, s.Event)
}

// Sunk counts an entity's stories without a verdict that have sunk since a time, in epoch microseconds.
func (s *Store) Sunk(ctx context.Context, entity string, since int64) (count int, err error) {
	err = s.readers.QueryRowContext(ctx, `SELECT count(*) FROM rows INDEXED BY rows_sank
		WHERE entity = ? AND sank > 0 AND sank >= ? AND box = 'open'`, entity, since).Scan(&count)
	return count, err
}

// Outdate makes an entity's rows stale, until they are replaced or rescored.
func (tx *Tx) Outdate(entity string) {
	tx.exec("UPDATE rows SET scored_by = '' WHERE entity = ? AND scored_by <> ''", entity)
}

// DropOutdated deletes an entity's outdated rows, unless they have a verdict.
func (tx *Tx) DropOutdated(entity string) {
	tx.touch("DELETE FROM rows WHERE entity = ? AND scored_by = '' AND level IS NULL AND mark = ''"+returningGroups, entity)
}
