package watch

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/trec"
)

// An editor who rejects everything gives the least error to a model that recommends nothing.
func TestRejectionsDoNotEmptyTheRecommendations(t *testing.T) {
	ctx, w := t.Context(), watchMuseum(t, t.TempDir())
	var items []store.Item
	for i := range 160 {
		doc := desktest.Story(i, museum, true)
		doc.Title = fmt.Sprintf("%s appoints director number %d", museum, i)
		doc.Text = fmt.Sprintf("The %s has appointed a new director, after the last one resigned. ", museum) + doc.Text
		// The last 40 are years after the others, so that no verdict settles them.
		doc.Time = doc.Time.AddDate(2*(i/120)-10, 0, 0)
		doc.StreamID = doc.MakeStreamID()
		items = append(items, store.Item{Document: doc})
	}
	check(t, w.Ingest(ctx, items, storeNothingElse))
	recommended := func() (ids []int64) {
		rows, err := w.Store.List(ctx, store.Query{Boxes: []store.Box{store.ToReview, store.Dismissed}, Order: store.ByArrival, Limit: 40})
		check(t, err)
		for _, row := range rows {
			if row.Recommended {
				ids = append(ids, row.ID)
			}
		}
		return ids
	}
	before := recommended()
	for id := range int64(120) {
		_, _, err := w.Store.DecideAs(ctx, owner, id+1, func(v *store.Verdict) { v.Level, v.HeldOut = new(trec.Relevant), id%4 == 0 })
		check(t, err)
	}

	running, stop := context.WithCancel(ctx)
	var tasks sync.WaitGroup
	tasks.Go(func() { w.Desk.Run(running) })
	desktest.Eventually(t, "the retraining", func() bool { return len(w.Learning().Retrainings) > 0 && !w.Learning().Busy })
	stop()
	tasks.Wait()
	retraining := w.Learning().Retrainings[0]
	if after := recommended(); len(before) < 20 || 2*len(after) < len(before) || retraining.Error != "" {
		t.Errorf("of the 40 unjudged stories, %d were recommended and %d are; the retraining was %+v", len(before), len(after), retraining)
	}
	t.Logf("%+v", retraining)
}
