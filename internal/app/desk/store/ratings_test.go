package store

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk/cite"
	"github.com/citestream/citestream/internal/standing"
	"github.com/citestream/citestream/trec"
)

// report adds a report of one death. Its name is its address, and may have its story before a space.
func (d *eventDesk) report(name, byline string, score int) {
	d.t.Helper()
	fields := strings.Fields(name)
	row := Row{StreamID: fields[len(fields)-1], Entity: "e", Story: fields[0]}
	row.Card = Card{URL: "https://" + row.StreamID, Author: byline}
	row.Scores = Scores{Central: score, Recommended: score > 500, Event: "death", Kind: "death", Lasting: true}
	update(d.t, d.Store, func(tx *Tx) { tx.PutRow(row) })
}

func (d *eventDesk) row(name string) Row {
	d.t.Helper()
	row, err := d.Find(d.t.Context(), name, "e")
	check(d.t, err)
	return row
}

func (d *eventDesk) rate(own string) {
	d.t.Helper()
	check(d.t, d.ChangeRatings(d.t.Context(), func(settings *RatingSettings) { settings.Own = own }))
}

func TestAnEventLeadsWithItsBestSource(t *testing.T) {
	d := &eventDesk{Store: open(t, ""), t: t}
	for i, name := range []string{"dailymail.co.uk", "theonion.com", "bbc.com/opinion/a", "tmz.com", "post.example", "bbc.com/news"} {
		d.report(name, "", 900-i)
		d.expect(fmt.Sprintf("open:%s+%d", name, i))
	}
	if row := d.row("dailymail.co.uk"); row.Recommended || row.Central != 900 || row.Standing != standing.Deprecated {
		t.Errorf("got %+v", row.Scores)
	}
}

func TestABarredSourceGivesUpAnEventThatIsToBeCited(t *testing.T) {
	for _, later := range []string{"bbc.com", "story bbc.com"} {
		d := &eventDesk{Store: open(t, ""), t: t}
		d.report("story dailymail.co.uk", "", 900)
		d.decide("dailymail.co.uk", new(trec.Central), Unmarked)
		d.report(later, "", 800)
		d.expect("kept:bbc.com+1")
		d.decide("bbc.com", nil, MarkCited)
		d.expect("cited:bbc.com+1")
	}
}

func TestADismissedHoaxDoesNotHideALaterReliableReport(t *testing.T) {
	d := &eventDesk{Store: open(t, ""), t: t}
	d.report("theonion.com", "", 900)
	d.decide("theonion.com", nil, MarkDismissed)
	d.report("post.example", "", 800)
	d.report("bbc.com", "", 800)
	d.expect("dismissed:theonion.com+1 open:bbc.com+0")
}

func TestRatingsApplyToStoredRowsAndOutlastARestart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "desk.db")
	s, err := Open(t.Context(), path)
	check(t, err)
	d := &eventDesk{Store: s, t: t}
	d.report("dailymail.co.uk", "", 900)
	d.report("post.example", "", 800)
	d.rate("post.example blacklisted\ndailymail.co.uk mixed")
	d.expect("open:dailymail.co.uk+1")
	check(t, s.Close())
	d.Store = open(t, path)
	d.report("news.post.example", "", 950)
	if !d.row("dailymail.co.uk").Recommended || d.row("post.example").Recommended || d.row("news.post.example").Recommended {
		t.Error("the project's ratings do not decide what is recommended")
	}
	d.rate("")
	d.expect("open:news.post.example+2")
	check(t, d.CorrectCitation(t.Context(), "post.example", &cite.Fields{Title: "T", URL: "https://apnews.com/a"}))
	d.expect("open:post.example+2")
}

func TestAnEventCountsIndependentSourcesAndWaitsForAReliableOne(t *testing.T) {
	d := &eventDesk{Store: open(t, ""), t: t}
	person := Entity{Given: entities.Entity{ID: "e", Type: entities.Person}}
	update(t, d.Store, func(tx *Tx) { tx.PutEntity(person) })
	for _, step := range []struct {
		name, byline string
		want         Sourcing
	}{
		{"dailymail.co.uk", "", Sourcing{0, true}},
		{"prnewswire.com", "", Sourcing{0, true}},
		{"wire a.example", "", Sourcing{1, true}},
		{"wire b.example", "Reuters", Sourcing{1, true}},
		{"c.example", "Ann Lee, Reuters", Sourcing{1, true}},
		{"d.example/1", "", Sourcing{2, true}},
		{"live.d.example/2", "", Sourcing{2, true}},
		{"bbc.com/opinion/a", "", Sourcing{3, true}},
		{"reuters.com", "", Sourcing{3, false}},
	} {
		d.report(step.name, step.byline, 900)
		got, err := d.Sourcing(t.Context(), d.row("dailymail.co.uk"), person)
		check(t, err)
		alerts, err := d.Unannounced(t.Context(), Audience{Channel: "c"}, 10)
		check(t, err)
		if got != step.want || (len(alerts) == 0) != step.want.Unconfirmed {
			t.Errorf("after %s: %+v and %d alerts, want %+v", step.name, got, len(alerts), step.want)
		}
	}
}

func TestAReliableReportInAnotherEventConfirmsADeath(t *testing.T) {
	d, person := &eventDesk{Store: open(t, ""), t: t}, Entity{Given: entities.Entity{Type: entities.Person}}
	d.report("post.example", "", 900)
	for _, days := range []int{30, 1} {
		row := Row{StreamID: fmt.Sprint(days), Entity: "e", Story: fmt.Sprint(days), Time: time.Time{}.AddDate(0, 0, days)}
		row.URL, row.Scores = "https://bbc.com/a", Scores{Central: 900, Recommended: true, Event: row.Story, Kind: "death", Lasting: true}
		update(t, d.Store, func(tx *Tx) { tx.PutRow(row) })
		if got, err := d.Sourcing(t.Context(), d.row("post.example"), person); err != nil || got.Unconfirmed != (days == 30) {
			t.Errorf("with a report of day %d: %+v, %v", days, got, err)
		}
	}
}

func TestAnUnconfirmedClaimIsAnnouncedForNoEntity(t *testing.T) {
	d := &eventDesk{Store: open(t, ""), t: t}
	d.report("post.example", "", 900)
	firm := d.row("post.example")
	firm.Entity, firm.Kind = "firm", "role"
	update(t, d.Store, func(tx *Tx) {
		tx.PutEntity(Entity{Given: entities.Entity{ID: "e", Type: entities.Person}})
		tx.PutRow(firm)
	})
	expect := func(want int) {
		t.Helper()
		if alerts, err := d.Unannounced(t.Context(), Audience{Channel: "c"}, 10); err != nil || len(alerts) != want {
			t.Errorf("got %d alerts, %v; want %d", len(alerts), err, want)
		}
	}
	expect(0)
	d.report("bbc.com", "", 900)
	expect(2)
	d.decide("bbc.com", new(trec.Garbage), Unmarked) // it was about a namesake, and so confirms nothing
	expect(0)
}
