package desk

import (
	"context"
	"maps"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk/store"
)

// EntityChange edits a copy of the entities' records. The roster shows them as they were before.
type EntityChange func(before *Roster, records map[string]store.Entity) error

// EditEntities commits a change to the entities, and leaves their rows as they are.
// Each change builds on the one before, so only one may be under way.
func (d *Desk) EditEntities(ctx context.Context, change EntityChange) error {
	roster, err := d.Roster().Changed(change)
	if err != nil {
		return err
	}
	return d.PublishRoster(ctx, roster, func(*store.Tx) {})
}

// Changed returns the roster that results from a change.
func (r *Roster) Changed(change EntityChange) (*Roster, error) {
	records := r.Records()
	if err := change(r, records); err != nil {
		return nil, err
	}
	return newRoster(records, r), nil
}

// Records returns a copy of all the records by id, those of the removed entities too.
func (r *Roster) Records() map[string]store.Entity { return maps.Clone(r.records) }

// Differences returns the ids of the entities whose records differ from those of the roster from which this one was made.
func (r *Roster) Differences() []string { return r.differences }

// PublishRoster stores a roster that was made from the current one, and makes it the current one.
// What updateRows does is part of the same transaction.
func (d *Desk) PublishRoster(ctx context.Context, roster *Roster, updateRows func(*store.Tx)) error {
	old := d.Roster()
	d.publishing.Lock()
	defer d.publishing.Unlock()
	err := d.Store.Update(ctx, func(tx *store.Tx) error {
		for _, id := range roster.differences {
			tx.PutEntity(roster.records[id])
			if was, known := old.records[id]; known && !sameContent(roster.records[id].Profile(), was.Profile()) {
				tx.Recompare(id)
			}
		}
		updateRows(tx)
		return nil
	})
	if err == nil {
		d.roster.Store(roster)
	}
	return err
}

// FileList applies the entities of the user's files to the records.
type FileList struct {
	records map[string]store.Entity
	// Listed holds the ids that have been put.
	Listed map[string]bool
}

// NewFileList prepares to edit the records of an EntityChange.
func NewFileList(records map[string]store.Entity) FileList {
	return FileList{records, map[string]bool{}}
}

// Put stores an entry of the files in a record. An entity that the editor removed on the page stays removed.
func (f FileList) Put(record store.Entity, entity entities.Entity) {
	if record.Removed != store.OnPage {
		record.Removed = ""
	}
	if record.Given.Article != entity.Article {
		record.Page, record.Renamed, record.Article, record.Fetched = nil, false, nil, time.Time{}
	}
	record.Given, record.Added = entity, store.InFile
	f.records[entity.ID], f.Listed[entity.ID] = record, true
}

// RemoveUnlisted removes the entities that came from the files and are no longer in them, unless a list has them.
func (f FileList) RemoveUnlisted() {
	for id, record := range f.records {
		if record.Added == store.InFile && record.Removed == "" && !f.Listed[id] {
			if len(record.Lists) > 0 {
				record.Added = store.InList
			} else {
				record.Removed = store.InFile
			}
			f.records[id] = record
		}
	}
}

// UseListByID applies a list of entities, and recognises the known ones by their exact ids alone.
func (d *Desk) UseListByID(ctx context.Context, list []entities.Entity) error {
	return d.EditEntities(ctx, func(_ *Roster, records map[string]store.Entity) error {
		files := NewFileList(records)
		for _, entity := range list {
			files.Put(records[entity.ID], entity)
		}
		files.RemoveUnlisted()
		return nil
	})
}
