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
	"strings"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/desk"
	"github.com/citestream/citestream/internal/desk/store"
	"github.com/citestream/citestream/stream"
)

var (
	//go:embed assets
	assets embed.FS
	//go:embed templates
	templateFiles embed.FS
)

type server struct {
	desk      *desk.Desk
	access    Access
	templates *template.Template
}

const (
	atomPath     = "/feed.atom"
	maxFormBytes = 256 << 10
)

// Handler serves a desk.
func Handler(d *desk.Desk, access Access) http.Handler {
	s := &server{d, access, template.Must(template.New("").Funcs(templateFuncs).ParseFS(templateFiles, "templates/*.html"))}
	mux := http.NewServeMux()
	route := func(available bool, pattern string, handle func(http.ResponseWriter, *http.Request) error) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			limit := int64(maxFormBytes)
			if strings.HasPrefix(r.URL.Path, "/api/") {
				limit = stream.MaxDocumentBytes
			}
			r.Body = http.MaxBytesReader(w, r.Body, limit)
			if !available {
				s.fail(w, r, errOnlyWatching)
			} else if err := handle(w, r); err != nil {
				s.fail(w, r, err)
			}
		})
	}
	watching, learns := d.Mode == desk.Watching, d.CanLearn()
	route(true, "GET /{$}", s.inbox)
	route(true, "GET /teach", s.teach)
	route(true, "GET /rows/{id}", s.story)
	route(true, "POST /rows/{id}", s.decideByForm)
	route(true, "POST /block", s.block)
	route(true, "GET /entities", s.entities)
	route(true, "GET /entity", s.entity)
	route(watching, "POST /entities", s.addEntity)
	route(watching, "POST /entity/aliases", s.setAliases)
	route(watching, "POST /entity/remove", s.removeEntity)
	route(true, "GET /sources", s.sources)
	route(watching, "POST /sources/check", s.checkSources)
	route(true, "GET /model", s.model)
	route(learns, "POST /model/retrain", s.retrain)
	route(true, "GET /export/judgments.tsv", s.exportJudgments)
	route(true, "GET /export/training.zip", s.exportTraining)
	route(true, "GET "+atomPath, s.atom)

	route(true, "GET /api/status", s.apiStatus)
	route(true, "GET /api/recommendations", s.apiList)
	route(true, "GET /api/recommendations/{id}", s.apiRow)
	route(true, "PATCH /api/recommendations/{id}", s.apiDecide)
	route(true, "GET /api/entities", s.apiEntities)
	route(learns, "POST /api/score", s.apiScore)
	route(watching, "POST /api/documents", s.apiAddDocument)

	mux.Handle("GET /assets/{file}", http.FileServerFS(assets))
	route(true, "/", func(_ http.ResponseWriter, r *http.Request) error {
		return fmt.Errorf("%w: %s %.80s", errNoPage, r.Method, r.URL.Path)
	})
	return s.guard(mux)
}

var (
	errNoPage       = errors.New("there is no such page")
	errOnlyWatching = errors.New("this desk only reviews and judges; pipeline watch can do that")
)

func wantsJSON(r *http.Request) bool {
	return strings.HasPrefix(r.URL.Path, "/api/") || r.Header.Get("Accept") == "application/json"
}

func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	status := http.StatusInternalServerError
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		status = http.StatusRequestEntityTooLarge
	case errors.As(err, new(desk.Refusal)):
		status = http.StatusBadRequest
	case errors.Is(err, store.ErrNotFound), errors.Is(err, errNoPage):
		status = http.StatusNotFound
	case errors.Is(err, errOnlyWatching):
		status = http.StatusConflict
	case r.Context().Err() == nil:
		zerolog.Ctx(r.Context()).Error().Msgf("%s %s: %v", r.Method, r.URL.Path, err)
	}
	if wantsJSON(r) {
		_ = writeJSON(w, status, map[string]string{"error": err.Error()}) // strings always encode
		return
	}
	page := struct {
		frame
		Message string
	}{frame{Title: http.StatusText(status), Mode: s.desk.Mode}, err.Error()}
	if s.render(w, status, "error.html", page) != nil {
		http.Error(w, err.Error(), status)
	}
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client has gone
}

func writeJSON(w http.ResponseWriter, status int, value any) error {
	body, err := json.Marshal(value)
	if err == nil {
		send(w, status, "application/json", append(body, '\n'))
	}
	return err
}

func (s *server) render(w http.ResponseWriter, status int, name string, page any) error {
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
	Mode       desk.Mode
	Notes      []string
	Totals     store.Totals
	Failing    int
	Atom       string
}

// Watching reports whether the desk has feeds, and entities to edit.
func (f frame) Watching() bool { return f.Mode == desk.Watching }

func (s *server) frame(r *http.Request, tab, title, entity string) (frame, error) {
	f := frame{Title: title, Tab: tab, Mode: s.desk.Mode, Notes: s.desk.Notes, Atom: link(atomPath, url.Values{"entity": {entity}, "key": {s.access.feedKey()}})}
	for _, source := range s.allSources() {
		f.Failing += min(source.Failures, 1)
	}
	var err error
	f.Totals, err = s.desk.Store.Totals(r.Context())
	return f, err
}

// link leaves out the empty parameters.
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

// answer ends a form's request: with JSON for the page's script, else back where the form was.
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

func parseForm(r *http.Request) error {
	if err := r.ParseForm(); err != nil {
		return desk.Refusef("the form cannot be read: %w", err)
	}
	return nil
}
