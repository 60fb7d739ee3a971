package desk

import (
	"context"
	"time"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/internal/app/desk/store"
)

const (
	noveltyPeriod = 5 * time.Second
	noveltyChunk  = 200
)

// novelty returns a row's sort key for the order by novelty. Rows whose main point is new come first, then those that add only
// details, then those that add nothing or are already cited, and last those that are not recommended.
func novelty(row store.Row, cited bool) int {
	const band = claims.MaxScore + 1
	score := max(1, row.Central)
	switch {
	case !row.Recommended:
		return 0
	case cited || len(row.Adds) == 0:
		return score
	}
	score = score * (claims.MaxScore - row.Adds[0].Told) / claims.MaxScore
	if row.MainPointTold {
		return band + score
	}
	return 2*band + score
}

// UpdateNovelty recomputes the outdated sort keys for the order by novelty. It commits in chunks, so an interruption loses little.
func (d *Desk) UpdateNovelty(ctx context.Context) error {
	for {
		rows, changes, err := d.Store.Uncompared(ctx, noveltyChunk)
		if err != nil || len(rows) == 0 {
			return err
		}
		roster := d.settledRoster()
		best, _ := d.comparer(roster)
		if err := d.compare(ctx, roster, rows, best.Article); err != nil {
			return err
		}
		err = d.Store.Update(ctx, func(tx *store.Tx) error {
			for _, row := range rows {
				tx.SetNovelty(row.ID, changes[row.ID], novelty(row, roster.AlreadyCites(row)))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

// AwaitNovelty runs UpdateNovelty for at most two seconds, so that a page is not held up. The background task does the rest.
func (d *Desk) AwaitNovelty(ctx context.Context) {
	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// UpdateNovelty may wait for the encoder, which the deadline cannot interrupt, so it runs in a goroutine.
	go func() {
		defer cancel()
		_ = d.UpdateNovelty(ctx) // the background task logs failures
	}()
	<-ctx.Done()
}
