package store

import (
	"context"
	"database/sql"
	"slices"
	"time"
)

// A key outlives its document, because a source may list an item for years. So each feed and each file has a listing: the keys
// that it had when it was last read whole. A key is needed while its document is kept or any listing has it, however long ago
// that source last changed or answered, and is forgotten some time after that.

const (
	// keyGraceDays is how long a key stays once it is not needed. Searches and front pages often drop an item and list it again.
	keyGraceDays = 180
	// keyCheckDays is the time between two checks of one key.
	keyCheckDays = 30
	// listedBytes is how much of a key's hash a listing has. A clash only keeps a key longer.
	listedBytes  = 8
	keysAtOnce   = 2000
	secondsInDay = 24 * 60 * 60
)

// Listing holds the keys of all the items of a feed or a file.
type Listing struct {
	// File is empty for a feed. Version tells a file's contents apart.
	File, Version string
	keys          []byte
}

// ListingOf returns the listing of some items.
func ListingOf(items []Item) (l Listing) {
	for _, item := range items {
		for _, key := range item.AllKeys() {
			l.keys = append(l.keys, hash(key.Text)[:listedBytes]...)
		}
	}
	return l
}

// PutListing replaces the listing of a feed, or of one of a folder's files. One without keys leaves the old keys, since a source
// without items is more likely broken than emptied. Only the hash of the address is stored: it may hold a secret.
func (tx *Tx) PutListing(address string, l Listing) {
	if len(l.keys) > 0 || l.File != "" {
		tx.exec(`INSERT INTO listings VALUES (?1, ?2, ?3, coalesce(?4, x''))
			ON CONFLICT DO UPDATE SET version = ?3, keys = iif(length(?4) > 0, ?4, keys)`, hash(address), l.File, l.Version, l.keys)
	}
}

// HasRead reports whether that version of a folder's file has been read. Database versions 1 and 2 recorded that as a key.
func (s *Store) HasRead(ctx context.Context, address, file, version string) (read bool, err error) {
	err = s.readers.QueryRowContext(ctx, `SELECT coalesce((SELECT version = ? FROM listings WHERE source = ? AND file = ?),
		EXISTS (SELECT 1 FROM seen WHERE key = ?))`, version, hash(address), file, hash("file\x00"+file+"\x00"+version)).Scan(&read)
	return read, err
}

// KeepListings deletes a folder's listings, but for those of the files.
func (s *Store) KeepListings(ctx context.Context, address string, files []string) error {
	listed, err := collect[string](ctx, s, "SELECT file FROM listings WHERE source = ?", hash(address))
	files = slices.Sorted(slices.Values(files))
	gone := slices.DeleteFunc(listed, func(file string) bool {
		_, found := slices.BinarySearch(files, file)
		return found
	})
	if err != nil || len(gone) == 0 {
		return err
	}
	return s.Update(ctx, func(tx *Tx) error {
		for _, file := range gone {
			tx.exec("DELETE FROM listings WHERE source = ? AND file = ?", hash(address), file)
		}
		return nil
	})
}

func (s *Store) listedKeys(ctx context.Context) (map[[listedBytes]byte]bool, error) {
	listed := map[[listedBytes]byte]bool{}
	return listed, s.each(ctx, "SELECT keys FROM listings", nil, func(rows *sql.Rows) error {
		var keys sql.RawBytes
		err := rows.Scan(&keys)
		for ; len(keys) >= listedBytes; keys = keys[listedBytes:] {
			listed[[listedBytes]byte(keys)] = true
		}
		return err
	})
}

// ForgetKeys deletes the keys that have long not been needed.
func (s *Store) ForgetKeys(ctx context.Context, now time.Time) error {
	listed, err := s.listedKeys(ctx)
	today, after := now.Unix()/secondsInDay, []byte{}
	for count := keysAtOnce; count == keysAtOnce && err == nil; {
		var needed, forgotten [][]byte
		count = 0
		err = s.each(ctx, `SELECT key, needed, EXISTS (SELECT 1 FROM documents d WHERE d.stream_id = seen.stream_id) FROM seen
			WHERE key > ? AND needed <= ? ORDER BY key LIMIT ?`, []any{after, today - keyCheckDays, keysAtOnce}, func(rows *sql.Rows) error {
			var lastNeeded int64
			var kept bool
			if err := rows.Scan(&after, &lastNeeded, &kept); err != nil {
				return err
			}
			if count++; kept || len(after) < listedBytes || listed[[listedBytes]byte(after)] {
				needed = append(needed, after)
			} else if lastNeeded < today-keyCheckDays-keyGraceDays {
				forgotten = append(forgotten, after)
			}
			return nil
		})
		if err == nil && len(needed)+len(forgotten) > 0 {
			err = s.Update(ctx, func(tx *Tx) error {
				for _, key := range needed {
					tx.exec("UPDATE seen SET needed = ? WHERE key = ?", today, key)
				}
				for _, key := range forgotten {
					tx.exec("DELETE FROM seen WHERE key = ?", key)
				}
				return nil
			})
		}
	}
	return err
}
