package names

import "github.com/citestream/citestream/entities"

// Prepared holds the names of one entity. Deriving them is most of the work of making a Matcher, so a list that
// changes keeps those of its unchanged entities.
type Prepared struct{ names *entityNames }

// Prepare derives an entity's names.
func Prepare(entity entities.Entity) Prepared { return Prepared{newEntityNames(entity)} }

// NewPreparedMatcher is NewMatcher for a list whose names are prepared, in the same order.
func NewPreparedMatcher(list []entities.Entity, prepared []Prepared) *Matcher {
	var builder phraseBuilder
	for i, p := range prepared {
		builder.add(i, p.names)
	}
	return &Matcher{table: builder.table(), namesOf: func(i int) *entityNames { return prepared[i].names }, languages: Languages(list)}
}
