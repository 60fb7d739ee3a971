package watch

// This file notices edits to the articles that have events waiting.

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/desk/background"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/wiki"
)

const (
	// Up to directBatches requests for revisions are made at each poll. With more articles, the recent changes cost less.
	directBatches = 2
	// changesOverlap allows for the wiki's clock, and for a change that is listed late.
	changesOverlap = 5 * time.Minute
	// minRevisionPeriod spares the wiki when the feeds are polled more often.
	minRevisionPeriod = time.Minute
	closingPeriod     = 5 * time.Second
)

// editState is what a Watcher remembers for its editors' edits.
type editState struct {
	// closing lets only one comparison of events with edits run at a time.
	closing  sync.Mutex
	searches flagSearches
}

// revisionPoll remembers the revisions that a wiki gave as the latest, by entity, and when it was asked.
type revisionPoll struct {
	client *wiki.Client
	asked  time.Time
	latest map[string]int64
}

// noticeEdits does the background work for edits until the context ends: it checks revisions, refreshes the ratings, and
// searches the news for flagged sentences.
func (w *Watcher) noticeEdits(ctx context.Context) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	tasks.Go(func() { background.Repeat(ctx, "searching for flagged sentences", time.Second, nil, w.searchQueued) })
	tasks.Go(func() { background.Repeat(ctx, "closing events", closingPeriod, nil, w.closeEvents) })
	period := max(w.config.Feeds.Interval, minRevisionPeriod)
	// The wiki is not asked at once, since the profiles come first.
	select {
	case <-time.After(minRevisionPeriod):
	case <-ctx.Done():
	}
	tasks.Go(func() {
		background.Repeat(ctx, "refreshing the ratings of sources", time.Hour, nil, w.refreshOldRatings)
	})
	var last revisionPoll
	background.Repeat(ctx, "checking the articles' revisions", period, nil, func(ctx context.Context) error {
		return w.pollRevisions(ctx, &last)
	})
}

// pollRevisions checks the articles that have events waiting, but for those that the recent changes show to be as they were.
func (w *Watcher) pollRevisions(ctx context.Context, last *revisionPoll) error {
	now := revisionPoll{w.wiki.Load().client, time.Now(), map[string]int64{}}
	awaited, err := w.Store.Awaited(ctx)
	if err != nil || now.client == nil {
		return err
	}
	var changes wiki.Changes
	if requests := wiki.Batches(len(last.latest)); requests > directBatches && last.client == now.client {
		if changes, err = now.client.RecentChanges(ctx, last.asked.Add(-changesOverlap), requests); err != nil {
			zerolog.Ctx(ctx).Debug().Err(err).Msg("the wiki lists no recent changes, so each article is checked")
		}
	}
	var unsure []string
	roster := w.Roster()
	for _, id := range awaited {
		if record, _ := roster.Record(id); record.Article != nil && record.Article.Revision == last.latest[id] &&
			changes.RulesOut(record.Article.Ref) {
			now.latest[id] = last.latest[id]
		} else {
			unsure = append(unsure, id)
		}
	}
	latest, err := w.checkRevisions(ctx, unsure)
	if err == nil {
		maps.Copy(now.latest, latest)
		*last = now
	}
	return err
}

// CheckEdits asks the wiki now whether some entities' articles have been edited. When it returns, the desk has the edited
// ones, and the events that they cite or tell are closed.
func (w *Watcher) CheckEdits(ctx context.Context, ids []string) error {
	_, err := w.checkRevisions(ctx, ids)
	return err
}

// checkRevisions is CheckEdits, and returns the latest revisions by entity.
func (w *Watcher) checkRevisions(ctx context.Context, ids []string) (map[string]int64, error) {
	client, roster := w.wiki.Load().client, w.Roster()
	if client == nil {
		return nil, nil
	}
	var records []*store.Entity
	var refs []wiki.Ref
	for _, id := range ids {
		if record, err := roster.Watched(id); err == nil && record.Article != nil {
			records, refs = append(records, &record), append(refs, record.Article.Ref)
		}
	}
	revisions, err := client.Revisions(ctx, refs)
	if err != nil {
		return nil, w.wikiFailure(err)
	}
	latest := map[string]int64{}
	var edited []*store.Entity
	for i, record := range records {
		if latest[record.Given.ID] = revisions[refs[i]]; revisions[refs[i]] != record.Article.Revision && revisions[refs[i]] != 0 {
			edited = append(edited, record)
		}
	}
	if len(edited) > 0 {
		w.fetchProfiles(ctx, edited) // a failure is kept in its record, and the next check tries again
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err := w.useProfiles(ctx, edited); err != nil {
			return nil, err
		}
	}
	return latest, w.closeEvents(ctx)
}

// closeEvents compares the events with the edits that the desk has, however it came by them.
func (w *Watcher) closeEvents(ctx context.Context) error {
	w.edits.closing.Lock()
	defer w.edits.closing.Unlock()
	return w.CloseEvents(ctx, func(ctx context.Context, article *wiki.Article) []wiki.Edit {
		client := w.wiki.Load().client
		if client == nil {
			return nil
		}
		ctx, cancel := context.WithTimeout(ctx, searchTimeout)
		defer cancel()
		edits, _ := client.EditsSince(ctx, article.Ref, article.Revision) // without them, an event links to all the changes
		return edits
	})
}
