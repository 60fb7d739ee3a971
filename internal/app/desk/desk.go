// Package desk holds what an editor reviews and judges, wherever it comes from.
//
// A row is one document paired with one entity. A Desk holds the rows, the entities and the editor's verdicts, and its Learner
// scores the rows. Package watch fills a desk from live feeds, package review fills one from a finished run or from the
// Kafka scores topic, and package web serves any of them.
package desk

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/internal/app/desk/background"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// Mode names the origin of a desk's rows, for the page and the API.
type Mode string

// The modes.
const (
	Watching  Mode = "watch"
	OverRun   Mode = "run"
	OverTopic Mode = "kafka"
)

// Service is a desk together with the origin of its rows.
type Service interface {
	Mode() Mode
	// Shared returns the part that all modes have in common.
	Shared() *Desk
	// Run does the background work until the context ends.
	Run(ctx context.Context)
	// Export writes a zip archive with the judgments, and the trainer fit commands that learn from them.
	Export(ctx context.Context, out io.Writer) error
}

// Desk holds what every mode has: rows, entities and verdicts. It is safe for concurrent use.
type Desk struct {
	Store *store.Store
	// Learner is nil if the rows arrive with their scores.
	Learner *Learner
	// Notes are shown at the top of each page.
	Notes []string

	// publishing is held to replace the roster or the models together with the database rows that depend on them.
	// An ingest needs it, so only a commit may happen under it.
	publishing sync.Mutex
	roster     atomic.Pointer[Roster]

	wiki      atomic.Pointer[WikiSettings]
	seen      seenNames
	comparers comparers
	uncited   uncitedCache
}

// Open opens the database and restores the entities. With base models, the desk also gets a Learner.
// The checker compares stories with articles, and may be nil.
func Open(ctx context.Context, path string, base Models, checker *claims.Checker) (*Desk, error) {
	db, err := store.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	d := &Desk{Store: db}
	d.comparers.checker = checker
	if err := d.restore(ctx, base); err != nil {
		db.Close()
		return nil, err
	}
	return d, nil
}

func (d *Desk) restore(ctx context.Context, base Models) error {
	records, err := d.Store.Entities(ctx)
	if err != nil {
		return err
	}
	d.roster.Store(newRoster(records, nil))
	var settings WikiSettings
	if err := d.Store.Get(ctx, wikiSetting, &settings); err != nil {
		return err
	}
	d.wiki.Store(&settings)
	if base != nil {
		d.Learner, err = newLearner(ctx, d, base)
	}
	return err
}

// Shared implements Service for the types that embed a Desk.
func (d *Desk) Shared() *Desk { return d }

// CanLearn reports whether the desk has models, and so can score, explain and retrain.
func (d *Desk) CanLearn() bool { return d.Learner != nil }

// Run keeps the rows' scores and novelty current, until the context ends.
func (d *Desk) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { background.Repeat(ctx, "comparing stories with articles", noveltyPeriod, nil, d.UpdateNovelty) })
	if d.CanLearn() {
		tasks.Go(func() { d.Learner.run(ctx) })
	}
	tasks.Wait()
}

// Close releases the database. Run must have returned.
func (d *Desk) Close() error {
	return d.Store.Close()
}
