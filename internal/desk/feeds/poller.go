// Package feeds polls feeds, files and folders for new documents.
package feeds

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/desk/store"
	"github.com/citestream/citestream/stream"
)

// Config says what to poll.
type Config struct {
	// Feeds have passed CheckAddress. Paths are files and folders.
	Feeds, Paths []string
	Interval     time.Duration
	// Reading is for the files, and needs its OnProblem.
	Reading stream.Options
	Network
}

// Sink is the desk, as the poller needs it.
type Sink interface {
	// Names are what search feeds are asked for.
	Names() []string
	// Ingest commits the new ones among the items, and in the same transaction
	// what finish does with their number.
	Ingest(ctx context.Context, items []store.Item, finish func(tx *store.Tx, added int)) error
}

const (
	maxBackoff      = 6 * time.Hour
	maxRetryAfter   = 24 * time.Hour
	maxPathInterval = 5 * time.Second
	// tick is also the least time between two requests to one search feed.
	tick = time.Second
)

// Poller polls each source in a goroutine of its own, so that none waits for another.
type Poller struct {
	config   Config
	store    *store.Store
	sink     Sink
	articles *articles

	mu     sync.Mutex
	states map[string]store.Feed
	busy   map[string]bool
	// unsettled has the files that were put off.
	unsettled map[string]bool
	// paused has, for a search feed whose server asked for a rest, when that ends.
	paused map[string]time.Time
}

// NewPoller prepares to poll. Every source is due at once.
func NewPoller(ctx context.Context, config Config, db *store.Store, sink Sink) (*Poller, error) {
	states, err := db.Feeds(ctx)
	p := &Poller{
		config: config, store: db, sink: sink, states: states, busy: map[string]bool{}, unsettled: map[string]bool{}, paused: map[string]time.Time{},
		articles: &articles{client: newClient(config.Network), sites: map[string]*site{}},
	}
	p.CheckNow()
	return p, err
}

// Source is a feed, a search feed for one name, or a path, with its health.
type Source struct {
	store.Feed
	// Search is the address with its placeholder, and Name what fills it.
	Search string `json:"search,omitempty"`
	Name   string `json:"name,omitempty"`
	IsPath bool   `json:"is_path,omitempty"`
}

// Sources returns all that is polled now, without the passwords in addresses.
func (p *Poller) Sources() []Source {
	sources := p.sources()
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range sources {
		if until := p.paused[sources[i].Search]; until.After(time.Now()) && until.After(sources[i].Next) {
			sources[i].Next = until
		}
		sources[i].Address, sources[i].Search = redact(sources[i].Address), redact(sources[i].Search)
	}
	return sources
}

func redact(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.User != nil {
		return parsed.Redacted()
	}
	return address
}

func (p *Poller) sources() []Source {
	p.mu.Lock()
	defer p.mu.Unlock()
	var sources []Source
	listed := map[string]bool{}
	add := func(address string, source Source) {
		if !listed[address] {
			listed[address], source.Feed = true, p.states[address]
			source.Address = address
			sources = append(sources, source)
		}
	}
	for _, address := range p.config.Feeds {
		if !strings.Contains(address, namePlace) {
			add(address, Source{})
			continue
		}
		for _, name := range p.sink.Names() {
			add(fillIn(address, name), Source{Search: address, Name: name})
		}
	}
	for _, path := range p.config.Paths {
		add(path, Source{IsPath: true})
	}
	return sources
}

// CheckNow makes every source due.
func (p *Poller) CheckNow() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.paused)
	for address, state := range p.states {
		state.Next = time.Time{}
		p.states[address] = state
	}
}

// Run polls until the context ends.
func (p *Poller) Run(ctx context.Context) {
	var polls sync.WaitGroup
	defer polls.Wait()
	ticker := time.NewTicker(min(tick, p.config.Interval))
	defer ticker.Stop()
	for {
		for _, source := range p.due() {
			polls.Go(func() { p.poll(ctx, source) })
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// due claims the sources to poll now: of a search feed, only the name that has waited longest.
func (p *Poller) due() []Source {
	sources := p.sources()
	p.mu.Lock()
	defer p.mu.Unlock()
	var due []Source
	searches := map[string]int{}
	for _, source := range sources {
		// A poll may have ended since the list was made.
		if state, polled := p.states[source.Address]; polled {
			source.Feed = state
		}
		if p.busy[source.Address] || source.Next.After(time.Now()) || p.paused[source.Search].After(time.Now()) {
			continue
		}
		if at, found := searches[source.Search]; !found || source.Search == "" {
			searches[source.Search], due = len(due), append(due, source)
		} else if source.Next.Before(due[at].Next) {
			due[at] = source
		}
	}
	for _, source := range due {
		p.busy[source.Address] = true
	}
	return due
}

func (p *Poller) poll(ctx context.Context, source Source) {
	fetch, interval := p.fetchFeed, p.config.Interval
	if source.IsPath {
		fetch, interval = p.readPath, min(interval, maxPathInterval)
	}
	state, err := fetch(ctx, source)
	if ctx.Err() != nil {
		return
	}
	state.Next = time.Now().UTC().Add(interval)
	if log := zerolog.Ctx(ctx); err != nil {
		if err.Error() != state.Error {
			log.Warn().Msgf("%s: %v", redact(source.Address), err)
		}
		state.Checked, state.Failures, state.Error = time.Now().UTC(), state.Failures+1, err.Error()
		if !source.IsPath {
			state.Next = state.Checked.Add(backoff(interval, state.Failures, err))
		}
		if err := p.store.Update(ctx, func(tx *store.Tx) error { tx.PutFeed(state); return nil }); err != nil {
			log.Error().Msgf("cannot keep the state of %s: %v", redact(source.Address), err)
		}
	} else if added := state.Documents - source.Documents; added > 0 {
		log.Info().Int("new_documents", added).Msg("read " + redact(source.Address))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.states[source.Address], p.busy[source.Address] = state, false
	// The names of a search feed share a server, and its limit.
	if status := new(statusError); source.Search != "" && errors.As(err, &status) {
		if status.retryAfter > 0 {
			p.paused[source.Search] = state.Checked.Add(min(status.retryAfter, maxRetryAfter))
		} else if status.status == http.StatusTooManyRequests {
			p.paused[source.Search] = state.Checked.Add(interval)
		}
	}
}

// backoff doubles the wait with each failure, and is never less than the server asks for.
func backoff(interval time.Duration, failures int, err error) time.Duration {
	wait := interval
	for ; failures > 1 && wait < maxBackoff; failures-- {
		wait = min(2*wait, maxBackoff)
	}
	if status := new(statusError); errors.As(err, &status) {
		wait = max(wait, min(status.retryAfter, maxRetryAfter))
	}
	return wait
}

func healthy(state store.Feed) store.Feed {
	state.Checked, state.Failures, state.Error = time.Now().UTC(), 0, ""
	state.Succeeded = state.Checked
	return state
}
