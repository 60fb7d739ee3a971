package feeds

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/store"
)

func siteRig(t *testing.T) (*rig, *desktest.Site) {
	site := desktest.NewSite(t)
	return newRig(t, Config{Feeds: []string{site.URL + "/feed"}, Network: Network{AllowPrivate: true}}), site
}

func TestErrorsSayWhatCame(t *testing.T) {
	r, site := siteRig(t)
	for content, want := range map[string]string{
		"\n<!DOCTYPE html><title>Hello</title>": "a web page, not a feed",
		`<?xml version="1.0"?><html><body>`:     "a web page, not a feed",
		"":                                      "an empty answer",
		`{"error": "no key"}`:                   "JSON, but not a JSON Feed",
		"<opml><body/></opml>":                  "a list of feeds",
		"<urlset/>":                             "a sitemap",
		`<?xml version="1.0"?><Error/>`:         "XML that starts with <error>",
		"%PDF-1.4 <x>":                          "application/pdf",
		"Rate limit exceeded":                   `plain text, not a feed: "Rate limit exceeded"`,
		"<rss><channel><item><title>Cut":        "the feed is damaged",
	} {
		site.Set("/feed", content)
		if got := r.pollAll(t).Error; !strings.Contains(got, want) {
			t.Errorf("%q gives %q, want %q", content, got, want)
		}
	}
}

func TestAWarningEndsWithItsFault(t *testing.T) {
	r, site := siteRig(t)
	site.Set("/feed", desktest.Channel("Wire", "<title>One</title><pubDate>soon</pubDate>", "<guid>empty</guid>"))
	for range 2 {
		if got := r.pollAll(t).Warning; !strings.Contains(got, `the date "soon" cannot be read`) || !strings.Contains(got, "Unusable items: 1") {
			t.Errorf("got the warning %q", got)
		}
	}
	site.Set("/feed", desktest.Channel("Wire", "<title>One</title>"))
	if got := r.pollAll(t); got.Warning != "" || got.Documents != 1 || !r.items[0].Undated {
		t.Errorf("got %+v", got)
	}
}

func TestAMoveIsRememberedAndAGoneFeedRests(t *testing.T) {
	r, site := siteRig(t)
	site.Redirect("/feed", "/new", http.StatusMovedPermanently)
	site.Redirect("/new", "/today", http.StatusFound)
	site.Set("/today", "<html>Parked")
	if got := r.pollAll(t); got.MovedTo != "" {
		t.Errorf("a move to something that is no feed was remembered: %+v", got)
	}
	site.Set("/today", desktest.RSS())
	r.pollAll(t)
	if got := r.pollAll(t); got.MovedTo != site.URL+"/new" || site.Hits("/feed") != 2 || site.Hits("/new") != 3 {
		t.Errorf("got %+v after %d requests for the old address", got, site.Hits("/feed"))
	}
	site.Fail("/new", http.StatusGone, "")
	r.pollAll(t)
	restarted, err := NewPoller(t.Context(), r.config, r.store, r)
	if err != nil {
		t.Fatal(err)
	}
	state := restarted.states[site.URL+"/feed"]
	state.Next = time.Now().Add(-time.Hour)
	restarted.states[state.Address] = state
	if due := restarted.due(); len(due) != 0 || !state.Gone {
		t.Errorf("after a 410 and a restart, %+v is due", due)
	}
	if restarted.CheckFeed(1); len(restarted.due()) != 1 {
		t.Error("the editor cannot try it again")
	}
}

func TestCheckNowDoesNotLengthenTheWait(t *testing.T) {
	r, site := siteRig(t)
	first := r.pollAll(t)
	for range 3 {
		r.CheckNow()
		r.poll(t.Context(), r.due()[0])
	}
	if got := r.Sources()[0]; !got.Next.Equal(first.Next) || got.Failures != 1 || site.Hits("/feed") != 4 || len(r.due()) != 0 {
		t.Errorf("got %+v, want the next check still at %v", got, first.Next)
	}
}

func TestA429RestsTheWholeHost(t *testing.T) {
	for retryAfter, rest := range map[string]time.Duration{"3600": time.Hour, "": time.Minute} {
		r, site := siteRig(t)
		var items []string
		for i := range 6 {
			items = append(items, fmt.Sprintf("<title>Story %d</title><link>BASE/%[1]d</link>", i))
			site.Fail(fmt.Sprint("/", i), http.StatusTooManyRequests, retryAfter)
		}
		site.Set("/feed", desktest.Channel("Wire", items...))
		r.pollAll(t)
		asked := 0
		for i, item := range r.items {
			asked += site.Hits(fmt.Sprint("/", i))
			if page := item.Provenance.Page; !page.Unread || time.Until(page.Due).Round(time.Minute) != rest {
				t.Errorf("got %+v, want another try in %v", page, rest)
			}
		}
		if len(r.items) != 6 || asked != 1 {
			t.Errorf("%d items took %d requests, want 6 and 1", len(r.items), asked)
		}
	}
}

// slowSink notes how many large feeds are being taken in at once.
type slowSink struct {
	*rig
	now, most atomic.Int64
}

func (s *slowSink) Ingest(ctx context.Context, items []store.Item, finish func(*store.Tx, int)) error {
	s.most.Store(max(s.most.Load(), s.now.Add(1)))
	defer s.now.Add(-1)
	time.Sleep(30 * time.Millisecond)
	return s.rig.Ingest(ctx, items, finish)
}

func TestLargeFeedsTakeTurns(t *testing.T) {
	const size, count = 2 * freeBytes, 8
	body := desktest.Channel("Wire", "<title>One</title>") + strings.Repeat(" ", size)
	base := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(body)))
		fmt.Fprint(w, body)
	})
	var config Config
	for i := range count {
		config.Feeds = append(config.Feeds, fmt.Sprint(base, "/", i))
	}
	r := newRig(t, config)
	sink := &slowSink{rig: r}
	r.sink, r.memory = sink, newBudget(2*int64(len(body)))
	var polls sync.WaitGroup
	for _, source := range r.due() {
		polls.Go(func() { r.poll(t.Context(), source) })
	}
	polls.Wait()
	for _, source := range r.Sources() {
		if source.Succeeded.IsZero() {
			t.Errorf("got %+v", source)
		}
	}
	if sink.most.Load() > 2 || !r.memory.room.TryAcquire(2*int64(len(body))) {
		t.Errorf("%d feeds were in memory at once, or a lease was not released", sink.most.Load())
	}
}

func TestDiscoverTriesTheUsualPaths(t *testing.T) {
	r, site := siteRig(t)
	site.Set("/news/", `<html><link rel="alternate" type="application/json" href="/wp-json"><a href="/feedback">Write to us</a>`)
	site.Set("/wp-json", "{}")
	for _, path := range []string{"/rss", "/rss.xml"} {
		site.Set(path, desktest.RSS(desktest.Story(1, "X", true)))
	}
	found, err := r.Discover(t.Context(), site.URL+"/news/")
	if err != nil || len(found) != 1 || found[0].Address != site.URL+"/rss" || found[0].Count != 1 || site.Hits("/feedback") != 0 {
		t.Errorf("got %+v, %v", found, err)
	}
}
