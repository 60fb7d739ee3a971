package desk

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/stream"
)

func TestAModelThatRecommendsNothingDoesNotTakeOver(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx := t.Context()
	models, err := LoadModels(nil)
	check(err)
	d, err := Open(ctx, filepath.Join(t.TempDir(), "desk.db"), models, nil)
	check(err)
	defer d.Close()
	check(d.UseListByID(ctx, []entities.Entity{{ID: "v", Name: "Ilse Varnhagen", Text: "Ilse Varnhagen is a composer."}}))
	doc := &stream.Document{Title: "Composer Ilse Varnhagen dies at 91", Text: "The composer Ilse Varnhagen has died.", Time: time.Now()}
	doc.StreamID = doc.MakeStreamID()
	observations, err := ObserveItems(ctx, d.Roster().Watchlist, &filter.Observer{}, []store.Item{{Document: doc}}, nil)
	check(err)
	check(d.Store.Update(ctx, func(tx *store.Tx) error { PutUnscored(tx, observations, false); return nil }))
	check(d.Learner.Rescore(ctx, ""))

	base := models[filter.Central]
	silent, err := base.Recalibrated([]filter.Knot{{From: 0, To: -30}, {From: 1, To: -29}}, base.Info().Cutoff)
	check(err)
	for model, want := range map[*filter.Model]bool{base: false, silent: true} {
		if got, err := d.Learner.recommendsTooLittle(ctx, model); err != nil || got != want {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}
