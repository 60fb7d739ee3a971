package web

import (
	"slices"
	"sync"
	"time"

	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/app/desk/secret"
	"github.com/citestream/citestream/internal/app/desk/store"
)

func (s *site) allSources() []feeds.Source {
	if s.watcher == nil {
		return []feeds.Source{}
	}
	return append([]feeds.Source{}, s.watcher.Poller.Sources()...)
}

// sourceView is a subscription or a path. A search feed is polled once for each
// name, and shows the state of the first name that fails.
type sourceView struct {
	feeds.Source
	// URL is the address as it was given, without its secrets.
	URL          string
	IsSearch     bool
	Names, Fails int
}

// Label returns the name under which the source is listed.
func (v sourceView) Label() string {
	switch {
	case v.IsSearch:
		return "Search at " + store.Card{URL: v.URL}.Domain()
	case v.Title != "":
		return v.Title
	}
	return v.URL
}

func (s *site) sourceViews() (views []sourceView) {
	if s.watcher == nil {
		return nil
	}
	position := map[int64]int{}
	for i, feed := range s.watcher.Poller.Subscriptions() {
		source := feeds.Source{ID: feed.ID, Paused: feed.Paused, Publication: feed.Publication, LacksSecret: secret.IsRedacted(feed.Address)}
		source.Encoding, position[feed.ID] = feed.Encoding, i
		views = append(views, sourceView{Source: source, URL: secret.Redact(feed.Address), IsSearch: feeds.IsSearch(feed.Address)})
	}
	for _, source := range s.watcher.Poller.Sources() {
		at, found := position[source.ID]
		if source.IsPath {
			at, found, views = len(views), true, append(views, sourceView{URL: source.Address})
		}
		if !found {
			continue // it was added a moment ago
		}
		view := &views[at]
		documents, checking := view.Documents+source.Documents, view.Checking || source.Checking
		if view.Names == 0 || source.Failing() && view.Fails == 0 {
			view.Source = source
		}
		view.Names, view.Documents, view.Checking = view.Names+1, documents, checking
		if source.Failing() {
			view.Fails++
		}
	}
	return views
}

// keptViews are the last views of the sources, while a search has very many names.
type keptViews struct {
	sync.Mutex
	views []sourceView
	made  time.Time
}

// recentSourceViews is sourceViews for the frame of every page. A search for each of hundreds of names is slow to
// sum up, so that is then done in the background, and the result may be a little old.
func (s *site) recentSourceViews() []sourceView {
	const manyNames, lifetime = 200, 10 * time.Second
	kept := &s.keptViews
	keep := func(views []sourceView) {
		kept.views, kept.made = nil, time.Now()
		if slices.ContainsFunc(views, func(v sourceView) bool { return v.Names > manyNames }) {
			kept.views = views
		}
	}
	kept.Lock()
	defer kept.Unlock()
	if kept.views == nil {
		views := s.sourceViews()
		keep(views)
		return views
	}
	if time.Since(kept.made) > lifetime {
		kept.made = time.Now()
		go func() {
			views := s.sourceViews()
			kept.Lock()
			defer kept.Unlock()
			keep(views)
		}()
	}
	return kept.views
}
