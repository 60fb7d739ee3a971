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
	Recommended       bool
	Uncertainty       float64
	// ScoredBy identifies the models that gave the scores. Any other value than that of the current models makes the row stale.
	ScoredBy string
}

// Mark says what the editor did with a row. Unlike a level, it is not used for training.
type Mark string

// The marks.
const (
	Unmarked      Mark = ""
	MarkCited     Mark = "cited"
	MarkDismissed Mark = "dismissed"
)

// Verdict is the editor's decision on a row: a level, a mark, or both.
type Verdict struct {
	// Level is nil until the row is judged.
	Level *trec.Level
	// HeldOut means that the row was offered at random, so that it can test a model.
	HeldOut bool
	Mark    Mark
	// Decided is when the verdict was given, in epoch microseconds. It is 0 for verdicts from database version 1.
	Decided int64
}

// Box returns the box in which the verdict puts a story.
func (v Verdict) Box() Box {
	switch {
	case v.Mark != Unmarked:
		return Box(v.Mark)
	case v.Level == nil:
		return ToReview
	case *v.Level >= trec.Relevant:
		return Kept
	}
	return Dismissed
}

const isBlocked = "EXISTS (SELECT 1 FROM blocked b WHERE substr('.' || rows.domain, -length(b.domain) - 1) = '.' || b.domain)"

// hasScores is false for a row that has never been scored.
const hasScores = "(central + relevant > 0)"

// PutRow adds a row with its scores, or replaces the one for that document and entity, whose id and verdict stay.
func (tx *Tx) PutRow(row Row) {
	tx.put(row, true)
}

// PutUnscored is PutRow for a row that is yet to be scored, and returns the row to pass to Rescore.
// Until then the row is stale: a new one is in no list, and a replaced one keeps its old scores.
func (tx *Tx) PutUnscored(row Row) Row {
	// The value is unique, so that Rescore can tell whether the row has been replaced again.
	row.Scores = Scores{ScoredBy: "unscored " + rand.Text()}
	row.ID = tx.put(row, false)
	return row
}

func (tx *Tx) put(row Row, scored bool) (id int64) {
	tx.noteStories("SELECT entity, story FROM rows WHERE stream_id = ? AND entity = ?", row.StreamID, row.Entity)
	tx.stories[[2]string{row.Entity, row.Story}] = true
	domain := row.Card.Domain()
	tx.each("SELECT site FROM provenance WHERE stream_id = ? AND site <> ''", []any{row.StreamID},
		func(rows *sql.Rows) error { return rows.Scan(&domain) })
	replaced := "story = ?3, domain = ?5, scored_by = ?10, blocked = excluded.blocked"
	if scored {
		replaced += ", central = ?6, relevant = ?7, recommended = ?8, uncertainty = ?9"
	}
	tx.each(`INSERT INTO rows (stream_id, entity, story, time, domain, central, relevant, recommended, uncertainty, scored_by, lead, blocked)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, (SELECT `+isBlocked+` FROM (SELECT ?5 AS domain) AS rows))
		ON CONFLICT DO UPDATE SET `+replaced+` RETURNING id`,
		[]any{row.StreamID, row.Entity, row.Story, row.Time.Unix(), domain, row.Central, row.Relevant, row.Recommended,
			row.Uncertainty, row.ScoredBy, scored},
		func(rows *sql.Rows) error { return rows.Scan(&id) })
	var observation any
	if row.Observation != nil {
		observation = tx.encode(row.Observation)
	}
	tx.exec("REPLACE INTO details VALUES (?, ?, ?)", id, tx.encode(row.Card), observation)
	return id
}

// Rescore replaces the scores of a row that was read or put earlier. If the row has since been outdated, it
// takes the scores but stays stale. If it has since been replaced or rescored, it takes them only if it has none.
func (tx *Tx) Rescore(row Row, s Scores) {
	tx.noteStories(`UPDATE rows SET central = ?3, relevant = ?4, recommended = ?5, uncertainty = ?6,
		scored_by = iif(scored_by = ?2, ?7, scored_by)
		WHERE id = ?1 AND (scored_by IN (?2, '') OR NOT `+hasScores+`) RETURNING entity, story`,
		row.ID, row.ScoredBy, s.Central, s.Relevant, s.Recommended, s.Uncertainty, s.ScoredBy)
}

// Outdate makes an entity's rows stale, until they are replaced or rescored.
func (tx *Tx) Outdate(entity string) {
	tx.exec("UPDATE rows SET scored_by = '' WHERE entity = ? AND scored_by <> ''", entity)
}

// DropOutdated deletes an entity's outdated rows, unless they have a verdict.
func (tx *Tx) DropOutdated(entity string) {
	tx.noteStories("DELETE FROM rows WHERE entity = ? AND scored_by = '' AND level IS NULL AND mark = '' RETURNING entity, story", entity)
}

// noteStories runs a statement that returns entities and stories. Those stories
// get their lead rows chosen again before the commit.
func (tx *Tx) noteStories(query string, args ...any) {
	tx.each(query, args, func(rows *sql.Rows) error {
		var story [2]string
		err := rows.Scan(&story[0], &story[1])
		tx.stories[story] = true
		return err
	})
}

// chooseLeads picks the row that represents each changed story in lists. That is the row with the latest
// verdict, so that a later repeat does not reopen the story, or else the best one. An unscored row is never picked.
func (tx *Tx) chooseLeads() {
	for story := range tx.stories {
		tx.exec(`UPDATE rows INDEXED BY rows_story SET lead = NOT lead WHERE entity = ?1 AND story = ?2 AND lead <> (id = (
			SELECT id FROM rows INDEXED BY rows_story WHERE entity = ?1 AND story = ?2 AND `+hasScores+`
			ORDER BY level IS NULL AND mark = '', decided DESC, blocked, central DESC, relevant DESC, id LIMIT 1))`, story[0], story[1])
	}
}

// Decide changes a row's verdict. The change is on the disk when it returns.
func (s *Store) Decide(ctx context.Context, id int64, change func(*Verdict)) (before, after Verdict, err error) {
	err = s.Update(ctx, func(tx *Tx) error {
		found := false
		tx.each("SELECT level, held_out, mark, decided FROM rows WHERE id = ?", []any{id}, func(rows *sql.Rows) error {
			found = true
			return rows.Scan(&before.Level, &before.HeldOut, &before.Mark, &before.Decided)
		})
		if !found && tx.err == nil {
			return ErrNotFound
		}
		after = before
		change(&after)
		tx.noteStories("UPDATE rows SET level = ?, held_out = ?, mark = ?, decided = ? WHERE id = ? RETURNING entity, story",
			after.Level, after.HeldOut, after.Mark, after.Decided, id)
		return nil
	})
	return before, after, err
}

// Block hides the undecided rows of a domain and its subdomains, including future ones. If block is false, it shows them again.
func (s *Store) Block(ctx context.Context, domain string, block bool) error {
	return s.Update(ctx, func(tx *Tx) error {
		if block {
			tx.exec("INSERT OR IGNORE INTO blocked VALUES (?)", domain)
		} else {
			tx.exec("DELETE FROM blocked WHERE domain = ?", domain)
		}
		tx.noteStories("UPDATE rows SET blocked = NOT blocked WHERE instr(domain, ?) AND blocked <> "+isBlocked+
			" RETURNING entity, story", domain)
		return nil
	})
}

// Blocked returns the blocked domains, in order.
func (s *Store) Blocked(ctx context.Context) ([]string, error) {
	return collect[string](ctx, s, "SELECT domain FROM blocked ORDER BY domain")
}

// Hidden counts the stories that a blocked domain keeps out of the inbox.
type Hidden struct {
	Domain  string
	Stories int
}

// HiddenStories returns the counts for an entity, or for all that are watched, the highest first.
func (s *Store) HiddenStories(ctx context.Context, entity string) (list []Hidden, err error) {
	err = s.each(ctx, `SELECT domain, count(*) FROM rows INDEXED BY rows_blocked
		WHERE blocked AND lead AND level IS NULL AND mark = '' AND (?1 = '' OR entity = ?1) AND NOT unwatched
		GROUP BY domain ORDER BY 2 DESC, domain`, []any{entity}, func(rows *sql.Rows) error {
		var hidden Hidden
		err := rows.Scan(&hidden.Domain, &hidden.Stories)
		list = append(list, hidden)
		return err
	})
	return list, err
}
