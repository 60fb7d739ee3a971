package feeds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Network configures how requests are made. The zero value uses the system's resolver,
// dialer and proxy, and refuses links to private addresses.
type Network struct {
	// AllowPrivate lets links lead to loopback, private and link-local addresses.
	AllowPrivate bool
	// Timeout bounds a request with its body. It is 30 seconds if 0.
	Timeout time.Duration
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	// Dial, if set, also turns the proxy off.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

const (
	dialTimeout    = 10 * time.Second
	maxHeaderBytes = 1 << 20
)

var (
	errPrivate  = errors.New("it is a private address (--allow-private-links permits that)")
	errReserved = errors.New("its domain is reserved for examples")
)

// reservedName matches the top-level domains that RFC 6761 keeps out of the DNS.
var reservedName = regexp.MustCompile(`(?i)\.(?:example|invalid)\.?$`)

// client has an open transport for the hosts that the user named, and a guarded one for all others. With a single
// transport, a link could reuse a feed's connection to a private host and so avoid the address check.
type client struct {
	Network
	open, guarded *http.Transport
	// systemNames means that the system's resolver is used, and not one that a test supplies.
	systemNames bool
}

func newClient(network Network) *client {
	c := &client{Network: network, open: http.DefaultTransport.(*http.Transport).Clone()}
	if c.Resolve == nil {
		c.Resolve, c.systemNames = net.DefaultResolver.LookupNetIP, true
	}
	if c.Dial == nil {
		c.Dial = (&net.Dialer{Timeout: dialTimeout}).DialContext
	} else {
		c.open.Proxy = func(*http.Request) (*url.URL, error) { return nil, nil }
	}
	c.open.DialContext, c.open.MaxResponseHeaderBytes = c.Dial, maxHeaderBytes
	c.guarded = c.open.Clone()
	c.guarded.Proxy, c.guarded.DialContext = nil, c.dialPublic
	return c
}

// dialPublic connects only to public addresses. It dials the same IP addresses that it checked, which prevents DNS rebinding.
func (c *client) dialPublic(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := c.resolvePublic(ctx, host)
	for _, ip := range addresses {
		var conn net.Conn
		conn, err = c.Dial(ctx, network, net.JoinHostPort(ip.Unmap().String(), port))
		if err == nil {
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
	ip = ip.Unmap().WithZone("")
	if nat64.Contains(ip) {
		const ipv4Offset = 12 // a NAT64 address ends with the IPv4 address that it stands for
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[ipv4Offset:]))
	}
	return !ip.IsGlobalUnicast() || ip.IsPrivate() || slices.ContainsFunc(notPublic, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// route picks the open or the guarded transport for a request, and again for each of its redirects.
type route struct {
	*client
	trustedHost string
}

func (r route) RoundTrip(request *http.Request) (*http.Response, error) {
	host := request.URL.Hostname()
	if host == "" {
		return nil, errors.New("the address has no host")
	}
	if r.systemNames && reservedName.MatchString(host) && !strings.EqualFold(host, r.trustedHost) {
		return nil, errReserved
	}
	if r.AllowPrivate || strings.EqualFold(host, r.trustedHost) {
		return r.open.RoundTrip(request)
	}
	if proxy, _ := r.open.Proxy(request); proxy == nil { // a bad proxy setting fails the feed itself
		return r.guarded.RoundTrip(request)
	}
	// A proxy resolves the name and connects by itself, so the best available check is to resolve the name here too.
	if _, err := r.resolvePublic(request.Context(), host); err != nil {
		return nil, err
	}
	return r.open.RoundTrip(request)
}
