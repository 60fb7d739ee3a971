package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/stream"
)

const (
	atomPath     = "/feed.atom"
	importPath   = "/sources/import"
	maxFormBytes = 256 << 10
)

// condition says which desks have a route or a tab.
type condition int

const (
	always condition = iota
	// whenWatching is for pipeline watch. Other desks answer with status 409.
	whenWatching
	// whenLearning is for the desks that have models. Other desks answer with status 409.
	whenLearning
	// whenOverRun is for the review of a run. Other desks answer with status 404.
	whenOverRun
)

func (s *server) meets(c condition) bool {
	switch c {
	case whenWatching:
		return s.watcher != nil
	case whenLearning:
		return s.desk.CanLearn()
	case whenOverRun:
		return s.results != nil
	}
	return true
}

// route ties a pattern of http.ServeMux to a handler. An error from the handler becomes an error page.
type route struct {
	when    condition
	pattern string
	handle  func(*server, http.ResponseWriter, *http.Request) error
}

// tab is a link in the navigation bar.
type tab struct {
	// Name is what a page passes to server.frame, to mark this tab as the current one.
	Name, Label, Path string
	// Key, if set, opens the tab when it is typed after g.
	Key string
	// Position orders the tabs, the lowest first.
	Position int
	When     condition
}

// Each page adds its routes and its tab from its own file, when the program starts.
var (
	allRoutes []route
	allTabs   []tab
)

// addRoutes returns a value only so that it can be called outside a function, as var _ = addRoutes(…).
func addRoutes(routes ...route) struct{} {
	allRoutes = append(allRoutes, routes...)
	return struct{}{}
}

// addTab is called in the same way as addRoutes.
func addTab(t tab) struct{} {
	allTabs = append(allTabs, t)
	slices.SortStableFunc(allTabs, func(a, b tab) int { return a.Position - b.Position })
	return struct{}{}
}

// tabs returns the tabs that this desk shows.
func (s *server) tabs() []tab {
	return slices.DeleteFunc(slices.Clone(allTabs), func(t tab) bool { return !s.meets(t.When) })
}

// Handler serves a desk.
func Handler(service desk.Service, access Access) http.Handler {
	s := newServer(service, access)
	mux := http.NewServeMux()
	for _, route := range allRoutes {
		if route.when != whenOverRun || s.meets(whenOverRun) {
			mux.Handle(route.pattern, s.handler(route))
		}
	}
	mux.Handle("GET /assets/{file}", http.FileServerFS(assets))
	return s.guard(mux)
}

func (s *server) handler(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := errOnlyWatching
		if s.meets(route.when) {
			err = readForm(w, r)
		}
		if err == nil {
			err = route.handle(s, w, r)
		}
		if err != nil {
			s.fail(w, r, err)
		}
	}
}

var _ = addRoutes(route{always, "/", (*server).notFound})

func (*server) notFound(_ http.ResponseWriter, r *http.Request) error {
	return fmt.Errorf("%w: %s %.80s", errNoPage, r.Method, r.URL.Path)
}

// readForm limits a request's body, and parses it if it is a plain form.
func readForm(w http.ResponseWriter, r *http.Request) error {
	switch {
	case strings.HasPrefix(r.URL.Path, "/api/"):
		r.Body = http.MaxBytesReader(w, r.Body, stream.MaxDocumentBytes)
	case r.URL.Path == importPath:
		r.Body = http.MaxBytesReader(w, r.Body, feeds.MaxOPMLBytes+maxFormBytes)
	case r.Method == http.MethodPost:
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		if err := r.ParseForm(); err != nil {
			return desk.Refusef("the form cannot be read: %w", err)
		}
	}
	return nil
}
