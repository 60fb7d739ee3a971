package wiki

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/plumbing/retryafter"
)

const (
	maxAttempts = 5
	// maxWait is the longest Retry-After that a request waits for. During a longer one,
	// requests fail without being sent.
	maxWait  = 2 * time.Minute
	maxReply = 8 * maxWikitext
)

var errNotAPI = errors.New("the reply is not that of a MediaWiki API (1.25 or later); " +
	"give the address of its main page, or of its /w/api.php")

// A busyError is a temporary failure, after which the request is tried again.
type busyError struct {
	error
	retryAfter string
}

func (e busyError) Unwrap() error { return e.error }

// A pause is a time until which no request may be sent, with the failure that caused it.
type pause struct {
	until time.Time
	cause error
}

// get sends a request once no other is in progress, and retries it while the wiki is busy.
func (s site) get(ctx context.Context, request url.Values, reply any) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var wait pause
	select {
	case wait = <-s.turn:
		defer func() { s.turn <- wait }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for attempt := 0; ; attempt++ {
		deadline, limited := ctx.Deadline()
		if time.Until(wait.until) > maxWait || limited && wait.until.After(deadline) {
			return fmt.Errorf("%w; no requests until %s, so try again then", wait.cause, wait.until.UTC().Format(time.RFC3339))
		}
		select {
		case <-time.After(time.Until(wait.until)):
		case <-ctx.Done():
			return ctx.Err()
		}
		var busy busyError
		if err := s.getLoggedIn(ctx, request, reply); !errors.As(err, &busy) {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		delay, asked := retryafter.Parse(busy.retryAfter)
		if !asked {
			delay = s.firstBackoff << attempt
		}
		wait = pause{time.Now().Add(delay), busy.error}
		if attempt+1 == maxAttempts {
			return fmt.Errorf("%w, %d times in a row; try again later", busy.error, maxAttempts)
		}
		seconds := max(0, time.Until(wait.until).Round(time.Second))
		zerolog.Ctx(ctx).Info().Str("wiki", s.host).Err(busy).Stringer("wait", seconds).Msg("the wiki is busy")
	}
}

// refusal returns the error for a status that comes from Wikimedia's rate limits. It points to the contact address, on
// which those limits depend.
func (s site) refusal(status string) error {
	const option = "wiki.Config.Contact"
	if s.config.Contact == "" {
		return input.OptionErrorf(option, "", "HTTP %s (Wikimedia allows few requests without a contact address)", status)
	}
	return input.OptionErrorf(option, "", "HTTP %s (check the contact address, which Wikimedia's limits depend on)", status)
}

// newRequest puts the parameters in the address, or in the body if they hold a secret or wikitext.
func (s site) newRequest(ctx context.Context, parameters url.Values) (*http.Request, error) {
	api := s.api
	if api == s.config.API {
		var err error
		if api, err = s.API(ctx); err != nil {
			return nil, err
		}
	}
	if !parameters.Has("text") && !parameters.Has("lgpassword") && !parameters.Has(watchlistToken) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, api, nil)
		if err == nil {
			request.URL.RawQuery = parameters.Encode()
		}
		return request, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, api, strings.NewReader(parameters.Encode()))
	if err == nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		request.GetBody = nil // so that no redirect can take the body elsewhere
	}
	return request, err
}

func (c *Client) send(request *http.Request) (*http.Response, error) {
	about := strings.TrimSuffix("citation recommendation for knowledge-base articles; "+squeeze(c.config.Contact), "; ")
	request.Header.Set("User-Agent", "citestream/1 ("+about+") Go-http-client")
	response, err := c.config.HTTP.Do(request)
	if err != nil {
		return nil, busyError{error: cmp.Or(errors.Unwrap(err), err)} // without the long URL
	}
	return response, nil
}

// A refusedError is an error that the API itself reports.
type refusedError struct{ code, info string }

func (e *refusedError) Error() string {
	return fmt.Sprintf("the wiki answers %.100q: %.300s", e.code, e.info)
}

func (s site) getOnce(ctx context.Context, parameters url.Values, reply any) error {
	parameters.Set("format", "json")
	parameters.Set("formatversion", "2")
	parameters.Set("maxlag", "5")
	request, err := s.newRequest(ctx, parameters)
	if err != nil {
		return err
	}
	response, err := s.send(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	retryAfter := response.Header.Get("Retry-After")
	switch status := response.StatusCode; {
	case status == http.StatusTooManyRequests:
		return busyError{s.refusal(response.Status), retryAfter}
	case status >= http.StatusInternalServerError:
		return busyError{fmt.Errorf("HTTP %s", response.Status), retryAfter}
	case status == http.StatusForbidden:
		return s.refusal(response.Status)
	case status != http.StatusOK:
		return fmt.Errorf("HTTP %s: %w", response.Status, errNotAPI)
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	switch {
	case err != nil:
		return busyError{error: err}
	case len(content) > maxReply:
		return fmt.Errorf("the reply is larger than the limit of %d bytes", maxReply)
	}
	return decodeReply(content, retryAfter, reply)
}

// decodeReply also finds the errors that MediaWiki sends with status 200.
func decodeReply(content []byte, retryAfter string, reply any) error {
	var envelope struct {
		Error *struct{ Code, Info string }
	}
	_ = json.Unmarshal(content, &envelope) // a reply that is no object has no error, and is checked below
	if failure := envelope.Error; failure != nil {
		err := &refusedError{failure.Code, failure.Info}
		if failure.Code == "maxlag" || failure.Code == "ratelimited" || strings.HasPrefix(failure.Code, "internal_api_error") {
			return busyError{err, retryAfter}
		}
		return err
	}
	if json.Unmarshal(content, reply) != nil {
		return errNotAPI
	}
	return nil
}
