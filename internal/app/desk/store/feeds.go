package store

import (
	"context"
	"database/sql"
	"time"
)

// Subscription is a feed that the editor has chosen. With {name} in its address it is polled for each entity.
type Subscription struct {
	ID      int64
	Address string
	// Publication, if set, is the publication that is cited for items that do not name their own.
	Publication string
	// Encoding, if set, replaces the one that the feed declares.
	Encoding string
	Paused   bool
}

// Subscriptions returns the feeds that are not removed, in the order in which they were added.
func (s *Store) Subscriptions(ctx context.Context) (list []Subscription, err error) {
	const query = "SELECT id, address, name, encoding, paused FROM subscriptions WHERE NOT removed ORDER BY id"
	err = s.each(ctx, query, nil, func(rows *sql.Rows) error {
		var feed Subscription
		err := rows.Scan(&feed.ID, &feed.Address, &feed.Publication, &feed.Encoding, &feed.Paused)
		list = append(list, feed)
		return err
	})
	return list, err
}

// Subscribe adds a feed, or brings back one that was removed, without its pause.
func (tx *Tx) Subscribe(address string) {
	tx.exec("INSERT INTO subscriptions (address, origin) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET removed = 0, paused = 0, origin = ?2",
		address, OnPage)
}

// SubscribeToFlags adds the feeds given on the command line, except those that the editor removed on the page.
func (tx *Tx) SubscribeToFlags(addresses []string) {
	if len(addresses) == 0 {
		return
	}
	for _, address := range addresses {
		tx.exec(`INSERT INTO subscriptions (address, origin) SELECT ?1, ?2 WHERE NOT EXISTS (SELECT 1 FROM subscriptions WHERE address = ?1)`,
			address, InFile)
		tx.exec("UPDATE subscriptions SET origin = ? WHERE address = ? AND origin = 'version1'", InFile, address)
	}
	// The upgrade from version 1 subscribed to every feed that had ever been polled.
	// The flags now say which of them are still wanted.
	tx.exec("DELETE FROM subscriptions WHERE origin = 'version1' AND NOT removed")
}

// ChangeSubscription updates a feed. Its old address is recorded as removed, so that a --feed flag does not bring it back.
func (tx *Tx) ChangeSubscription(old, changed Subscription) {
	tx.exec("DELETE FROM subscriptions WHERE address = ? AND removed", changed.Address)
	tx.exec("UPDATE subscriptions SET address = ?, name = ?, encoding = ?, paused = ?, origin = ? WHERE id = ?",
		changed.Address, changed.Publication, changed.Encoding, changed.Paused, OnPage, old.ID)
	if old.Address != changed.Address {
		tx.exec("INSERT INTO subscriptions (address, origin, removed) VALUES (?, ?, 1)", old.Address, OnPage)
	}
}

// Unsubscribe removes a feed. Its documents stay.
func (tx *Tx) Unsubscribe(id int64) {
	tx.exec("UPDATE subscriptions SET removed = 1 WHERE id = ?", id)
}

// Resubscribe brings back a removed feed.
func (tx *Tx) Resubscribe(id int64) {
	tx.exec("UPDATE subscriptions SET removed = 0, origin = ? WHERE id = ?", OnPage, id)
}

// Feed is the state of a feed, or of a watched file or folder.
type Feed struct {
	Address string `json:"address"`
	Title   string `json:"title,omitempty"`
	// ETag and LastModified make the next request conditional.
	ETag         string    `json:"etag,omitempty"`
	LastModified string    `json:"last_modified,omitempty"`
	Checked      time.Time `json:"checked,omitzero"`
	Succeeded    time.Time `json:"succeeded,omitzero"`
	Next         time.Time `json:"next,omitzero"`
	// Failures counts consecutive failures, and Error describes the last one.
	Failures int    `json:"failures"`
	Error    string `json:"error,omitempty"`
	// MovedTo is the target of a permanent redirect. It is polled instead of Address.
	MovedTo string `json:"moved_to,omitempty"`
	// Gone means that the server answered 410. The feed is not polled until the editor asks.
	Gone bool `json:"gone,omitempty"`
	// ReadAs is the subscription's Encoding when the feed was last read.
	ReadAs string `json:"read_as,omitempty"`
	// Warning says what is wrong with some of its items.
	Warning   string `json:"warning,omitempty"`
	Documents int    `json:"documents"`
}

// PutFeed stores a feed's state.
func (tx *Tx) PutFeed(feed Feed) {
	tx.exec("REPLACE INTO feeds VALUES (?, ?)", feed.Address, tx.encode(feed))
}

// Feeds returns the states by address.
func (s *Store) Feeds(ctx context.Context) (map[string]Feed, error) {
	feeds := map[string]Feed{}
	return feeds, s.each(ctx, "SELECT state FROM feeds", nil, func(rows *sql.Rows) error {
		var feed Feed
		err := rows.Scan(decoded{&feed})
		feeds[feed.Address] = feed
		return err
	})
}
