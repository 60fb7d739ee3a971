package watch

import (
	"context"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/desk/store"
	"github.com/citestream/citestream/internal/wiki"
	"github.com/citestream/citestream/trec"
)

// UseList applies the entities of the user's files. Those that the files no longer have are
// removed, and changes made on the page are kept. A known entity is recognised by any of its titles.
func (w *Watcher) UseList(ctx context.Context, list []entities.Entity) error {
	return w.changeEntities(ctx, func(roster *desk.Roster, records map[string]store.Entity) error {
		files := desk.NewFileList(records)
		var unknown []entities.Entity
		for _, entity := range list {
			record, known := records[entity.ID]
			if other, found := roster.Record(entity.ID); !known && found && trec.Key(other.Given.ID) == trec.Key(entity.ID) {
				record, entity.ID, known = other, other.Given.ID, true
			}
			if known {
				files.Put(record, entity)
			} else {
				unknown = append(unknown, entity)
			}
		}
		// Unknown ids come second, so that a title takes over only an entity that no other entry names.
		for _, entity := range unknown {
			var record store.Entity
			if ref, isTitle := desk.PageOfTitle(entity); isTitle {
				if other, found := w.entityForPage(roster, ref, files.Listed); found {
					record, entity.ID = retitled(other, ref), other.Given.ID
					record.Given.Article = entity.Article
				}
			}
			files.Put(record, entity)
		}
		files.RemoveUnlisted()
		return nil
	})
}

// retitled returns a record with another title. A new title also restores a removed entity.
func retitled(record store.Entity, ref wiki.Ref) store.Entity {
	if record.Page != nil && desk.PageKey(*record.Page) == desk.PageKey(ref) {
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
	return w.changeEntities(ctx, func(roster *desk.Roster, records map[string]store.Entity) error {
		record, err := roster.Watched(id)
		if err != nil {
			return err
		}
		change(&record)
		records[record.Given.ID] = record
		return nil
	})
}

// entityForPage returns the known entity that a wiki page stands for, ignoring those in taken.
func (w *Watcher) entityForPage(roster *desk.Roster, ref wiki.Ref, taken map[string]bool) (store.Entity, bool) {
	return roster.ForPage(ref, taken, w.HasWiki())
}

// Names implements feeds.Sink.
func (w *Watcher) Names() []string {
	var names []string
	for _, entity := range w.Roster().Entities() {
		name, _ := entities.SplitName(entity.Name)
		names = append(names, name)
	}
	return names
}
