package wiki

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/text/language"
)

// Config says which wiki a Client asks, and how. The zero value asks Wikipedia
// for today's articles and keeps nothing.
type Config struct {
	// API is the URL of a wiki's api.php. If it is empty or one of Wikipedia's, a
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
	// HTTP replaces the default client, which has a timeout of a minute.
	HTTP *http.Client
}

// Client fetches articles through the MediaWiki Action API. It is safe for
// concurrent use, and makes one request at a time.
type Client struct {
	config Config
	home   Ref // the site of config.API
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
	for _, code := range config.languages() {
		if language.Code(code) == "" {
			return nil, fmt.Errorf("%q is not the code of a language, such as de or fr", code)
		}
	}
	if config.HTTP == nil {
		config.HTTP = &http.Client{Timeout: time.Minute}
	}
	c := &Client{config: config, home: Ref{Site: strings.ToLower(api.Host)}, turn: make(chan pause, 1), firstBackoff: time.Second}
	c.turn <- pause{}
	return c, nil
}

// Article returns an article from the cache, or else fetches it, following
// redirects. That a title has no article is cached too; see ErrNoArticle.
func (c *Client) Article(ctx context.Context, ref Ref) (*Article, error) {
	result := c.Articles(ctx, []Ref{ref})[0]
	return result.Article, result.Err
}

// Refresh asks the wiki for an article whether it is cached or not. The text is
// fetched again only if its revision has changed. If the wiki cannot be asked,
// the cache keeps what it had.
func (c *Client) Refresh(ctx context.Context, ref Ref) (*Article, error) {
	result := c.RefreshAll(ctx, []Ref{ref})[0]
	return result.Article, result.Err
}

// Result is an article, or the reason why there is none.
type Result struct {
	Article *Article
	Err     error
}

// Articles is Article for many pages, up to 50 of them in one request. The
// results are in the order of refs. Once a wiki has failed, it is not asked for
// the remaining pages, which get the same error.
func (c *Client) Articles(ctx context.Context, refs []Ref) []Result {
	return c.results(ctx, refs, false)
}

// RefreshAll is Refresh for many pages. It batches its requests and orders its results as Articles does.
func (c *Client) RefreshAll(ctx context.Context, refs []Ref) []Result {
	return c.results(ctx, refs, true)
}

func (c *Client) results(ctx context.Context, refs []Ref, refresh bool) []Result {
	results := make([]Result, len(refs))
	var sites []site
	wanted := map[site][]int{} // indexes into refs
	for i, ref := range refs {
		s, err := c.site(ref)
		var cached page
		var found bool
		if err == nil && !refresh {
			cached, found, err = s.cached(ref.Title)
		}
		if found {
			cached, found = s.translated(cached)
		}
		switch {
		case err != nil:
			results[i].Err = err
		case found:
			results[i].Article, results[i].Err = cached.article()
		default:
			if wanted[s] == nil {
				sites = append(sites, s)
			}
			wanted[s] = append(wanted[s], i)
		}
	}
	for _, s := range sites {
		titles := make([]string, len(wanted[s]))
		for k, i := range wanted[s] {
			titles[k] = refs[i].Title
		}
		for k, result := range s.fetchAndKeep(ctx, titles) {
			results[wanted[s][k]] = result
		}
	}
	return results
}

// fetchAndKeep caches each batch as it arrives, so that an interrupted run loses little.
func (s site) fetchAndKeep(ctx context.Context, titles []string) []Result {
	var results []Result
	var failure error
	for _, batch := range batches(titles) {
		var pages map[string]page
		if failure == nil {
			pages, failure = s.fetch(ctx, batch)
			if err := s.addNamesakePages(ctx, pages); err != nil {
				pages, failure = nil, err
			}
			if err := s.addLanguageFacts(ctx, pages); err != nil {
				pages, failure = nil, err
			}
		}
		for _, title := range batch {
			var result Result
			p, fetched := pages[title]
			if fetched {
				result.Err = s.keep(title, p)
			} else {
				result.Err = fmt.Errorf("cannot fetch %q from %s: %w", title, s.host, failure)
			}
			if result.Err == nil {
				result.Article, result.Err = p.article()
			}
			results = append(results, result)
		}
	}
	return results
}

// Search returns up to limit titles of articles for the start of a title, as the
// wiki's own search box suggests them. Wikipedia's allows for typing errors.
func (c *Client) Search(ctx context.Context, text string, limit int) ([]string, error) {
	s := site{c, c.config.API, c.home.Site}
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
		return site{c, c.config.API, c.home.Site}, nil
	}
	return site{}, fmt.Errorf("%w for %q: it is on %s, and the API that is asked is that of %s",
		ErrNoArticle, ref.Title, ref.Site, c.home.Site)
}
