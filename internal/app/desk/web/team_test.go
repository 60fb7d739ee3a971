package web

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// A member sends requests as an invited editor, or as the owner.
type member struct {
	*testSite
	secret string
}

func (s *testSite) invite(field, name string) member {
	s.t.Helper()
	var made invitation
	reply := s.request(http.MethodPost, "/project/invite", url.Values{field: {name}}.Encode(), "Accept", "application/json")
	check(s.t, json.Unmarshal(reply.Body.Bytes(), &made))
	_, secret, found := strings.Cut(made.Link, "http://localhost/?token=")
	if !found {
		s.t.Fatalf("got %s", reply.Body)
	}
	return member{s, secret}
}

func (m member) send(method, path, body string) (int, string) {
	reply := m.request(method, path, body, "Authorization", "Bearer "+m.secret, "Accept", "application/json")
	return reply.Code, reply.Body.String()
}

func (m member) expect(want int, path, body string) (reply struct{ Error, Overrule string }) {
	m.t.Helper()
	status, content := m.send(http.MethodPost, path, body)
	if status != want {
		m.t.Fatalf("%s %s gives %d, want %d: %.300s", path, body, status, want, content)
	}
	check(m.t, json.Unmarshal([]byte(content), &reply))
	return reply
}

// activity returns the lines that a row's page shows of its editors, without their times.
func (m member) activity(row int64) string {
	_, page := m.send(http.MethodGet, fmt.Sprint("/rows/", row), "")
	lines := captures(page, `<li[^>]*>(<b><bdi>.*?) · <time`)
	return html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(lines, ""))
}

func (m member) expectActivity(row int64, want string) {
	m.t.Helper()
	if got := m.activity(row); got != want {
		m.t.Errorf("row %d says %q, want %q", row, got, want)
	}
}

func concretePath(pattern string) (method, path string) {
	method, path, _ = strings.Cut(pattern, " ")
	return method, regexp.MustCompile(`\{\w+\}`).ReplaceAllString(strings.TrimSuffix(path, "{$}"), "1")
}

func TestAnEditorChangesNoSettingAndARevokedLinkOpensNothing(t *testing.T) {
	s := newTestSite(t, "Quillon Museum")
	s.add("Quillon_Museum", "e", "death", 900)
	ann, bob := s.invite("name", "Ann"), s.invite("name", "Bob")
	all := routes(&site{})
	ownersAlone := regexp.MustCompile(`^/(settings|setup|sources|block|export|lists|model|entity/|project/|api/(feeds|documents|lists))`)
	for _, route := range all {
		method, path := concretePath(route.pattern)
		if ownersAlone.MatchString(path) && s.request(method, path, "", "Authorization", "Bearer "+ann.secret).Code != http.StatusForbidden &&
			route.when != whenOverRun {
			t.Errorf("an editor gets through to %s", route.pattern)
		}
	}
	ann.expect(http.StatusForbidden, "/entities", "title=Ostrey")

	cookie, _, _ := strings.Cut(s.request(http.MethodGet, "/?token="+ann.secret, "", "Authorization", "").Header().Get("Set-Cookie"), ";")
	page := s.request(http.MethodGet, "/", "", "Authorization", "", "Cookie", cookie).Body.String()
	atom := html.UnescapeString(captures(page, `type="application/atom\+xml" href="([^"]+)"`))
	if strings.Contains(page, `href="/settings"`) || s.request(http.MethodGet, atom, "", "Authorization", "").Code != http.StatusOK {
		t.Fatalf("the editor's page is %s", page)
	}
	ann.expect(http.StatusOK, "/rows/1/claim", "")
	s.request(http.MethodPost, "/project/revoke", "id=1")
	for _, route := range all {
		method, path := concretePath(route.pattern)
		if path == "" || path == loginPath {
			continue
		}
		_, key, _ := strings.Cut(atom, "?")
		reply := s.request(method, path+"?token="+ann.secret+"&"+key, "", "Authorization", "Bearer "+ann.secret, "Cookie", cookie)
		if reply.Code != http.StatusUnauthorized {
			t.Errorf("a revoked link gets %d from %s", reply.Code, route.pattern)
		}
	}
	if status, _ := ann.send(http.MethodPost, loginPath, "token="+ann.secret); status != http.StatusUnauthorized {
		t.Errorf("the login form answers a revoked link with %d", status)
	}
	bob.expect(http.StatusOK, "/rows/1/claim", "") // the revoked editor's claim is gone

	renewed := s.invite("again", "Bob")
	if status, _ := bob.send(http.MethodGet, "/", ""); status != http.StatusUnauthorized {
		t.Errorf("a replaced link gets %d", status)
	}
	renewed.expectActivity(1, "You claimed it")
	s.handler = Handler(s.Watcher, Access{Token: "another-token-of-the-tests"})
	if status, _ := renewed.send(http.MethodGet, "/", ""); status != http.StatusUnauthorized {
		t.Errorf("after a new token, a link gets %d", status)
	}
}

func TestAnEditorIsToldBeforeOverrulingAnother(t *testing.T) {
	s := newTestSite(t, "Quillon Museum")
	first, second := s.add("Quillon_Museum", "e", "death", 900), s.add("Quillon_Museum", "e", "death", 800)
	owner, ann, bob := member{s, testToken}, s.invite("name", "Ann"), s.invite("name", "<b>Bob")
	ann.expect(http.StatusOK, "/rows/1", "level=central")

	// Another report of the event is held by the same verdict.
	told := bob.expect(http.StatusConflict, "/rows/2", "level=relevant")
	if !strings.HasPrefix(told.Error, "Ann chose “Cite” ") {
		t.Errorf("got %+v", told)
	}
	// Having been told of one verdict does not overrule a later one.
	ann.expect(http.StatusOK, "/rows/1", "mark=cited")
	told = bob.expect(http.StatusConflict, "/rows/1", "level=neutral&overrule="+told.Overrule)
	_, content := bob.send(http.MethodPost, "/rows/1", "level=neutral&overrule="+told.Overrule)
	owner.expectActivity(second, "Ann marked it cited <b>Bob chose “Passing or junk”")

	// An undo gives the verdict back to its author.
	var state struct{ Before verdictView }
	check(t, json.Unmarshal([]byte(content), &state))
	bob.expect(http.StatusOK, "/rows/1", fmt.Sprint("level=central&mark=cited&on_event=true&undoes=neutral/&decided=", state.Before.Decided))
	bob.expectActivity(first, "Ann marked it cited")

	if status, _ := owner.send(http.MethodPatch, "/api/recommendations/1", `{"mark": "dismissed"}`); status != http.StatusConflict {
		t.Errorf("the API gives %d", status)
	}
	_, content = owner.send(http.MethodPatch, "/api/recommendations/1", `{"mark": "dismissed", "overrule": true}`)
	if !strings.Contains(content, `"decided_by":"the owner","decided_at":"`) {
		t.Errorf("got %s", content)
	}
}

func TestClaimsAndNotesHoldForTheWholeEvent(t *testing.T) {
	s := newTestSite(t, "Quillon Museum")
	s.add("Quillon_Museum", "e", "death", 900)
	s.add("Quillon_Museum", "e", "death", 800)
	ann, bob := s.invite("name", "Ann"), s.invite("name", "Bob")
	ann.expect(http.StatusOK, "/rows/2/claim", "claim=yes")
	ann.expect(http.StatusOK, "/rows/2/note", "note=<script>Wait+for+Reuters")
	for _, note := range []string{"+", strings.Repeat("é", maxNoteLength+1)} {
		ann.expect(http.StatusBadRequest, "/rows/1/note", "note="+note)
	}
	ann.expect(http.StatusNotFound, "/rows/3/note", "note=x")
	bob.expect(http.StatusOK, "/rows/1/note", "delete=1")
	bob.expectActivity(1, "Ann claimed it Ann wrote <script>Wait for Reuters")
	bob.expect(http.StatusConflict, "/rows/1", "mark=dismissed")
	bob.expect(http.StatusOK, "/rows/1/claim", "claim=yes&overrule="+bob.expect(http.StatusConflict, "/rows/1/claim", "claim=yes").Overrule)
	ann.expect(http.StatusOK, "/rows/1/note", "delete=1")
	bob.expect(http.StatusOK, "/rows/1", "level=central")
	ann.expectActivity(2, "Bob claimed it Bob chose “Cite”")
	bob.expect(http.StatusOK, "/rows/1/claim", "claim=no")
	ann.expect(http.StatusOK, "/rows/1", "mark=cited") // the next step needs no warning
	ann.expectActivity(1, "Bob chose “Cite” You marked it cited")
}

// Of two who judge one event at once, exactly one is told, and the other's verdict is the stored one.
func TestTwoEditorsAtOnceLoseNoVerdict(t *testing.T) {
	const events = 40
	s := newTestSite(t, "Quillon Museum")
	for i := range events {
		s.add("Quillon_Museum", fmt.Sprint(i), "death", 900)
	}
	editors, levels := []member{s.invite("name", "Ann"), s.invite("name", "Bob")}, []string{"central", "relevant"}
	var statuses [2][events]int
	var judging sync.WaitGroup
	for row := range events {
		for i, editor := range editors {
			judging.Go(func() {
				statuses[i][row], _ = editor.send(http.MethodPost, fmt.Sprint("/rows/", row+1), "level="+levels[i])
			})
		}
	}
	judging.Wait()
	for row := range events {
		want := map[[2]int]string{
			{http.StatusOK, http.StatusConflict}: "Ann chose “Cite”", {http.StatusConflict, http.StatusOK}: "Bob chose “Routine”",
		}[[2]int{statuses[0][row], statuses[1][row]}]
		if got := (member{s, testToken}).activity(int64(row + 1)); got != want || want == "" {
			t.Errorf("row %d got the statuses %d and %d, and says %q", row+1, statuses[0][row], statuses[1][row], got)
		}
	}
}
