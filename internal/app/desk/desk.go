// Package desk is the application in which an editor reviews and judges recommendations.
//
// A row is one document paired with one entity. A Desk holds the rows, the entities
// and the editor's verdicts. Three types build on it, one for each origin of rows: a
// Watcher polls live feeds, a RunReview shows a finished run, and a TopicReview
// follows the Kafka scores topic. The first two score their rows with a Learner.
package desk

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/citestream/citestream/internal/app/desk/store"
)

// Mode names the origin of a desk's rows, for the page and the API.
type Mode string

// The modes of a Watcher, a RunReview and a TopicReview.
const (
	Watching  Mode = "watch"
	OverRun   Mode = "run"
	OverTopic Mode = "kafka"
)

// Service is a desk together with the origin of its rows: a Watcher, a RunReview or a TopicReview.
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
//
// Rows are never scored under either of its locks. Take editing first, then publishing.
type Desk struct {
	Store *store.Store
	// Learner is nil if the rows arrive with their scores.
	Learner *Learner
	// Notes are shown at the top of each page.
	Notes []string

	// editing is held to change entities, documents or histories, since each such change builds on the one before.
	editing sync.Mutex
	// publishing is held to replace the roster or the models together with the database rows that depend on them.
	publishing sync.Mutex
	roster     atomic.Pointer[Roster]

	wiki      atomic.Pointer[wikiState]
	search    search
	seen      seenNames
	comparers comparers
	uncited   uncitedCache
}

// open opens the database and restores the entities. With base models, the desk also gets a Learner.
func open(ctx context.Context, path string, base Models) (*Desk, error) {
	db, err := store.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	d := &Desk{Store: db}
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
	d.roster.Store(newRoster(records))
	var settings WikiSettings
	if err := d.Store.Get(ctx, wikiSetting, &settings); err != nil {
		return err
	}
	d.wiki.Store(&wikiState{WikiSettings: settings})
	if base != nil {
		d.Learner, err = newLearner(ctx, d, base)
	}
	return err
}

// Shared implements Service for the types that embed a Desk.
func (d *Desk) Shared() *Desk { return d }

// CanLearn reports whether the desk has models, and so can score, explain and retrain.
func (d *Desk) CanLearn() bool { return d.Learner != nil }

// Close releases the database. Run must have returned.
func (d *Desk) Close() error {
	d.search.close()
	return d.Store.Close()
}
