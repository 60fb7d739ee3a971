package features

import (
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Own is the family of the user's own features, whose values are in Facts.Own.
// It is not among Families, since a set has it only if its examples have such values.
const Own Family = "own"

// ownPrefix starts the name of each user-defined feature, so that it cannot clash with a built-in one.
const ownPrefix = "own:"

// ownFeature defines a feature that reads a user-supplied value. A missing value
// is NaN, which scaling replaces by the training mean.
func ownFeature(name string) definition {
	return definition{
		Name: ownPrefix + name, Family: Own, Meaning: "a value of the user's own",
		explanation: either("your feature "+name+" is high", "your feature "+name+" is low"),
		value: func(p *pairStats) float64 {
			if value, ok := p.Facts.Own[name]; ok && !math.IsInf(value, 0) {
				return value
			}
			return math.NaN()
		},
	}
}

// addOwn adds a feature for each name that any example has a value for.
func (s *Set) addOwn(examples []Example) {
	names := map[string]bool{}
	for _, e := range examples {
		for name := range e.Facts.Own {
			names[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		s.features = append(s.features, ownFeature(name))
	}
	if len(names) > 0 {
		s.learned.Families = append(s.learned.Families, Own)
	}
}

// ownColumn finds the range, mean and scale of a user-defined feature, ignoring missing values. Its unit is
// unknown, so its variance is not smoothed with a prior as those of built-in features are.
func ownColumn(name string, values []float64) column {
	known := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(known) == 0 {
		return column{Name: name}
	}
	c := column{Name: name, Min: floats.Min(known), Max: floats.Max(known)}
	var deviation float64
	c.Mean, deviation = stat.PopMeanStdDev(known, nil)
	if c.Min < c.Max && deviation > 0 {
		c.Scale = 1 / deviation
	}
	return c
}

// OwnNames returns the keys of Facts.Own that the set reads, in sorted order.
func (s *Set) OwnNames() (names []string) {
	for _, feature := range s.features {
		if name, isOwn := strings.CutPrefix(feature.Name, ownPrefix); isOwn {
			names = append(names, name)
		}
	}
	return names
}
