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
		for _, entity := range list {
			record, known := records[entity.ID]
			if other, found := roster.Record(entity.ID); !known && found && trec.Key(other.Given.ID) == trec.Key(entity.ID) && d.Mode == Watching {
				record, entity.ID = other, other.Given.ID
			}
			if record.Removed == store.InFile {
				record.Removed = ""
			}
			if record.Given.Article != entity.Article {
				record.Article, record.Fetched = nil, time.Time{}
			}
			record.Given, record.Added = entity, store.InFile
			records[entity.ID], listed[entity.ID] = record, true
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

// AddEntity watches a title or a URL, and finds it in the stored documents. It returns the id.
func (d *Desk) AddEntity(ctx context.Context, title string) (string, error) {
	entity, err := entities.FromTitle(title)
	if err != nil {
		return "", Refusal{err}
	}
	record, known := d.Roster().Record(entity.ID)
	if !known {
		record = store.Entity{Given: entities.Merge([]entities.Entity{entity})[0]}
	} else if record.Removed == "" {
		return record.Given.ID, nil
	}
	limited, cancel := context.WithTimeout(ctx, addTimeout)
	defer cancel()
	// Any other failure is noted in the record, and the name alone is matched meanwhile.
	if ambiguous := new(wiki.AmbiguousError); errors.As(d.fetchProfile(limited, &record), &ambiguous) {
		return "", Refusal{ambiguous}
	}
	record.Added, record.Removed = store.OnPage, ""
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
