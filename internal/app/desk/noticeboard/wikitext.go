// Package noticeboard writes the report of open events for a project's page, and publishes it there.
package noticeboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/cite"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/standing"
	"github.com/citestream/citestream/internal/vital"
)

const (
	// maxEvents keeps the page well below MediaWiki's limit of 2 MB.
	maxEvents = 500
	// sourcesShown is how many of an event's reports are listed, and reportsRead how many are considered.
	sourcesShown, reportsRead = 4, 20
)

// An event is one entry of the report. Its first row has the reference.
type event struct {
	article string
	rows    []store.Row
}

// Wikitext returns the report: the events to cite and the recommended ones to review, by article. It has no date or score, so
// it changes only when its events do.
func Wikitext(ctx context.Context, d *desk.Desk) (string, error) {
	events, more, err := openEvents(ctx, d)
	if err != nil {
		return "", err
	}
	slices.SortFunc(events, func(a, b event) int {
		first, second := a.rows[0], b.rows[0]
		return cmp.Or(strings.Compare(a.article, b.article), second.Day().Compare(first.Day()), cmp.Compare(first.ID, second.ID))
	})
	var page strings.Builder
	page.WriteString("__NOINDEX__\n''These news reports may belong in the articles. A program (citestream) found them, so read a source " +
		"before you cite it. An edit to this page stops its updates.''\n")
	for i, e := range events {
		if i == 0 || e.article != events[i-1].article {
			fmt.Fprintf(&page, "\n== %s ==\n", e.article)
		}
		for k, row := range e.rows {
			fmt.Fprintf(&page, "%s %s\n", strings.Repeat("*", 1+min(k, 1)), sourceLine(row))
		}
		// The reference is shown for copying, and must not become a footnote of this page.
		reference := d.Reference(e.rows[0].Entity, desk.CitationFields(e.rows[0]), e.rows[0].Arrived)
		fmt.Fprintf(&page, "*: <code><nowiki>%s</nowiki></code>\n", escapeInNowiki.Replace(reference))
	}
	switch {
	case more:
		fmt.Fprintf(&page, "\n''There are more events than these %d.''\n", maxEvents)
	case len(events) == 0:
		page.WriteString("\nNo events are open.\n")
	}
	return page.String(), nil
}

var escapeInNowiki = strings.NewReplacer("&", "&amp;", "<", "&lt;", "\n", " ")

func sourceLine(row store.Row) string {
	fields := desk.CitationFields(row)
	headline := cite.WikiText(cmp.Or(fields.Title, row.Title, "Untitled"))
	if address := (store.Card{URL: fields.URL}).Link(); address != "" {
		headline = "[" + cite.WikiURL(address) + " " + headline + "]"
	} else {
		headline = "<nowiki>" + headline + "</nowiki>" // or the wiki would link a number that follows "RFC" or "ISBN"
	}
	about := []string{cite.WikiText(cmp.Or(fields.Work, row.Domain())), row.Day().Format(time.DateOnly), string(row.Standing), string(row.Caution)}
	return headline + " (" + strings.Join(slices.DeleteFunc(about, func(s string) bool { return s == "" }), ", ") + ")"
}

// openEvents returns the events that may be published, those that an editor chose first, and whether there are more.
func openEvents(ctx context.Context, d *desk.Desk) (events []event, more bool, err error) {
	for _, q := range []store.Query{{Boxes: []store.Box{store.Kept}}, {Boxes: []store.Box{store.ToReview}, Recommended: new(true)}} {
		q.Events, q.Order, q.Limit = true, store.ByCentral, maxEvents
		for {
			heads, err := d.Store.List(ctx, q)
			if err != nil {
				return nil, false, err
			}
			for _, head := range heads {
				rows, err := publicRows(ctx, d, head)
				switch {
				case err != nil:
					return nil, false, err
				case len(rows) > 0 && len(events) == maxEvents:
					return events, true, nil
				case len(rows) > 0:
					events = append(events, event{articleLink(d.Roster(), head.Entity), rows})
				}
			}
			if len(heads) < q.Limit {
				break
			}
			q.After = q.Order.After(heads[len(heads)-1])
		}
	}
	return events, false, nil
}

func articleLink(roster *desk.Roster, id string) string {
	if record, _ := roster.Record(id); record.Article != nil {
		// A title cannot hold brackets, but it can hold apostrophes that would start italics.
		return "[[:" + record.Article.Title + "|" + cite.WikiText(record.Article.Title) + "]]"
	}
	return cite.WikiText(roster.Name(id))
}

// publicRows returns the reports of an event that the page may list, or none if it is to stay out.
func publicRows(ctx context.Context, d *desk.Desk, head store.Row) (rows []store.Row, err error) {
	if harms, err := mayHarm(ctx, d, head); harms || err != nil || d.Roster().AlreadyCites(head) {
		return nil, err
	}
	reports, err := d.Store.Reports(ctx, head, reportsRead, reportsRead)
	if err != nil {
		return nil, err
	}
	ids := []int64{head.ID}
	if better := reports.BetterCopy(head); better != nil {
		if _, fit, err := fitToList(ctx, d, better.ID); err != nil {
			return nil, err
		} else if fit {
			ids[0] = better.ID
		}
	}
	for _, report := range reports.First {
		if report.ID != ids[0] && (!report.Repeat || head.Standing.Barred()) {
			ids = append(ids, report.ID)
		}
	}
	for _, id := range ids {
		row, fit, err := fitToList(ctx, d, id)
		if err != nil {
			return nil, err
		}
		if fit && len(rows) < sourcesShown {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// fitToList reports whether a story may be listed. One that may harm a person is not listed under their employer either.
func fitToList(ctx context.Context, d *desk.Desk, id int64) (store.Row, bool, error) {
	row, err := d.Store.Row(ctx, id)
	if err != nil || row.Standing.Barred() || row.Box() == store.Dismissed {
		return row, false, ignoreExpired(err)
	}
	siblings, err := d.Store.Siblings(ctx, row)
	if err != nil {
		return row, false, err
	}
	for _, sibling := range append(siblings, store.Sibling{ID: id}) {
		other, err := d.Store.Row(ctx, sibling.ID)
		if err != nil {
			return row, false, ignoreExpired(err)
		}
		if harms, err := mayHarm(ctx, d, other); harms || err != nil {
			return row, false, err
		}
	}
	return row, true, nil
}

func ignoreExpired(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// mayHarm reports whether a row about a living person is unconfirmed or a rumour. Until its article is read, any title may be one's.
func mayHarm(ctx context.Context, d *desk.Desk, row store.Row) (bool, error) {
	record, _ := d.Roster().Record(row.Entity)
	if record.Article == nil && record.Given.Type == "" {
		record.Given.Type = entities.Person
	}
	switch {
	case !record.MayBeLiving():
		return false, nil
	case vital.Kind(row.Kind) == vital.Rumour:
		return true, nil
	case !filter.Lasting(row.Kind):
		// An arrest may have been misread as routine, or be in a language whose kinds cannot be read.
		return row.Standing != standing.Reliable || row.Caution != "", nil
	}
	sourcing, err := d.Store.Sourcing(ctx, row, record)
	return sourcing.Unconfirmed, err
}
