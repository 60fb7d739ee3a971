package feeds

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/citestream/citestream/internal/plumbing/retryafter"
)

const (
	agentName      = "citestream"
	userAgent      = agentName + "/1 (feed reader)"
	maxRedirects   = 8
	defaultTimeout = 30 * time.Second
)

var (
	errRedirects = errors.New("too many redirects")
	errTooLarge  = errors.New("the answer is larger than the limit")
)

type request struct {
	address string
	header  http.Header
	limit   int64
	// truncate keeps the start of a response that is over the limit, instead of failing.
	truncate bool
	// lease, if set, reserves memory for a large response. The caller releases it.
	lease *lease
	// trusted, if set, is an address that the user gave. Only its host may resolve to a private address.
	trusted string
	// allow, if set, is called before each redirect, and can refuse it.
	allow func(*url.URL) error
}

type response struct {
	status int
	header http.Header
	url    *url.URL
	// moved is the last address that was reached through permanent redirects alone.
	moved string
	body  []byte
}

// statusError is an HTTP status other than success or "not modified".
type statusError struct {
	status     int
	retryAfter time.Duration
	url        *url.URL
}

func (e *statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", e.status, http.StatusText(e.status))
}

// statusOf returns the HTTP status in an error, or 0 if there is none.
func statusOf(err error) int {
	if status := new(statusError); errors.As(err, &status) {
		return status.status
	}
	return 0
}

// get makes a request. If the memory budget has no room for the response, it
// closes the connection, waits for room and tries again.
func (c *client) get(ctx context.Context, r request) (*response, error) {
	answer, err := c.getOnce(ctx, r)
	if !errors.Is(err, errNoRoom) {
		return answer, err
	}
	if err := r.lease.resize(ctx, r.limit); err != nil {
		return nil, err
	}
	return c.getOnce(ctx, r)
}

func (c *client) getOnce(ctx context.Context, r request) (*response, error) {
	timeout := cmp.Or(c.Timeout, defaultTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	answer, err := c.do(limited, r)
	if wrapped := new(url.Error); errors.As(err, &wrapped) {
		err = wrapped.Err // without the address, which may hold a key
	}
	if err != nil && limited.Err() != nil && ctx.Err() == nil && !errors.Is(err, errNoRoom) {
		err = fmt.Errorf("no complete answer within %v", timeout)
	}
	return answer, err
}

func (c *client) do(ctx context.Context, r request) (*response, error) {
	outgoing, err := http.NewRequestWithContext(ctx, http.MethodGet, r.address, nil)
	if err != nil {
		return nil, err
	}
	if r.header != nil {
		outgoing.Header = r.header.Clone()
	}
	outgoing.Header.Set("User-Agent", userAgent)
	via := route{client: c}
	if trusted, err := url.Parse(r.trusted); err == nil {
		via.trustedHost = trusted.Hostname()
	}
	answer, permanent := &response{}, true
	incoming, err := (&http.Client{Transport: via, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		next.Header.Del("Referer")
		status := next.Response.StatusCode
		permanent = permanent && (status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect)
		if permanent {
			answer.moved = next.URL.String()
		}
		if len(earlier) > maxRedirects {
			return errRedirects
		}
		if r.allow == nil {
			return nil
		}
		return r.allow(next.URL)
	}}).Do(outgoing)
	if err != nil {
		return nil, err
	}
	defer incoming.Body.Close()
	if incoming.StatusCode/100 != 2 && incoming.StatusCode != http.StatusNotModified {
		wait, _ := retryafter.Parse(incoming.Header.Get("Retry-After"))
		return nil, &statusError{incoming.StatusCode, wait, incoming.Request.URL}
	}
	answer.status, answer.header, answer.url = incoming.StatusCode, incoming.Header, incoming.Request.URL
	answer.body, err = r.readBody(ctx, incoming)
	return answer, err
}

func (r request) readBody(ctx context.Context, incoming *http.Response) ([]byte, error) {
	if r.truncate {
		return io.ReadAll(io.LimitReader(incoming.Body, r.limit))
	}
	tooLarge := fmt.Errorf("%w of %d MiB", errTooLarge, r.limit>>20)
	if incoming.ContentLength > r.limit {
		return nil, tooLarge
	}
	var body bytes.Buffer
	if _, err := body.ReadFrom(io.LimitReader(incoming.Body, freeBytes)); err != nil || body.Len() < freeBytes {
		r.lease.release()
		return body.Bytes(), err
	}
	expected := r.limit // a compressed or chunked response does not give its length
	if incoming.ContentLength > 0 {
		expected = incoming.ContentLength
	}
	if err := r.lease.resizeSoon(ctx, expected); err != nil {
		return nil, err
	}
	body.Grow(max(int(incoming.ContentLength)-body.Len(), 0) + bytes.MinRead)
	if _, err := body.ReadFrom(io.LimitReader(incoming.Body, r.limit+1-freeBytes)); err != nil {
		return nil, err
	}
	if int64(body.Len()) > r.limit {
		return nil, tooLarge
	}
	return body.Bytes(), r.lease.resize(ctx, int64(body.Len()))
}
