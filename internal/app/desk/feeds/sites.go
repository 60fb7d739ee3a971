package feeds

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	// maxRobotsBytes is how much of a robots.txt is read. RFC 9309 asks for at least 500 KiB.
	maxRobotsBytes = 512 << 10
	robotsLifetime = 24 * time.Hour
	// The time between two requests to a site is its Crawl-delay, clamped to these bounds.
	minSiteGap, maxSiteGap = 200 * time.Millisecond, time.Minute
)

var errRobots = errors.New("the site's robots.txt forbids it")

// A laterError means that a page was not requested, because its site may not be contacted before the time turn.
type laterError struct {
	turn time.Time
	// requested means that the site itself asked for the delay.
	requested bool
}

func (e *laterError) Error() string {
	if e.requested {
		return "the site asked for a rest"
	}
	return "it is waiting for its turn"
}

// A site holds the robots.txt rules and the request schedule for one host.
type site struct {
	sync.Mutex
	robots  robots
	problem error
	expires time.Time
	// next is the earliest time for the next request, and waitUntil is the end of a delay that the site asked for.
	next, waitUntil time.Time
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

// await waits until a page may be requested. If that would be later than until, it returns a laterError at once.
func (a *articles) await(ctx context.Context, address *url.URL, until time.Time) error {
	if time.Now().After(until) {
		return &laterError{turn: time.Now()}
	}
	if err := a.permitted(ctx, address); err != nil {
		return err
	}
	turn, taken := a.site(address).takeTurn(until)
	if !taken {
		return &laterError{turn: turn}
	}
	select {
	case <-time.After(time.Until(turn)):
		return a.permitted(ctx, address) // an earlier request may have had a 429 meanwhile
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *site) takeTurn(until time.Time) (turn time.Time, taken bool) {
	s.Lock()
	defer s.Unlock()
	turn = latest(s.next, time.Now())
	if turn.After(until) {
		return turn, false
	}
	s.next = turn.Add(max(s.robots.delay, minSiteGap))
	return turn, true
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// permitted returns an error if a page may not be requested. As RFC 9309 says, a missing
// robots.txt allows everything, and an unreachable one allows nothing.
func (a *articles) permitted(ctx context.Context, address *url.URL) error {
	s := a.site(address)
	s.Lock()
	defer s.Unlock()
	if time.Now().Before(s.waitUntil) {
		return &laterError{turn: s.waitUntil, requested: true}
	}
	if time.Now().After(s.expires) {
		a.readRobots(ctx, s, address)
	}
	switch {
	case errors.Is(s.problem, errPrivate), errors.Is(s.problem, errReserved):
		return s.problem
	case s.problem != nil:
		return fmt.Errorf("the site's robots.txt cannot be read: %w", s.problem)
	case !s.robots.allows(address):
		return errRobots
	}
	return nil
}

func (a *articles) readRobots(ctx context.Context, s *site, address *url.URL) {
	answer, err := a.get(ctx, request{address: address.Scheme + "://" + address.Host + "/robots.txt", limit: maxRobotsBytes, truncate: true})
	if status := statusOf(err); isClientError(status) && status != http.StatusTooManyRequests {
		answer, err = &response{}, nil
	}
	s.problem = err
	if err != nil {
		s.expires, s.waitUntil = time.Now().Add(a.firstRetry), time.Now().Add(requestedDelay(err, a.interval))
		return
	}
	s.robots, s.expires = parseRobots(string(answer.body)), time.Now().Add(robotsLifetime)
}

func isClientError(status int) bool {
	return status >= http.StatusBadRequest && status < http.StatusInternalServerError
}

// noteFailure delays further requests to a host that answered with 429 or a Retry-After header.
func (a *articles) noteFailure(err error) {
	if status := new(statusError); errors.As(err, &status) {
		s := a.site(status.url)
		s.Lock()
		defer s.Unlock()
		s.waitUntil = latest(s.waitUntil, time.Now().Add(requestedDelay(err, a.interval)))
	}
}

// requestedDelay returns the delay that a failed response asks for. For a 429 without Retry-After, it returns usual.
func requestedDelay(err error, usual time.Duration) time.Duration {
	status := new(statusError)
	switch {
	case !errors.As(err, &status):
		return 0
	case status.retryAfter > 0:
		return min(status.retryAfter, maxRetryAfter)
	case status.status == http.StatusTooManyRequests:
		return usual
	}
	return 0
}
