package watch

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/standing"
	"github.com/citestream/citestream/internal/testing/wikitest"
	"github.com/citestream/citestream/internal/wiki"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

const (
	worksLead = "It is a company that builds turbines in Ostrey."
	worksNews = "has been bought by the Brindle Group for 40 million pounds."
)

// An editedDesk watches some articles, each with one recommended event.
type editedDesk struct {
	*Watcher
	t    *testing.T
	mock *wikitest.Server
	// changed has the titles that the wiki lists as its recent changes.
	changed  atomic.Pointer[[]map[string]string]
	requests atomic.Int64
}

func worksTitle(i int) string { return fmt.Sprintf("Halvard%c%c Works", 'a'+i/26, 'a'+i%26) }

func newEditedDesk(t *testing.T, articles int) *editedDesk {
	d := &editedDesk{t: t, mock: wikitest.New()}
	d.changed.Store(&[]map[string]string{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if d.requests.Add(1); r.URL.Query().Get("list") != "recentchanges" {
			d.mock.ServeHTTP(w, r)
		} else if err := json.NewEncoder(w).Encode(map[string]any{"query": map[string]any{"recentchanges": d.changed.Load()}}); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	var titles []string
	for i := range articles {
		titles = append(titles, worksTitle(i))
		d.mock.Edit(wikitest.Revision{Title: titles[i], Wikitext: worksLead})
	}
	models, err := desk.LoadModels(nil)
	check(t, err)
	d.Watcher, err = Open(t.Context(), Config{
		Path: filepath.Join(t.TempDir(), "desk.db"), Base: models, Wiki: &wiki.Config{API: server.URL + "/w/api.php"}, ProfileLifetime: time.Hour,
	})
	check(t, err)
	t.Cleanup(func() { d.Close() })
	_, err = d.AddEntities(t.Context(), titles, true)
	check(t, err)
	check(t, d.refreshProfiles(t.Context()))
	check(t, d.Store.Update(t.Context(), func(tx *store.Tx) error {
		for i, title := range titles {
			doc := &stream.Document{Title: title + " is sold", Text: title + " " + worksNews, URL: fmt.Sprint("https://news.example/", i)}
			check(t, doc.Complete(time.Now()))
			row := desk.NewRow(&filter.Observation{Candidate: d.Roster().Extract(doc)[0]})
			row.Story, row.Scores = doc.StreamID, store.Scores{Central: 900, Recommended: true, Kind: "deal", Event: "sale", Lasting: true}
			tx.PutRow(row)
		}
		return nil
	}))
	return d
}

// edit changes the article of the row with an id.
func (d *editedDesk) edit(id int, wikitext string) {
	d.mock.Edit(wikitest.Revision{Title: worksTitle(id - 1), Wikitext: wikitext})
	d.changed.Store(new(append(*d.changed.Load(), map[string]string{"title": worksTitle(id - 1)})))
}

func (d *editedDesk) expect(id int64, want store.Box) *store.Closing {
	d.t.Helper()
	row, err := d.Store.Row(d.t.Context(), id)
	check(d.t, err)
	check(d.t, d.CheckEdits(d.t.Context(), []string{row.Entity}))
	row, err = d.Store.Row(d.t.Context(), id)
	check(d.t, err)
	closing, err := d.Store.Closing(d.t.Context(), row)
	if check(d.t, err); row.Placed != want || (closing != nil) != (want == store.Cited) {
		d.t.Fatalf("the row is in %q and closed by %+v, want %q", row.Placed, closing, want)
	}
	return closing
}

func TestAnEditClosesAnEventAndItsUndoingOpensIt(t *testing.T) {
	d := newEditedDesk(t, 1)
	const cited = worksLead + "<ref>http://www.news.example/0?utm_source=x</ref>"
	decide := func(verdict store.Verdict) {
		verdict.Decided, verdict.OnEvent = time.Now().UnixMicro(), true
		_, _, err := d.Store.DecideAs(t.Context(), owner, 1, func(v *store.Verdict) { *v = verdict })
		check(t, err)
	}
	d.edit(1, worksLead+" It has a canteen.<ref>https://news.example/other</ref>")
	d.expect(1, store.ToReview)
	decide(store.Verdict{Level: new(trec.Central)})
	d.edit(1, cited)
	if closing := d.expect(1, store.Cited); closing.Revision != 3 || closing.Sentence != "" {
		t.Errorf("got %+v", closing)
	}
	d.edit(1, worksLead)
	d.expect(1, store.Kept)
	d.edit(1, worksLead+" In 2024 the company was bought by the Brindle Group for 40 million pounds.")
	if closing := d.expect(1, store.Cited); !strings.HasPrefix(closing.Sentence, "In 2024") {
		t.Errorf("got %+v", closing)
	}
	decide(store.Verdict{})
	d.edit(1, worksLead+" In 2024, the company was bought by the Brindle Group for 40 million pounds.")
	d.expect(1, store.ToReview) // the editor put it back, and this edit added only a comma
}

func TestAStoryThatIsCitedWhenItArrivesIsClosed(t *testing.T) {
	d := newEditedDesk(t, 1)
	d.edit(1, worksLead+"<ref>https://news.example/early</ref>")
	d.expect(1, store.ToReview)
	arrive := func(address, news string) {
		doc := &stream.Document{Title: worksTitle(0) + " " + news, Text: worksTitle(0) + " " + news, URL: address}
		check(t, doc.Complete(time.Now()))
		check(t, d.Ingest(t.Context(), []store.Item{{Document: doc}}, storeNothingElse))
	}
	arrive("https://news.example/early?utm_source=x", "opens a canteen for its welders.")
	arrive("https://news.example/other", "loses a lawsuit over harbour noise.")
	if closing := d.expect(2, store.Cited); !closing.OnArrival || closing.Revision != 2 {
		t.Errorf("got %+v", closing)
	}
	d.expect(3, store.ToReview)
	d.edit(1, worksLead)
	d.expect(2, store.ToReview)
}

func TestAPollOfManyArticlesAsksForRecentChanges(t *testing.T) {
	const articles = 151
	d := newEditedDesk(t, articles)
	var last revisionPoll
	poll := func() int64 {
		before := d.requests.Load()
		check(t, d.pollRevisions(t.Context(), &last))
		return d.requests.Load() - before
	}
	if first, second := poll(), poll(); first != 4 || second != 1 {
		t.Errorf("the polls took %d and %d requests, want 4 and 1", first, second)
	}
	d.edit(articles, worksLead+fmt.Sprint("<ref>https://news.example/", articles-1, "</ref>"))
	poll()
	if row, err := d.Store.Row(t.Context(), articles); err != nil || row.Placed != store.Cited {
		t.Errorf("the row is in %q, %v", row.Placed, err)
	}
}

func TestAShortListOfRatingsIsNotTaken(t *testing.T) {
	d, shipped := newEditedDesk(t, 1), standing.ShippedList()
	for _, c := range []struct {
		rows    int
		problem string
	}{{0, "no list"}, {100, "only 100"}, {len(shipped.Entries), ""}} {
		var table strings.Builder
		for i := range c.rows {
			fmt.Fprintf(&table, "\n|- id=\"N%d\"\n| [[N]]\n| {{WP:RSPSTATUS|d}}\n| {{WP:RSPUSES|n%[1]d.example|news.example}}", i)
		}
		if c.rows > 0 {
			d.mock.Edit(wikitest.Revision{Title: wiki.PerennialSources.Title, Wikitext: "{|" + table.String() + "\n|}"})
		}
		check(t, d.RefreshRatings(t.Context()))
		settings, err := d.Store.RatingSettings(t.Context())
		check(t, err)
		row, err := d.Store.Row(t.Context(), 1)
		check(t, err)
		kept := c.problem != ""
		if !strings.Contains(settings.Problem, c.problem) || (settings.List().Date == shipped.Date) != kept || row.Recommended != kept {
			t.Errorf("with %d rows: %q, the list of %s, and a row that is %q", c.rows, settings.Problem, settings.List().Date, row.Standing)
		}
	}
}

func TestASearchHasASentencesRarestWords(t *testing.T) {
	got := keywords("", "In 1997, Gilbert said that she had moved to Frenchtown to open a warehouse.", "Elizabeth Gilbert")
	if len(got) != 3 || !slices.Contains(got, "Frenchtown") || !slices.Contains(got, "warehouse") || slices.Contains(got, "Gilbert") {
		t.Errorf("got %q", got)
	}
}
