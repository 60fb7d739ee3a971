package web

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/app/desk/store"
)

// count holds the numbers of stories for one entity, or for all entities together.
type count struct {
	ID, Name string
	// Boxes counts the stories in each box, and Events the events.
	Boxes, Events map[store.Box]int
	// Waiting counts the recommended events that are still to review.
	Waiting int
}

func newCount(id, name string) count {
	return count{ID: id, Name: name, Boxes: map[store.Box]int{}, Events: map[store.Box]int{}}
}

// In returns the number of events in a box.
func (c count) In(box store.Box) int { return c.Events[box] }

// Rest returns the number of events to review that are not recommended.
func (c count) Rest() int { return c.In(store.ToReview) - c.Waiting }

// Stories returns the number of stories in all boxes.
func (c count) Stories() (n int) {
	for _, stories := range c.Boxes {
		n += stories
	}
	return n
}

// counts returns the totals, and the counts for each watched entity. The entities with the most waiting stories come first.
func (s *site) counts(ctx context.Context) (all count, each []count, err error) {
	tallies, err := s.desk.Store.Tallies(ctx)
	all, position := newCount("", "All entities"), map[string]int{}
	for i, entity := range s.desk.Roster().Entities() {
		position[entity.ID], each = i, append(each, newCount(entity.ID, entity.Name))
	}
	for _, tally := range tallies {
		i, watched := position[tally.Entity]
		if !watched {
			continue
		}
		for _, c := range []*count{&all, &each[i]} {
			c.Boxes[tally.Box] += tally.Stories
			c.Events[tally.Box] += tally.Events
			if tally.Box == store.ToReview {
				c.Waiting += tally.Recommended
			}
		}
	}
	slices.SortFunc(each, func(a, b count) int { return cmp.Or(b.Waiting-a.Waiting, strings.Compare(a.ID, b.ID)) })
	return all, each, err
}

func byName(a, b count) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) }
