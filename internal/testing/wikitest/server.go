package wikitest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"
)

// These are MediaWiki's limits for one request.
const (
	maxTitles    = 50
	maxRedirects = 500
)

// Server answers the requests that a wiki.Client makes, for tests that must run without PHP or need a faulty wiki.
// Package mediawiki has a real one.
type Server struct {
	// API is the URL of its api.php, if Serve started it.
	API string

	mu                 sync.Mutex
	revisions          []Revision
	redirectsPerReply  int
	requests, texts    int
	agent              string
	language, category string

	// current has the index of each page's last revision, whose id is that index plus 1. members has the titles in each
	// category, and those that redirect to each page.
	current             map[string]int
	members, watchlists map[string][]string
	// saved has the time of each revision. The first few were there from the start.
	saved []time.Time
	first int
}

// New makes a handler with MediaWiki's own limits.
func New(revisions ...Revision) *Server {
	s := &Server{
		redirectsPerReply: maxRedirects, language: "en", category: "Category", first: len(revisions),
		current: map[string]int{}, members: map[string][]string{}, watchlists: map[string][]string{},
	}
	for _, r := range revisions {
		s.add(r)
	}
	return s
}

// Serve starts a server that ends with the test. It lists one redirect a reply,
// so that a client has to follow continuations.
func Serve(t testing.TB, revisions ...Revision) *Server {
	s := New(revisions...)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.API, s.redirectsPerReply = server.URL+"/w/api.php", 1
	return s
}

// Edit adds a revision.
func (s *Server) Edit(r Revision) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(r)
}

// Requests is how many requests the server has had.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// Texts is how many of today's pages the server has sent the wikitext of.
func (s *Server) Texts() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.texts
}

// UserAgent returns the User-Agent header of the last request.
func (s *Server) UserAgent() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.agent
}

type object = map[string]any

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !r.URL.Query().Has("format") && r.Method == http.MethodGet {
		fmt.Fprint(w, `<link rel="EditURI" href="/w/api.php?action=rsd">`)
		return
	}
	s.requests, s.agent = s.requests+1, r.UserAgent()
	var reply any
	switch query := r.URL.Query(); {
	case query.Get("action") == "opensearch":
		reply = []any{query.Get("search"), s.search(query.Get("search")), []string{}, []string{}}
	case query.Has("generator"):
		reply = s.generate(query)
	case r.PostFormValue("generator") != "":
		reply = s.generate(r.PostForm)
	case query.Get("prop") == "categoryinfo":
		reply = s.categoryInfo(query)
	case query.Get("list") == "recentchanges":
		reply = s.recentChanges(query)
	case query.Get("prop") == "linkshere":
		reply = s.linkingPages(query)
	case query.Get("prop") == "langlinks":
		reply = s.languageLinks(query)
	case query.Get("action") == "parse", query.Get("list") == "logevents", r.Method == http.MethodPost:
		reply = object{"query": object{}} // it renders nothing, and no page has moved
	case query.Has("rvstart"):
		reply = s.history(query)
	default:
		reply = s.lookUp(query)
	}
	_ = json.NewEncoder(w).Encode(reply) // this fails only if the client has gone
}

// search finds the titles that share their start with the text, and so allows for a later typing error.
func (s *Server) search(text string) []string {
	const sharedBytes = 6
	titles := []string{}
	for _, r := range s.revisions {
		to, _ := r.target()
		matches := strings.HasPrefix(strings.ToLower(r.Title), strings.ToLower(text[:min(len(text), sharedBytes)]))
		if to == "" && matches && !slices.Contains(titles, r.Title) {
			titles = append(titles, r.Title)
		}
	}
	return titles
}

func (s *Server) history(query url.Values) object {
	page := object{"title": query.Get("titles")}
	if r, found := latest(s.revisions, query.Get("titles"), query.Get("rvstart")); found {
		page["revisions"] = []object{{"slots": object{"main": object{"content": r.Wikitext}}}}
	}
	return object{"continue": object{"rvcontinue": "1", "continue": "||"}, "query": object{"pages": []object{page}}}
}

func (s *Server) lookUp(query url.Values) object {
	asked := strings.Split(query.Get("titles"), "|")
	if len(asked) > maxTitles {
		return object{"error": object{"code": "toomanyvalues", "info": "Too many values supplied for parameter \"titles\"."}}
	}
	titles, result := s.resolve(asked)
	from, _ := strconv.Atoi(query.Get("rdcontinue"))
	var pages []object
	redirects := 0
	for _, title := range titles {
		at, found := s.current[title]
		page, incoming := object{"title": title, "missing": !found}, []object{}
		for _, other := range s.members[redirectsTo+title] {
			if query.Has("rdlimit") && redirects >= from && redirects < from+s.redirectsPerReply {
				_, section := s.revisions[s.current[other]].target()
				incoming = append(incoming, object{"title": other, "fragment": section})
			}
			redirects++
		}
		page["redirects"] = incoming
		// A continuation does not repeat the properties that were complete.
		if found && !query.Has("continue") {
			revision := object{"revid": at + 1}
			if strings.Contains(query.Get("rvprop"), "content") {
				revision["slots"] = object{"main": object{"content": s.revisions[at].Wikitext}}
				s.texts++
			}
			page["revisions"] = []object{revision}
		}
		pages = append(pages, page)
	}
	result["pages"] = pages
	s.addSiteInfo(query, result)
	if next := from + s.redirectsPerReply; next < redirects && query.Has("rdlimit") {
		return object{"continue": object{"rdcontinue": strconv.Itoa(next), "continue": "||revisions|pageprops"}, "query": result}
	}
	return object{"batchcomplete": true, "query": result}
}

// resolve returns the pages that titles lead to, and the part of the reply that says how.
func (s *Server) resolve(asked []string) (titles []string, result object) {
	var normalized, redirects []object
	for _, given := range asked {
		first, size := utf8.DecodeRuneInString(given)
		title := string(unicode.ToUpper(first)) + given[size:]
		if title != given {
			normalized = append(normalized, object{"from": given, "to": title})
		}
		if at, found := s.current[title]; found {
			if to, section := s.revisions[at].target(); to != "" {
				redirects = append(redirects, object{"from": title, "to": to, "tofragment": section})
				title = to
			}
		}
		if !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
	}
	return titles, object{"normalized": normalized, "redirects": redirects}
}
