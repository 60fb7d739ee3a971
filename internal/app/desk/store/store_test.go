package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk/desktest"
	"github.com/citestream/citestream/trec"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), cmp.Or(path, filepath.Join(t.TempDir(), "a b?#%", "desk.db")))
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func update(t *testing.T, s *Store, change func(*Tx)) {
	t.Helper()
	check(t, s.Update(t.Context(), func(tx *Tx) error { change(tx); return nil }))
}

// TestListsFollowAnyChanges compares the store with the rules, written plainly.
func TestListsFollowAnyChanges(t *testing.T) {
	s, ctx, source := open(t, ""), t.Context(), rand.New(rand.NewPCG(1, 1))
	domains := []string{"a.example", "news.a.example", "nota.example", "b.example"}
	rows, blocked, removed := map[int64]*Row{}, map[string]bool{}, map[string]bool{}
	isBlocked := func(r *Row) bool {
		return blocked[r.Domain()] || r.Domain() == "news.a.example" && blocked["a.example"]
	}
	tallies, lastChange := map[Tally]Tally{}, int64(0)
	for step := range 250 {
		id, entity := int64(1+source.IntN(len(rows)+1)), fmt.Sprint("e", source.IntN(2))
		switch choice := source.IntN(10); {
		case choice < 4 && !removed[entity]:
			row := &Row{ID: int64(len(rows) + 1), StreamID: fmt.Sprint(step), Entity: entity, Story: fmt.Sprint(source.IntN(20))}
			row.URL, row.Central, row.Recommended = "https://www."+domains[source.IntN(4)]+"/x", 1+source.IntN(9), source.IntN(2) == 0
			rows[row.ID] = row
			update(t, s, func(tx *Tx) { tx.PutRow(*row) })
		case rows[id] == nil:
		case choice < 6:
			verdict := Verdict{
				Level: []*trec.Level{nil, nil, new(trec.Neutral), new(trec.Central)}[source.IntN(4)],
				Mark:  []Mark{"", "", MarkCited, MarkDismissed}[source.IntN(4)],
			}
			_, _, err := s.DecideAs(ctx, owner, id, func(v *Verdict) { *v = verdict })
			rows[id].Verdict = verdict
			check(t, err)
		case choice < 8:
			rows[id].Central, rows[id].Recommended = 1+source.IntN(9), source.IntN(2) == 0
			update(t, s, func(tx *Tx) { tx.Rescore(*rows[id], rows[id].Scores) })
		case choice < 9:
			domain := domains[source.IntN(4)]
			blocked[domain] = !blocked[domain]
			check(t, s.Block(ctx, domain, blocked[domain]))
		default:
			removed[entity] = source.IntN(3) == 0
			update(t, s, func(tx *Tx) {
				tx.PutEntity(Entity{Given: entities.Entity{ID: entity}, Removed: map[bool]Origin{true: OnPage}[removed[entity]]})
			})
		}
		if step%5 != 0 {
			continue
		}

		want, wantTallies, stories := map[Box][]int64{}, map[Box][2]int{}, map[string]bool{}
		rank := map[bool]int{true: 1}
		var leads []*Row
		for _, r := range slices.SortedFunc(maps.Values(rows), func(a, b *Row) int {
			return cmp.Or(rank[a.Verdict == Verdict{}]-rank[b.Verdict == Verdict{}], rank[isBlocked(a)]-rank[isBlocked(b)],
				rank[b.Recommended]-rank[a.Recommended], b.Central-a.Central, int(a.ID-b.ID))
		}) {
			if !stories[r.Entity+r.Story] && !removed[r.Entity] && (r.Verdict != Verdict{} || !isBlocked(r)) {
				leads = append(leads, r)
			}
			stories[r.Entity+r.Story] = true
		}
		slices.SortFunc(leads, func(a, b *Row) int { return cmp.Or(b.Central-a.Central, int(b.ID-a.ID)) })
		for _, r := range leads {
			box := cmp.Or(Box(r.Mark), ToReview)
			if r.Mark == "" && r.Level != nil {
				box = map[trec.Level]Box{trec.Neutral: Dismissed, trec.Central: Kept}[*r.Level]
			}
			want[box], wantTallies[box] = append(want[box], r.ID), [2]int{wantTallies[box][0] + 1, wantTallies[box][1] + rank[r.Recommended]}
		}
		for _, box := range []Box{ToReview, Kept, Cited, Dismissed} {
			var got []int64
			for q := (Query{Boxes: []Box{box}, Order: ByCentral, Limit: 7}); ; {
				page, err := s.List(ctx, q)
				if check(t, err); len(page) == 0 {
					break
				}
				for _, r := range page {
					got, q.After = append(got, r.ID), q.Order.After(r)
				}
			}
			if !slices.Equal(got, want[box]) {
				t.Fatalf("step %d, %s: got %v, want %v", step, box, got, want[box])
			}
		}
		changed, last, err := s.TalliesSince(ctx, lastChange)
		check(t, err)
		lastChange = last
		for _, tally := range changed {
			tallies[Tally{Entity: tally.Entity, Box: tally.Box}] = tally
		}
		got := map[Box][2]int{}
		for _, tally := range tallies {
			if tally.Stories > 0 {
				got[tally.Box] = [2]int{got[tally.Box][0] + tally.Stories, got[tally.Box][1] + tally.Recommended}
			}
		}
		if !maps.Equal(got, wantTallies) {
			t.Fatalf("step %d: got the tallies %v, want %v", step, got, wantTallies)
		}
	}
}

func TestUpdateIsAllOrNothing(t *testing.T) {
	s, item := open(t, ""), Item{Document: desktest.Story(1, "X", true)}
	for _, fail := range []func(*Tx) error{
		func(*Tx) error { return errors.New("given up") },
		func(tx *Tx) error { tx.exec("INSERT INTO feeds VALUES ('x', NULL)"); tx.PutFeed(Feed{}); return nil },
	} {
		err := s.Update(t.Context(), func(tx *Tx) error {
			tx.AddDocument(item, time.Now())
			return fail(tx)
		})
		if earlier, _ := s.Earlier(t.Context(), item); err == nil || earlier[0].Seen {
			t.Errorf("got %v, and seen is %v", err, earlier[0].Seen)
		}
	}
}

func TestExpireKeepsWhatRowsNeedAndWhatWasSeen(t *testing.T) {
	s, now := open(t, ""), time.Now()
	var items []Item
	update(t, s, func(tx *Tx) {
		for i, days := range []int{31, 31, 29} {
			items = append(items, Item{Document: desktest.Story(i, "X", true)})
			tx.AddDocument(items[i], now.AddDate(0, 0, -days))
		}
		tx.PutRow(Row{StreamID: items[1].StreamID, Entity: "X"})
		tx.Expire(now.AddDate(0, 0, -30))
	})
	for i, item := range items {
		doc, err := s.Document(t.Context(), item.StreamID)
		if earlier, _ := s.Earlier(t.Context(), item); err != nil || !earlier[0].Seen || (doc == nil) != (i == 0) {
			t.Errorf("document %d: got %v, %v; seen is %v", i, doc, err, earlier[0].Seen)
		}
	}
}

// owner gives the verdicts in tests, whatever others have done.
var owner = Overruling(Owner)
