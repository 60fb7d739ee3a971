package watch

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/testing/wikitest"
	"github.com/citestream/citestream/internal/wiki"
)

func openWithWiki(t *testing.T, config Config, pages ...wikitest.Revision) *Watcher {
	var err error
	config.Path, config.Wiki = filepath.Join(t.TempDir(), "desk.db"), &wiki.Config{API: wikitest.Serve(t, pages...).API}
	config.Base, err = desk.LoadModels(nil)
	check(t, err)
	w, err := Open(t.Context(), config)
	check(t, err)
	t.Cleanup(func() { w.Close() })
	return w
}

func TestAListPastTheLimitIsRefused(t *testing.T) {
	pages := make([]wikitest.Revision, MaxEntities+1)
	for i := range pages {
		pages[i] = wikitest.Revision{Title: fmt.Sprint("A", i), Wikitext: "[[Category:All]][[Category:Most]]"}
	}
	pages[0].Wikitext = "[[Category:All]]"
	w := openWithWiki(t, Config{}, pages...)
	if count, err := w.CountList(t.Context(), ListRequest{Title: "Category:Most"}); err != nil || count.New != MaxEntities {
		t.Fatalf("a list at the limit brings %d: %v", count.New, err)
	}
	_, err := w.AddEntities(t.Context(), []string{"Ostrey"}, true)
	check(t, err)
	for title, want := range map[string]string{"Category:All": "more than 50000 articles", "Category:Most": "would watch 50,001 articles"} {
		_, err := w.CountList(t.Context(), ListRequest{Title: title})
		if !errors.As(err, new(desk.Refusal)) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", title, err)
		}
	}
}

func TestOnlyWhatNothingElseKeepsLeavesWithAList(t *testing.T) {
	var pages []wikitest.Revision
	for _, title := range []string{"Typed", "Filed", "Listed", "Twice"} {
		pages = append(pages, wikitest.Revision{Title: title, Wikitext: "It is a town.[[Category:Towns]]"})
	}
	pages[3].Wikitext += "[[Category:Ports]]"
	w := openWithWiki(t, Config{}, pages...)
	check(t, w.UseList(t.Context(), []entities.Entity{{ID: "Filed", Name: "Filed"}}))
	for _, title := range []string{"Category:Towns", "Category:Ports"} {
		count, err := w.CountList(t.Context(), ListRequest{Title: title})
		check(t, err)
		_, err = w.Subscribe(t.Context(), count.Key)
		check(t, err)
	}
	_, err := w.AddEntities(t.Context(), []string{"Typed"}, false)
	check(t, err)
	check(t, w.Unsubscribe(t.Context(), 1))
	if got := strings.Join(w.Roster().IDs(), " "); got != "Filed Twice Typed" {
		t.Errorf("the desk watches %s", got)
	}
}

func TestAMovedArticleLeavesItsOldTitleToAnother(t *testing.T) {
	page := func(title string) wiki.Ref { return wiki.Ref{Site: "wiki.example", Title: title} }
	records := map[string]store.Entity{"Mercury": {
		Given: entities.Entity{ID: "Mercury", Name: "Mercury"}, Added: store.InList, Article: &wiki.Article{Ref: page("Mercury"), ID: 1, Revision: 1},
	}}
	check(t, setMembers(records, 1, []wiki.Member{{Ref: page("Mercury"), ID: 2, Revision: 3}, {Ref: page("Mercury (band)"), ID: 1, Revision: 2}}))
	if other, _ := records["Mercury_(2)"].Ref(); len(records) != 2 || other.Title != "Mercury" || !records["Mercury"].Outdated {
		t.Errorf("got %+v", records)
	}
}

func TestTheDefaultLanguageReachesATypedName(t *testing.T) {
	w := openWithWiki(t, Config{Language: "de"})
	_, err := w.AddEntities(t.Context(), []string{"Ostrey"}, true)
	check(t, err)
	if entity, _ := w.Roster().Entity("Ostrey"); entity.Language != "de" {
		t.Errorf("got %+v", entity)
	}
}
