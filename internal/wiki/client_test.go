package wiki

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/testing/wikitest"
)

var annLee = Ref{Title: "Ann Lee"}

func newClient(t *testing.T, config Config) *Client {
	t.Helper()
	client, err := NewClient(config)
	if err != nil {
		t.Fatal(err)
	}
	client.firstBackoff = time.Millisecond
	return client
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/w/api.php"
}

func TestRecordedReplies(t *testing.T) {
	replies := map[string]string{
		"query Douglas Adams":                  shared(t, "formats/api/query.json"),
		"query Adams, Douglas":                 shared(t, "formats/api/redirect.json"),
		"parse Douglas Adams":                  shared(t, "formats/api/parse.json"),
		"query Douglas Adams (disambiguation)": shared(t, "formats/api/disambiguation.json"),
		"parse Douglas Adams (disambiguation)": `{"parse": {"wikitext": "* [[Douglas Adams]]\n* [[Doug Adams (baseball)]]"}}`,
		"query Summary":                        shared(t, "formats/api/rest_summary.json"),
		"query Endless":                        shared(t, "formats/api/querymore.json"),
	}
	var continued atomic.Bool
	client := newClient(t, Config{Contact: "me@example.org", API: serve(t, func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm() // the checks below fail if this does
		query := r.Form
		if agent := r.UserAgent(); !strings.HasPrefix(agent, "citestream/") || !strings.Contains(agent, "me@example.org") ||
			query.Get("maxlag") != "5" || query.Get("formatversion") != "2" {
			t.Errorf("request %v by %q", query, agent)
		}
		continued.Store(query.Get("blcontinue") == "4|2028922")
		fmt.Fprint(w, replies[query.Get("action")+" "+query.Get("titles")+query.Get("page")])
	})})

	for _, title := range []string{"Douglas Adams", "Adams, Douglas"} {
		a, err := client.Article(t.Context(), Ref{"en.wikipedia.org", title})
		if err != nil {
			t.Fatal(err)
		}
		if a.Title != "Douglas Adams" || a.Type != "PER" || !slices.Contains(a.Links, "Doctor Who") || len(a.Citations) < 20 ||
			!strings.HasPrefix(a.Text, "Douglas Noel Adams (11 March 1952 – 11 May 2001) was an English author") {
			t.Errorf("%s: %q, %q, %d citations, %.100q", title, a.Title, a.Type, len(a.Citations), a.Text)
		}
		// Among the twelve redirects are his wife and a bibliography.
		wantList(t, "aliases", a.Aliases, "Douglas Noel Adams", "Douglas Noël Adams")
		wantClean(t, a)
	}
	_, err := client.Article(t.Context(), Ref{Title: "Douglas Adams (disambiguation)"})
	wantError(t, err, "use one of these titles: Douglas Adams; Doug Adams (baseball)")
	_, err = client.Article(t.Context(), Ref{Title: "Summary"})
	wantError(t, err, "not that of a MediaWiki API")
	_, err = client.Article(t.Context(), Ref{Title: "Endless"})
	if wantError(t, err, "continued without end"); !continued.Load() {
		t.Error("the continuation was not sent back")
	}
}

func TestThrottling(t *testing.T) {
	wiki := wikitest.Serve(t, smallWiki...)
	var requests, throttled atomic.Int64
	api := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1) {
		case 1:
			w.Header().Set("Retry-After", "1")
			throttled.Store(time.Now().UnixNano())
			fmt.Fprint(w, `{"error": {"code": "maxlag", "info": "Waiting for a database"}}`)
		case 2:
			if waited := time.Since(time.Unix(0, throttled.Load())); waited < time.Second {
				t.Errorf("asked again after %v", waited)
			}
			w.Header().Set("Retry-After", time.Now().UTC().Format(http.TimeFormat))
			w.WriteHeader(http.StatusTooManyRequests)
		case 3:
			w.WriteHeader(http.StatusBadGateway)
		case 4:
			w.Header().Set("Content-Length", "100") // and then nothing
		default:
			wiki.ServeHTTP(w, r)
		}
	})
	if a, err := newClient(t, Config{API: api}).Article(t.Context(), annLee); err != nil || len(a.Aliases) != 4 {
		t.Errorf("%+v, %v", a, err)
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		status           int
		retryAfter, body string
		requests         int64 // for two calls
		want             string
	}{
		{503, "", "", 2 * maxAttempts, "5 times in a row"},
		{429, "3600", "", 1, "no requests until"},
		{429, "3600", "", 1, "contact address"},
		{403, "", "", 2, "contact address"},
		{404, "", "", 2, "/w/api.php"},
		{200, "", "<html>", 2, "/w/api.php"},
		{200, "", `{"error": {"code": "readapidenied", "info": "Log in."}}`, 2, "Log in."},
	} {
		var requests atomic.Int64
		client := newClient(t, Config{CacheDir: t.TempDir(), API: serve(t, func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		})})
		for range 2 {
			_, err := client.Article(t.Context(), annLee)
			if wantError(t, err, c.want); errors.Is(err, ErrNoArticle) {
				t.Errorf("%v is taken for a missing page", err)
			}
		}
		if requests.Load() != c.requests {
			t.Errorf("%s: %d requests, want %d", c.want, requests.Load(), c.requests)
		}
	}
}

func TestWaitingCanBeInterrupted(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	client := newClient(t, Config{API: serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "100")
		w.WriteHeader(http.StatusTooManyRequests)
		time.AfterFunc(20*time.Millisecond, stop)
	})})
	if _, err := client.Article(ctx, annLee); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestOneRequestAtATime(t *testing.T) {
	wiki := wikitest.Serve(t, smallWiki...)
	var running atomic.Int64
	client := newClient(t, Config{API: serve(t, func(w http.ResponseWriter, r *http.Request) {
		if running.Add(1) > 1 {
			t.Error("two requests at once")
		}
		time.Sleep(2 * time.Millisecond)
		running.Add(-1)
		wiki.ServeHTTP(w, r)
	})})
	var callers sync.WaitGroup
	for range 5 {
		callers.Go(func() {
			if _, err := client.Article(t.Context(), annLee); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
}

func TestRenamedPageKeepsItsOldName(t *testing.T) {
	wiki := wikitest.Serve(t, wikitest.Revision{Title: "Statoil", Wikitext: "#REDIRECT [[Equinor]]", Time: later},
		wikitest.Revision{Title: "Equinor", Wikitext: "'''Statoil''' drills."},
		wikitest.Revision{Title: "Equinor", Wikitext: "'''Equinor''' drills.", Time: later})
	a, err := newClient(t, Config{API: wiki.API, AsOf: year2012}).Article(t.Context(), Ref{Title: "Statoil"})
	if err != nil || a.Text != "Statoil drills." || strings.Contains(fmt.Sprint(a), "Equinor") {
		t.Errorf("%+v, %v", a, err)
	}
}

func TestCache(t *testing.T) {
	wiki := wikitest.Serve(t, smallWiki...)
	config := Config{API: wiki.API, CacheDir: t.TempDir()}
	ask := func(method func(context.Context, Ref) (*Article, error), want string, fetches bool) {
		t.Helper()
		before := wiki.Requests()
		a, err := method(t.Context(), annLee)
		_, missingErr := method(t.Context(), Ref{Title: "Nobody"})
		if err != nil || !strings.HasSuffix(a.Text, want) || !errors.Is(missingErr, ErrNoArticle) || (wiki.Requests() > before) != fetches {
			t.Errorf("%+v, %v, %v after %d requests", a, err, missingErr, wiki.Requests()-before)
		}
	}
	ask(newClient(t, config).Article, "senator.", true)
	wiki.Edit(wikitest.Revision{Title: "Ann Lee", Wikitext: "Retired.", Time: later})
	client := newClient(t, config)
	ask(client.Article, "senator.", false)
	ask(client.Refresh, "Retired.", true)
	ask(client.Article, "Retired.", false)
	config.AsOf = year2012
	ask(newClient(t, config).Article, "poet.", true)

	overwrite := func(content string) {
		files, _ := filepath.Glob(filepath.Join(config.CacheDir, "*"))
		for _, file := range files {
			if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	overwrite(`{"version": 1, "pa`)
	ask(client.Article, "Retired.", true)
	overwrite(`{"version": 4, "page": []}`)
	_, err := client.Article(t.Context(), annLee)
	wantError(t, err, "format version 4")
}

type noNetwork struct{ asked []string }

func (n *noNetwork) RoundTrip(r *http.Request) (*http.Response, error) {
	n.asked = append(n.asked, r.URL.Host)
	return nil, errors.New("no network")
}

func TestCacheVersions(t *testing.T) {
	for _, dir := range []string{"testdata/cache-v1", "testdata/cache-v2", "testdata/cache-v3"} {
		a, err := newClient(t, Config{CacheDir: dir, HTTP: &http.Client{Transport: &noNetwork{}}}).Article(t.Context(), annLee)
		if err != nil || a.Text != "Ann Lee is a poet." || !slices.Equal(a.Aliases, []string{"Annie Lee"}) {
			t.Errorf("%s: %+v, %v", dir, a, err)
		}
	}
}

func TestWhichHostIsAsked(t *testing.T) {
	const own = "https://wiki.example/api.php"
	for _, c := range []struct{ api, site, want string }{
		{"", "", "en.wikipedia.org"},
		{"", "de.wikipedia.org", "de.wikipedia.org"},
		{"", "wiki.example", ""},
		{"", "de.wikipedia.org.example", ""},
		{own, "", "wiki.example"},
		{own, "wiki.example", "wiki.example"},
		{own, "de.wikipedia.org", "wiki.example"},
		{own, "other.example", ""},
	} {
		network := &noNetwork{}
		_, err := newClient(t, Config{API: c.api, HTTP: &http.Client{Transport: network}}).Article(t.Context(), Ref{c.site, "A"})
		if got := strings.Join(slices.Compact(network.asked), " "); got != c.want || errors.Is(err, ErrNoArticle) != (c.want == "") {
			t.Errorf("API %q, site %q: asked %q: %v", c.api, c.site, got, err)
		}
	}
}
