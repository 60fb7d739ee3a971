// Package watch fills a desk from live feeds, and lets the editor change its entities.
package watch

import (
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/alerts"
	"github.com/citestream/citestream/internal/app/desk/background"
	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/app/desk/noticeboard"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/internal/wiki"
	"github.com/citestream/citestream/stream"
)

// Config describes a Watcher.
type Config struct {
	// Path is the database file.
	Path string
	// Base holds the models that the desk starts from, before any judgment.
	Base desk.Models
	// Checker compares stories with articles. If it is nil, no encoder is used.
	Checker *claims.Checker
	Feeds   feeds.Config
	// Keep is how long a document that names no entity is kept.
	Keep time.Duration

	// Wiki is where profiles are fetched, or nil to fetch none. An empty API or contact defaults to the stored one.
	Wiki *wiki.Config
	// ProfileLifetime is how old a profile may get before it is fetched again. The lists are read as often.
	ProfileLifetime time.Duration
	// RefreshProfiles fetches all profiles again at the start, whatever their age.
	RefreshProfiles bool
	// Language is that of the entities which are added at the desk, unless their wiki gives one.
	Language string
}

// Watcher is the desk of pipeline watch. It polls feeds, scores their documents, and lets the editor change the entities.
type Watcher struct {
	*desk.Desk
	Poller *feeds.Poller
	Alerts *alerts.Alerts
	Expiry *desk.Expiry
	Report *noticeboard.Publisher
	// Home is the page's address, for the links in alerts. Set it before Run.
	Home string

	config Config
	wiki   atomic.Pointer[wikiState]
	// profilesDue wakes the task that fetches profiles, and rescanDue the one that finishes interrupted searches.
	profilesDue, rescanDue background.Signal

	// restoring ends when a backup has been staged, and then Run returns.
	restoring context.Context
	endRun    context.CancelFunc

	edits      editState
	catchingUp atomic.Bool
	// fetching counts the articles that the wiki is being asked for, and listed those of lists that are yet to come.
	fetching, listed atomic.Int64
	lists            listState

	// changing is held to change the entities and to search the stored documents for them. No ingest or verdict needs it.
	changing sync.Mutex
	// ingesting is held to store a batch, which builds on the histories of the one before. Take it after changing.
	ingesting sync.Mutex
	// arrivals are the batches that were stored during a search, which sets keepsArrivals. The ingesting lock guards both.
	arrivals      [][]store.Item
	keepsArrivals bool
}

// Open opens the database and restores the entities, the models and the feeds. Call Close when done.
func Open(ctx context.Context, config Config) (*Watcher, error) {
	d, err := desk.Open(ctx, config.Path, config.Base, config.Checker)
	if err != nil {
		return nil, err
	}
	w := &Watcher{Desk: d, config: config, profilesDue: background.NewSignal(), rescanDue: background.NewSignal()}
	paceCollector(len(d.Roster().Entities()))
	w.lists.due = background.NewSignal()
	w.restoring, w.endRun = context.WithCancel(context.Background())
	w.Expiry = desk.NewExpiry(d, config.Keep, writingLock{w})
	w.Report = noticeboard.NewPublisher(d, config.Wiki)
	w.wiki.Store(&wikiState{WikiSettings: d.WikiSettings()})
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

// Mode implements desk.Service.
func (*Watcher) Mode() desk.Mode { return desk.Watching }

// profileHeadStart is how long polling waits for the first profiles. A profile that
// arrives after the documents makes the desk search all of them again.
const profileHeadStart = 10 * time.Second

// Run implements desk.Service. It also returns after Restore.
func (w *Watcher) Run(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(w.restoring, cancel)()
	var tasks sync.WaitGroup
	defer tasks.Wait()
	tasks.Go(func() { w.Expiry.Run(ctx) })
	tasks.Go(func() { w.Alerts.Run(ctx) })
	tasks.Go(func() { w.Report.Run(ctx) })
	tasks.Go(func() { w.noticeEdits(ctx) })
	tasks.Go(func() {
		background.Repeat(ctx, "following the lists", min(w.config.ProfileLifetime, profileRetry), w.lists.due, w.followLists)
	})
	// After an upgrade, the rows are extracted again before they are rescored.
	rescore := sync.OnceFunc(func() { tasks.Go(func() { w.Desk.Run(ctx) }) })
	tasks.Go(func() {
		background.Repeat(ctx, "searching the stored documents", time.Hour, w.rescanDue, func(ctx context.Context) error {
			defer rescore()
			return w.rescanOwed(ctx)
		})
	})
	fetched := background.NewSignal()
	tasks.Go(func() {
		background.Repeat(ctx, "fetching profiles", min(w.config.ProfileLifetime, profileRetry), w.profilesDue, func(ctx context.Context) error {
			defer fetched.Raise()
			return w.refreshProfiles(ctx)
		})
	})
	select {
	case <-fetched:
	case <-time.After(profileHeadStart):
	}
	w.Poller.Run(ctx)
}

// Export implements desk.Service. The archive includes the documents.
func (w *Watcher) Export(ctx context.Context, out io.Writer) error {
	return w.WriteTraining(ctx, out, job.Inputs{Docs: []string{"documents.jsonl"}}, func(file io.Writer) error {
		return w.Store.TrainingDocuments(ctx, func(doc *stream.Document) error {
			_, err := file.Write(append(doc.AppendJSON(nil), '\n'))
			return err
		})
	})
}

// Restore prepares a backup in the desk's folder to replace the database, and ends Run. The caller of Run then opens the desk again.
func (w *Watcher) Restore(ctx context.Context, name string) error {
	backups := w.Store.BackupsBeside(ctx)
	at := slices.IndexFunc(backups, func(backup store.BackupFile) bool { return backup.Name == name })
	if at < 0 {
		return desk.Refusef("the desk's folder has no backup named %.80q", name)
	}
	if err := w.Store.Stage(ctx, backups[at]); err != nil {
		return desk.Refusef("%.80s cannot be restored: %w", name, err)
	}
	w.endRun()
	return nil
}

// Restoring reports whether Restore has succeeded.
func (w *Watcher) Restoring() bool { return w.restoring.Err() != nil }
