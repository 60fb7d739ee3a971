package feeds

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
)

// rig is a poller with a sink that keeps every item that it receives.
type rig struct {
	*Poller
	names []string
	mu    sync.Mutex
	items []store.Item
}

func newRig(t *testing.T, config Config, names ...string) *rig {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "desk.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	r := &rig{names: names}
	config.Interval = cmp.Or(config.Interval, time.Minute)
	r.Poller, err = NewPoller(t.Context(), config, db, r)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *rig) Names() []string { return r.names }

func (r *rig) Ingest(ctx context.Context, items []store.Item, finish func(*store.Tx, int)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.items = append(r.items, items...)
	return r.store.Update(ctx, func(tx *store.Tx) error {
		for _, item := range items {
			tx.AddDocument(item, time.Now())
		}
		finish(tx, len(items))
		return nil
	})
}

// pollAll polls each source once, and returns the first one's state.
func (r *rig) pollAll(t *testing.T) store.Feed {
	for _, source := range r.sources() {
		r.poll(t.Context(), source)
	}
	return r.Sources()[0].Feed
}

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func TestADeadFeedDelaysNoOther(t *testing.T) {
	feed := desktest.Serve(t)
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/alive" {
			feed.ServeHTTP(w, r)
			return
		}
		<-r.Context().Done()
	})
	config := Config{Interval: 20 * time.Millisecond, Network: Network{Timeout: time.Hour}}
	for i := range 20 {
		config.Feeds = append(config.Feeds, fmt.Sprint(base, "/dead/", i))
	}
	config.Feeds = append(config.Feeds, base+"/alive")
	r := newRig(t, config)
	var running sync.WaitGroup
	running.Go(func() { r.Run(t.Context()) })
	t.Cleanup(running.Wait)
	for i := range 2 {
		feed.Set(desktest.Story(i, "X", true))
		feed.AwaitRead(t)
	}
	if alive := r.Sources()[20]; alive.Documents != 2 || alive.Title != "The Ostrey Courier" {
		t.Errorf("got %+v", alive)
	}
}

func TestFailuresAreNamedAndBackedOff(t *testing.T) {
	var answer http.HandlerFunc
	base := serve(t, func(w http.ResponseWriter, r *http.Request) { answer(w, r) })
	r := newRig(t, Config{Feeds: []string{strings.Replace(base, "//", "//me:secret@", 1)}})
	for _, step := range []struct {
		message string
		wait    time.Duration
		answer  http.HandlerFunc
	}{
		{"404 Not Found", time.Minute, http.NotFound},
		{"web page, not a feed", 2 * time.Minute, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html><p>Hello") }},
		{"larger than the limit", 4 * time.Minute, func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 1<<20))
			}
		}},
		{"too many redirects", 8 * time.Minute, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusFound) }},
		{"429", time.Hour, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		}},
		{"", time.Minute, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, desktest.RSS(&stream.Document{Title: "News", URL: "/1", Text: strings.Repeat("word ", 200)}))
		}},
		{"no complete answer within", time.Minute, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
	} {
		answer = step.answer
		if strings.HasPrefix(step.message, "no complete") {
			r.articles.Timeout = 50 * time.Millisecond
		}
		state := r.pollAll(t)
		if !strings.Contains(state.Error, step.message) || (state.Error == "") != (step.message == "") ||
			state.Next.Sub(state.Checked).Round(time.Minute) != step.wait {
			t.Errorf("got %+v, want %q and a wait of %v", state, step.message, step.wait)
		}
		if strings.Contains(fmt.Sprint(state), "secret") {
			t.Errorf("the password shows in %+v", state)
		}
	}
	if len(r.items) != 1 || r.items[0].URL != base+"/1" || !r.items[0].Undated {
		t.Errorf("got %+v", r.items)
	}
	if got := backoff(time.Minute, 1000, nil); got != maxBackoff {
		t.Errorf("the wait grows to %v", got)
	}
}

func TestLastModifiedMakesARequestConditional(t *testing.T) {
	var asked []string
	modified := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	r := newRig(t, Config{Feeds: []string{serve(t, func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.Header.Get("If-Modified-Since"))
		http.ServeContent(w, r, "", modified, strings.NewReader(desktest.RSS(desktest.Story(1, "X", true))))
	})}})
	r.pollAll(t)
	r.pollAll(t)
	stamp := modified.Format(http.TimeFormat)
	if state := r.pollAll(t); !slices.Equal(asked, []string{"", stamp, stamp}) || state.Failures != 0 || state.Documents != 1 {
		t.Errorf("asked with %q, and got %+v", asked, state)
	}
}

func TestWhatCountsAsTheSameItem(t *testing.T) {
	one, other := desktest.Serve(t), desktest.Serve(t)
	r := newRig(t, Config{Feeds: []string{one.URL, other.URL}})
	for i, step := range []struct {
		feed              *desktest.Feed
		guid, link, title string
		isNew             bool
	}{
		{one, "1", "https://a.example/1", "Flood", true},
		{one, "1", "https://a.example/moved", "Flood: update", false},
		{one, "changed", "http://www.a.example/1?utm_medium=rss", "Flood", false},
		{other, "x", "https://a.example/1", "Flood - The Courier", false},
		{other, "1", "https://b.example/1", "Drought", true},
		{one, "2", "https://a.example/1", "Another item with the site's one link", true},
		{one, "", "https://a.example/3", "Storm", true},
		{one, "", "https://a.example/3#top", "Storm abates", false},
		{one, "", "", "Notice", true},
		{one, "", "", "Notice", false},
	} {
		doc := desktest.Story(0, "X", true)
		doc.ID, doc.URL, doc.Title, doc.Time, r.items = step.guid, step.link, step.title, doc.Time.AddDate(0, 0, i), nil
		step.feed.Set(doc)
		if r.pollAll(t); (len(r.items) == 1) != step.isNew {
			t.Errorf("%+v gave %d items", step, len(r.items))
		}
	}
	a, b := desktest.Story(1, "X", true), desktest.Story(2, "X", true)
	b.URL, b.Time, r.items = a.URL, a.Time, nil
	one.Set(a, b)
	if r.pollAll(t); len(r.items) != 2 || r.items[0].StreamID == r.items[1].StreamID {
		t.Errorf("two items with one link and time gave %v", r.items)
	}
}

func TestSearchFeedsAskForEachNameInTurn(t *testing.T) {
	var asked []string
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.URL.Query().Get("q"))
		fmt.Fprint(w, desktest.RSS())
	})
	r := newRig(t, Config{Feeds: []string{base + "/?q={name}&hl=en"}}, "AT&T", "São Paulo", "AT&T")
	for tick, want := range []int{1, 1, 0} {
		due := r.due()
		if len(due) != want {
			t.Fatalf("tick %d: got %v, want %d", tick, due, want)
		}
		for _, source := range due {
			r.poll(t.Context(), source)
		}
	}
	if !slices.Equal(asked, []string{"AT&T", "São Paulo"}) {
		t.Errorf("asked for %q", asked)
	}
	if _, err := CheckAddress("https://{name}.example/feed"); err == nil {
		t.Error("a name may choose the host")
	}
}

func TestASearchFeedRestsAsAWhole(t *testing.T) {
	for _, c := range []struct {
		status     int
		retryAfter string
		rest       time.Duration
	}{
		{http.StatusTooManyRequests, "3600", time.Hour},
		{http.StatusTooManyRequests, "", time.Minute},
		{http.StatusServiceUnavailable, "120", 2 * time.Minute},
		{http.StatusNotFound, "", 0},
	} {
		base := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.status)
		})
		r := newRig(t, Config{Feeds: []string{base + "/?q={name}"}}, "One", "Two")
		r.poll(t.Context(), r.due()[0])
		if due := r.due(); (len(due) == 0) != (c.rest > 0) {
			t.Errorf("after %+v, %v is due", c, due)
		}
		if c.rest == 0 {
			continue
		}
		if sources := r.Sources(); sources[1].Next.Sub(sources[0].Checked) != c.rest {
			t.Errorf("after %+v, the page would show %+v", c, sources)
		}
		if r.CheckNow(); len(r.due()) != 1 {
			t.Errorf("after %+v, the editor cannot end the rest", c)
		}
	}
}

func TestReadOPML(t *testing.T) {
	const body = `<opml><body><outline text="Caf` + "\xe9" + `"><outline xmlUrl="https://a.example/?a=1&b=2&amp;q=%7Bname%7D"/></outline>
		<outline xmlurl="feed://b.example/rss"/><outline xmlUrl="file:///etc/feed"/></body></opml>`
	var problems []string
	note := func(problem *stream.Problem) error { problems = append(problems, problem.Error()); return nil }
	got, err := ReadOPML(testbed.WriteFile(t, "feeds.opml", `<?xml version="1.0" encoding="ISO-8859-1"?>`+body), note)
	if err != nil || !slices.Equal(got, []string{"https://a.example/?a=1&b=2&q={name}", "http://b.example/rss"}) || len(problems) != 1 {
		t.Errorf("got %q, %v, and the problems %q", got, err, problems)
	}
	for content, message := range map[string]string{
		"":             "lists no feed",
		desktest.RSS(): "--feed",
		`<opml><outline xmlUrl="https://a.example"/><outl`: "cut short",
	} {
		if _, err := ReadOPML(testbed.WriteFile(t, "feeds.opml", content), nil); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%q gives %v, want %q", content, err, message)
		}
	}
}
