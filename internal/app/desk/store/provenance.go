package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/citestream/citestream/internal/app/desk/cite"
)

// Provenance is what the desk knows of a document's origin, besides the document.
type Provenance struct {
	// Feed is the address of the feed that the document came from, without its secrets.
	Feed string `json:"feed,omitempty"`
	// ReadAs is the encoding that the editor had chosen for that feed, if any.
	ReadAs string `json:"read_as,omitempty"`
	// Link is the feed item's original link, if the document's URL has been replaced by a better one.
	Link string `json:"link,omitempty"`
	// Copies are the addresses that the page gives for its versions, such as that for AMP.
	Copies []string `json:"copies,omitempty"`
	// Day is the day of publication in the publisher's time zone, as in 2024-12-31.
	Day string `json:"day,omitempty"`
	// Zoned means that the date had an offset from UTC, and so is probably the publisher's own. Aggregators give dates in UTC.
	Zoned bool `json:"zoned,omitempty"`
	// Named means that the item, the editor or the page named the publication. Otherwise it comes from a feed's title.
	Named bool `json:"named,omitempty"`
	// Agency is the news agency named in the text's dateline.
	Agency string `json:"agency,omitempty"`
	// Access is "subscription" or "limited" if the page says that it has a paywall.
	Access string `json:"access,omitempty"`
	// Wrapper means that the document's URL is still an aggregator's. Home is then the publisher's site, if the feed named it.
	Wrapper bool   `json:"wrapper,omitempty"`
	Home    string `json:"home,omitempty"`
	// Backlog means that the document was old when a news search was first asked for its entity.
	Backlog bool `json:"backlog,omitempty"`
	Page    Page `json:"page,omitzero"`
}

// SetDay records the day of publication, in the time zone that published carries.
func (p *Provenance) SetDay(published time.Time) {
	_, offset := published.Zone()
	p.Day, p.Zoned = published.Format(time.DateOnly), offset != 0
}

// site returns the publisher's domain if the document's URL is an aggregator's, and otherwise nothing.
func (p Provenance) site() string {
	if !p.Wrapper {
		return ""
	}
	return Card{URL: p.Home}.Domain()
}

// Page is the state of the web page that a document links to.
type Page struct {
	// Unread means that the page is still to be fetched: at the time Due or, if that is zero, once the document names an entity.
	Unread bool      `json:"unread,omitempty"`
	Due    time.Time `json:"due,omitzero"`
	// Failures counts the failed fetches. Problem says why the document has only the feed's teaser and not the full text.
	Failures int    `json:"failures,omitempty"`
	Problem  string `json:"problem,omitempty"`
}

// PutProvenance stores the provenance of a document, unless that is no longer kept.
func (tx *Tx) PutProvenance(item Item) {
	var kept bool
	tx.each("SELECT 1 FROM documents WHERE stream_id = ?", []any{item.StreamID}, func(rows *sql.Rows) error { return rows.Scan(&kept) })
	if kept {
		tx.writeProvenance(item)
		tx.redate(item)
	}
}

func (tx *Tx) writeProvenance(item Item) {
	var due any
	if page := item.Provenance.Page; page.Unread && !page.Due.IsZero() {
		due = page.Due.UnixMilli()
	}
	tx.exec(`INSERT INTO provenance VALUES (?1, ?2, ?3, ?4, ?5, ?6)
		ON CONFLICT DO UPDATE SET (text_bytes, site, unread, due, record) = (?2, ?3, ?4, ?5, ?6)`,
		item.StreamID, len(item.Text), item.Provenance.site(), item.Provenance.Page.Unread, due, tx.encode(item.Provenance))
}

// redate gives a document's rows the day of its provenance.
func (tx *Tx) redate(item Item) {
	if day, err := time.Parse(time.DateOnly, item.Provenance.Day); err == nil {
		tx.exec("UPDATE rows SET day = ?2 WHERE stream_id = ?1 AND day <> ?2", item.StreamID, day.Unix())
	}
}

// Item returns a stored document with its provenance. Its Document is nil if it is not kept.
func (s *Store) Item(ctx context.Context, streamID string) (item Item, err error) {
	err = s.each(ctx, "SELECT body, undated, record FROM documents LEFT JOIN provenance USING (stream_id) WHERE stream_id = ?",
		[]any{streamID}, func(rows *sql.Rows) error {
			return rows.Scan(decoded{&item.Document}, &item.Undated, decoded{&item.Provenance})
		})
	return item, err
}

// DuePages returns the stream ids of some documents whose pages should be fetched now.
func (s *Store) DuePages(ctx context.Context, limit int) ([]string, error) {
	return collect[string](ctx, s, "SELECT stream_id FROM provenance WHERE due <= ? ORDER BY due LIMIT ?", time.Now().UnixMilli(), limit)
}

// CorrectCitation stores the editor's corrections to a document's citation. Nil deletes them.
func (s *Store) CorrectCitation(ctx context.Context, streamID string, fields *cite.Fields) error {
	return s.Update(ctx, func(tx *Tx) error {
		if fields == nil {
			tx.exec("DELETE FROM citations WHERE stream_id = ?", streamID)
		} else {
			tx.exec("REPLACE INTO citations VALUES (?, ?)", streamID, tx.encode(fields))
		}
		tx.rateAgain(false, "WHERE stream_id = ?", streamID)
		return nil
	})
}
