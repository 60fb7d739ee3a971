// Package web serves a desk: the review page, Atom feeds and a JSON API.
package web

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/alerts"
	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/app/desk/review"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/desk/watch"
)

var (
	//go:embed assets
	assets embed.FS
	//go:embed templates
	templateFiles embed.FS
)

// site is what all the parts of the web application share. Each part embeds it; routes.go lists them.
type site struct {
	service desk.Service
	desk    *desk.Desk
	// watcher is nil unless the desk polls feeds, and results is nil unless it shows a run.
	watcher *watch.Watcher
	results *review.Results

	access     Access
	typed      typedSecrets
	keptViews  keptViews
	keptCounts keptCounts
	templates  *template.Template
}

func newSite(service desk.Service, access Access) *site {
	s := &site{service: service, desk: service.Shared(), access: access}
	switch service := service.(type) {
	case *watch.Watcher:
		s.watcher = service
	case *review.Finished:
		s.results = service.Results
	}
	templates := template.New("").Funcs(templateFuncs).Funcs(scaleFuncs(service.Mode())).
		Funcs(template.FuncMap{"redact": s.typed.redact})
	s.templates = template.Must(templates.ParseFS(templateFiles, "templates/*.html"))
	return s
}

var (
	errNoPage       = errors.New("there is no such page")
	errOnlyOwner    = errors.New("only the desk's owner can do that")
	errOnlyWatching = errors.New("this desk only reviews and judges; pipeline watch can do that")
)

func wantsJSON(r *http.Request) bool {
	return strings.HasPrefix(r.URL.Path, "/api/") || r.Header.Get("Accept") == "application/json"
}

func (s *site) fail(w http.ResponseWriter, r *http.Request, err error) {
	if objection, ok := errors.AsType[store.Objection](err); ok {
		s.askToOverrule(w, r, objection)
		return
	}
	status := http.StatusInternalServerError
	switch {
	case errors.Is(err, errOnlyOwner):
		status = http.StatusForbidden
	case errors.As(err, new(*http.MaxBytesError)):
		status = http.StatusRequestEntityTooLarge
	case isRefusal(err):
		status = http.StatusBadRequest
	case errors.Is(err, store.ErrNotFound), errors.Is(err, errNoPage), errors.Is(err, feeds.ErrNoFeed), errors.Is(err, watch.ErrNoList):
		status = http.StatusNotFound
	case errors.Is(err, errOnlyWatching), errors.Is(err, watch.ErrListChanged):
		status = http.StatusConflict
	case r.Context().Err() != nil:
		status, err = http.StatusServiceUnavailable, errors.New("the desk is stopping")
	default:
		zerolog.Ctx(r.Context()).Error().Err(err).Str("method", r.Method).Str("path", r.URL.Path).Msg("a request failed")
	}
	if wantsJSON(r) {
		_ = writeJSON(w, status, map[string]string{"error": err.Error()}) // strings always encode
		return
	}
	page := struct {
		frame
		Message string
	}{s.bareFrame(r, http.StatusText(status)), err.Error()}
	if s.render(w, status, "error.html", page) != nil {
		http.Error(w, err.Error(), status)
	}
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // an error only means that the client has gone
}

func writeJSON(w http.ResponseWriter, status int, value any) error {
	body, err := json.Marshal(value)
	if err == nil {
		send(w, status, "application/json", append(body, '\n'))
	}
	return err
}

func (s *site) render(w http.ResponseWriter, status int, name string, page any) error {
	var body bytes.Buffer
	err := s.templates.ExecuteTemplate(&body, name, page)
	if err == nil {
		send(w, status, "text/html; charset=utf-8", body.Bytes())
	}
	return err
}

// frame is what every page shows.
type frame struct {
	Title, Tab string
	Tabs       []tab
	Mode       desk.Mode
	// Owner means that the visitor is the desk's owner, and not an invited editor.
	Owner  bool
	Notes  []string
	Totals store.Totals
	// Failing counts the failing sources, and FailingAlerts the failing alert channels.
	Failing, FailingAlerts int
	// FailingLists counts the lists that could not be read, and FailingReport is 1 if the report could not be published.
	FailingLists, FailingReport int
	Atom                        string
	// Earlier counts the verdicts from runs over other data.
	Earlier int
	// OtherRun means that the request came by a link in the report of another run than the one shown.
	OtherRun  bool
	Missing   []missingSecret
	Rescoring bool
}

// Watching reports whether the desk has feeds, and entities to edit.
func (f frame) Watching() bool { return f.Mode == desk.Watching }

// MayChange reports whether the visitor can change the desk's entities and feeds.
func (f frame) MayChange() bool { return f.Watching() && f.Owner }

// bareFrame is the part of the frame that needs no database.
func (s *site) bareFrame(r *http.Request, title string) frame {
	v := visitorOf(r.Context())
	return frame{Title: title, Tabs: s.tabs(v), Mode: s.service.Mode(), Owner: v.isOwner}
}

func (s *site) frame(r *http.Request, tab, title, entity string) (frame, error) {
	f := s.bareFrame(r, title)
	f.Tab, f.Notes, f.Rescoring = tab, s.desk.Notes, s.rescoring()
	if s.watcher != nil && s.watcher.Fetching() > 0 {
		f.Notes = append(slices.Clip(f.Notes), fmt.Sprintf("Fetching profiles from the wiki: %d to go.", s.watcher.Fetching()))
	}
	f.Atom = link(atomPath, url.Values{"entity": {entity}, "key": {s.access.feedKey(visitorOf(r.Context()).Editor)}})
	if s.results != nil {
		f.Earlier = s.results.Earlier
		f.OtherRun = r.URL.Query().Has("run") && r.URL.Query().Get("run") != s.results.Run
	}
	sources := s.recentSourceViews()
	if f.Owner {
		f.Missing = s.missingSecrets(sources)
	}
	if f.MayChange() {
		if err := s.addProjectProblems(r.Context(), &f); err != nil {
			return f, err
		}
	}
	for _, source := range sources {
		f.Failing += min(source.Fails, 1)
	}
	for _, channel := range alerts.Channels {
		if f.Watching() {
			state := s.watcher.Alerts.State(channel)
			f.FailingAlerts += min(state.Failures+len(state.Refused), 1)
		}
	}
	var err error
	f.Totals, err = s.desk.Store.Totals(r.Context())
	return f, err
}

// rescoring reports whether the stored stories are being read or scored again in the background.
func (s *site) rescoring() bool {
	return s.watcher != nil && s.watcher.CatchingUp() || s.desk.CanLearn() && s.desk.Learner.Rescoring()
}

// link builds an address from a path and a query, without the empty parameters.
func link(path string, query url.Values) string {
	kept := url.Values{}
	for name := range query {
		if value := query.Get(name); value != "" {
			kept.Set(name, value)
		}
	}
	if len(kept) == 0 {
		return path
	}
	return path + "?" + kept.Encode()
}

func redirect(w http.ResponseWriter, r *http.Request, to string) error {
	http.Redirect(w, r, to, http.StatusSeeOther)
	return nil
}

// answer responds to a form: with JSON if the page's script sent it, and otherwise with a redirect to the form's page.
func answer(w http.ResponseWriter, r *http.Request, value any) error {
	if wantsJSON(r) {
		return writeJSON(w, http.StatusOK, value)
	}
	back := "/"
	if referer, err := url.Parse(r.Referer()); err == nil {
		back = localPath(referer.RequestURI())
	}
	return redirect(w, r, back)
}

// readJSON decodes a request's body. If that fails, the error shows the example.
func readJSON(r *http.Request, into any, example string) error {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return desk.Refusef("send JSON such as %s: %w", example, err)
	}
	return nil
}

func isRefusal(err error) bool { return errors.As(err, new(desk.Refusal)) }
