package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/review"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/report"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// errorPages serve what only the review of a run has: the error browser, and the verdicts of earlier runs.
type errorPages struct{ rowViewer }

const (
	errorsPath    = "/errors"
	errorsPerPage = 25
	// errorEntities is how many entities the sidebar lists, besides the chosen one.
	errorEntities = 200
)

// errorsPage is the error browser: a run's false positives or misses at a cutoff.
type errorsPage struct {
	frame
	Query    url.Values
	Scenario filter.Scenario
	// Problem says why the scenario has no evaluation. The rest is then empty.
	Problem string

	Result  *cutoff.Result
	Cutoff  int
	Misses  bool
	Current entityErrors
	All     entityErrors
	Sidebar []entityErrors
	Items   []errorItem
	// Previous and Next are the addresses of those pages, if there are any.
	Previous, Next string
}

type entityErrors struct {
	ID, Name string
	cutoff.Counts
}

// errorItem is one listed error. It has a Row or, for a miss in which the entity's name was not found, a Document.
type errorItem struct {
	Row      *rowView
	Document *unnamedDocument
}

// unnamedDocument is a judged document that has no row for an entity.
type unnamedDocument struct {
	StreamID, Entity, Name, Level string
	Time                          time.Time
	// Document is nil if it was not among those that the run read.
	Document *stream.Document
}

// Paragraphs splits the document's text into paragraphs.
func (d unnamedDocument) Paragraphs() []report.Passage {
	return report.Paragraphs(d.Document.Text, nil)
}

// With returns the address of the first page with one parameter changed.
func (p errorsPage) With(name, value string) string {
	query := maps.Clone(p.Query)
	query.Del("page")
	query.Set(name, value)
	return link(errorsPath, query)
}

// Listed is the number of an entity's errors of the kind that the page lists.
func (p errorsPage) Listed(e entityErrors) int {
	if p.Misses {
		return e.FN
	}
	return e.FP
}

func (s errorPages) errors(w http.ResponseWriter, r *http.Request) (err error) {
	query := r.URL.Query()
	page := errorsPage{Query: query, Misses: query.Get("kind") == "misses"}
	if kind := query.Get("kind"); kind != "" && !page.Misses {
		return desk.Refusef("kind is misses, or is left out for the false positives, not %.40q", kind)
	}
	if err := page.Scenario.UnmarshalText([]byte(cmp.Or(query.Get("scenario"), string(filter.Central)))); err != nil {
		return desk.Refusef("%w", err)
	}
	page.frame, err = s.frame(r, "errors", "Errors", "")
	if err != nil {
		return err
	}
	page.Result, err = s.results.Of(page.Scenario)
	if err != nil {
		page.Problem = err.Error()
		return s.render(w, http.StatusOK, "errors.html", page)
	}
	page.Cutoff, err = number(query, "cutoff", page.Result.Macro.Cutoff, 0, trec.MaxConfidence)
	if err != nil {
		return err
	}
	chosen, err := s.chooseEntities(&page)
	if err != nil {
		return err
	}
	at, err := number(query, "page", 1, 1, math.MaxInt32/errorsPerPage)
	if err != nil {
		return err
	}
	mistakes := review.Mistakes(chosen, page.Cutoff, page.Misses)
	if at > 1 {
		page.Previous = page.With("page", strconv.Itoa(at-1))
	}
	if at*errorsPerPage < len(mistakes) {
		page.Next = page.With("page", strconv.Itoa(at+1))
	}
	for _, mistake := range mistakes[min((at-1)*errorsPerPage, len(mistakes)):min(at*errorsPerPage, len(mistakes))] {
		item, err := s.errorItem(r.Context(), mistake, page.Scenario, page.Cutoff)
		if err != nil {
			return err
		}
		page.Items = append(page.Items, item)
	}
	return s.render(w, http.StatusOK, "errors.html", page)
}

// chooseEntities fills in the counts, and returns the entities whose errors are listed.
func (s errorPages) chooseEntities(page *errorsPage) ([]cutoff.Entity, error) {
	chosen, wanted := page.Result.Entities, page.Query.Get("entity")
	page.All = entityErrors{Name: "All entities", Counts: page.Result.At(page.Cutoff).Counts}
	page.Current = page.All
	for i, entity := range page.Result.Entities {
		counts := entityErrors{entity.ID, s.nameOf(entity.ID), entity.At(page.Cutoff)}
		if wanted != "" && trec.Key(wanted) == trec.Key(entity.ID) {
			page.Current, chosen = counts, page.Result.Entities[i:i+1]
		}
		if page.Listed(counts) > 0 {
			page.Sidebar = append(page.Sidebar, counts)
		}
	}
	if wanted != "" && page.Current.ID == "" {
		return nil, fmt.Errorf("%w: %.80q is not among the entities that %s evaluates", errNoPage, wanted, page.Scenario)
	}
	slices.SortStableFunc(page.Sidebar, func(a, b entityErrors) int { return page.Listed(b) - page.Listed(a) })
	page.Sidebar = page.Sidebar[:min(len(page.Sidebar), errorEntities)]
	if wanted != "" && !slices.Contains(page.Sidebar, page.Current) {
		page.Sidebar = append(page.Sidebar, page.Current)
	}
	return chosen, nil
}

// nameOf returns an entity's name, even if the entity appears only in the judgments.
func (s errorPages) nameOf(id string) string {
	if entity, watched := s.desk.Roster().Entity(id); watched {
		return entity.Name
	}
	return report.DisplayName(id)
}

// errorItem describes a mistake with the run's own confidence and reasons, even if the desk has retrained its models since.
func (s errorPages) errorItem(ctx context.Context, mistake review.Mistake, scenario filter.Scenario, at int) (errorItem, error) {
	if !mistake.InRun {
		document, err := s.unnamedDocument(ctx, mistake.StreamID, mistake.Entity)
		return errorItem{Document: document}, err
	}
	row, err := s.desk.Store.Find(ctx, mistake.StreamID, mistake.Entity)
	if err != nil {
		return errorItem{}, err
	}
	// With this order, views skips the reasons, which here must come from the run's own model.
	views, err := s.views(ctx, []store.Row{row}, store.ByUncertainty)
	if err != nil {
		return errorItem{}, err
	}
	view, model := &views[0], s.desk.Learner.Base[scenario]
	view.Blind, view.Score, view.Recommended = false, mistake.Confidence, mistake.Confidence > at
	view.Reasons = model.Explain(s.desk.Roster().Watchlist, row.Observation).Reasons
	return errorItem{Row: view}, nil
}

func (s errorPages) unnamedDocument(ctx context.Context, streamID, entity string) (*unnamedDocument, error) {
	level, judged := s.results.Level(streamID, entity)
	if !judged {
		return nil, fmt.Errorf("%w: this run has no row and no judgment for %.60q and %.80q; is the report of another run?",
			errNoPage, streamID, entity)
	}
	when, _ := trec.StreamTime(streamID)
	doc, err := s.desk.Store.Document(ctx, streamID)
	return &unnamedDocument{streamID, entity, s.nameOf(entity), level.String(), when, doc}, err
}

// document shows the document and entity that a link in the report names.
func (s errorPages) document(w http.ResponseWriter, r *http.Request) error {
	streamID, entity := r.URL.Query().Get("id"), r.URL.Query().Get("entity")
	row, err := s.desk.Store.Find(r.Context(), streamID, entity)
	if err == nil {
		return redirect(w, r, fmt.Sprint("/rows/", row.ID))
	}
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	var page struct {
		frame
		Missed *unnamedDocument
	}
	page.Missed, err = s.unnamedDocument(r.Context(), streamID, entity)
	if err != nil {
		return err
	}
	page.frame, err = s.frame(r, "errors", "A miss for "+page.Missed.Name, "")
	if err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "document.html", page)
}

// existingLevel returns the level that the run's judgments give a row, or "none". It is empty if the desk has no such judgments.
func (s rowViewer) existingLevel(row store.Row) string {
	if level, judged := s.results.Level(row.StreamID, row.Entity); judged {
		return level.String()
	}
	if s.results.Evaluated() {
		return "none"
	}
	return ""
}
