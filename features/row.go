package features

import (
	"math"
	"slices"
)

// oddsNames are the column names of the word model's three outputs.
var oddsNames = [questions]string{"odds_relevant", "odds_central", "odds_central_if_relevant"}

// inRows reports whether Row includes a feature. It includes those of the Citations and Transformer families only
// if the set was trained with them.
func (s *Set) inRows(feature definition) bool {
	return feature.Family != Citations && feature.Family != Transformer || slices.Contains(s.learned.Families, feature.Family)
}

// RowNames lists the names of all the values that Set.Row can return.
func RowNames() []string { return (&Set{learned: learned{Families: Families()}}).RowNames() }

// RowNames names the values of Row: the built-in features, and the word model's three log odds.
func (s *Set) RowNames() []string {
	var names []string
	for _, feature := range table {
		if s.inRows(feature) {
			names = append(names, feature.Name)
		}
	}
	return append(names, oddsNames[:]...)
}

// Row returns a pair's raw feature values, for export to other learning tools. Unlike those of a Vector, they are
// neither clipped nor standardised.
//
// For an example that the set was trained on, pass the vector that Learn returned for it, so that the row does not
// leak its own judgment. Otherwise pass nil.
func (s *Set) Row(pair Pair, heldOut *Vector) []float64 {
	p := s.stats(pair)
	values := s.measure(p)
	s.scale(values)
	if heldOut != nil {
		values = heldOut.Values
	} else {
		values = s.learned.Model.appendOdds(values, s.wordOdds(p))
	}
	var row []float64
	for _, feature := range table {
		switch {
		case !s.inRows(feature):
		case heldOut != nil && feature.Family == Citations:
			c := slices.IndexFunc(s.features, func(f definition) bool { return f.Name == feature.Name })
			row = append(row, s.learned.Columns[c].unscaled(values[c]))
		default:
			row = append(row, feature.value(p))
		}
	}
	for _, odds := range values[len(s.features):] {
		row = append(row, odds/oddsScale)
	}
	return row
}

// unscaled recovers a raw value between 0 and 1 from its standardised form. It
// rounds to 12 places to remove floating-point error.
func (c column) unscaled(value float64) float64 {
	const steps = 1e12
	return math.Abs(math.Round((value/c.Scale+c.Mean)*steps) / steps)
}
