package web

import (
	"context"
	"slices"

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

func (c *count) add(tally store.Tally) {
	box := slices.Index(allBoxes, tally.Box)
	c.stories[box] += tally.Stories
	c.events[box] += tally.Events
	if tally.Box == store.ToReview {
		c.Waiting += tally.Recommended
	}
}

// counts returns the totals, and the counts for each watched entity. The entities with the most waiting stories come first.
func (s *site) counts(ctx context.Context) (all count, each []count, err error) {
	tallies, err := s.desk.Store.Tallies(ctx)
	roster := s.desk.Roster()
	list, ranks := roster.Entities(), roster.NameRanks()
	all, each = count{Name: "All entities"}, make([]count, len(list))
	for i := range list {
		each[i].ID, each[i].Name, each[i].rank = list[i].ID, list[i].Name, ranks[i]
	}
	for _, tally := range tallies {
		if i, watched := roster.Position(tally.Entity); watched {
			all.add(tally)
			each[i].add(tally)
		}
	}
	// Those with nothing waiting are most, and are in the order of their ids already.
	var waiting []count
	each = slices.DeleteFunc(each, func(c count) bool {
		if c.Waiting > 0 {
			waiting = append(waiting, c)
		}
		return c.Waiting > 0
	})
	slices.SortStableFunc(waiting, func(a, b count) int { return b.Waiting - a.Waiting })
	return all, slices.Insert(each, 0, waiting...), err
}

func byName(a, b count) int { return a.rank - b.rank }
