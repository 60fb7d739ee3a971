package web

import (
	"cmp"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
)

const atomLength = 50

// atomFeed is a feed in the Atom format. Its text fields have no type attribute, so feed readers treat them as plain text.
type atomFeed struct {
	XMLName xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
	ID      string      `xml:"id"`
	Title   string      `xml:"title"`
	Updated time.Time   `xml:"updated"`
	Author  string      `xml:"author>name"`
	Links   []atomLink  `xml:"link"`
	Entries []atomEntry `xml:"entry"`
}

type atomLink struct {
	Rel  string `xml:"rel,attr"`
	Href string `xml:"href,attr"`
}

type atomEntry struct {
	ID        string     `xml:"id"`
	Title     string     `xml:"title"`
	Published time.Time  `xml:"published"`
	Updated   time.Time  `xml:"updated"`
	Author    string     `xml:"author>name"`
	Links     []atomLink `xml:"link"`
	Category  struct {
		Term  string `xml:"term,attr"`
		Label string `xml:"label,attr"`
	} `xml:"category"`
	Summary string `xml:"summary"`
}

// atomID is a name-based UUID (RFC 9562, version 8), the same wherever the desk is served.
func atomID(entity, story string) string {
	sum := sha256.Sum256([]byte("citestream\x00" + entity + "\x00" + story))
	sum[6], sum[8] = sum[6]&0x0f|0x80, sum[8]&0x3f|0x80 // the version and variant bits
	return fmt.Sprintf("urn:uuid:%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// entryKey identifies a row's entry. It stays when a better report takes over, and changes when its event is confirmed.
func entryKey(row store.Row, unconfirmed bool) string {
	switch {
	case row.Kind == "" || row.Event == "":
		return row.Story
	case row.Lasting && !unconfirmed:
		return row.Event
	}
	return row.Event + " unconfirmed"
}

// atom lists the recommended events that are still to be cited, the latest to arrive first.
func (s inboxPages) atom(w http.ResponseWriter, r *http.Request) error {
	values := r.URL.Query()
	q, err := s.parseQuery(url.Values{"entity": values["entity"], "min_score": values["min_score"]})
	if err != nil {
		return err
	}
	q.Boxes, q.Order, q.Limit = []store.Box{store.ToReview, store.Kept}, store.ByArrival, atomLength
	q.Events = true
	if values.Get("min_score") == "" {
		q.Recommended = new(true)
	}
	rows, err := s.desk.Store.List(r.Context(), q)
	if err != nil {
		return err
	}
	s.desk.Explain(rows, filter.Central)
	if err := s.desk.Compare(r.Context(), rows); err != nil {
		return err
	}
	roster, home := s.desk.Roster(), "http://"+r.Host
	if r.Header.Get("X-Forwarded-Proto") == "https" {
		home = "https://" + r.Host
	}
	feed := atomFeed{
		ID: atomID(q.Entity, ""), Title: "Worth citing: " + cmp.Or(roster.Name(q.Entity), "all entities"),
		Updated: time.Unix(0, 0).UTC(), Author: "citestream",
		Links: []atomLink{{"self", home + r.URL.RequestURI()}, {"alternate", home + link("/", url.Values{"entity": {q.Entity}})}},
	}
	for _, row := range rows {
		view, review := rowView{Row: row, citationView: s.citationOf(row)}, fmt.Sprint(home, "/rows/", row.ID)
		sourcing, err := s.desk.Sourcing(r.Context(), row)
		if err != nil {
			return err
		}
		title := view.Heading()
		if sourcing.Unconfirmed {
			title = "Unconfirmed: " + title
		}
		if view.AlreadyCited {
			row.Adds = nil
		}
		entry := atomEntry{
			ID: atomID(row.Entity, entryKey(row, sourcing.Unconfirmed)), Title: title, Published: row.Time, Updated: row.Arrived,
			Author: cmp.Or(row.Author, view.Outlet(), "unknown"), Links: []atomLink{{"alternate", cmp.Or(row.Link(), review)}, {"related", review}},
			Summary: fmt.Sprintf("%s, score %d. %s", roster.Name(row.Entity), percent(cmp.Or(row.Central, row.Relevant)), desk.Gist(row)),
		}
		entry.Category.Term, entry.Category.Label = row.Entity, roster.Name(row.Entity)
		feed.Entries = append(feed.Entries, entry)
		if row.Arrived.After(feed.Updated) {
			feed.Updated = row.Arrived
		}
	}
	body, err := xml.MarshalIndent(feed, "", " ")
	if err == nil {
		send(w, http.StatusOK, "application/atom+xml; charset=utf-8", append([]byte(xml.Header), body...))
	}
	return err
}
