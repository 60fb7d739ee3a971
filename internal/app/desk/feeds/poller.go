// Package feeds polls feeds, files and folders for new documents.
package feeds

import (
	"context"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/semaphore"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/stream"
)

// Config says what to poll.
type Config struct {
	// Feeds are addresses to add to the stored subscriptions, and must have passed CheckAddress. Paths are files and folders.
	Feeds, Paths []string
	Interval     time.Duration
	// Reading holds the options for reading the files. Its OnProblem must be set.
	Reading stream.Options
	Network
}

// Sink is the part of the desk that the poller uses.
type Sink interface {
	// Names returns the entities' names, which are filled into search feeds.
	Names() []string
	// Ingest stores the items that are new. It calls finish in the same transaction, with the number of new items.
	Ingest(ctx context.Context, items []store.Item, finish func(tx *store.Tx, added int)) error
}

const (
	maxBackoff      = 6 * time.Hour
	maxRetryAfter   = 24 * time.Hour
	maxPathInterval = 5 * time.Second
	// tick is how often the poller looks for due sources, and so also the least time between two requests to one search feed.
	tick = time.Second
)

// Poller polls each source in a goroutine of its own, so that none waits for another.
type Poller struct {
	config   Config
	store    *store.Store
	sink     Sink
	articles *articles
	memory   *budget
	// cores limits how many feeds are parsed at once, and large lets only one large feed be processed at a time.
	cores, large *semaphore.Weighted

	// editing is held to change the subscriptions.
	editing sync.Mutex

	mu            sync.Mutex
	subscriptions []store.Subscription
	// secrets says, by id, whether a subscription's address has a secret or lacks one. Finding out takes too long to repeat.
	secrets map[int64]secrecy
	// The maps below are keyed by address.
	states map[string]store.Feed
	busy   map[string]bool
	// asked holds the sources that are to be checked now, ahead of their schedule.
	asked map[string]bool
	// reread has the feeds whose next request is not conditional, because their warning is out of date.
	reread map[string]bool
	// postponed holds the files that the last poll skipped because they had just changed.
	postponed map[string]bool
	// waitUntil holds, for each search feed whose server asked for a delay, the time at which the delay ends.
	waitUntil map[string]time.Time
}

type secrecy struct{ has, lacks bool }

// NewPoller prepares to poll. Every source is due at once.
func NewPoller(ctx context.Context, config Config, db *store.Store, sink Sink) (*Poller, error) {
	states, err := db.Feeds(ctx)
	if err != nil {
		return nil, err
	}
	p := &Poller{
		config: config, store: db, sink: sink, states: states,
		articles: newArticles(config), memory: newBudget(feedBudget),
		cores: semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))), large: semaphore.NewWeighted(1),
		busy: map[string]bool{}, asked: map[string]bool{}, reread: map[string]bool{}, postponed: map[string]bool{},
		waitUntil: map[string]time.Time{},
	}
	err = p.editSubscriptions(ctx, func(tx *store.Tx) error {
		tx.SubscribeToFlags(config.Feeds)
		return nil
	})
	p.CheckNow()
	return p, err
}

// Source is a feed, a search feed for one name, or a path, with its health.
type Source struct {
	store.Feed
	// ID is the subscription's id. It is 0 for a path.
	ID int64 `json:"id,omitempty"`
	// Search is the address with its placeholder, and Name what fills it.
	Search      string `json:"search,omitempty"`
	Name        string `json:"name,omitempty"`
	IsPath      bool   `json:"is_path,omitempty"`
	Paused      bool   `json:"paused,omitempty"`
	Publication string `json:"-"`
	Encoding    string `json:"-"`
	// Checking means that a check is under way, or about to start.
	Checking bool `json:"checking,omitempty"`
	// LacksSecret means that the address came from a backup or an export, and is not polled until its secret is entered again.
	LacksSecret bool `json:"lacks_secret,omitempty"`

	asked, reread, hasSecret bool
}

// Failing reports whether the source needs the editor's attention.
func (s Source) Failing() bool { return s.Failures > 0 && !s.Paused }

// Sources returns all sources, without their secrets.
func (p *Poller) Sources() []Source {
	sources := p.sources()
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range sources {
		source := &sources[i]
		if until := p.waitUntil[source.Search]; until.After(time.Now()) {
			source.Next, source.asked = latest(until, source.Next), false
		}
		source.Checking = !source.Paused && !source.LacksSecret && (source.asked || source.Next.IsZero() && !source.Gone)
		if source.hasSecret || source.MovedTo != "" {
			for _, text := range []*string{&source.Title, &source.Error, &source.Warning, &source.MovedTo} {
				*text = secret.Hide(*text, source.Address)
			}
			source.Address, source.Search = secret.Redact(source.Address), secret.Redact(source.Search)
			source.MovedTo = secret.Redact(source.MovedTo)
		}
	}
	return sources
}

func (p *Poller) sources() []Source {
	p.mu.Lock()
	defer p.mu.Unlock()
	var sources []Source
	listed := map[string]bool{}
	add := func(address string, source Source) {
		if !listed[address] {
			listed[address] = true
			source.Feed, source.asked, source.reread = p.states[address], p.asked[address], p.reread[address]
			source.Address = address
			sources = append(sources, source)
		}
	}
	for _, feed := range p.subscriptions {
		source := Source{ID: feed.ID, Paused: feed.Paused, Publication: feed.Publication, Encoding: feed.Encoding}
		source.hasSecret, source.LacksSecret = p.secrets[feed.ID].has, p.secrets[feed.ID].lacks
		if !IsSearch(feed.Address) {
			add(feed.Address, source)
			continue
		}
		names := p.sink.Names()
		sources = slices.Grow(sources, len(names))
		for _, name := range names {
			source.Search, source.Name = feed.Address, name
			add(fillIn(feed.Address, name), source)
		}
	}
	for _, path := range p.config.Paths {
		add(path, Source{IsPath: true})
	}
	return sources
}

// CheckNow schedules an immediate check of every source, except the feeds that answered 410 Gone.
func (p *Poller) CheckNow() { p.ask(func(source Source) bool { return !source.Gone }) }

// CheckFeed schedules an immediate check of one subscription, even if it answered 410 Gone.
func (p *Poller) CheckFeed(id int64) { p.ask(func(source Source) bool { return source.ID == id }) }

func (p *Poller) ask(wanted func(Source) bool) {
	sources := p.sources()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, source := range sources {
		if wanted(source) && !source.Paused {
			p.asked[source.Address] = true
			delete(p.waitUntil, source.Search)
		}
	}
}

// Run polls until the context ends.
func (p *Poller) Run(ctx context.Context) {
	var polls sync.WaitGroup
	defer polls.Wait()
	polls.Go(func() { p.readPages(ctx) })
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

// due returns the sources to poll now, and marks them as busy. For each search
// feed it picks only the name that has waited longest.
func (p *Poller) due() []Source {
	sources := p.sources()
	p.mu.Lock()
	defer p.mu.Unlock()
	var due []Source
	searches := map[string]int{}
	for _, source := range sources {
		// A poll may have ended since the list was made.
		if state, polled := p.states[source.Address]; polled {
			source.Feed, source.asked = state, p.asked[source.Address]
		}
		isDue := source.asked || !source.Gone && !source.Next.After(time.Now())
		if !isDue || source.Paused || source.LacksSecret || p.busy[source.Address] || p.waitUntil[source.Search].After(time.Now()) {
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
		delete(p.reread, source.Address)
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
	log := zerolog.Ctx(ctx).With().Str("source", secret.Redact(source.Address)).Logger()
	if err != nil {
		if problem := secret.Hide(cli.Advise(err), source.Address); problem != state.Error {
			log.Warn().Str(zerolog.ErrorFieldName, problem).Msg("cannot read a source")
		}
		state = failed(source, state, interval, err)
		if err := p.store.Update(ctx, func(tx *store.Tx) error { tx.PutFeed(state); return nil }); err != nil {
			log.Error().Err(err).Msg("cannot keep the state of a source")
		}
	} else {
		state.Next = time.Now().UTC().Add(interval)
		if added := state.Documents - source.Documents; added > 0 {
			log.Info().Int("new_documents", added).Msg("read a source")
		}
		if state.Warning != source.Warning && state.Warning != "" && !source.IsPath {
			log.Warn().Msg(state.Warning)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.states[source.Address], p.busy[source.Address] = state, false
	delete(p.asked, source.Address)
	// All the names of a search feed go to the same server, so a delay that it asks for applies to all of them.
	if delay := requestedDelay(err, interval); source.Search != "" && delay > 0 {
		p.waitUntil[source.Search] = state.Checked.Add(delay)
	}
}

// failed returns a source's state after a failure.
func failed(source Source, state store.Feed, interval time.Duration, err error) store.Feed {
	state.Checked, state.Gone = time.Now().UTC(), statusOf(err) == http.StatusGone
	state.Error = secret.Hide(cli.Advise(err), source.Address)
	if statusOf(err) == http.StatusNotFound {
		state.MovedTo = "" // the old address may lead somewhere else by now
	}
	// A check that the editor asked for does not count as another failure, and does not lengthen the backoff.
	if source.asked && state.Failures > 0 && source.Next.After(state.Checked) {
		state.Next = latest(source.Next, state.Checked.Add(requestedDelay(err, 0)))
		return state
	}
	state.Failures++
	state.Next = state.Checked.Add(interval)
	if !source.IsPath {
		state.Next = state.Checked.Add(backoff(interval, state.Failures, err))
	}
	return state
}

// backoff doubles the wait with each failure, and is never less than the server asks for.
func backoff(interval time.Duration, failures int, err error) time.Duration {
	wait := interval
	for ; failures > 1 && wait < maxBackoff; failures-- {
		wait = min(2*wait, maxBackoff)
	}
	return max(wait, requestedDelay(err, 0))
}

func healthy(state store.Feed) store.Feed {
	state.Checked, state.Failures, state.Error, state.Gone = time.Now().UTC(), 0, "", false
	state.Succeeded = state.Checked
	return state
}
