package web

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/watch"
)

// Flags say where the page is served, and to whom.
type Flags struct {
	Listen string `group:"The page" default:"127.0.0.1:8080" placeholder:"ADDR" help:"Where to serve it (default: ${default})."`

	Token    string   `group:"The page" placeholder:"SECRET" help:"An access token of at least 16 characters."`
	NewToken bool     `group:"The page" help:"Without --token, make one up. It is part of the printed address."`
	Host     []string `group:"The page" placeholder:"NAME" help:"A host name by which the page is reached, besides localhost. May repeat."`
}

const (
	minTokenLength    = 16
	readHeaderTimeout = 10 * time.Second
	idleTimeout       = 2 * time.Minute
)

// Listener is a bound network address on which a desk can be served.
type Listener struct {
	listener net.Listener
	access   Access
}

// Bind checks the flags and starts listening. Call it before any slow work, so that a mistake is reported at once.
func (f Flags) Bind() (*Listener, error) {
	host, _, err := net.SplitHostPort(f.Listen)
	if err != nil {
		return nil, cli.Usagef("--listen takes a host and a port, as in 127.0.0.1:8080, not %q", f.Listen)
	}
	access := Access{Token: f.Token, Hosts: f.Host}
	if f.NewToken && f.Token == "" {
		access.Token = rand.Text()
	}
	ip, err := netip.ParseAddr(host)
	if err != nil && host != "" {
		access.Hosts = append(access.Hosts, host)
	}
	switch {
	case access.Token == "" && host != "localhost" && !ip.IsLoopback():
		return nil, cli.Usagef("others can reach %s, so it needs an access token: "+
			"add --token SECRET or --new-token, or listen on 127.0.0.1", f.Listen)
	case access.Token != "" && len(access.Token) < minTokenLength:
		return nil, cli.Usagef("--token needs at least %d characters; --new-token makes one up", minTokenLength)
	}
	listener, err := net.Listen("tcp", f.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return &Listener{listener, access}, nil
}

// Close stops listening.
func (s *Listener) Close() error { return s.listener.Close() }

// Serve prints the page's address, and runs the desk and its page until the context ends.
func (s *Listener) Serve(ctx context.Context, service desk.Service, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	server := &http.Server{
		Handler: Handler(service, s.access), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: readHeaderTimeout, IdleTimeout: idleTimeout,
	}
	address := s.listener.Addr().(*net.TCPAddr)
	host := address.String()
	if address.IP.IsUnspecified() {
		host = fmt.Sprint("localhost:", address.Port)
	}
	zerolog.Ctx(ctx).Info().Str("address", "http://"+host+"/").Msg("serving until Ctrl-C")
	fmt.Fprintf(out, "Review page: http://%s%s\n", host, link("/", url.Values{"token": {s.access.Token}}))

	home := "http://" + host
	if len(s.access.Hosts) > 0 && address.IP.IsUnspecified() {
		home = "http://" + net.JoinHostPort(s.access.Hosts[0], strconv.Itoa(address.Port))
	}
	if watcher, sendsAlerts := service.(*watch.Watcher); sendsAlerts {
		watcher.Home = home
	}

	served := make(chan error, 1)
	go func() {
		defer cancel()
		served <- server.Serve(s.listener)
	}()
	service.Run(ctx)
	<-ctx.Done()
	server.Close()
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
