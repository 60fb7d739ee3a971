package feeds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/stream"
)

// fakeWeb resolves names by itself, and whatever is dialled, connects to the test's one server.
type fakeWeb struct {
	mu                sync.Mutex
	requested, dialed []string
}

var article = desktest.Story(1, "Quillon Museum", true).Text

func (f *fakeWeb) network(t *testing.T, links ...string) Network {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		f.requested = append(f.requested, r.Host+r.URL.Path)
		f.mu.Unlock()
		switch place := r.Host + r.URL.Path; {
		case r.URL.Query().Has("to"):
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
		case r.URL.Path == "/feed":
			var teasers []*stream.Document
			for _, link := range links {
				teasers = append(teasers, &stream.Document{URL: link, Title: link, Text: "Read on."})
			}
			fmt.Fprint(w, desktest.RSS(teasers...))
		case place == "public.example/robots.txt":
			fmt.Fprint(w, "User-agent: *\nDisallow: /\n\nUser-agent: CiteStream\nDisallow: /closed\n")
		case place == "slow.example/robots.txt":
			fmt.Fprint(w, "User-agent: *\nCrawl-delay: 30\n")
		case place == "down.example/robots.txt":
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.URL.Path == "/robots.txt", r.URL.Path == "/gone":
			http.NotFound(w, r)
		default:
			fmt.Fprintf(w, "<html><body><nav>Menu</nav><article><p>%s</p></article>", article)
		}
	})
	return Network{
		Resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			public, private := netip.MustParseAddr("203.0.113.1"), netip.MustParseAddr("10.0.0.1")
			if ip, err := netip.ParseAddr(host); err == nil {
				return []netip.Addr{ip}, nil
			}
			if known := map[string][]netip.Addr{"inner.example": {private}, "mixed.example": {public, private}}[host]; known != nil {
				return known, nil
			}
			return []netip.Addr{public}, nil
		},
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.dialed = append(f.dialed, address)
			return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(server, "http://"))
		},
	}
}

func (r *rig) completed() (links []string) {
	for _, item := range r.items {
		if item.Text == article {
			links = append(links, cmp.Or(item.Provenance.Link, item.URL))
		}
	}
	return links
}

func TestTeasersAreCompletedAsRobotsAllows(t *testing.T) {
	allowed := []string{"http://public.example/open", "http://other.example/a?to=/b"}
	refused := []string{
		"http://public.example/closed", "http://other.example/c?to=http://public.example/closed/2",
		"http://down.example/a", "http://public.example/gone",
	}
	var web fakeWeb
	r := newRig(t, Config{Feeds: []string{"http://public.example/feed"}, Network: web.network(t, slices.Concat(allowed, refused)...)})
	state := r.pollAll(t)
	if !slices.Equal(r.completed(), allowed) || len(r.items) != 6 ||
		!strings.Contains(state.Warning, "teaser alone: 3 (the site's robots.txt forbids it). Articles that will be tried again: 1") {
		t.Errorf("completed %q of %d items; %+v", r.completed(), len(r.items), state)
	}
	if slices.ContainsFunc(web.requested, func(place string) bool { return strings.Contains(place, "closed") || place == "down.example/a" }) {
		t.Errorf("requested %q", web.requested)
	}
	web.requested = nil
	if r.pollAll(t); len(web.requested) != 1 {
		t.Errorf("with nothing new, requested %q", web.requested)
	}
}

func TestCrawlDelayLeavesArticlesForLater(t *testing.T) {
	r := newRig(t, Config{Network: new(fakeWeb).network(t)})
	for i, waits := range []bool{false, true} {
		item := &store.Item{Document: &stream.Document{URL: fmt.Sprint("http://slow.example/", i), Time: time.Now()}}
		err := r.articles.complete(t.Context(), item, time.Now().Add(15*time.Second))
		if errors.As(err, new(*laterError)) != waits || (err == nil) == waits {
			t.Errorf("article %d: got %v", i, err)
		}
	}
}

func TestLinksStayOffPrivateAddresses(t *testing.T) {
	links := []string{"http://other.example/a?to=http://inner.example/b"}
	for host := range strings.FieldsSeq(`inner.example mixed.example 127.0.0.1 0.0.0.0 192.168.1.1 172.16.0.1 169.254.1.1 100.64.0.1
		[::1] [fe80::1] [fd00::1] [::ffff:10.0.0.1] [64:ff9b::a00:1]`) {
		links = append(links, "http://"+host+"/a")
	}
	// The user may name a private feed. That does not open its host to links, nor others to its redirects.
	feeds := []string{"http://inner.example/feed", "http://public.example/moved?to=http://mixed.example/feed"}
	var web fakeWeb
	r := newRig(t, Config{Feeds: feeds, Network: web.network(t, links...)})
	state := r.pollAll(t)
	if len(r.items) != len(links) || len(r.completed()) > 0 || !strings.Contains(state.Warning, "--allow-private-links") ||
		!strings.Contains(r.Sources()[1].Error, "private address") {
		t.Errorf("completed %q of %d items; %+v", r.completed(), len(r.items), r.Sources())
	}
	slices.Sort(web.requested)
	slices.Sort(web.dialed)
	if !slices.Equal(web.requested, []string{"inner.example/feed", "other.example/a", "other.example/robots.txt", "public.example/moved"}) ||
		!slices.Equal(slices.Compact(web.dialed), []string{"203.0.113.1:80", "inner.example:80", "public.example:80"}) {
		t.Errorf("requested %q and dialled %q", web.requested, web.dialed)
	}

	network := new(fakeWeb).network(t, links...)
	network.AllowPrivate = true
	r = newRig(t, Config{Feeds: feeds[:1], Network: network})
	if r.pollAll(t); !slices.Equal(r.completed(), links) {
		t.Errorf("with leave to, completed only %q", r.completed())
	}
}
