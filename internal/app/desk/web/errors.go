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
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/review"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/evaluation"
	"github.com/citestream/citestream/internal/app/report"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// errorPages serve what only the review of a run has: the error browser, and the verdicts of earlier runs.
type errorPages struct{ rowViewer }

const (
	errorsPath    = "/errors"
	errorsPerPage = 25
)

// errorsPage is the error browser: a run's false positives or misses at a cutoff.
type errorsPage struct {
	frame
	Query    url.Values
	Scenario filter.Scenario
	// Problem says why the scenario has no evaluation. The rest is then empty.
	Problem string

	// Unevaluated means that the chosen entity is judged, but that this scenario leaves it out.
	Unevaluated bool
	// MacroWarning says why the page opens at the best micro cutoff, if it does.
	MacroWarning string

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
	query.Del("run")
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
	best := page.Result.Macro.Cutoff
	if page.MacroWarning = evaluation.MacroWarning(page.Result); page.MacroWarning != "" {
		best = page.Result.Micro.Cutoff
	}
	page.Cutoff, err = number(query, "cutoff", best, 0, trec.MaxConfidence)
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

// chooseEntities fills in the counts, and returns the entities whose errors are listed: the chosen one, or else
// those that the search finds.
func (s errorPages) chooseEntities(page *errorsPage) (chosen []cutoff.Entity, err error) {
	wanted, search := page.Query.Get("entity"), searchKey(page.Query.Get("q"))
	page.All = entityErrors{Name: "All entities"}
	if search != "" {
		page.All.Name = fmt.Sprintf("All with “%s”", strings.TrimSpace(page.Query.Get("q")))
	}
	for _, entity := range page.Result.Entities {
		counts := entityErrors{entity.ID, s.nameOf(entity.ID), entity.At(page.Cutoff)}
		isWanted := wanted != "" && trec.Key(wanted) == trec.Key(entity.ID)
		isFound := search == "" || strings.Contains(searchKey(counts.Name), search) || strings.Contains(searchKey(trec.Key(entity.ID)), search)
		if isFound {
			all := &page.All.Counts
			all.TP, all.FP, all.FN, all.TN = all.TP+counts.TP, all.FP+counts.FP, all.FN+counts.FN, all.TN+counts.TN
		}
		if isWanted || isFound && (search != "" || page.Listed(counts) > 0) {
			page.Sidebar = append(page.Sidebar, counts)
		}
		if isWanted {
			page.Current = counts
		}
		if isWanted || isFound && wanted == "" {
			chosen = append(chosen, entity)
		}
	}
	slices.SortStableFunc(page.Sidebar, func(a, b entityErrors) int { return page.Listed(b) - page.Listed(a) })
	switch {
	case wanted == "":
		page.Current = page.All
	case page.Current.ID != "":
	case s.results.Knows(wanted):
		page.Current, page.Unevaluated = entityErrors{ID: wanted, Name: s.nameOf(wanted)}, true
	default:
		return nil, fmt.Errorf("%w: %.80q is not in this run's judgments", errNoPage, wanted)
	}
	return chosen, nil
}

// searchKey returns a name in lower case, with only its letters and digits, and without accents.
func searchKey(name string) string { return input.FoldName(norm.NFD.String(name)) }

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
	s.scoreAsRun(&views[0], scenario, at)
	return errorItem{Row: &views[0]}, nil
}

// scoreAsRun gives a row the confidence and the reasons of the run's own model for a scenario.
func (s rowViewer) scoreAsRun(view *rowView, scenario filter.Scenario, at int) {
	explained := s.desk.Learner.Base[scenario].Explain(s.desk.Roster().Watchlist, view.Observation)
	view.Blind, view.Score, view.Recommended, view.Reasons = false, explained.Confidence, explained.Confidence > at, explained.Reasons
	view.scoring = url.Values{"scenario": {string(scenario)}, "cutoff": {strconv.Itoa(at)}}
}

// scoreAsLinked scores a row as the list did that linked to it, and returns a sentence that says so.
func (s rowViewer) scoreAsLinked(view *rowView, query url.Values) (string, error) {
	if s.results == nil || !query.Has("scenario") {
		return "", nil
	}
	var scenario filter.Scenario
	if err := scenario.UnmarshalText([]byte(query.Get("scenario"))); err != nil {
		return "", desk.Refusef("%w", err)
	}
	at, err := number(query, "cutoff", s.desk.Learner.Base[scenario].Info().Cutoff, 0, trec.MaxConfidence)
	s.scoreAsRun(view, scenario, at)
	return fmt.Sprintf("The confidence and the reasons are those of the run's %s model, and the cutoff is %d.", scenario, at), err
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
		query := r.URL.Query()
		query.Del("id")
		query.Del("entity")
		return redirect(w, r, link(fmt.Sprint("/rows/", row.ID), query))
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
