// Package wikitest gives tests a small wiki: as an XML dump, or as an Action
// API on a loopback server.
package wikitest

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Revision is one version of a page. Give a page's revisions oldest first.
type Revision struct {
	Title, Wikitext string
	// Time is in RFC 3339. If it is empty, the revision is as old as Wikipedia.
	Time string
}

func (r Revision) time() string {
	if r.Time == "" {
		return "2001-01-15T00:00:00Z"
	}
	return r.Time
}

var redirectLine = regexp.MustCompile(`^#REDIRECT \[\[([^\]#]+)#?([^\]]*)`)

func (r Revision) target() (title, section string) {
	if match := redirectLine.FindStringSubmatch(r.Wikitext); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

// Dump writes revisions as a dump of English Wikipedia. Those of one page must be neighbours.
func Dump(revisions ...Revision) string {
	var dump strings.Builder
	dump.WriteString("<mediawiki><siteinfo><base>https://en.wikipedia.org/wiki/Main_Page</base></siteinfo>\n")
	for i, r := range revisions {
		if i == 0 || revisions[i-1].Title != r.Title {
			fmt.Fprintf(&dump, "<page><title>%s</title><ns>0</ns>", html.EscapeString(r.Title))
			last, _ := latest(revisions, r.Title, "")
			if to, _ := last.target(); to != "" {
				fmt.Fprintf(&dump, `<redirect title="%s" />`, html.EscapeString(to))
			}
		}
		fmt.Fprintf(&dump, "<revision><timestamp>%s</timestamp><text>%s</text></revision>", r.time(), html.EscapeString(r.Wikitext))
		if i+1 == len(revisions) || revisions[i+1].Title != r.Title {
			dump.WriteString("</page>\n")
		}
	}
	return dump.String() + "</mediawiki>\n"
}

func latest(revisions []Revision, title, until string) (Revision, bool) {
	for _, r := range slices.Backward(revisions) {
		if r.Title == title && (until == "" || r.time() <= until) {
			return r, true
		}
	}
	return Revision{}, false
}

// Server answers the requests that a wiki.Client makes. It lists one redirect a
// reply, so that a client has to follow continuations.
type Server struct {
	// API is the URL of its api.php.
	API string

	mu        sync.Mutex
	revisions []Revision
	requests  int
}

// Serve starts a server that ends with the test.
func Serve(t testing.TB, revisions ...Revision) *Server {
	s := &Server{revisions: slices.Clone(revisions)}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.API = server.URL + "/w/api.php"
	return s
}

// Edit adds a revision.
func (s *Server) Edit(r Revision) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.revisions = append(s.revisions, r)
}

// Requests is how many requests the server has had.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

type object = map[string]any

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	var reply object
	switch query := r.URL.Query(); {
	case query.Get("action") == "parse":
		page, _ := latest(s.revisions, query.Get("page"), "")
		reply = object{"parse": object{"title": page.Title, "wikitext": page.Wikitext}}
	case query.Get("prop") == "revisions":
		reply = s.history(query)
	default:
		reply = s.lookUp(query)
	}
	_ = json.NewEncoder(w).Encode(reply) // the client has gone
}

func (s *Server) history(query url.Values) object {
	page := object{"title": query.Get("titles")}
	if r, found := latest(s.revisions, query.Get("titles"), query.Get("rvstart")); found {
		page["revisions"] = []object{{"slots": object{"main": object{"content": r.Wikitext}}}}
	}
	return object{"continue": object{"rvcontinue": "1", "continue": "||"}, "query": object{"pages": []object{page}}}
}

func (s *Server) lookUp(query url.Values) object {
	title := query.Get("titles")
	title = strings.ToUpper(title[:1]) + title[1:]
	result := object{}
	current, found := latest(s.revisions, title, "")
	if to, section := current.target(); to != "" {
		result["redirects"] = []object{{"from": title, "to": to, "tofragment": section}}
		title = to
		_, found = latest(s.revisions, title, "")
	}
	var incoming []object
	for _, r := range s.revisions {
		if last, _ := latest(s.revisions, r.Title, ""); last == r {
			if to, section := r.target(); to == title {
				incoming = append(incoming, object{"title": r.Title, "fragment": section})
			}
		}
	}
	from, _ := strconv.Atoi(query.Get("rdcontinue"))
	result["pages"] = []object{{"title": title, "missing": !found, "redirects": incoming[min(from, len(incoming)):min(from+1, len(incoming))]}}
	if from+1 < len(incoming) {
		return object{"continue": object{"rdcontinue": strconv.Itoa(from + 1), "continue": "||pageprops"}, "query": result}
	}
	return object{"batchcomplete": true, "query": result}
}
