package wiki

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/citestream/citestream/internal/text/language"
)

// Config says which wiki a Client asks, and how. The zero value asks Wikipedia
// for today's articles and keeps nothing.
type Config struct {
	// API is the URL of a wiki's api.php, or of any of its pages. If it is empty or one of Wikipedia's, a
	// Ref that names a Wikipedia goes to that one; otherwise no other host is asked.
	API string
	// AsOf, if set, asks for each page as it was at that time.
	AsOf time.Time
	// Languages lists the codes, as in "de,fr", of the languages in which Article.Names is wanted.
	Languages string
	// CacheDir, if set, keeps what was fetched.
	CacheDir string
	// Contact is an e-mail address or URL for the User-Agent, so that the wiki's
	// operators can reach the user.
	Contact string
	// User and Password are a bot password, for a wiki that only its users may read. Only API's wiki gets them.
	User, Password string
	// OnProgress, if set, is called before and after each batch of pages that is fetched.
	OnProgress func(done, total int)
	// HTTP replaces the default client, which has a timeout of a minute.
	HTTP *http.Client
}

// Client fetches articles through the MediaWiki Action API. It is safe for
// concurrent use, and makes one request at a time.
type Client struct {
	config Config
	home   Ref // the site of config.API
	// found is the address of the API, once a page of the wiki has named it.
	found atomic.Pointer[string]
	// sites maps the address of an API to its siteInfo, once that is known.
	sites sync.Map
	// turn is a lock that allows one request at a time. Its one value says how long the next request must wait.
	turn chan pause
	// firstBackoff is the wait after a first failure, if the server sends no Retry-After. It doubles with each attempt.
	firstBackoff time.Duration
}

const englishWikipedia = "https://en.wikipedia.org/w/api.php"

// NewClient checks the configuration. It does not use the network.
func NewClient(config Config) (*Client, error) {
	config.API = cmp.Or(strings.TrimSpace(config.API), englishWikipedia)
	api, err := url.Parse(config.API)
	if err != nil || api.Host == "" || api.Scheme != "http" && api.Scheme != "https" {
		return nil, fmt.Errorf("%q is not the address of a wiki's API; write one such as %s", config.API, englishWikipedia)
	}
	if host := strings.Replace(strings.ToLower(api.Host), ".m.wikipedia.", ".wikipedia.", 1); (Ref{Site: host}).OnWikipedia() {
		config.API, api.Host = "https://"+host+"/w/api.php", host
	}
	for _, code := range config.languages() {
		if language.Code(code) == "" {
			return nil, fmt.Errorf("%q is not the code of a language, such as de or fr", code)
		}
	}
	if config.HTTP == nil {
		config.HTTP = &http.Client{Timeout: time.Minute}
	}
	config.HTTP = new(*config.HTTP)
	config.HTTP.Jar, _ = cookiejar.New(nil) // it never fails
	if config.OnProgress == nil {
		config.OnProgress = func(int, int) {}
	}
	c := &Client{config: config, home: Ref{Site: strings.ToLower(api.Host)}, turn: make(chan pause, 1), firstBackoff: time.Second}
	c.turn <- pause{}
	return c, nil
}

// Result is an article, or the reason why there is none.
type Result struct {
	Article *Article
	Err     error
}

// Wanted is a page to fetch. ID is that of the page which the title led to before, or 0. If that page has moved and the
// title is now another's, the page is followed.
type Wanted struct {
	Ref
	ID int64
}

// Articles returns articles from the cache, and fetches the others, up to 50 in one request and following redirects.
// That a title has no article is cached too; see ErrNoArticle. The results are in the order of refs. Once a wiki has
// failed, it is not asked for the remaining pages, which get the same error.
func (c *Client) Articles(ctx context.Context, refs []Ref) []Result {
	results := make([]Result, len(refs))
	var positions []int
	var wanted []Wanted
	for i, ref := range refs {
		cached, found, err := c.fromCache(ref)
		switch {
		case err != nil:
			results[i].Err = err
		case found:
			results[i] = c.result(ref, cached)
		default:
			positions, wanted = append(positions, i), append(wanted, Wanted{ref, cached.ID})
		}
	}
	for k, result := range c.Fetch(ctx, wanted) {
		results[positions[k]] = result
	}
	return results
}

// Key is equal for two requests of one title from one wiki. Only then does the id of a page carry over.
func (c *Client) Key(ref Ref) string {
	s, _ := c.site(ref) // a title that cannot be asked for has no article to compare with
	address, _ := url.Parse(s.api)
	return address.Host + address.Path + " " + spaced(ref.Title)
}

func (c *Client) result(ref Ref, p page) Result {
	article, err := p.article()
	if err == nil {
		article.Asked = c.Key(ref)
	}
	return Result{article, err}
}

func (c *Client) fromCache(ref Ref) (p page, found bool, err error) {
	s, err := c.site(ref)
	if err == nil {
		p, found, err = s.cached(ref.Title)
	}
	if found {
		p, found = s.translated(p)
	}
	return p, found, err
}

// RefreshAll is Fetch for the pages that the titles led to when they were cached.
func (c *Client) RefreshAll(ctx context.Context, refs []Ref) []Result {
	wanted := make([]Wanted, len(refs))
	for i, ref := range refs {
		cached, _, _ := c.fromCache(ref) // an entry that cannot be read is replaced
		wanted[i] = Wanted{ref, cached.ID}
	}
	return c.Fetch(ctx, wanted)
}

// Fetch is Articles, but asks the wiki whether a page is cached or not. A text is fetched again only if its revision has
// changed. If the wiki cannot be asked, the cache keeps what it had.
func (c *Client) Fetch(ctx context.Context, wanted []Wanted) []Result {
	return c.fetchInParts(ctx, wanted, maxBatch)
}

// FetchMany is Fetch for thousands of pages that are known to be new or changed, and that the caller keeps. It leaves
// the cache alone, and needs fewer requests, since it asks for the namesakes and the templates of all the pages together.
// But a failure loses them all.
func (c *Client) FetchMany(ctx context.Context, wanted []Wanted) []Result {
	uncached := &Client{config: c.config, home: c.home, turn: c.turn, firstBackoff: c.firstBackoff}
	uncached.config.CacheDir, uncached.config.OnProgress = "", func(int, int) {}
	uncached.found.Store(c.found.Load())
	return uncached.fetchInParts(ctx, wanted, max(1, len(wanted)))
}

func (c *Client) fetchInParts(ctx context.Context, wanted []Wanted, partSize int) []Result {
	results := make([]Result, len(wanted))
	var sites []site
	positions := map[site][]int{}
	for i, w := range wanted {
		s, err := c.site(w.Ref)
		if results[i].Err = err; err != nil {
			continue
		}
		if positions[s] == nil {
			sites = append(sites, s)
		}
		positions[s] = append(positions[s], i)
	}
	done := 0
	for _, s := range sites {
		var failure error
		for part := range slices.Chunk(positions[s], partSize) {
			c.config.OnProgress(done, len(wanted))
			batch := make([]Wanted, len(part))
			for k, i := range part {
				batch[k] = wanted[i]
			}
			var pages []page
			if failure == nil {
				pages, failure = s.fetchWhole(ctx, batch)
			}
			// Each batch is cached as it arrives, so that an interrupted run loses little.
			for k, i := range part {
				if failure != nil {
					results[i].Err = fmt.Errorf("cannot fetch %q from %s: %w", batch[k].Title, s.host, failure)
				} else if results[i].Err = s.keep(batch[k].Title, pages[k]); results[i].Err == nil {
					results[i] = c.result(batch[k].Ref, pages[k])
				}
			}
			done += len(part)
		}
		c.config.OnProgress(done, done)
	}
	return results
}

// fetchWhole fetches pages with all that other requests add to them.
func (s site) fetchWhole(ctx context.Context, wanted []Wanted) ([]page, error) {
	pages, err := s.fetchWanted(ctx, wanted)
	for _, add := range []func(context.Context, []page) error{s.addNamesakePages, s.addLanguageFacts, s.addRenderings} {
		if err == nil {
			err = add(ctx, pages)
		}
	}
	return pages, err
}

// Search returns up to limit titles of articles for the start of a title, as the
// wiki's own search box suggests them. Wikipedia's allows for typing errors.
func (c *Client) Search(ctx context.Context, text string, limit int) ([]string, error) {
	s := c.homeSite()
	request := url.Values{
		"action": {"opensearch"}, "search": {text}, "limit": {strconv.Itoa(limit)}, "namespace": {"0"}, "redirects": {"resolve"},
	}
	var titles []string
	// The reply is an array: the text, the titles, and lists that are of no use here.
	if err := s.get(ctx, request, &[2]any{new(string), &titles}); err != nil {
		return nil, fmt.Errorf("cannot search %s: %w", s.host, err)
	}
	return titles, nil
}

// A site is a Client bound to the API of one wiki.
type site struct {
	*Client
	api, host string
}

func (c *Client) site(ref Ref) (site, error) {
	switch {
	case !validTitle(ref.Title):
		return site{}, fmt.Errorf("%w for %q: it cannot be a title", ErrNoArticle, ref.Title)
	case ref.OnWikipedia() && c.home.OnWikipedia():
		return site{c, "https://" + ref.Site + "/w/api.php", ref.Site}, nil
	case ref.Site == "" || ref.Site == c.home.Site || ref.OnWikipedia():
		return c.homeSite(), nil
	}
	return site{}, fmt.Errorf("%w for %q: it is on %s, and the API that is asked is that of %s",
		ErrNoArticle, ref.Title, ref.Site, c.home.Site)
}
