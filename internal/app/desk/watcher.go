package desk

import (
	"context"
	"sync"
	"time"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/internal/app/desk/alerts"
	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/wiki"
)

// WatchConfig describes a Watcher.
type WatchConfig struct {
	// Path is the database file.
	Path string
	// Base holds the models that the desk starts from, before any judgment.
	Base Models
	// Checker compares stories with articles. If it is nil, no encoder is used.
	Checker *claims.Checker
	Feeds   feeds.Config
	// Keep is how long a document that names no entity is kept.
	Keep time.Duration

	// Wiki is where profiles are fetched, or nil to fetch none. An empty API or contact defaults to the stored one.
	Wiki *wiki.Config
	// ProfileLifetime is how old a profile may get before it is fetched again.
	ProfileLifetime time.Duration
	// RefreshProfiles fetches all profiles again at the start, whatever their age.
	RefreshProfiles bool
}

// Watcher is the desk of pipeline watch. It polls feeds, scores their documents, and lets the editor change the entities.
type Watcher struct {
	*Desk
	Poller *feeds.Poller
	Alerts *alerts.Alerts
	Expiry *Expiry
	// Home is the page's address, for the links in alerts. Set it before Run.
	Home string

	config WatchConfig
	// profilesDue wakes the task that fetches profiles.
	profilesDue signal
}

// OpenWatcher opens the database and restores the entities, the models and the feeds. Call Close when done.
func OpenWatcher(ctx context.Context, config WatchConfig) (*Watcher, error) {
	d, err := open(ctx, config.Path, config.Base)
	if err != nil {
		return nil, err
	}
	d.comparers.checker = config.Checker
	w := &Watcher{Desk: d, Expiry: newExpiry(d, config.Keep), config: config, profilesDue: newSignal()}
	err = w.connectWiki(ctx)
	if err == nil {
		w.Poller, err = feeds.NewPoller(ctx, config.Feeds, d.Store, w)
	}
	if err == nil {
		w.Alerts, err = alerts.Open(ctx, d.Store, w.describe)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return w, nil
}

// Mode implements Service.
func (*Watcher) Mode() Mode { return Watching }

// profileHeadStart is how long polling waits for the first profiles. A profile that
// arrives after the documents makes the desk search all of them again.
const profileHeadStart = 10 * time.Second

// Run implements Service.
func (w *Watcher) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	tasks.Go(func() { w.keepNoveltyCurrent(ctx) })
	tasks.Go(func() { w.Learner.run(ctx) })
	tasks.Go(func() { w.Expiry.run(ctx) })
	tasks.Go(func() { w.Alerts.Run(ctx) })
	tasks.Go(func() {
		repeat(ctx, "searching the stored documents after an upgrade", time.Hour, nil, w.rescanAfterUpgrade)
	})
	fetched := newSignal()
	tasks.Go(func() {
		repeat(ctx, "fetching profiles", min(w.config.ProfileLifetime, profileRetry), w.profilesDue, func(ctx context.Context) error {
			defer fetched.raise()
			return w.refreshProfiles(ctx)
		})
	})
	select {
	case <-fetched:
	case <-time.After(profileHeadStart):
	}
	w.Poller.Run(ctx)
}
