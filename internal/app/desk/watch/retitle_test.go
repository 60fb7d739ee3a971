package watch

import (
	"errors"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/wiki"
)

func TestVerdictsFollowOnlyATitleOfTheSameSubject(t *testing.T) {
	for _, c := range []struct {
		from, to string
		keeps    bool
	}{
		{"Quillon Musuem", "Quillon Museum", true},
		{"Quillon", "Quillon Museum", true},
		{"Mercury", "Mercury (planet)", true},
		{"Mercury (element)", "Mercury (planet)", false},
		{"Quillon Museum", "Quillon", false},
		{"BP", "BT", false},
		{"Quillon Museum", "Dunmarrow Ferries", false},
	} {
		old := store.Entity{Given: entities.Entity{ID: c.from, Name: c.from}}
		if got := keepsSubject(old, store.Entity{Page: &wiki.Ref{Title: c.to}}); got != c.keeps {
			t.Errorf("%s to %s gives %v", c.from, c.to, got)
		}
	}
}

func TestATitleCanBeWatchedAfterItWasCorrected(t *testing.T) {
	w := openEmpty(t)
	add := func(title string) string {
		t.Helper()
		additions, err := w.AddEntities(t.Context(), []string{title}, false)
		check(t, errors.Join(err, additions[0].Refusal))
		return additions[0].ID
	}
	first := add("Jon Velden")
	_, err := w.RetitleEntity(t.Context(), first, "Jan Velden")
	check(t, err)
	second := add("Jon Velden")
	if roster := w.Roster(); second == first || roster.Name(first) != "Jan Velden" || roster.Name(second) != "Jon Velden" {
		t.Errorf("got %+v", roster.Entities())
	}
	if add("Jon Velden") != second || add("Jan Velden") != first || len(w.Roster().IDs()) != 2 {
		t.Errorf("adding them again gives %+v", w.Roster().Entities())
	}
}
