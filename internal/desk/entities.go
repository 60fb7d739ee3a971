package desk

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/entities/wiki"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/desk/store"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// Refusal is an error in what the curator asked for.
type Refusal struct{ error }

// Refusef makes a Refusal.
func Refusef(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

const (
	maxAliases    = 200
	maxAliasBytes = 255
	// addTimeout is how long a curator waits for a profile. A later one is fetched in the background.
	addTimeout = 20 * time.Second
)

// UseList takes the entities of the user's files. Those that the files no
// longer have are removed; what was done on the page stands.
func (d *Desk) UseList(ctx context.Context, list []entities.Entity) error {
	return d.changeEntities(ctx, func(roster *Roster, records map[string]store.Entity) error {
		listed := map[string]bool{}
		take := func(record store.Entity, entity entities.Entity) {
			if record.Removed == store.InFile {
				record.Removed = ""
			}
			if record.Given.Article != entity.Article {
				record.Page, record.Article, record.Fetched = nil, nil, time.Time{}
			}
			record.Given, record.Added = entity, store.InFile
			records[entity.ID], listed[entity.ID] = record, true
		}
		var unknown []entities.Entity
		for _, entity := range list {
			record, known := records[entity.ID]
			if other, found := roster.Record(entity.ID); !known && found && trec.Key(other.Given.ID) == trec.Key(entity.ID) && d.Mode == Watching {
				record, entity.ID, known = other, other.Given.ID, true
			}
			if known {
				take(record, entity)
			} else {
				unknown = append(unknown, entity)
			}
		}
		// These come second, so that a title takes over only an entity that no other entry names.
		for _, entity := range unknown {
			var record store.Entity
			if ref, isTitle := titled(entity); isTitle && d.Mode == Watching {
				if other, found := d.meant(roster, ref, listed); found {
					record, entity.ID = retitled(other, ref), other.Given.ID
					record.Given.Article = entity.Article
				}
			}
			take(record, entity)
		}
		for id, record := range records {
			if record.Added == store.InFile && record.Removed == "" && !listed[id] {
				record.Removed = store.InFile
				records[id] = record
			}
		}
		return nil
	})
}

// retitled returns an entity under a title. A new title counts as adding the entity again.
func retitled(record store.Entity, ref wiki.Ref) store.Entity {
	if record.Page == nil || pageKey(*record.Page) != pageKey(ref) {
		if record.Page, record.Removed = &ref, ""; record.Article == nil {
			record.Fetched = time.Time{}
		}
	}
	return record
}

// AddEntity watches a title or a URL, and finds it in the stored documents. It
// returns the id, which is an earlier one if the desk has that article already.
func (d *Desk) AddEntity(ctx context.Context, title string) (string, error) {
	entity, err := entities.FromTitle(title)
	if err != nil {
		return "", Refusal{err}
	}
	roster := d.Roster()
	known, isKnown := roster.Record(entity.ID)
	exact := isKnown && trec.Key(known.Given.ID) == trec.Key(entity.ID)
	if exact && known.Removed == "" {
		return known.Given.ID, nil
	}
	record := known
	if !exact {
		record = store.Entity{Given: entities.Merge([]entities.Entity{entity})[0]}
	}
	limited, cancel := context.WithTimeout(ctx, addTimeout)
	defer cancel()
	// Any other failure is noted in the record, and the name alone is matched meanwhile.
	if ambiguous := new(wiki.AmbiguousError); errors.As(d.fetchProfile(limited, &record), &ambiguous) {
		return "", Refusal{ambiguous}
	}
	switch {
	case exact:
	case record.Article != nil:
		typed, _ := entity.Page()
		other, found := d.meant(roster, record.Article.Ref, nil)
		if !found {
			other, found = d.meant(roster, typed, nil)
		}
		if found {
			if other.Article == nil {
				other.Page = &typed
			}
			other.Article, other.Fetched, other.Problem = record.Article, record.Fetched, record.Problem
			record = other
		}
	case isKnown:
		record = known
	}
	// An entry of the files stays one, so that it goes when they drop it.
	if record.Added == "" || record.Removed != "" {
		record.Added, record.Removed = store.OnPage, ""
	}
	return record.Given.ID, d.changeEntities(ctx, func(_ *Roster, records map[string]store.Entity) error {
		records[record.Given.ID] = record
		return nil
	})
}

// RemoveEntity stops watching an entity. Its rows and judgments return if it is added again.
func (d *Desk) RemoveEntity(ctx context.Context, id string) error {
	return d.changeEntity(ctx, id, func(record *store.Entity) { record.Removed = store.OnPage })
}

// SetAliases replaces an entity's aliases, and rescans the stored documents.
func (d *Desk) SetAliases(ctx context.Context, id string, aliases []string) error {
	if len(aliases) > maxAliases || slices.ContainsFunc(aliases, func(alias string) bool { return len(alias) > maxAliasBytes }) {
		return Refusef("an entity can have up to %d aliases of up to %d bytes, one a line", maxAliases, maxAliasBytes)
	}
	return d.changeEntity(ctx, id, func(record *store.Entity) {
		wanted := entities.Merge([]entities.Entity{{ID: id, Name: record.Profile().Name, Aliases: aliases}})[0].Aliases
		record.AddedAliases, record.DroppedAliases = nil, nil
		given := record.Profile().Aliases
		record.AddedAliases, record.DroppedAliases = without(wanted, given), without(given, wanted)
	})
}

func without(list, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(s string) bool { return slices.Contains(unwanted, s) })
}

func (d *Desk) changeEntity(ctx context.Context, id string, change func(*store.Entity)) error {
	return d.changeEntities(ctx, func(roster *Roster, records map[string]store.Entity) error {
		record, found := roster.Record(id)
		if !found || record.Removed != "" {
			return Refusef("%.80q is not a watched entity", id)
		}
		change(&record)
		records[record.Given.ID] = record
		return nil
	})
}

// changeEntities lets change edit a copy of the records, and commits that
// together with the rescan that it calls for.
func (d *Desk) changeEntities(ctx context.Context, change func(*Roster, map[string]store.Entity) error) error {
	d.work.Lock()
	defer d.work.Unlock()
	old := d.Roster()
	records := maps.Clone(old.records)
	if err := change(old, records); err != nil {
		return err
	}
	roster := newRoster(records)
	var rescan []entities.Entity
	var rescore []string
	for _, now := range roster.Entities() {
		switch was, watched := old.Entity(now.ID); {
		case d.Mode != Watching:
		case !watched || matchedAs(was) != matchedAs(now):
			rescan = append(rescan, now)
		case was.Text != now.Text:
			rescore = append(rescore, now.ID)
		}
	}
	rows, observer, err := d.scan(ctx, rescan)
	if err != nil {
		return err
	}
	err = d.Store.Update(ctx, func(tx *store.Tx) error {
		for id, record := range records {
			if !reflect.DeepEqual(record, old.records[id]) {
				tx.PutEntity(record)
			}
		}
		for _, id := range rescore {
			tx.Outdate(id)
		}
		for _, entity := range rescan {
			tx.Outdate(entity.ID)
			tx.PutHistory(entity.ID, observer.History(entity.ID))
		}
		for _, row := range rows {
			tx.PutRow(row)
		}
		for _, entity := range rescan {
			tx.DropOutdated(entity.ID)
		}
		return nil
	})
	if err == nil {
		d.roster.Store(roster)
		d.stale.raise()
	}
	return err
}

// matchedAs sums up what a rescan is worth: an article's everyday edits are not.
func matchedAs(e entities.Entity) string {
	return fmt.Sprint(e.Name, "\n", e.Type, e.Text != "", strings.Join(e.Aliases, "\n"))
}

// scan finds some entities in all stored documents, from an empty history.
// Entities are independent, so the others need not take part.
func (d *Desk) scan(ctx context.Context, list []entities.Entity) ([]store.Row, *filter.Observer, error) {
	if len(list) == 0 {
		return nil, nil, nil
	}
	watch, observer := filter.NewWatchlist(list), &filter.Observer{}
	var observations []filter.Observation
	err := d.Store.Documents(ctx, func(doc *stream.Document) error {
		for _, candidate := range watch.Extract(doc) {
			if observation, fresh := observer.Observe(&candidate); fresh {
				observations = append(observations, observation)
			}
		}
		return nil
	})
	return d.models.Load().rows(watch, observations), observer, err
}
