package web

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// perBox holds a number for each of allBoxes. It is no map, since a page counts tens of thousands of entities.
type perBox [4]int

func (n perBox) toMap() map[store.Box]int {
	byBox := map[store.Box]int{}
	for i, box := range allBoxes {
		if n[i] > 0 {
			byBox[box] = n[i]
		}
	}
	return byBox
}

// count holds the numbers of stories for one entity, or for all entities together.
type count struct {
	ID, Name string
	// Waiting counts the recommended events that are still to review.
	Waiting int

	stories, events perBox
	// rank is the entity's place in the order of names.
	rank int
}

// In returns the number of events in a box.
func (c count) In(box store.Box) int { return c.events[slices.Index(allBoxes, box)] }

// Rest returns the number of events to review that are not recommended.
func (c count) Rest() int { return c.In(store.ToReview) - c.Waiting }

// Stories returns the number of stories in all boxes.
func (c count) Stories() (n int) {
	for _, stories := range c.stories {
		n += stories
	}
	return n
}

// set takes the figures of one box.
func (c *count) set(tally store.Tally) {
	box := slices.Index(allBoxes, tally.Box)
	c.stories[box], c.events[box] = tally.Stories, tally.Events
	if tally.Box == store.ToReview {
		c.Waiting = tally.Recommended
	}
}

func (c *count) add(other *count) {
	c.Waiting += other.Waiting
	for box := range c.stories {
		c.stories[box] += other.stories[box]
		c.events[box] += other.events[box]
	}
}

// keptCounts are the counts of a roster's entities, in its order, up to one of the changes to the tallies.
type keptCounts struct {
	sync.Mutex
	of     *desk.Roster
	each   []count
	change int64
}

func (k *keptCounts) update(ctx context.Context, d *desk.Desk) error {
	if roster := d.Roster(); k.of != roster {
		list, ranks := roster.Entities(), roster.NameRanks()
		k.of, k.each, k.change = roster, make([]count, len(list)), 0
		for i := range list {
			k.each[i] = count{ID: list[i].ID, Name: list[i].Name, rank: ranks[i]}
		}
	}
	tallies, last, err := d.Store.TalliesSince(ctx, k.change)
	if err != nil {
		return err
	}
	for _, tally := range tallies {
		if i, watched := k.of.Position(tally.Entity); watched {
			k.each[i].set(tally)
		}
	}
	k.change = last
	return nil
}

// counts returns the totals, and the counts for each watched entity. The entities with the most waiting stories come first.
func (s *site) counts(ctx context.Context) (all count, each []count, err error) {
	return s.someCounts(ctx, math.MaxInt, "")
}

// someCounts is counts with only a few of the entities that have nothing waiting: the first ones, and the one with an id.
func (s *site) someCounts(ctx context.Context, first int, id string) (all count, each []count, err error) {
	kept := &s.keptCounts
	kept.Lock()
	defer kept.Unlock()
	if err := kept.update(ctx, s.desk); err != nil {
		return all, nil, err
	}
	all.Name = "All entities"
	var waiting []*count
	for i := range kept.each {
		if all.add(&kept.each[i]); kept.each[i].Waiting > 0 {
			waiting = append(waiting, &kept.each[i])
		}
	}
	slices.SortStableFunc(waiting, func(a, b *count) int { return b.Waiting - a.Waiting })
	each = make([]count, 0, len(waiting)+min(first, len(kept.each)-len(waiting))+1)
	for _, c := range waiting {
		each = append(each, *c)
	}
	for i := range kept.each {
		if kept.each[i].Waiting == 0 && (len(each) < first || kept.each[i].ID == id) {
			each = append(each, kept.each[i])
		}
	}
	return all, each, nil
}

// sortAllByName sorts the counts of all entities. Each knows its place, so none need be compared.
func sortAllByName(each []count) {
	for i := range each {
		for each[i].rank != i {
			to := each[i].rank
			each[i], each[to] = each[to], each[i]
		}
	}
}

func byName(a, b count) int { return a.rank - b.rank }
