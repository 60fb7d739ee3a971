package web

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/desk/watch"
)

const testToken = "the-token-of-the-tests"

// A testSite is a watching desk behind its handler, without the background tasks.
type testSite struct {
	t *testing.T
	*watch.Watcher
	handler http.Handler
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTestSite(t *testing.T, names ...string) *testSite {
	models, err := desk.LoadModels(nil)
	check(t, err)
	watcher, err := watch.Open(t.Context(), watch.Config{Path: filepath.Join(t.TempDir(), "desk.db"), Base: models})
	check(t, err)
	t.Cleanup(func() { watcher.Close() })
	_, err = watcher.AddEntities(t.Context(), names, true)
	check(t, err)
	return &testSite{t, watcher, Handler(watcher, Access{Token: testToken})}
}

// add stores a story with the given scores, so that no test here depends on a model's opinion.
func (s *testSite) add(entity, event, kind string, score int) int64 {
	s.t.Helper()
	last, err := s.Store.LastRowID(s.t.Context())
	check(s.t, err)
	doc := desktest.Story(int(last), s.Roster().Name(entity), true)
	row := desk.NewRow(&filter.Observation{Candidate: s.Roster().Extract(doc)[0]})
	row.Story = doc.StreamID
	row.Scores = store.Scores{
		Central: score, Relevant: score, Recommended: score > 500, Event: event, Kind: kind, Lasting: filter.Lasting(kind),
	}
	check(s.t, s.Store.Update(s.t.Context(), func(tx *store.Tx) error { tx.PutRow(row); return nil }))
	return last + 1
}

func (s *testSite) request(method, path, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+testToken)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply := httptest.NewRecorder()
	s.handler.ServeHTTP(reply, request)
	return reply
}

func (s *testSite) get(path string) string {
	s.t.Helper()
	reply := s.request(http.MethodGet, path, "")
	if reply.Code != http.StatusOK {
		s.t.Fatalf("%s gives %d: %.300s", path, reply.Code, reply.Body)
	}
	return html.UnescapeString(reply.Body.String())
}

// captures returns what a pattern's group matches in a page, with spaces between.
func captures(page, pattern string) string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return strings.Join(found, " ")
}

func (s *testSite) expectRows(path, want string) string {
	s.t.Helper()
	page := s.get(path)
	if got := captures(page, `<article class="row[^>]* data-id="(\d+)"`); got != want {
		s.t.Errorf("%s has the rows %q, want %q", path, got, want)
	}
	return page
}

func TestEachTabOpensItsOwnPage(t *testing.T) {
	s := newTestSite(t, "Quillon Museum")
	for _, tab := range allTabs {
		if tab.When&^forEditors == whenOverRun {
			if reply := s.request(http.MethodGet, tab.Path, ""); reply.Code != http.StatusNotFound {
				t.Errorf("a watching desk answers %s with %d", tab.Path, reply.Code)
			}
		} else if current := captures(s.get(tab.Path), `data-go="[^"]*" aria-current="page">([^<]+)<`); current != tab.Label {
			t.Errorf("%s has the current tabs %q", tab.Path, current)
		}
	}
}

func TestEveryRouteNeedsTheTokenAndRefusesOtherSites(t *testing.T) {
	s := newTestSite(t, "Quillon Museum")
	for _, route := range routes(&site{}) {
		method, path, found := strings.Cut(route.pattern, " ")
		if !found || path == loginPath {
			continue
		}
		path = regexp.MustCompile(`\{\w+\}`).ReplaceAllString(strings.TrimSuffix(path, "{$}"), "1")
		for _, given := range []string{"", "Bearer ", "Bearer wrong"} {
			if reply := s.request(method, path+"?key=&token=", "", "Authorization", given); reply.Code != http.StatusUnauthorized {
				t.Errorf("%s with %q gives %d", route.pattern, given, reply.Code)
			}
		}
		if reply := s.request(method, path, "", "Sec-Fetch-Site", "cross-site"); reply.Code != http.StatusForbidden {
			t.Errorf("%s from another site gives %d", route.pattern, reply.Code)
		}
	}
}

func TestTheTokenPageLeadsOnlyToThisSite(t *testing.T) {
	s := newTestSite(t, "Quillon Museum")
	const errorLink = "/document?entity=AT%26T&id=1-ab"
	page := s.request(http.MethodGet, errorLink, "", "Authorization", "").Body.String()
	for next, want := range map[string]string{
		html.UnescapeString(captures(page, `name="next" value="([^"]*)"`)): errorLink,
		"//other.example/": "/", "https://other.example/": "/", `/\other.example`: "/",
	} {
		reply := s.request(http.MethodPost, loginPath, url.Values{"token": {testToken}, "next": {next}}.Encode(), "Authorization", "")
		if got := reply.Header().Get("Location"); got != want || reply.Header().Get("Set-Cookie") == "" {
			t.Errorf("%q leads to %q, want %q with a cookie", next, got, want)
		}
	}
}

func TestATokenIsKeptOnlyWhileItIsPrivate(t *testing.T) {
	dir := t.TempDir()
	token := func() string {
		kept, err := keptToken(dir, false)
		check(t, err)
		return kept
	}
	first := token()
	if len(first) < minTokenLength || token() != first {
		t.Errorf("got %q and then %q", first, token())
	}
	check(t, os.Chmod(filepath.Join(dir, tokenFile), 0o644))
	if second := token(); second == first || token() != second {
		t.Error("a token that others could read is kept, or its successor is not")
	}
}

func TestBadParametersAreRefusedByName(t *testing.T) {
	s := newTestSite(t, "Quillon Museum")
	for _, query := range []string{"show=some", "box=hidden", "order=lot", "from=1/2/2024", "min_score=-1", "after=x"} {
		name, _, _ := strings.Cut(query, "=")
		reply := s.request(http.MethodGet, "/?"+query, "", "Accept", "application/json")
		if reply.Code != http.StatusBadRequest || !strings.HasPrefix(reply.Body.String(), `{"error":"`+name) {
			t.Errorf("%s gives %d %s", query, reply.Code, reply.Body)
		}
	}
}
