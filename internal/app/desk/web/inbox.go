package web

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sort"
	"strconv"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// inboxPages serve the lists of stories: the inbox and its Atom feed.
type inboxPages struct {
	rowViewer
	firstRun setupPages
}

const (
	pageLength    = 20
	sidebarLength = 30
	// leastPerEntity is how many rows of a page an entity may take, however many others have events waiting.
	leastPerEntity = 3
)

type inboxPage struct {
	frame
	Query url.Values
	Box   string
	// Show is the part of the open box that is listed: "" for the recommended events, "rest" for the others, or "all".
	Show string
	// More maps the id of an entity's last row to the number of its events, if the page leaves some of them out.
	More         map[int64]int
	Unchecked    int
	All, Current count
	Sidebar      []count
	Entities     int
	Doubt        string
	Rows         []rowView
	// Cutoff is the index of the first row below the model's cutoff, or -1.
	Cutoff int
	Next   string
	Links  desk.Links
	// Hidden are the blocked domains that have stories for this list.
	Hidden []store.Hidden
	// Sources and Documents are counts that let an empty inbox explain why it is empty.
	Sources, Documents int
}

// With returns the first page of this list with one parameter changed.
func (p inboxPage) With(name, value string) string {
	query := maps.Clone(p.Query)
	query.Del("after")
	query.Set(name, value)
	return link("/", query)
}

// Filtered reports whether a date or a score limits the list.
func (p inboxPage) Filtered() bool {
	return p.Query.Get("from")+p.Query.Get("to")+p.Query.Get("min_score") != ""
}

// choose narrows a query to the events that the page shows. Each has the counts of all entities.
func (p *inboxPage) choose(q *store.Query, each []count) error {
	q.Events, p.Show = true, p.Query.Get("show")
	if p.Box != string(store.ToReview) || p.Show == "" && q.MinScore > 0 {
		p.Show = "all"
	}
	switch p.Show {
	case "all":
	case "rest":
		q.Recommended = new(false)
	case "":
		q.Recommended = new(true)
		// The entities that have events waiting come first, and share the page.
		waiting := sort.Search(len(each), func(i int) bool { return each[i].Waiting == 0 })
		if q.Entity == "" && waiting > 1 {
			q.PerEntity = max(leastPerEntity, pageLength/waiting)
		}
	default:
		return desk.Refusef("show is rest or all, or is left out for the recommended events, not %.40q", p.Show)
	}
	return nil
}

// noteLeftOut fills in More for the entities that have reached their share of the page.
func (p *inboxPage) noteLeftOut(share int, each []count) {
	shown := map[string]int{}
	p.More = map[int64]int{}
	for _, row := range p.Rows {
		if shown[row.Entity]++; shown[row.Entity] != share {
			continue
		}
		if at := slices.IndexFunc(each, func(c count) bool { return c.ID == row.Entity }); at >= 0 && each[at].Waiting > share {
			p.More[row.ID] = each[at].Waiting
		}
	}
}

func (s inboxPages) inbox(w http.ResponseWriter, r *http.Request) error {
	ctx, page := r.Context(), inboxPage{Query: r.URL.Query(), Cutoff: -1}
	if first, err := s.isFirstRun(ctx); err != nil {
		return err
	} else if first {
		return s.firstRun.setup(w, r)
	}
	at, _ := strconv.ParseInt(page.Query.Get("at"), 10, 64) // no row has the id 0
	page.Query.Del("at")
	q, err := s.parseQuery(page.Query)
	if err != nil {
		return err
	}
	q.Limit, page.Box = pageLength, cmp.Or(page.Query.Get("box"), string(store.ToReview))
	s.desk.AwaitPageScores(ctx)
	all, each, err := s.someCounts(ctx, sidebarLength, q.Entity)
	if err != nil {
		return err
	}
	page.All, page.Current, page.Sidebar = all, all, slices.Clone(each[:min(len(each), sidebarLength)])
	page.Entities = len(s.desk.Roster().Entities())
	if at := slices.IndexFunc(each, func(c count) bool { return c.ID == q.Entity }); at >= 0 {
		page.Doubt, page.Links = doubt(s.desk.Roster(), q.Entity), s.desk.Links(q.Entity)
		page.Current = each[at]
		if at >= sidebarLength {
			page.Sidebar = append([]count{page.Current}, page.Sidebar...)
		}
	}
	// The sidebar is sorted by name, so that its entries do not move when the counts change.
	slices.SortFunc(page.Sidebar, byName)
	// The frame is read before the rows, so that a story that arrives in between is announced as new.
	page.frame, err = s.frame(r, "inbox", page.Current.Name, q.Entity)
	if err != nil {
		return err
	}
	if err := page.choose(&q, each); err != nil {
		return err
	}
	var after string
	page.Rows, after, err = s.page(ctx, q, at)
	if err != nil {
		return err
	}
	if after != "" {
		page.Next = page.With("after", after)
	}
	page.noteLeftOut(q.PerEntity, each)
	page.Unchecked = s.desk.Roster().Unchecked()
	if q.Order == store.ByCentral && page.Show == "all" && page.Box == string(store.ToReview) {
		page.Cutoff = slices.IndexFunc(page.Rows, func(row rowView) bool { return !row.Recommended })
	}
	page.Hidden, err = s.desk.Store.HiddenStories(ctx, q.Entity)
	if err != nil {
		return err
	}
	if len(page.Rows) == 0 {
		page.Sources = len(slices.DeleteFunc(slices.Clone(s.recentSourceViews()), func(source sourceView) bool { return source.Paused }))
		page.Documents, err = s.desk.Store.CountDocuments(ctx)
		if err != nil {
			return err
		}
	}
	return s.render(w, http.StatusOK, "inbox.html", page)
}
