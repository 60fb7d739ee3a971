package watch

import (
	"fmt"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/alerts"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// describe returns what an alert shows of a row.
func (w *Watcher) describe(row store.Row) alerts.Story {
	explained := []store.Row{row}
	w.Explain(explained, filter.Central)
	fields := desk.CitationFields(row)
	story := alerts.Story{
		ID: row.ID, Entity: row.Entity, Name: w.Roster().Name(row.Entity), StreamID: row.StreamID, Time: row.Time, Central: row.Central,
		Title: fields.Title, URL: fields.URL, Work: fields.Work, Evidence: explained[0].Evidence.Sentence,
		Citation: w.Reference(row.Entity, desk.CitationFields(row), time.Now()), Kind: row.Kind, Event: row.Event,
	}
	if w.Home != "" {
		story.Review = fmt.Sprint(w.Home, "/rows/", row.ID)
	}
	return story
}
