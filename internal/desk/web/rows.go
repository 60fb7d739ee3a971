package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/desk"
	"github.com/citestream/citestream/internal/desk/store"
	"github.com/citestream/citestream/trec"
)

const (
	repeatsShown = 10
	reasonsShown = 3
	// repeatsChecked bounds the search for a cited repeat, which every row of a page pays for.
	repeatsChecked = 100
)

// rowView is a row with all that is shown beside it.
type rowView struct {
	store.Row
	Name, Citation string
	// Score is the confidence in the list's scenario.
	Score                 int
	AlreadyCited, Foreign bool
	Repeats               []store.Repeat
	RepeatCount           int
	// RepeatCited means that the article cites the story at another address.
	RepeatCited bool
	// Blind rows hide the model's opinion, which would sway the curator's.
	Blind, Random bool
}

func (s *server) views(ctx context.Context, rows []store.Row, order store.Order) ([]rowView, error) {
	scenario := filter.Central
	if order == store.ByRelevant {
		scenario = filter.CentralRelevant
	}
	blind := order == store.ByUncertainty
	if !blind {
		s.desk.Explain(rows, scenario)
	}
	roster, views := s.desk.Roster(), make([]rowView, len(rows))
	for i, row := range rows {
		view := rowView{
			Row: row, Name: roster.Name(row.Entity), Citation: desk.Citation(row, time.Now()),
			Score: cmp.Or(row.Central, row.Relevant), AlreadyCited: roster.Cites(row.Entity, row.URL), Blind: blind, Foreign: s.desk.IsForeign(row),
		}
		if scenario == filter.CentralRelevant {
			view.Score = row.Relevant
		}
		repeats, count, err := s.desk.Store.Repeats(ctx, row, repeatsChecked)
		if err != nil {
			return nil, err
		}
		view.Repeats, view.RepeatCount = repeats[:min(len(repeats), repeatsShown)], count
		view.RepeatCited = slices.ContainsFunc(repeats, func(repeat store.Repeat) bool { return roster.Cites(row.Entity, repeat.URL) })
		views[i] = view
	}
	return views, nil
}

// Heading is the title, or what stands in for it.
func (v rowView) Heading() string { return cmp.Or(v.Title, "Untitled document") }

// Outlet is who published the document.
func (v rowView) Outlet() string { return cmp.Or(v.Publisher, v.Domain(), v.Source) }

// Quote is the evidence sentence: before the name, the name, and after it.
func (v rowView) Quote() [3]string {
	e := v.Evidence
	if e.Start < 0 || e.Start > e.End || e.End > len(e.Sentence) {
		return [3]string{e.Sentence}
	}
	return [3]string{e.Sentence[:e.Start], e.Sentence[e.Start:e.End], e.Sentence[e.End:]}
}

// MainReasons are as many as fit on a line.
func (v rowView) MainReasons() []filter.Reason { return v.Reasons[:min(len(v.Reasons), reasonsShown)] }

// LevelName is empty for a row that is not judged.
func (v rowView) LevelName() string { return levelName(v.Level) }

func levelName(level *trec.Level) string {
	if level == nil {
		return ""
	}
	return level.String()
}

var allBoxes = []store.Box{store.ToReview, store.Kept, store.Cited, store.Dismissed}

// parseQuery reads the parameters that the inbox and the API share.
func (s *server) parseQuery(values url.Values) (q store.Query, err error) {
	q = store.Query{Boxes: []store.Box{store.Box(cmp.Or(values.Get("box"), string(store.ToReview)))}, Order: store.Order(cmp.Or(values.Get("order"), string(store.ByCentral)))}
	if q.Boxes[0] == "all" {
		q.Boxes = allBoxes
	} else if !slices.Contains(allBoxes, q.Boxes[0]) {
		return q, desk.Refusef("box is open, kept, cited, dismissed or all, not %.40q", q.Boxes[0])
	}
	if !slices.Contains([]store.Order{store.ByCentral, store.ByRelevant, store.ByTime}, q.Order) {
		return q, desk.Refusef("order is central, relevant or time, not %.40q", q.Order)
	}
	if q.Entity, err = s.entityID(values.Get("entity")); err != nil {
		return q, err
	}
	for name, into := range map[string]*time.Time{"from": &q.Since, "to": &q.Until} {
		if text := values.Get(name); text != "" {
			if *into, err = time.Parse(time.DateOnly, text); err != nil {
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

// entityID returns a watched entity's id as the store spells it. No id stays none.
func (s *server) entityID(given string) (string, error) {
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

// page returns a query's rows, and the cursor for the next page if there is one.
func (s *server) page(ctx context.Context, q store.Query) (views []rowView, next string, err error) {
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
	views, err = s.views(ctx, rows, q.Order)
	return views, next, err
}

func rowID(r *http.Request) int64 {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // no row has the id 0
	return id
}

func (s *server) requestedRow(r *http.Request) (rowView, error) {
	row, err := s.desk.Store.Row(r.Context(), rowID(r))
	if err != nil {
		return rowView{}, err
	}
	views, err := s.views(r.Context(), []store.Row{row}, store.ByCentral)
	if err != nil {
		return rowView{}, err
	}
	return views[0], nil
}

// decision changes a verdict. A nil field stays, and an empty one is cleared.
type decision struct {
	Level *string `json:"level"`
	Mark  *string `json:"mark"`
}

func decisionOf(v store.Verdict) decision {
	return decision{new(levelName(v.Level)), new(string(v.Mark))}
}

func (s *server) decide(r *http.Request, d decision, offeredAtRandom bool) (before, after store.Verdict, err error) {
	var level *trec.Level
	switch {
	case d.Level == nil && d.Mark == nil:
		return before, after, desk.Refusef("give a level or a mark")
	case d.Mark != nil && !slices.Contains([]store.Mark{store.Unmarked, store.MarkCited, store.MarkDismissed}, store.Mark(*d.Mark)):
		return before, after, desk.Refusef("a mark is cited, dismissed or empty, not %.40q", *d.Mark)
	case d.Level != nil && *d.Level != "":
		parsed, err := trec.ParseLevel(*d.Level)
		if err != nil {
			return before, after, desk.Refusef("%w", err)
		}
		level = &parsed
	}
	return s.desk.Decide(r.Context(), rowID(r), func(v *store.Verdict) {
		if d.Mark != nil {
			v.Mark = store.Mark(*d.Mark)
		}
		if d.Level == nil {
			return
		}
		// A second thought does not change how the row was come by.
		if v.Level == nil || level == nil {
			v.HeldOut = offeredAtRandom && level != nil
		}
		v.Level = level
	})
}

func (s *server) decideByForm(w http.ResponseWriter, r *http.Request) error {
	if err := parseForm(r); err != nil {
		return err
	}
	field := func(name string) *string {
		if !r.PostForm.Has(name) {
			return nil
		}
		return new(r.PostForm.Get(name))
	}
	before, after, err := s.decide(r, decision{field("level"), field("mark")}, r.PostForm.Get("offer") == "random")
	if err != nil {
		return err
	}
	return answer(w, r, map[string]decision{"before": decisionOf(before), "after": decisionOf(after)})
}

func (s *server) block(w http.ResponseWriter, r *http.Request) error {
	if err := parseForm(r); err != nil {
		return err
	}
	address := strings.TrimSpace(r.PostForm.Get("domain"))
	if strings.Count(address, ":") > 1 && !strings.Contains(address, "/") {
		address = "[" + address + "]"
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	domain := store.Card{URL: address}.Domain()
	if domain == "" {
		return desk.Refusef("%.80q is not a domain such as example.org", r.PostForm.Get("domain"))
	}
	if err := s.desk.Store.Block(r.Context(), domain, !r.PostForm.Has("unblock")); err != nil {
		return err
	}
	return answer(w, r, map[string]string{"domain": domain})
}
