package feeds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Network is how requests are made. The zero value uses the system's resolver,
// dialer and proxy, and keeps links off private addresses.
type Network struct {
	// AllowPrivate lets links lead to loopback, private and link-local addresses.
	AllowPrivate bool
	// Contact goes into the User-Agent.
	Contact string
	// Timeout bounds a request with its body. It is 30 seconds if 0.
	Timeout time.Duration
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	// Dial, if set, also turns the proxy off.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

const (
	agentName    = "citestream"
	maxRedirects = 8
)

var errPrivate = errors.New("it is a private address (--allow-private-links permits that)")

// client has a transport for the hosts that the user named and a guarded one for
// all others. Were they one, a link could ride on a feed's open connection.
type client struct {
	Network
	open, guarded *http.Transport
}

func newClient(network Network) *client {
	c := &client{Network: network, open: http.DefaultTransport.(*http.Transport).Clone()}
	if c.Resolve == nil {
		c.Resolve = net.DefaultResolver.LookupNetIP
	}
	if c.Dial == nil {
		c.Dial = (&net.Dialer{Timeout: 10 * time.Second}).DialContext
	} else {
		c.open.Proxy = func(*http.Request) (*url.URL, error) { return nil, nil }
	}
	c.open.DialContext, c.open.MaxResponseHeaderBytes = c.Dial, 1<<20
	c.guarded = c.open.Clone()
	c.guarded.Proxy, c.guarded.DialContext = nil, c.dialPublic
	return c
}

// dialPublic connects to the very addresses that it checked, so a name cannot change in between.
func (c *client) dialPublic(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := c.resolvePublic(ctx, host)
	for _, ip := range addresses {
		var conn net.Conn
		if conn, err = c.Dial(ctx, network, net.JoinHostPort(ip.Unmap().String(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, cmp.Or(err, fmt.Errorf("%s has no address", host))
}

func (c *client) resolvePublic(ctx context.Context, host string) ([]netip.Addr, error) {
	addresses, err := c.Resolve(ctx, "ip", host)
	if slices.ContainsFunc(addresses, isPrivate) {
		return nil, errPrivate
	}
	return addresses, err
}

var (
	// notPublic are ranges that netip counts as global: "this network", carriers'
	// NAT, protocol use, benchmarks, reserved, and IPv6 forms that wrap IPv4 or are local.
	notPublic = prefixes("0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 198.18.0.0/15 240.0.0.0/4 ::/96 64:ff9b:1::/48 2001::/32 2002::/16 fec0::/10")
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
)

func prefixes(list string) (parsed []netip.Prefix) {
	for prefix := range strings.FieldsSeq(list) {
		parsed = append(parsed, netip.MustParsePrefix(prefix))
	}
	return parsed
}

func isPrivate(ip netip.Addr) bool {
	if ip = ip.Unmap().WithZone(""); nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return !ip.IsGlobalUnicast() || ip.IsPrivate() || slices.ContainsFunc(notPublic, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// route picks the transport for each step of a request.
type route struct {
	*client
	trustedHost string
}

func (r route) RoundTrip(request *http.Request) (*http.Response, error) {
	host := request.URL.Hostname()
	if host == "" {
		return nil, errors.New("the address has no host")
	}
	if r.AllowPrivate || strings.EqualFold(host, r.trustedHost) {
		return r.open.RoundTrip(request)
	}
	if proxy, _ := r.open.Proxy(request); proxy == nil { // a bad proxy setting fails the feed itself
		return r.guarded.RoundTrip(request)
	}
	// The proxy connects, so the name is all that can be checked.
	if _, err := r.resolvePublic(request.Context(), host); err != nil {
		return nil, err
	}
	return r.open.RoundTrip(request)
}

type request struct {
	address string
	header  http.Header
	limit   int
	// trusted means that the user gave the address. That covers no other host.
	trusted bool
	// allow, if set, is asked about each redirect.
	allow func(*url.URL) error
}

type response struct {
	status int
	header http.Header
	url    *url.URL
	body   []byte
}

// statusError is an answer other than success or "not modified".
type statusError struct {
	status     int
	retryAfter time.Duration
}

func (e *statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", e.status, http.StatusText(e.status))
}

func (c *client) get(ctx context.Context, r request) (*response, error) {
	timeout := cmp.Or(c.Timeout, 30*time.Second)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	answer, err := c.do(limited, r)
	if wrapped := new(url.Error); errors.As(err, &wrapped) {
		err = wrapped.Err // without the address, which may hold a key
	}
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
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
		outgoing.Header = r.header
	}
	outgoing.Header.Set("User-Agent", strings.TrimSuffix(agentName+"/1 (feed reader; "+c.Contact, "; ")+")")
	via := route{client: c}
	if r.trusted {
		via.trustedHost = outgoing.URL.Hostname()
	}
	incoming, err := (&http.Client{Transport: via, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if next.Header.Del("Referer"); len(earlier) > maxRedirects {
			return errors.New("too many redirects")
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
		return nil, &statusError{incoming.StatusCode, retryAfter(incoming.Header.Get("Retry-After"))}
	}
	tooLarge := fmt.Errorf("the answer is larger than the limit of %d KiB", r.limit>>10)
	if incoming.ContentLength > int64(r.limit) {
		return nil, tooLarge
	}
	body, err := io.ReadAll(io.LimitReader(incoming.Body, int64(r.limit)+1))
	if len(body) > r.limit {
		return nil, tooLarge
	}
	return &response{incoming.StatusCode, incoming.Header, incoming.Request.URL, body}, err
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}
