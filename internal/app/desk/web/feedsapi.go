package web

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/feeds"
	"github.com/citestream/citestream/internal/app/desk/secret"
)

// probeTimeout is how long the API waits to see whether an address is a feed or a site.
const probeTimeout = 10 * time.Second

type apiFeed struct {
	ID          int64     `json:"id"`
	URL         string    `json:"url"`
	MovedTo     string    `json:"moved_to,omitempty"`
	Title       string    `json:"title,omitempty"`
	Publication string    `json:"publication,omitempty"`
	Encoding    string    `json:"encoding,omitempty"`
	Paused      bool      `json:"paused"`
	Gone        bool      `json:"gone,omitempty"`
	LacksSecret bool      `json:"lacks_secret,omitempty"`
	Documents   int       `json:"documents"`
	Failures    int       `json:"failures"`
	Error       string    `json:"error,omitempty"`
	Warning     string    `json:"warning,omitempty"`
	Checked     time.Time `json:"checked,omitzero"`
	Next        time.Time `json:"next,omitzero"`
}

func (s sourcePages) feedsForAPI() []apiFeed {
	list := []apiFeed{}
	for _, v := range s.sourceViews() {
		if !v.IsPath {
			list = append(list, apiFeed{
				ID: v.ID, URL: v.URL, MovedTo: v.MovedTo, Title: v.Title, Publication: v.Publication, Paused: v.Paused, Gone: v.Gone,
				Documents: v.Documents, Failures: v.Failures, Error: v.Error, Warning: v.Warning, Checked: v.Checked, Next: v.Next,
				LacksSecret: v.LacksSecret, Encoding: v.Encoding,
			})
		}
	}
	return list
}

func (s sourcePages) apiFeeds(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, map[string]any{"feeds": s.feedsForAPI()})
}

func (s sourcePages) writeFeed(w http.ResponseWriter, id int64) error {
	list := s.feedsForAPI()
	at := slices.IndexFunc(list, func(feed apiFeed) bool { return feed.ID == id })
	if at < 0 {
		return feeds.ErrNoFeed
	}
	return writeJSON(w, http.StatusOK, list[at])
}

// apiAddFeed subscribes to a feed, or to the first feed of a site. It accepts an
// address that does not answer, since that may be temporary.
func (s sourcePages) apiAddFeed(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		URL string `json:"url"`
	}
	if err := readJSON(r, &request, `{"url": "https://example.org/news.rss"}`); err != nil {
		return err
	}
	address, err := feeds.TypedAddress(request.URL)
	if err != nil {
		return desk.Refusef("%w", err)
	}
	if _, err := s.watcher.Poller.SubscriptionAt(address); err != nil && !feeds.IsSearch(address) {
		limited, cancel := context.WithTimeout(r.Context(), probeTimeout)
		defer cancel()
		found, err := s.watcher.Poller.Discover(limited, address)
		if errors.Is(err, feeds.ErrNotAFeed) {
			return desk.Refusef("%s", secret.Hide(err.Error(), address))
		} else if err == nil {
			address = found[0].Address
		}
	}
	if _, err := s.watcher.Poller.Subscribe(r.Context(), address); err != nil {
		return err
	}
	feed, err := s.watcher.Poller.SubscriptionAt(address)
	if err != nil {
		return err
	}
	return s.writeFeed(w, feed.ID)
}

func (s sourcePages) apiChangeFeed(w http.ResponseWriter, r *http.Request) error {
	var change feedChange
	if err := readJSON(r, &change, `{"paused": true}`); err != nil {
		return err
	}
	if err := s.editFeed(r, change); err != nil {
		return err
	}
	return s.writeFeed(w, pathID(r))
}

func (s sourcePages) apiRemoveFeed(w http.ResponseWriter, r *http.Request) error {
	if err := s.watcher.Poller.Unsubscribe(r.Context(), pathID(r)); err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, map[string]int64{"removed": pathID(r)})
}
