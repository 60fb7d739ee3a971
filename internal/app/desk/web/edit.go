package web

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/wiki"
)

// editForms take an editor from a story to the wiki's edit page, and back.
type editForms struct{ rowViewer }

// writeForm is the form in which an editor writes a sentence for a row's article.
type writeForm struct {
	Sections []sectionChoice
	// Suggested means that one of the sections is selected.
	Suggested bool
	MaxLength int
}

// sectionChoice is a section to choose. Its value has the heading and the number, so that it outlasts a change to the article.
type sectionChoice struct {
	Value, Name string
	Selected    bool
}

func (s rowViewer) canEdit(entity string) bool { return s.watcher != nil && s.watcher.CanEdit(entity) }

// writeFormOf returns nil for a row whose article cannot be edited from the desk.
func (s rowViewer) writeFormOf(row rowView) *writeForm {
	record, _ := s.desk.Roster().Record(row.Entity)
	if !row.Citable() || record.Article == nil {
		return nil
	}
	form, sections := &writeForm{MaxLength: desk.MaxSentence}, record.Article.Sections
	if len(sections) == 0 {
		sections = []wiki.Section{{}}
	}
	for _, section := range sections {
		value, _ := json.Marshal(wiki.Section{Heading: section.Heading, Number: section.Number}) // strings and numbers always encode
		suggested := row.News.New != nil && !row.News.New.SectionUnsure && slices.Equal(section.Heading, row.News.New.Section)
		selected := !form.Suggested && (suggested || len(sections) == 1)
		form.Sections = append(form.Sections, sectionChoice{string(value), cmp.Or(strings.Join(section.Heading, " › "), "Lead"), selected})
		form.Suggested = form.Suggested || selected
	}
	return form
}

type handoverPage struct {
	frame
	Name, Action string
	Fields       url.Values
	// Copied are the source's words in the sentence. With them, the page waits for the editor.
	Copied string
}

// openForm answers with a page that posts the change to the wiki's edit page, from the editor's browser.
func (s editForms) openForm(w http.ResponseWriter, r *http.Request) error {
	ctx, form := r.Context(), r.PostForm
	row, err := s.desk.Store.Row(ctx, pathID(r))
	if err != nil {
		return err
	}
	action, err := url.Parse(s.desk.Links(row.Entity).Edit)
	if err != nil || !s.canEdit(row.Entity) {
		return desk.Refusef("this entity has no article from the wiki")
	}
	proposal := desk.Proposal{Row: row, Flagged: form.Get("flagged"), Sentence: form.Get("sentence")}
	if proposal.Flagged == "" && json.Unmarshal([]byte(form.Get("section")), &proposal.Section) != nil {
		return desk.Refusef("choose a section")
	}
	if err := proposal.Check(); err != nil {
		return err
	}
	page := handoverPage{frame: s.bareFrame(r, "Opening the wiki"), Name: s.desk.Roster().Name(row.Entity)}
	if page.Copied, err = s.desk.Copied(ctx, row, proposal.Sentence); err != nil {
		return err
	}
	title, fields, err := s.watcher.EditForm(ctx, proposal)
	if err != nil {
		return err
	}
	action.RawQuery = url.Values{"title": {title}, "action": {"edit"}}.Encode()
	page.Action, page.Fields = action.String(), fields
	// This is the one page whose form may leave the desk. A policy cannot name an IPv6 address, so the scheme stands for one.
	target := action.Scheme + "://" + action.Host
	if strings.HasPrefix(action.Host, "[") {
		target = action.Scheme + ":"
	}
	w.Header().Set("Content-Security-Policy", strings.Replace(contentPolicy, "form-action 'self'", "form-action "+target, 1))
	return s.render(w, http.StatusOK, "handover.html", page)
}

// closeness tells the page's script whether what is being typed has too many of the source's words.
func (s editForms) closeness(w http.ResponseWriter, r *http.Request) error {
	row, err := s.desk.Store.Row(r.Context(), pathID(r))
	if err != nil {
		return err
	}
	copied, err := s.desk.Copied(r.Context(), row, r.PostForm.Get("sentence"))
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, map[string]string{"copied": copied})
}

const (
	maxChecked   = 50
	checkTimeout = 15 * time.Second
)

// checkedArticle is an article as it is after a check.
type checkedArticle struct {
	Entity   string   `json:"entity"`
	Revision int64    `json:"revision"`
	Flagged  []string `json:"flagged"`
}

// check asks the wiki for the latest revisions of the entities in a form.
func (s editForms) check(w http.ResponseWriter, r *http.Request) error {
	ids := slices.Compact(slices.Sorted(slices.Values(r.PostForm["entity"])))
	if len(ids) > maxChecked {
		return desk.Refusef("up to %d articles can be checked at once", maxChecked)
	}
	ctx, cancel := context.WithTimeout(r.Context(), checkTimeout)
	defer cancel()
	if err := s.watcher.CheckEdits(ctx, ids); err != nil {
		return err
	}
	articles := []checkedArticle{}
	for _, id := range ids {
		if record, _ := s.desk.Roster().Record(id); record.Article != nil {
			articles = append(articles, checkedArticle{id, record.Article.Revision, append([]string{}, record.Article.CitationNeeded...)})
		}
	}
	return answer(w, r, map[string]any{"articles": articles})
}

func (s editForms) searchFlagged(w http.ResponseWriter, r *http.Request) error {
	if err := s.watcher.SearchFlagged(r.PostForm.Get("entity")); err != nil {
		return err
	}
	return answer(w, r, struct{}{})
}

// articleView says whether an entity's article can be edited from the desk, and which revision of it the desk has.
type articleView struct {
	Editable bool
	Revision int64
}

func (s rowViewer) articleOf(entity string) (view articleView) {
	if record, _ := s.desk.Roster().Record(entity); record.Article != nil {
		view = articleView{s.canEdit(entity), record.Article.Revision}
	}
	return view
}

// closingView tells of the edit that closed an event.
type closingView struct {
	Revision int64  `json:"revision"`
	URL      string `json:"url,omitempty"`
	User     string `json:"user,omitempty"`
	Sentence string `json:"sentence,omitempty"`
	// OnArrival means that the revision is only the one that the desk had when the story arrived.
	OnArrival bool `json:"on_arrival,omitempty"`
}

// addEvent gives a view what is known of its event: its source's rating, what it puts out of date, and the edit that closed it.
func (s rowViewer) addEvent(ctx context.Context, view *rowView) error {
	view.articleView, view.Rating = s.articleOf(view.Entity), view.Row.Rating(s.desk.Store.Ratings())
	closing, err := s.desk.Store.Closing(ctx, view.Row)
	if closing != nil {
		view.Closing = &closingView{Revision: closing.Revision, User: closing.User, Sentence: closing.Sentence, OnArrival: closing.OnArrival}
		if !closing.OnArrival {
			view.Closing.URL = view.Links.Diff(closing.Revision, closing.Since)
		}
	}
	view.Outdates = s.desk.Roster().Outdates(view.Row)
	return err
}
