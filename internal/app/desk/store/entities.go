package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/observe"
	"github.com/citestream/citestream/internal/wiki"
)

// Origin is where an entity was added or removed.
type Origin string

// The origins.
const (
	InFile  Origin = "file"
	OnPage  Origin = "page"
	InTopic Origin = "topic"
	InList  Origin = "list"
	// NoArticle removes a member of a list that has proved to be a redirect or a disambiguation page.
	NoArticle Origin = "no article"
)

// Entity is the record of an entity. It stores separately what comes from the user's file, from the wiki
// and from the editor, so that an update from one does not overwrite the others.
type Entity struct {
	Given   entities.Entity `json:"given"`
	Added   Origin          `json:"added"`
	Removed Origin          `json:"removed,omitempty"`

	// Page, if set, is a title that the editor gave later. It is fetched instead of the title in Given.
	Page *wiki.Ref `json:"page,omitempty"`
	// Renamed means that the editor corrected the title, which then also becomes the entity's name.
	Renamed bool          `json:"renamed,omitempty"`
	Article *wiki.Article `json:"article,omitempty"`
	// MovedFrom is the title that the article had before it last moved, if it has since the entity was added.
	MovedFrom string `json:"moved_from,omitempty"`
	// Fetched is when the wiki last answered, and Problem why it last gave no article.
	Fetched time.Time `json:"fetched,omitzero"`
	Problem string    `json:"problem,omitempty"`

	// Lists holds the ids of the lists that have the article. Listed is the revision that one of them last gave as new, and
	// Outdated means that the article has not been fetched since.
	Lists    []int64 `json:"lists,omitempty"`
	Listed   int64   `json:"listed,omitempty"`
	Outdated bool    `json:"outdated,omitempty"`

	AddedAliases   []string `json:"added_aliases,omitempty"`
	DroppedAliases []string `json:"dropped_aliases,omitempty"`
	AddedExclude   []string `json:"added_exclude,omitempty"`
	DroppedExclude []string `json:"dropped_exclude,omitempty"`
}

// Ref returns the wiki page that the entity's title names.
func (e Entity) Ref() (wiki.Ref, bool) {
	if e.Page != nil {
		return *e.Page, true
	}
	return e.Given.Page()
}

// Unchecked reports whether the wiki has been asked for the entity, but has never answered.
func (e Entity) Unchecked() bool { return e.Article == nil && e.Fetched.IsZero() && e.Problem != "" }

// Profile returns the entity as it is matched and scored.
func (e Entity) Profile() entities.Entity {
	profile := e.Given
	if e.Page != nil && (e.Renamed || strings.EqualFold(profile.Name, e.Page.Title)) {
		profile.Name = e.Page.Title
	}
	switch {
	case e.Article == nil:
	case profile.Text == "":
		profile = profile.WithArticle(e.Article)
	default:
		profile.Citations = slices.Concat(profile.Citations, e.Article.Citations)
	}
	profile.Aliases = edited(profile.Aliases, e.AddedAliases, e.DroppedAliases)
	profile.Exclude = edited(profile.Exclude, e.AddedExclude, e.DroppedExclude)
	return profile
}

// edited returns a list with the editor's additions and removals applied.
func edited(given, added, dropped []string) (list []string) {
	for _, item := range slices.Concat(given, added) {
		if !slices.Contains(dropped, item) && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// PutEntity stores an entity. The rows of a removed entity are hidden, but not deleted.
func (tx *Tx) PutEntity(e Entity) {
	tx.exec("REPLACE INTO entities VALUES (?, ?)", e.Given.ID, tx.encode(e))
	tx.touch("UPDATE rows SET unwatched = ?2 WHERE entity = ?1 AND unwatched <> ?2"+returningGroups, e.Given.ID, e.Removed != "")
}

// Entities returns all entities by id, the removed ones too.
func (s *Store) Entities(ctx context.Context) (map[string]Entity, error) {
	all := map[string]Entity{}
	return all, s.each(ctx, "SELECT record FROM entities", nil, func(rows *sql.Rows) error {
		var e Entity
		err := rows.Scan(decoded{&e})
		e.Article = e.Article.SharingText()
		all[e.Given.ID] = e
		return err
	})
}

// PutHistory stores an entity's history.
func (tx *Tx) PutHistory(entity string, history *observe.History) {
	data, err := history.MarshalBinary()
	tx.err = cmp.Or(tx.err, err)
	tx.exec("REPLACE INTO histories VALUES (?, ?)", entity, data)
}

// LoadHistory reads an entity's history, if it has one. Database versions 1 and 2 kept histories as JSON.
func (s *Store) LoadHistory(ctx context.Context, entity string, into *observe.History) error {
	return s.each(ctx, "SELECT history FROM histories WHERE entity = ?", []any{entity}, func(rows *sql.Rows) error {
		var data []byte
		if err := rows.Scan(&data); err != nil {
			return err
		}
		if bytes.HasPrefix(data, []byte("{")) {
			return json.Unmarshal(data, into)
		}
		return into.UnmarshalBinary(data)
	})
}

// Day counts an entity's documents of one day, in their publishers' time zones.
type Day struct {
	Date                  time.Time
	Mentions, Recommended int
}

// Timeline returns the days on which documents named an entity, in order. Rows that a blocked domain hides are not counted.
func (s *Store) Timeline(ctx context.Context, entity string) (days []Day, err error) {
	err = s.each(ctx, `SELECT day, count(*), sum(recommended) FROM rows INDEXED BY rows_days
		WHERE entity = ? AND `+isCounted+` GROUP BY day ORDER BY day`,
		[]any{entity}, func(rows *sql.Rows) error {
			var day Day
			err := rows.Scan(seconds{&day.Date}, &day.Mentions, &day.Recommended)
			days = append(days, day)
			return err
		})
	return days, err
}

// seconds scans epoch seconds into a time.
type seconds struct{ into *time.Time }

func (s seconds) Scan(column any) error {
	if value, ok := column.(int64); ok {
		*s.into = time.Unix(value, 0).UTC()
	}
	return nil
}
