package store

import (
	"context"
	"errors"
	"time"
)

// Audience says which events an alert channel wants.
type Audience struct {
	Channel string
	// After is the id of the last row from before the channel was turned on. A row that arrived before Since is no longer news.
	After int64
	Since time.Time
	// MinScore is the least Central score. With Recommended, the model's cutoff applies too.
	MinScore    int
	Recommended bool
}

// Unannounced returns the heads of the open events that are news to a channel, the best first. An event is not if any of its
// reports has been announced, or is an old one that would have been. That a rumour was does not count against its confirmation.
// An event waits while it is unconfirmed, or has only barred sources.
func (s *Store) Unannounced(ctx context.Context, to Audience, limit int) (heads []Row, err error) {
	const wanted = "(other.central >= ?3 AND other.recommended >= ?4)"
	ids, err := collect[int64](ctx, s, `
		SELECT id FROM rows r INDEXED BY rows_central
		WHERE box = 'open' AND `+isListed+` AND central >= ?3 AND recommended >= ?4 AND head = id
		AND id > ?2 AND arrived >= ?5 AND NOT backlog AND NOT EXISTS (
			SELECT 1 FROM rows other INDEXED BY rows_head
			WHERE other.head > 0 AND other.head = r.id
			AND (other.lasting >= r.lasting OR other.story = r.story AND other.kind <> '`+rumour+`') AND (
				(other.id <= ?2 OR other.backlog) AND (other.story = r.story OR `+wanted+`) OR EXISTS (
					SELECT 1 FROM announced a WHERE a.stream_id = other.stream_id AND a.channel = ?1 AND (a.entity = r.entity OR `+wanted+`))))
		ORDER BY central DESC, id DESC`, to.Channel, to.After, to.MinScore, to.Recommended, to.Since.Unix())
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(ids) && len(heads) < limit; i++ {
		head, err := s.Row(ctx, ids[i])
		if errors.Is(err, ErrNotFound) { // it has just expired
			continue
		} else if err != nil {
			return nil, err
		}
		if fit, err := s.isFitToAnnounce(ctx, head); err != nil {
			return nil, err
		} else if fit {
			heads = append(heads, head)
		}
	}
	return heads, nil
}

// Announce records that a channel has sent an alert about a document and an entity.
func (tx *Tx) Announce(channel, streamID, entity string) {
	tx.exec("INSERT OR IGNORE INTO announced VALUES (?, ?, ?)", entity, streamID, channel)
}

// LastRowID returns the highest id of a row, or 0.
func (s *Store) LastRowID(ctx context.Context) (id int64, err error) {
	err = s.readers.QueryRowContext(ctx, "SELECT coalesce(max(id), 0) FROM rows").Scan(&id)
	return id, err
}
