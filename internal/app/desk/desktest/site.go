package desktest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// Site is a news site on loopback, whose pages a test sets.
type Site struct {
	URL string

	mu     sync.Mutex
	pages  map[string]http.HandlerFunc
	hits   map[string]int
	agents map[string]bool
}

// NewSite starts a site that ends with the test. It answers 404 for all that was not set.
func NewSite(t testing.TB) *Site {
	s := &Site{pages: map[string]http.HandlerFunc{}, hits: map[string]int{}, agents: map[string]bool{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Set gives a path its content, in which BASE stands for the site's address.
func (s *Site) Set(path, content string) {
	s.Handle(path, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, strings.ReplaceAll(content, "BASE", s.URL))
	})
}

// Redirect lets a path lead elsewhere.
func (s *Site) Redirect(path, to string, status int) {
	s.Handle(path, http.RedirectHandler(to, status).ServeHTTP)
}

// Fail lets a path answer with a status, and a Retry-After unless that is empty.
func (s *Site) Fail(path string, status int, retryAfter string) {
	s.Handle(path, func(w http.ResponseWriter, _ *http.Request) {
		if retryAfter != "" {
			w.Header().Set("Retry-After", retryAfter)
		}
		w.WriteHeader(status)
	})
}

// Handle serves a path with a custom handler.
func (s *Site) Handle(path string, handle http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = handle
}

// Hits counts the requests for a path.
func (s *Site) Hits(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hits[path]
}

// AwaitPoll returns once a poll of a feed has begun and ended since the call.
func (s *Site) AwaitPoll(t testing.TB, path string) {
	t.Helper()
	before := s.Hits(path)
	Eventually(t, "two requests for "+path, func() bool { return s.Hits(path) >= before+2 })
}

// Heard reports whether any request's User-Agent contained a text.
func (s *Site) Heard(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Contains(fmt.Sprint(s.agents), text)
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	handle := s.pages[r.URL.Path]
	s.hits[r.URL.Path]++
	s.agents[r.UserAgent()] = true
	s.mu.Unlock()
	if handle == nil {
		handle = http.NotFound
	}
	handle(w, r)
}

// Channel writes a feed of items, each given as the XML inside its element.
func Channel(title string, items ...string) string {
	var feed strings.Builder
	feed.WriteString(`<?xml version="1.0"?><rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/">`)
	fmt.Fprintf(&feed, "<channel><title>%s</title>", title)
	for _, item := range items {
		feed.WriteString("\n<item>" + item + "</item>")
	}
	return feed.String() + "\n</channel></rss>"
}
