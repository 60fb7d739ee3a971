package desk

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/app/desk/suggest"
	"github.com/citestream/citestream/stream"
)

// AlsoNamed returns the rows of the other entities that a row's document names, except where the name probably means a namesake.
func (d *Desk) AlsoNamed(ctx context.Context, row store.Row) ([]store.Sibling, error) {
	// Each check scores a row, and a document may name hundreds of entities.
	const maxChecked = 5
	// A row above this confidence is probably relevant, and so is unlikely to be about a namesake.
	const evenChance = 500
	siblings, err := d.Store.Siblings(ctx, row)
	if err != nil {
		return nil, err
	}
	var checked []store.Row
	for _, sibling := range siblings {
		if sibling.Relevant > evenChance || len(checked) == maxChecked {
			continue
		}
		other, err := d.Store.Row(ctx, sibling.ID)
		if errors.Is(err, store.ErrNotFound) { // it has just expired
			continue
		} else if err != nil {
			return nil, err
		}
		checked = append(checked, other)
	}
	d.Explain(checked, filter.Central)
	return slices.DeleteFunc(siblings, func(sibling store.Sibling) bool {
		return slices.ContainsFunc(checked, func(other store.Row) bool { return other.ID == sibling.ID && other.Doubt != "" })
	}), nil
}

// seenNames caches the proper names in the latest stored documents. A new document invalidates it.
type seenNames struct {
	sync.Mutex
	names  *suggest.Names
	latest int64
}

// SuggestAliases returns names from the stored documents that may refer to an entity, and that are not yet among its aliases.
func (d *Desk) SuggestAliases(ctx context.Context, entity entities.Entity) ([]suggest.Alias, error) {
	const documents = 1000
	d.seen.Lock()
	defer d.seen.Unlock()
	latest, err := d.Store.LatestDocument(ctx)
	if err != nil {
		return nil, err
	}
	if d.seen.names == nil || d.seen.latest != latest {
		names := &suggest.Names{}
		err := d.Store.LatestDocuments(ctx, documents, func(doc *stream.Document) error {
			names.Add(doc.Title, doc.Text)
			return nil
		})
		if err != nil {
			return nil, err
		}
		d.seen.names, d.seen.latest = names, latest
	}
	return d.seen.names.For(entity), nil
}
