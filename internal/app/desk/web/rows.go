package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/cite"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/standing"
	"github.com/citestream/citestream/trec"
)

// rowViewer reads rows, and gathers all that is shown beside them.
type rowViewer struct{ *site }

const (
	reportsShown  = 10
	reasonsShown  = 3
	siblingsShown = 5
	// These limit how many of a story's repeats, and of its event's other reports, are checked against the
	// article's citations, since that is done for every row.
	repeatsChecked, reportsChecked = 100, 20
)

// rowView is a row with all that is shown beside it.
type rowView struct {
	store.Row
	citationView
	articleView
	store.Sourcing
	Rating standing.Rating
	// Outdates says what the event puts out of date in the article. Closing is nil unless an edit has closed the event.
	Outdates string
	Closing  *closingView
	Team     teamView
	Name     string
	Links    desk.Links
	News     newsView
	// AlsoNames are the other watched entities that the document names.
	AlsoNames []sibling
	// Score is the confidence in the list's scenario.
	Score        int
	LanguageNote string
	Reports      store.Reports
	// BetterCopy is nil unless a near-copy is the one to cite. Cite is that copy's citation, or else the row's own.
	BetterCopy *store.Report
	Cite       citationView
	// RepeatCited means that the article cites the story at another address, and ReportCited that it cites any report of the event.
	RepeatCited, ReportCited bool
	// Existing is the level in the run's own judgments, or "none". It is empty unless the desk reviews a run.
	Existing string
	// Blind hides the score and its reasons, which would sway the editor. Random marks a row that the teach queue drew at random.
	Blind, Random bool
	// scoring holds the scenario and the cutoff by which the error browser has scored the row.
	scoring url.Values
}

type sibling struct {
	store.Sibling
	Name string
}

// citationView is a row's citation, with its fields and any warning about it.
type citationView struct {
	Citation        string      `json:"citation"`
	CitationFields  cite.Fields `json:"citation_fields"`
	CitationWarning string      `json:"citation_warning,omitempty"`
	AlreadyCited    bool        `json:"already_cited"`
}

func (s rowViewer) citationOf(row store.Row) citationView {
	fields, cited := desk.CitationFields(row), s.desk.Roster().AlreadyCites(row)
	return citationView{s.desk.Reference(row.Entity, fields, time.Now()), fields, desk.CitationWarning(row, fields), cited}
}

func (s rowViewer) views(ctx context.Context, rows []store.Row, order store.Order) ([]rowView, error) {
	scenario := filter.Central
	if order == store.ByRelevant {
		scenario = filter.CentralRelevant
	}
	blind := order == store.ByUncertainty
	if !blind {
		s.desk.Explain(rows, scenario)
		if err := s.desk.Compare(ctx, rows); err != nil {
			return nil, err
		}
	}
	roster, views := s.desk.Roster(), make([]rowView, len(rows))
	for i, row := range rows {
		views[i] = rowView{
			Row: row, citationView: s.citationOf(row), Name: roster.Name(row.Entity), Links: s.desk.Links(row.Entity),
			Score: cmp.Or(row.Central, row.Relevant), Blind: blind, LanguageNote: s.desk.LanguageNote(row), Existing: s.existingLevel(row),
		}
		if scenario == filter.CentralRelevant {
			views[i].Score = row.Relevant
		}
	}
	err := s.readReports(ctx, views)
	for i := 0; i < len(views) && err == nil; i++ {
		err = s.complete(ctx, &views[i])
	}
	return views, err
}

// readReports fills in the views' Reports and Sourcing. An event may have hundreds of reports, so several are read at once.
func (s rowViewer) readReports(ctx context.Context, views []rowView) error {
	const atOnce = 3 // fewer than the connections that the store keeps open
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range views {
		group.Go(func() (err error) {
			view := &views[i]
			if view.Reports, err = s.desk.Store.Reports(ctx, view.Row, repeatsChecked, reportsChecked); err == nil {
				view.Sourcing, err = s.desk.Sourcing(ctx, view.Row)
			}
			return err
		})
	}
	return group.Wait()
}

// complete fills in the rest of a view that has its reports.
func (s rowViewer) complete(ctx context.Context, view *rowView) error {
	roster := s.desk.Roster()
	for _, report := range view.Reports.First {
		if roster.Cites(view.Entity, report.URL) {
			view.RepeatCited, view.ReportCited = view.RepeatCited || report.Repeat, true
		}
	}
	if err := s.addBetterCopy(ctx, view); err != nil {
		return err
	}
	siblings, err := s.desk.AlsoNamed(ctx, view.Row)
	if err != nil {
		return err
	}
	for _, other := range siblings {
		view.AlsoNames = append(view.AlsoNames, sibling{other, roster.Name(other.Entity)})
	}
	if view.Team, err = s.teamOf(ctx, view.Row); err != nil {
		return err
	}
	if err = s.addEvent(ctx, view); err == nil && !view.Blind {
		view.News = s.newsOf(*view)
	}
	return err
}

func (s rowViewer) addBetterCopy(ctx context.Context, view *rowView) error {
	view.Cite = view.citationView
	better := view.Reports.BetterCopy(view.Row)
	if better == nil {
		return nil
	}
	row, err := s.desk.Store.Row(ctx, better.ID)
	if errors.Is(err, store.ErrNotFound) { // it has just expired
		return nil
	} else if err == nil {
		view.BetterCopy, view.Cite = better, s.citationOf(row)
	}
	return err
}

// Path is the address of the row's own page.
func (v rowView) Path() string { return link(fmt.Sprint("/rows/", v.ID), v.scoring) }

// Heading returns the document's title, or a placeholder if it has none.
func (v rowView) Heading() string {
	return cmp.Or(v.CitationFields.Title, v.Title, "Untitled document")
}

// Outlet is who published the document.
func (v rowView) Outlet() string {
	return cmp.Or(v.CitationFields.Work, v.Publisher, v.Domain(), v.Source)
}

// FirstReports returns the reports that the row lists.
func (v rowView) FirstReports() []store.Report {
	return v.Reports.First[:min(len(v.Reports.First), reportsShown)]
}

// InArticle reports whether the article cites the row's story, or an edit has closed its event. Nothing in it is then called new.
func (v rowView) InArticle() bool { return v.AlreadyCited || v.RepeatCited || v.Closing != nil }

// Citable reports whether the desk can put the row's reference into the article.
func (v rowView) Citable() bool { return v.Editable && !v.Standing.Barred() }

// IsLasting reports whether the row's present kind is a lasting one.
func (v rowView) IsLasting() bool { return filter.Lasting(v.Kind) }

// FirstNames returns the first few of the other entities that the document names.
func (v rowView) FirstNames() []sibling { return v.AlsoNames[:min(len(v.AlsoNames), siblingsShown)] }

// Quote is the evidence sentence: before the name, the name, and after it.
func (v rowView) Quote() [3]string {
	e := v.Evidence
	if e.Start < 0 || e.Start > e.End || e.End > len(e.Sentence) {
		return [3]string{e.Sentence}
	}
	return [3]string{e.Sentence[:e.Start], e.Sentence[e.Start:e.End], e.Sentence[e.End:]}
}

// MainReasons returns the first few reasons, which fit on one line.
func (v rowView) MainReasons() []filter.Reason { return v.Reasons[:min(len(v.Reasons), reasonsShown)] }

// LevelName is empty for a row that is not judged.
func (v rowView) LevelName() string { return levelName(v.Level) }

func levelName(level *trec.Level) string {
	if level == nil {
		return ""
	}
	return level.String()
}
