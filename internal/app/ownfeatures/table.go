// Package ownfeatures joins a user's own columns to candidates, by document and entity.
package ownfeatures

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/entityid"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/trec"
)

// Table holds the files' values in memory, and counts what Join did not find.
type Table struct {
	// Strict makes a missing value an error.
	Strict bool

	// names are the features found so far. only, if not nil, lists those whose values are read.
	names, only []string
	// rows has each pair's values in the order of names, with NaN for a missing one. A row lacks the features that were
	// found after it.
	rows map[pair][]float64

	watched []string
	index   *entityid.Index
	// spelling maps each entity id in the files to the id of the watched entity, or to "" if it is not watched.
	spelling  map[string]string
	unwatched int

	// used has the indexes in names of the features that Join adds.
	used    []int
	joined  int
	missing []int // by column
	// example is the first candidate that lacked a value.
	example string
}

type pair struct{ document, entity string }

// Read reads files for those entities. Columns of one name in several files are one
// feature. If only is not nil, the files must have those features, and their other columns are passed over.
func Read(paths, entityIDs, only []string, bad input.Handler) (*Table, error) {
	files, err := input.Files(paths)
	if err != nil {
		return nil, err
	}
	t := &Table{only: only, rows: map[pair][]float64{}, watched: entityIDs, index: entityid.NewIndex(entityIDs), spelling: map[string]string{}}
	for _, path := range files {
		if err := t.readFile(path, bad); err != nil {
			return nil, err
		}
	}
	if only == nil {
		only = t.names
	}
	if err := t.Use(only); err != nil {
		return nil, err
	}
	if len(t.rows) == 0 {
		return nil, fmt.Errorf("%s has no usable row of a watched entity (%d rows are of others)", strings.Join(paths, ", "), t.unwatched)
	}
	t.missing = make([]int, len(t.names))
	return t, nil
}

// column returns a feature's position, and adds it if it is new.
func (t *Table) column(name string) int {
	if indexOf(t.names, name) < 0 {
		t.names = append(t.names, name)
	}
	return indexOf(t.names, name)
}

func (t *Table) wants(name string) bool { return t.only == nil || indexOf(t.only, name) >= 0 }

// indexOf finds a name in any letter case.
func indexOf(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
}

func (t *Table) set(document, entity string, columns []int, values []float64) error {
	id, known := t.spelling[entity]
	if !known {
		// An id that looks like a formula was exported with an apostrophe before it.
		for _, spelling := range []string{strings.TrimPrefix(entity, "'"), entity} {
			if i, ok := t.index.Find(spelling); ok {
				id = t.watched[i]
			}
		}
		t.spelling[entity] = id
	}
	if id == "" {
		t.unwatched++
		return nil
	}
	if _, ok := trec.StreamTime(document); ok {
		document = strings.ToLower(document)
	}
	row := t.rows[pair{document, id}]
	row = append(row, slices.Repeat([]float64{math.NaN()}, len(t.names)-len(row))...)
	for i, column := range columns {
		switch old := row[column]; {
		case math.IsNaN(old):
			row[column] = values[i]
		case old != values[i] && !math.IsNaN(values[i]):
			return fmt.Errorf("%s has two values for %s and %s", t.names[column], document, entity)
		}
	}
	t.rows[pair{document, id}] = row
	return nil
}

// Names returns the features that Join gives.
func (t *Table) Names() (names []string) {
	for _, column := range t.used {
		names = append(names, t.names[column])
	}
	return names
}

// Use limits Join to those features. It is an error if the files lack one.
func (t *Table) Use(names []string) error {
	t.used = nil
	for _, name := range names {
		column := indexOf(t.names, name)
		if column < 0 {
			return fmt.Errorf("the model needs the feature %q, and the files given with --features have only %q", name, t.names)
		}
		t.used, t.names[column] = append(t.used, column), name
	}
	return nil
}

// Join gives an observation its values, by its stream id or else the user's own id.
func (t *Table) Join(o *filter.Observation) error {
	byStreamID, byOwnID := t.rows[pair{o.StreamID, o.Entity}], t.rows[pair{o.DocumentID, o.Entity}]
	o.Facts.Own = make(map[string]float64, len(t.used))
	t.joined++
	for _, column := range t.used {
		name := t.names[column]
		for _, row := range [][]float64{byOwnID, byStreamID} {
			if column < len(row) && !math.IsNaN(row[column]) {
				o.Facts.Own[name] = row[column]
			}
		}
		if _, found := o.Facts.Own[name]; found {
			continue
		}
		t.missing[column]++
		if t.example == "" {
			t.example = o.StreamID + " for " + o.Entity
		}
		if t.Strict {
			return fmt.Errorf("the feature %q has no value for %s (without --strict it would take the training mean)", name, t.example)
		}
	}
	return nil
}

// Conclude logs what was joined. It is an error if a feature had no value at all.
func (t *Table) Conclude(ctx context.Context) error {
	log := zerolog.Ctx(ctx)
	for _, column := range t.used {
		if t.joined > 0 && t.missing[column] == t.joined {
			return fmt.Errorf("the feature %q has a value for none of the %d candidates, such as %s: "+
				"check that the file is of these documents and this period", t.names[column], t.joined, t.example)
		}
	}
	log.Info().Strs("features", t.Names()).Int("candidates", t.joined).Int("rows_of_other_entities", t.unwatched).Msg("joined your features")
	if note := t.Note(); note != "" {
		log.Warn().Str("first", t.example).Msg(note)
	}
	return nil
}

// Note says how many values were missing, or is empty.
func (t *Table) Note() string {
	const shown = 5
	var counts []string
	for _, column := range t.used {
		if t.missing[column] > 0 {
			counts = append(counts, fmt.Sprintf("%s for %d", t.names[column], t.missing[column]))
		}
	}
	if len(counts) == 0 {
		return ""
	}
	if len(counts) > shown {
		counts = append(counts[:shown], fmt.Sprintf("%d more features", len(counts)-shown))
	}
	return fmt.Sprintf("Your features lack values, which take the training mean: %s of the %d candidates.",
		strings.Join(counts, ", "), t.joined)
}
