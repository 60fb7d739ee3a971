package desk

import (
	"context"
	"sync"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/index"
)

// search is a full-text index of the watched entities. It is rebuilt by the first search after they change.
type search struct {
	sync.Mutex
	of    *Roster
	index *index.Index
}

func (s *search) close() {
	if s.index != nil {
		s.index.Close()
	}
	s.of, s.index = nil, nil
}

// Search returns the watched entities that match the text, best first.
func (d *Desk) Search(ctx context.Context, text string, limit int) ([]entities.Entity, error) {
	d.search.Lock()
	defer d.search.Unlock()
	if roster := d.Roster(); d.search.of != roster {
		d.search.close()
		d.search.of, d.search.index = roster, index.New(roster.Entities())
	}
	return d.search.index.Search(ctx, text, limit)
}
