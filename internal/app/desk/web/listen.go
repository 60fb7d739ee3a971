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
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/watch"
)

// Flags say where the page is served, and to whom.
type Flags struct {
	Listen string `group:"The page" default:"127.0.0.1:8080" placeholder:"ADDR" help:"Where to serve it (default: ${default})."`

	Token    string   `group:"The page" placeholder:"SECRET" help:"An access token of at least 16 characters, in place of the desk's own."`
	NewToken bool     `group:"The page" help:"Replace the token that the desk keeps in its folder, which signs everyone out."`
	Host     []string `group:"The page" placeholder:"NAME" help:"A host name by which the page is reached, besides localhost. May repeat."`
}

const (
	minTokenLength = 16
	// tokenFile holds the desk's own token, in the folder of its database.
	tokenFile         = "token"
	readHeaderTimeout = 10 * time.Second
	idleTimeout       = 2 * time.Minute
)

// Listener is a bound network address on which a desk can be served.
type Listener struct {
	listener net.Listener
	access   Access
	newToken bool
	server   *http.Server
	// failed gets the error with which the server ends.
	failed chan error
	// serving is locked for writing between two calls of Serve, so that requests wait for the next desk.
	serving sync.RWMutex
	handler http.Handler
}

// Bind checks the flags and starts listening. Call it before any slow work, so that a mistake is reported at once.
func (f Flags) Bind() (*Listener, error) {
	host, _, err := net.SplitHostPort(f.Listen)
	if err != nil {
		return nil, cli.Usagef("--listen takes a host and a port, as in 127.0.0.1:8080, not %q", f.Listen)
	}
	if f.Token != "" && len(f.Token) < minTokenLength {
		return nil, cli.Usagef("--token needs at least %d characters; without it, the desk makes one up", minTokenLength)
	}
	l := &Listener{access: Access{Token: f.Token, Hosts: f.Host}, newToken: f.NewToken, failed: make(chan error, 1)}
	if _, err := netip.ParseAddr(host); err != nil && host != "" {
		l.access.Hosts = append(l.access.Hosts, host)
	}
	l.listener, err = net.Listen("tcp", f.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	l.serving.Lock()
	return l, nil
}

// Close stops listening.
func (l *Listener) Close() error {
	if l.server != nil {
		return l.server.Close()
	}
	return l.listener.Close()
}

// keptToken returns the token in a folder. It makes a new one if there is none, or if other users could have read it.
func keptToken(dir string, renew bool) (string, error) {
	path := filepath.Join(dir, tokenFile)
	content, _ := os.ReadFile(path) // a file that cannot be read is replaced
	token := strings.TrimSpace(string(content))
	info, err := os.Stat(path)
	if err == nil && !renew && len(token) >= minTokenLength && (info.Mode().Perm()&0o077 == 0 || runtime.GOOS == "windows") {
		return token, nil
	}
	file, err := os.CreateTemp(dir, "."+tokenFile) // only its owner can read it
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	token = rand.Text()
	_, err = fmt.Fprintln(file, token)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	return token, os.Rename(file.Name(), path)
}

// Serve runs a desk and its page, until the context or the desk's Run ends. The first call prints the page's address.
func (l *Listener) Serve(ctx context.Context, service desk.Service, out io.Writer) error {
	if l.server == nil {
		if err := l.start(ctx, service.Shared().Store.Dir(), out); err != nil {
			return err
		}
	}
	if watcher, sendsAlerts := service.(*watch.Watcher); sendsAlerts {
		watcher.Home = "http://" + l.host(append(l.access.Hosts, "localhost")[0])
	}
	l.handler = Handler(service, l.access)
	l.serving.Unlock()
	defer l.serving.Lock()

	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		select {
		case err := <-l.failed:
			stop(err)
		case <-running.Done():
		}
	}()
	service.Run(running)
	if running.Err() == nil {
		return nil
	}
	l.server.Close() // or a slow client would hold up the end
	if ctx.Err() != nil {
		return nil //nolint:nilerr // Ctrl-C is how a desk is stopped
	}
	return context.Cause(running)
}

func (l *Listener) start(ctx context.Context, dir string, out io.Writer) (err error) {
	if l.access.Token == "" {
		l.access.Token, err = keptToken(dir, l.newToken)
		if err != nil {
			return fmt.Errorf("cannot keep the access token: %w", err)
		}
	}
	l.server = &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			l.serving.RLock()
			defer l.serving.RUnlock()
			l.handler.ServeHTTP(w, r)
		}),
		BaseContext: func(net.Listener) context.Context { return ctx }, ReadHeaderTimeout: readHeaderTimeout, IdleTimeout: idleTimeout,
	}
	go func() { l.failed <- l.server.Serve(l.listener) }()
	host := l.host("localhost")
	zerolog.Ctx(ctx).Info().Str("address", "http://"+host+"/").Msg("serving until Ctrl-C")
	fmt.Fprintf(out, "Review page: http://%s%s\n", host, link("/", url.Values{"token": {l.access.Token}}))
	return nil
}

// host returns the host and port that are listened on. The name stands for the host if that is all addresses.
func (l *Listener) host(name string) string {
	address := l.listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		return net.JoinHostPort(name, strconv.Itoa(address.Port))
	}
	return address.String()
}
