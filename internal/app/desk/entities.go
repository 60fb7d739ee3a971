package desk

import (
	"context"
	"maps"
	"reflect"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/wiki"
	"github.com/citestream/citestream/trec"
)

// entityChange edits a copy of the entities' records. The roster shows them as they were before.
type entityChange func(before *Roster, records map[string]store.Entity) error

// editEntities commits a change to the entities, and leaves their rows as they are.
func (d *Desk) editEntities(ctx context.Context, change entityChange) error {
	d.editing.Lock()
	defer d.editing.Unlock()
	roster, err := d.Roster().changed(change)
	if err != nil {
		return err
	}
	return d.publishRoster(ctx, roster, func(*store.Tx) {})
}

// changed returns the roster that results from a change.
func (r *Roster) changed(change entityChange) (*Roster, error) {
	records := maps.Clone(r.records)
	if err := change(r, records); err != nil {
		return nil, err
	}
	return newRoster(records), nil
}

// publishRoster stores a roster and makes it the current one. What updateRows does is part of the
// same transaction. The caller holds the editing lock.
func (d *Desk) publishRoster(ctx context.Context, roster *Roster, updateRows func(*store.Tx)) error {
	d.publishing.Lock()
	defer d.publishing.Unlock()
	old := d.Roster()
	err := d.Store.Update(ctx, func(tx *store.Tx) error {
		for id, record := range roster.records {
			if reflect.DeepEqual(record, old.records[id]) {
				continue
			}
			tx.PutEntity(record)
			if !sameContent(record.Profile(), old.records[id].Profile()) {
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

// fileList applies the entities of the user's files to the records.
type fileList struct {
	records map[string]store.Entity
	listed  map[string]bool
}

// put stores an entry of the files in a record. An entity that the editor removed on the page stays removed.
func (f fileList) put(record store.Entity, entity entities.Entity) {
	if record.Removed == store.InFile {
		record.Removed = ""
	}
	if record.Given.Article != entity.Article {
		record.Page, record.Renamed, record.Article, record.Fetched = nil, false, nil, time.Time{}
	}
	record.Given, record.Added = entity, store.InFile
	f.records[entity.ID], f.listed[entity.ID] = record, true
}

// removeUnlisted removes the entities that came from the files and are no longer in them.
func (f fileList) removeUnlisted() {
	for id, record := range f.records {
		if record.Added == store.InFile && record.Removed == "" && !f.listed[id] {
			record.Removed = store.InFile
			f.records[id] = record
		}
	}
}

// useListByID applies a list of entities, and recognises the known ones by their exact ids alone.
func (d *Desk) useListByID(ctx context.Context, list []entities.Entity) error {
	return d.editEntities(ctx, func(_ *Roster, records map[string]store.Entity) error {
		files := fileList{records, map[string]bool{}}
		for _, entity := range list {
			files.put(records[entity.ID], entity)
		}
		files.removeUnlisted()
		return nil
	})
}

// UseList applies the entities of the user's files. Those that the files no longer have are
// removed, and changes made on the page are kept. A known entity is recognised by any of its titles.
func (w *Watcher) UseList(ctx context.Context, list []entities.Entity) error {
	return w.changeEntities(ctx, func(roster *Roster, records map[string]store.Entity) error {
		files := fileList{records, map[string]bool{}}
		var unknown []entities.Entity
		for _, entity := range list {
			record, known := records[entity.ID]
			if other, found := roster.Record(entity.ID); !known && found && trec.Key(other.Given.ID) == trec.Key(entity.ID) {
				record, entity.ID, known = other, other.Given.ID, true
			}
			if known {
				files.put(record, entity)
			} else {
				unknown = append(unknown, entity)
			}
		}
		// Unknown ids come second, so that a title takes over only an entity that no other entry names.
		for _, entity := range unknown {
			var record store.Entity
			if ref, isTitle := pageOfTitle(entity); isTitle {
				if other, found := w.entityForPage(roster, ref, files.listed); found {
					record, entity.ID = retitled(other, ref), other.Given.ID
					record.Given.Article = entity.Article
				}
			}
			files.put(record, entity)
		}
		files.removeUnlisted()
		return nil
	})
}

// retitled returns a record with another title. A new title also restores a removed entity.
func retitled(record store.Entity, ref wiki.Ref) store.Entity {
	if record.Page != nil && pageKey(*record.Page) == pageKey(ref) {
		return record
	}
	record.Page, record.Removed = &ref, ""
	if record.Article == nil {
		record.Fetched = time.Time{}
	}
	return record
}

// RemoveEntity stops watching an entity. Its rows and judgments return if it is added again.
func (w *Watcher) RemoveEntity(ctx context.Context, id string) error {
	return w.changeEntity(ctx, id, func(record *store.Entity) { record.Removed = store.OnPage })
}

func (w *Watcher) changeEntity(ctx context.Context, id string, change func(*store.Entity)) error {
	return w.changeEntities(ctx, func(roster *Roster, records map[string]store.Entity) error {
		record, err := roster.watched(id)
		if err != nil {
			return err
		}
		change(&record)
		records[record.Given.ID] = record
		return nil
	})
}
