package wiki

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Config says which wiki a Client asks, and how. The zero value asks Wikipedia
// for today's articles and keeps nothing.
type Config struct {
	// API is the URL of a wiki's api.php. If it is empty or one of Wikipedia's, a
	// Ref that names a Wikipedia goes to that one; otherwise no other host is asked.
	API string
	// AsOf, if set, asks for each page as it was at that time.
	AsOf time.Time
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
	// turn holds the earliest time for the next request. Who has taken it may ask.
	turn chan time.Time
	// firstBackoff is the wait after a failure for which the server names none.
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
	if config.HTTP == nil {
		config.HTTP = &http.Client{Timeout: time.Minute}
	}
	c := &Client{config: config, home: Ref{Site: strings.ToLower(api.Host)}, turn: make(chan time.Time, 1), firstBackoff: time.Second}
	c.turn <- time.Time{}
	return c, nil
}

// Article returns an article from the cache, or else fetches it, following
// redirects. That a title has no article is cached too; see ErrNoArticle.
func (c *Client) Article(ctx context.Context, ref Ref) (*Article, error) {
	s, err := c.site(ref)
	if err != nil {
		return nil, err
	}
	p, found, err := s.cached(ref.Title)
	switch {
	case err != nil:
		return nil, err
	case !found:
		return c.Refresh(ctx, ref)
	}
	return p.article()
}

// Refresh fetches an article whether it is cached or not. If the wiki cannot be
// asked, the cache keeps what it had.
func (c *Client) Refresh(ctx context.Context, ref Ref) (*Article, error) {
	s, err := c.site(ref)
	if err != nil {
		return nil, err
	}
	p, err := s.fetch(ctx, ref.Title)
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %q from %s: %w", ref.Title, s.host, err)
	}
	if err := s.keep(ref.Title, p); err != nil {
		return nil, err
	}
	return p.article()
}

// A site is a Client at one wiki.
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
	return site{}, fmt.Errorf("%w for %q: it is on %s, and the API that is asked is that of %s", ErrNoArticle, ref.Title, ref.Site, c.home.Site)
}

func (s site) fetch(ctx context.Context, title string) (page, error) {
	found, err := s.lookUp(ctx, title)
	if err == nil && found.missing && (title == strings.ToLower(title) || title == strings.ToUpper(title)) {
		if usual := cases.Title(language.Und).String(title); usual != canonical(title) {
			if found, err = s.lookUp(ctx, usual); !found.missing {
				title = usual
			}
		}
	}
	switch {
	case err != nil:
		return page{}, err
	case found.missing:
		return missing(title), nil
	case !s.config.AsOf.IsZero():
		return s.fetchPast(ctx, title, found)
	case found.via.Section != "":
		return onlySection(found.via), nil
	}
	var reply struct {
		Parse struct{ Wikitext *string }
	}
	if err := s.get(ctx, url.Values{"action": {"parse"}, "page": {found.Title}, "prop": {"wikitext"}}, &reply); err != nil {
		return page{}, err
	}
	if reply.Parse.Wikitext == nil {
		return page{}, errNotAPI
	}
	found.Wikitext = *reply.Parse.Wikitext
	if _, isRedirect := parseRedirect(found.Title, found.Wikitext); isRedirect {
		return circular(title), nil
	}
	return found.page, nil
}

// A lookup is a page as it is today, without its text.
type lookup struct {
	page
	via     redirect // the last that was followed
	missing bool
}

type queryReply struct {
	BatchComplete bool
	Continue      map[string]any
	Query         *struct {
		Redirects []struct{ From, To, ToFragment string }
		Pages     []struct {
			Title                     string
			Missing, Invalid, Special bool
			PageProps                 map[string]any
			Redirects                 []struct{ Title, Fragment string }
			Revisions                 []struct {
				Content string // before MediaWiki 1.32, which brought slots
				Slots   struct{ Main struct{ Content string } }
			}
		}
	}
}

const maxContinuations = 100 // of 500 redirects each

func (s site) lookUp(ctx context.Context, title string) (lookup, error) {
	found := lookup{page: page{Site: s.host}, missing: true}
	var next map[string]any
	for range maxContinuations {
		request := url.Values{
			"action": {"query"}, "titles": {title}, "redirects": {"1"}, "prop": {"pageprops|redirects"},
			"ppprop": {"disambiguation"}, "rdprop": {"title|fragment"}, "rdnamespace": {"0"}, "rdlimit": {"max"},
		}
		for key, value := range next {
			request.Set(key, fmt.Sprint(value))
		}
		reply, err := s.query(ctx, request)
		if err != nil {
			return found, err
		}
		found.add(reply)
		if next = reply.Continue; reply.BatchComplete || len(next) == 0 {
			return found, nil
		}
	}
	return found, errors.New("the wiki's reply is continued without end")
}

func (l *lookup) add(reply queryReply) {
	for _, r := range reply.Query.Redirects {
		l.via = redirect{From: r.From, To: r.To, Section: r.ToFragment}
	}
	for _, p := range reply.Query.Pages {
		_, disambiguation := p.PageProps["disambiguation"]
		l.Title, l.missing = p.Title, p.Missing || p.Invalid || p.Special
		l.Disambiguation = l.Disambiguation || disambiguation
		for _, r := range p.Redirects {
			if r.Fragment == "" {
				l.Redirects = append(l.Redirects, r.Title)
			}
		}
	}
}

func (s site) query(ctx context.Context, request url.Values) (queryReply, error) {
	var reply queryReply
	if err := s.get(ctx, request, &reply); err != nil {
		return reply, err
	}
	if reply.Query == nil {
		return reply, errNotAPI
	}
	return reply, nil
}
