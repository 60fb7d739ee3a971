package watch

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/internal/app/desk/store"
)

func TestRowsExpireByAgeAndWithTheirEntity(t *testing.T) {
	ctx := t.Context()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	models, err := desk.LoadModels(nil)
	must(err)
	d, err := Open(ctx, Config{Path: filepath.Join(t.TempDir(), "desk.db"), Base: models, Keep: 30 * 24 * time.Hour})
	must(err)
	defer d.Close()
	list := []entities.Entity{{ID: "museum", Name: "Quillon Museum"}, {ID: "ferries", Name: "Dunmarrow Ferries"}}
	must(d.UseList(ctx, list))
	var items []store.Item
	for i := range 10 {
		items = append(items, store.Item{Document: desktest.Story(i, list[i%2].Name, true)})
	}
	must(d.Ingest(ctx, items, func(*store.Tx, int) {}))
	_, _, err = d.Store.DecideAs(ctx, owner, 2, func(v *store.Verdict) { v.Mark = store.MarkCited })
	must(err)
	must(d.UseList(ctx, list[:1]))
	for _, c := range []struct{ setting, daysLater, documents int }{
		{90, 0, 10}, {90, 6, 10}, {0, 8, 10}, {90, 8, 6}, {90, 89, 6}, {0, 1000, 6}, {90, 91, 1},
	} {
		must(d.Expiry.SetDays(ctx, c.setting))
		must(d.Expiry.ExpireAt(ctx, time.Now().AddDate(0, 0, c.daysLater)))
		if count, err := d.Store.CountDocuments(ctx); err != nil || count != c.documents {
			t.Errorf("%+v: %d documents are left, %v", c, count, err)
		}
	}
}
