package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/trec"
)

// An eventDesk names its rows by their stream ids, which are also their stories unless they have a "/".
type eventDesk struct {
	*Store
	t     *testing.T
	clock int64
}

func (d *eventDesk) add(name, event, kind string, score int) {
	d.t.Helper()
	story, _, _ := strings.Cut(name, "/")
	scores := Scores{Central: score, Recommended: score > 500, Event: event, Kind: kind, Lasting: filter.Lasting(kind)}
	update(d.t, d.Store, func(tx *Tx) { tx.PutRow(Row{StreamID: name, Entity: "e", Story: story, Scores: scores}) })
}

func (d *eventDesk) decide(name string, level *trec.Level, mark Mark) {
	d.t.Helper()
	row, err := d.Find(d.t.Context(), name, "e")
	check(d.t, err)
	d.clock++
	_, _, err = d.DecideAs(d.t.Context(), owner, row.ID, func(v *Verdict) { *v = Verdict{Level: level, Mark: mark, Decided: d.clock, OnEvent: true} })
	check(d.t, err)
}

// listed describes the inbox: each event's box and head, and the number of its other reports.
func (d *eventDesk) listed() string {
	d.t.Helper()
	rows, err := d.List(d.t.Context(), Query{Boxes: []Box{ToReview, Kept, Cited, Dismissed}, Events: true, Order: ByArrival, Limit: 1000})
	check(d.t, err)
	var events []string
	for _, row := range rows {
		reports, err := d.Reports(d.t.Context(), row, 1, 1)
		check(d.t, err)
		events = append(events, fmt.Sprintf("%s:%s+%d", row.Placed, row.StreamID, reports.Count))
	}
	slices.Sort(events)
	return strings.Join(events, " ")
}

func (d *eventDesk) expect(want string) {
	d.t.Helper()
	if got := d.listed(); got != want {
		d.t.Errorf("got %q, want %q", got, want)
	}
}

func TestOneVerdictSettlesAnEvent(t *testing.T) {
	d := &eventDesk{Store: open(t, ""), t: t}
	d.add("a", "death", "death", 700)
	d.add("b", "death", "death", 800)
	d.add("tribute", "death", "opinion", 200)
	d.expect("open:b+2")
	d.decide("b", new(trec.Central), Unmarked)
	d.add("c", "death", "death", 900)
	d.expect("kept:b+3")
	d.decide("tribute", new(trec.Relevant), Unmarked)
	d.expect("dismissed:tribute+0 kept:b+2")
	d.decide("c", nil, MarkCited)
	d.expect("cited:c+2 dismissed:tribute+0")
}

func TestAVerdictOnARumourLeavesItsConfirmationOpen(t *testing.T) {
	for _, confirmation := range []string{"other words", "rumour/rewritten"} {
		d := &eventDesk{Store: open(t, ""), t: t}
		d.add("rumour", "sale", "rumour", 200)
		d.decide("rumour", new(trec.Relevant), Unmarked)
		d.add("denial", "sale", "rumour", 300)
		d.expect("dismissed:rumour+1")
		d.add(confirmation, "sale", "deal", 800)
		if got := d.listed(); !strings.Contains(got, "open:"+confirmation) {
			t.Errorf("got %q, want %s open", got, confirmation)
		}
	}
}

func TestAVerdictThatChangesTheKindStillSettles(t *testing.T) {
	d := &eventDesk{Store: open(t, ""), t: t}
	d.add("a", "death", "death", 900)
	d.add("b", "death", "death", 800)
	d.decide("a", new(trec.Garbage), Unmarked)
	d.add("a", "death", "other", 10)
	d.expect("dismissed:a+1")
}

func TestStoriesWithoutAKindStayApart(t *testing.T) {
	d := &eventDesk{Store: open(t, ""), t: t}
	d.add("a", "sale", "", 700)
	d.add("a/copy", "sale", "", 600)
	d.add("b", "sale", "", 800)
	d.decide("a", nil, MarkDismissed)
	d.expect("dismissed:a+1 open:b+0")
}

func TestPuttingBackOverrulesARepeatAndAnotherReport(t *testing.T) {
	d := &eventDesk{Store: open(t, ""), t: t}
	d.add("a", "sale", "deal", 900)
	d.add("a/copy", "sale", "deal", 800)
	d.add("b", "sale", "deal", 700)
	d.decide("a/copy", nil, MarkDismissed)
	d.decide("a", new(trec.Central), Unmarked)
	d.decide("a", nil, Unmarked)
	d.expect("open:a+2")
	d.decide("b", nil, MarkDismissed)
	d.expect("dismissed:b+2")
}

// TestEventsDoNotDependOnTheOrderOfChanges compares a store that was changed step by step with one that is arranged afresh.
func TestEventsDoNotDependOnTheOrderOfChanges(t *testing.T) {
	d, source := &eventDesk{Store: open(t, ""), t: t}, rand.New(rand.NewPCG(3, 3))
	for step := range 150 {
		name := fmt.Sprint(source.IntN(25), "/", source.IntN(2))
		switch row, err := d.Find(t.Context(), name, "e"); {
		case err != nil || source.IntN(3) == 0:
			d.add(name, fmt.Sprint(source.IntN(12)), []string{"", "rumour", "routine", "deal", "death"}[source.IntN(5)], 1+source.IntN(1000))
		case source.IntN(4) == 0:
			update(t, d.Store, func(tx *Tx) { tx.DropRow(row.ID) })
		default:
			d.decide(name, []*trec.Level{nil, new(trec.Relevant), new(trec.Central)}[source.IntN(3)], []Mark{"", "", MarkCited}[source.IntN(3)])
		}
		if step%10 != 9 {
			continue
		}
		stepwise := d.listed()
		update(t, d.Store, func(tx *Tx) { tx.touch("UPDATE rows SET lead = 0, box = 'hidden', head = 0" + returningGroups) })
		d.expect(stepwise)
		wrong, err := collect[string](t.Context(), d.Store, `SELECT r.stream_id FROM rows r LEFT JOIN rows h ON h.id = r.head
			WHERE h.id IS NULL OR h.head <> h.id OR r.lead AND r.box <> h.box OR r.lead AND r.lasting AND h.box <> 'open' AND NOT h.lasting
			UNION ALL SELECT box FROM tallies t WHERE (stories, events, recommended) <>
				(SELECT count(*), total(head = id), total(head = id AND recommended) FROM rows WHERE box = t.box)`)
		if check(t, err); len(wrong) > 0 {
			t.Fatalf("step %d: %q are misplaced or miscounted in %s", step, wrong, stepwise)
		}
	}
}

func TestNoEntityTakesMoreThanItsShare(t *testing.T) {
	s := open(t, "")
	update(t, s, func(tx *Tx) {
		for i, entity := range strings.Fields("a a a a b a c c") {
			tx.PutRow(Row{StreamID: fmt.Sprint(i), Entity: entity, Story: fmt.Sprint(i), Scores: Scores{Central: 900 - i, Recommended: true}})
		}
	})
	q := Query{Boxes: []Box{ToReview}, Events: true, Recommended: new(true), PerEntity: 2, Order: ByCentral, Limit: 4}
	rows, err := s.List(t.Context(), q)
	check(t, err)
	got := ""
	for _, row := range rows {
		got += row.StreamID
	}
	if got != "0146" {
		t.Errorf("got the rows %s, want 0146", got)
	}
}
