package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/trec"
)

var allBoxes = []store.Box{store.ToReview, store.Kept, store.Cited, store.Dismissed}

// parseQuery reads the parameters that the inbox and the API share.
func (s rowViewer) parseQuery(values url.Values) (q store.Query, err error) {
	q.Boxes = []store.Box{cmp.Or(store.Box(values.Get("box")), store.ToReview)}
	q.Order = cmp.Or(store.Order(values.Get("order")), store.ByCentral)
	if q.Boxes[0] == "all" {
		q.Boxes = allBoxes
	} else if !slices.Contains(allBoxes, q.Boxes[0]) {
		return q, desk.Refusef("box is open, kept, cited, dismissed or all, not %.40q", q.Boxes[0])
	}
	if !slices.Contains([]store.Order{store.ByCentral, store.ByRelevant, store.ByNovelty, store.ByTime}, q.Order) {
		return q, desk.Refusef("order is central, relevant, novelty or time, not %.40q", q.Order)
	}
	q.Entity, err = s.entityID(values.Get("entity"))
	if err != nil {
		return q, err
	}
	for name, into := range map[string]*time.Time{"from": &q.Since, "to": &q.Until} {
		if text := values.Get(name); text != "" {
			*into, err = time.Parse(time.DateOnly, text)
			if err != nil {
				return q, desk.Refusef("%s is a date such as 2024-12-31, not %.40q", name, text)
			}
		}
	}
	if !q.Until.IsZero() {
		q.Until = q.Until.AddDate(0, 0, 1)
	}
	if text := values.Get("after"); text != "" {
		if _, err := fmt.Sscanf(text, "%d_%d", &q.After.Value, &q.After.ID); err != nil {
			return q, desk.Refusef("after takes the value that the page before gave, not %.40q", text)
		}
	}
	q.MinScore, err = number(values, "min_score", 0, 0, trec.MaxConfidence)
	return q, err
}

// entityID returns the stored spelling of a watched entity's id. An empty id is returned as it is.
func (s *site) entityID(given string) (string, error) {
	record, found := s.desk.Roster().Record(given)
	if given != "" && (!found || record.Removed != "") {
		return "", fmt.Errorf("%w: %.80q is not a watched entity", errNoPage, given)
	}
	return record.Given.ID, nil
}

func number(values url.Values, name string, fallback, least, most int) (int, error) {
	if values.Get(name) == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(values.Get(name))
	if err != nil || n < least || n > most {
		return 0, desk.Refusef("%s is a whole number from %d to %d, not %.40q", name, least, most, values.Get(name))
	}
	return n, nil
}

// page returns a query's rows, and the cursor for the next page if there is one. If at is not 0, the row with that id is included.
func (s rowViewer) page(ctx context.Context, q store.Query, at int64) (views []rowView, next string, err error) {
	if q.Order == store.ByNovelty {
		s.desk.AwaitNovelty(ctx)
	}
	q.Limit++
	rows, err := s.desk.Store.List(ctx, q)
	if err != nil {
		return nil, "", err
	}
	if len(rows) == q.Limit {
		rows = rows[:len(rows)-1]
		cursor := q.Order.After(rows[len(rows)-1])
		next = fmt.Sprintf("%d_%d", cursor.Value, cursor.ID)
	}
	rows, err = s.including(ctx, rows, at)
	if err != nil {
		return nil, "", err
	}
	views, err = s.views(ctx, rows, q.Order)
	return views, next, err
}

// including puts a row first in a list that lacks it. An undo uses this to show its
// story, even if newer stories have pushed it off the page.
func (s rowViewer) including(ctx context.Context, rows []store.Row, id int64) ([]store.Row, error) {
	if id == 0 || slices.ContainsFunc(rows, func(row store.Row) bool { return row.ID == id }) {
		return rows, nil
	}
	row, err := s.desk.Store.Row(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return rows, nil
	}
	return slices.Insert(rows, 0, row), err
}

func pathID(r *http.Request) int64 {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // nothing has the id 0
	return id
}

func (s rowViewer) requestedRow(r *http.Request) (rowView, error) {
	row, err := s.desk.Store.Row(r.Context(), pathID(r))
	if err != nil {
		return rowView{}, err
	}
	views, err := s.views(r.Context(), []store.Row{row}, store.ByCentral)
	if err != nil {
		return rowView{}, err
	}
	return views[0], nil
}
