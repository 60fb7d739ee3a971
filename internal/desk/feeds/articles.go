package feeds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/temoto/robotstxt"

	"github.com/citestream/citestream/stream"
)

const (
	// teaserWords is the length below which an item's article is fetched.
	teaserWords    = 100
	maxPageBytes   = 5 << 20
	maxRobotsBytes = 1 << 20
	robotsLifetime = 24 * time.Hour
	robotsRetry    = 10 * time.Minute
	// A site gets its Crawl-delay between requests, within these bounds.
	minSiteGap, maxSiteGap = 200 * time.Millisecond, time.Minute
)

var (
	errRobots = errors.New("the site's robots.txt forbids it")
	// errLater is for an article whose turn would come after the fetch's end.
	errLater = errors.New("left for the next fetch")
)

// articles fetches the pages behind teasers, as each site permits.
type articles struct {
	*client
	mu    sync.Mutex
	sites map[string]*site
}

type site struct {
	sync.Mutex
	robots  *robotstxt.RobotsData
	problem error
	expires time.Time
	next    time.Time
}

func isTeaser(doc *stream.Document) bool {
	return isWebAddress(doc.URL) && len(strings.Fields(doc.Text)) < teaserWords
}

// complete replaces a teaser's text by its article's, unless the request would start after a time.
func (a *articles) complete(ctx context.Context, doc *stream.Document, until time.Time) error {
	address, err := url.Parse(doc.URL)
	if err != nil {
		return err
	}
	if err := a.await(ctx, address, until); err != nil {
		return err
	}
	answer, err := a.get(ctx, request{address: doc.URL, limit: maxPageBytes, allow: func(next *url.URL) error {
		s := a.site(next)
		s.Lock()
		defer s.Unlock()
		return a.permitted(ctx, s, next)
	}})
	if err != nil {
		return err
	}
	page, err := stream.ParsePage(answer.body, answer.header.Get("Content-Type"), doc.URL, doc.Time)
	if err != nil {
		return err
	}
	// A shorter page is a consent form or a paywall.
	if len(page.Text) > len(doc.Text) {
		doc.Text, doc.Title, doc.Author = page.Text, cmp.Or(doc.Title, page.Title), cmp.Or(doc.Author, page.Author)
		doc.Publisher, doc.Language = cmp.Or(page.Publisher, doc.Publisher), cmp.Or(page.Language, doc.Language)
	}
	return nil
}

func (a *articles) site(address *url.URL) *site {
	a.mu.Lock()
	defer a.mu.Unlock()
	key := address.Scheme + "://" + strings.ToLower(address.Host)
	if a.sites[key] == nil {
		a.sites[key] = &site{}
	}
	return a.sites[key]
}

// await returns when the site may be asked for a page.
func (a *articles) await(ctx context.Context, address *url.URL, until time.Time) error {
	if time.Now().After(until) {
		return errLater
	}
	s := a.site(address)
	s.Lock()
	err := a.permitted(ctx, s, address)
	wait := max(time.Until(s.next), 0)
	if err == nil && time.Now().Add(wait).After(until) {
		err = errLater
	}
	if err == nil {
		s.next = time.Now().Add(wait + min(max(s.robots.FindGroup(agentName).CrawlDelay, minSiteGap), maxSiteGap))
	}
	if s.Unlock(); err != nil {
		return err
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// permitted follows RFC 9309: a missing robots.txt allows all, and one that cannot be reached nothing.
func (a *articles) permitted(ctx context.Context, s *site, address *url.URL) error {
	if time.Now().After(s.expires) {
		answer, err := a.get(ctx, request{address: address.Scheme + "://" + address.Host + "/robots.txt", limit: maxRobotsBytes})
		if status := new(statusError); errors.As(err, &status) && status.status/100 == 4 && status.status != http.StatusTooManyRequests {
			answer, err = &response{}, nil
		}
		if err == nil {
			s.robots, err = robotstxt.FromBytes(answer.body)
		}
		if s.problem, s.expires = err, time.Now().Add(robotsLifetime); err != nil {
			s.expires = time.Now().Add(robotsRetry)
		}
	}
	switch {
	case errors.Is(s.problem, errPrivate):
		return s.problem
	case s.problem != nil:
		return fmt.Errorf("the site's robots.txt cannot be read: %w", s.problem)
	case !s.robots.TestAgent(address.RequestURI(), agentName):
		return errRobots
	}
	return nil
}
