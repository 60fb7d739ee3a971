package desk

import (
	"context"

	"github.com/citestream/citestream/internal/app/desk/learning"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// Teach returns a round of rows for the editor to judge: the most uncertain ones
// and a few random ones. It leaves out the skipped ids.
func (d *Desk) Teach(ctx context.Context, skipped []int64) ([]learning.Offer[store.Row], error) {
	d.AwaitPageScores(ctx)
	if d.CanLearn() {
		if err := d.Learner.awaitRetraining(ctx); err != nil {
			return nil, err
		}
	}
	rows, ids := map[int64]store.Row{}, [2][]int64{}
	for i, order := range []store.Order{store.ByUncertainty, store.ByRandom} {
		list, err := d.Store.List(ctx, store.Query{
			Boxes: []store.Box{store.ToReview}, Events: true, Order: order, Except: skipped, Limit: learning.Round,
		})
		if err != nil {
			return nil, err
		}
		for _, row := range list {
			rows[row.ID], ids[i] = row, append(ids[i], row.ID)
		}
	}
	var offers []learning.Offer[store.Row]
	for _, offer := range learning.Queue(ids[0], ids[1], learning.Round) {
		offers = append(offers, learning.Offer[store.Row]{Row: rows[offer.Row], HeldOut: offer.HeldOut})
	}
	return offers, nil
}
