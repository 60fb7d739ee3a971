// Package entityid finds an entity by any spelling of its id.
package entityid

import (
	"maps"
	"regexp"
	"slices"

	"golang.org/x/text/cases"

	"github.com/citestream/citestream/trec"
)

// Index finds an entity in a list by any spelling of its id.
type Index struct {
	byKey    map[string]int
	caseless map[string]int // -1 where several entities differ only in case
}

// NewIndex indexes ids. Of those with one [trec.Key], the first is found.
func NewIndex(ids []string) *Index {
	x := &Index{byKey: map[string]int{}, caseless: map[string]int{}}
	for i, id := range ids {
		key := trec.Key(id)
		if _, ok := x.byKey[key]; ok {
			continue
		}
		x.byKey[key] = i
		folded := foldCase(key)
		if _, taken := x.caseless[folded]; taken {
			x.caseless[folded] = -1
		} else {
			x.caseless[folded] = i
		}
	}
	return x
}

// Find returns the position of the entity that has id's [trec.Key], or else of the
// only one that differs from it in letter case alone.
func (x *Index) Find(id string) (int, bool) {
	key := trec.Key(id)
	if i, ok := x.byKey[key]; ok {
		return i, true
	}
	if i, ok := x.caseless[foldCase(key)]; ok && i >= 0 {
		return i, true
	}
	return 0, false
}

func foldCase(key string) string { return cases.Fold().String(key) }

var webAddress = regexp.MustCompile(`^(?i:https?://[^/]|(?:[a-z-]+\.)+wikipedia\.org(?:/|$))`)

// Respell gives each judgment of an entity in ids the id as it is spelled
// there, so that "opec" in a spreadsheet judges OPEC. Two URLs that differ in
// letter case and are both judged remain two entities.
func Respell(judgments []trec.Judgment, ids []string) {
	index := NewIndex(ids)
	spelling, judgedAsURL := map[string]string{}, map[string]bool{}
	for _, j := range judgments {
		if _, ok := spelling[j.Entity]; !ok {
			spelling[j.Entity] = j.Entity
			if webAddress.MatchString(j.Entity) {
				judgedAsURL[trec.Key(j.Entity)] = true
			}
		}
	}
	for id := range spelling {
		if i, ok := index.Find(id); ok {
			key, known := trec.Key(id), trec.Key(ids[i])
			if key == known || !judgedAsURL[key] || !judgedAsURL[known] {
				spelling[id] = ids[i]
			}
		}
	}
	for i := range judgments {
		judgments[i].Entity = spelling[judgments[i].Entity]
	}
}

// InRows returns the distinct entity ids of rows, as spelled, in sorted order.
func InRows(rows []trec.Row) []string {
	ids := map[string]bool{}
	for _, row := range rows {
		ids[row.Entity] = true
	}
	return slices.Sorted(maps.Keys(ids))
}
