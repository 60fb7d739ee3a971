package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/citestream/citestream/psvm"
)

// Classes says how labels map to the two classes.
type Classes struct {
	Positive string `json:"positive"`
	Negative string `json:"negative"`
	// Threshold, if set, makes the labels numbers, positive above it.
	Threshold *float64 `json:"threshold,omitempty"`
}

// Label returns the label for a decision value.
func (c Classes) Label(decision float64) string {
	if decision > 0 {
		return c.Positive
	}
	return c.Negative
}

// compareLabels orders numbers by value, so that 1, +1 and 1.0 are one label,
// and anything else as text.
func (t *Table) compareLabels(a, b string) int {
	if a == b {
		return 0
	}
	x, errX := t.number(a)
	y, errY := t.number(b)
	if errX == nil && errY == nil {
		return cmp.Compare(x, y)
	}
	return strings.Compare(norm.NFC.String(a), norm.NFC.String(b))
}

// hasLabel reports whether a row has a label. "NA" is a valid name for a class, but
// means a missing value in a numeric target.
func (t *Table) hasLabel(row int, c Classes) bool {
	return row < len(t.Labels) && t.Labels[row] != "" && (c.Threshold == nil || !missing(t.Labels[row]))
}

// classOf returns the class of a labelled row.
func (t *Table) classOf(row int, c Classes) (positive bool, err error) {
	label := t.Labels[row]
	switch {
	case c.Threshold != nil:
		var value float64
		value, err = t.number(label)
		positive = value > *c.Threshold
	case t.compareLabels(label, c.Positive) == 0:
		positive = true
	case t.compareLabels(label, c.Negative) != 0:
		err = fmt.Errorf("the label %.40q is neither %q nor %q", label, c.Positive, c.Negative)
	}
	if err != nil {
		return false, t.errorAt(row, err)
	}
	return positive, nil
}

// findClasses takes the two labels that occur. The later in order is positive
// unless another is named.
func (t *Table) findClasses(positive string) (Classes, error) {
	var found []string
	for row, label := range t.Labels {
		if label == "" || slices.ContainsFunc(found, func(known string) bool { return t.compareLabels(label, known) == 0 }) {
			continue
		}
		if strings.ContainsFunc(label, unicode.IsControl) {
			return Classes{}, t.errorAt(row, fmt.Errorf("the label %.40q has a line break or another control character", label))
		}
		if len(found) == 2 {
			return Classes{}, t.errorAt(row, optionErrorf("Task.Threshold", "", "%.40q is a third label, after %.40q and %.40q, "+
				"but a model has two classes; keep two labels, and write ? for none", label, found[0], found[1]))
		}
		found = append(found, label)
	}
	if len(found) == 0 {
		return Classes{}, optionErrorf("ReadOptions.Label", "", "%s: no row has a label", t.name)
	}
	if len(found) == 1 {
		return Classes{}, fmt.Errorf("%s: %w", t.name, psvm.ErrOneClass)
	}
	slices.SortFunc(found, t.compareLabels)
	switch {
	case positive == "" || t.compareLabels(positive, found[1]) == 0:
		return Classes{Positive: found[1], Negative: found[0]}, nil
	case t.compareLabels(positive, found[0]) == 0:
		return Classes{Positive: found[0], Negative: found[1]}, nil
	}
	return Classes{}, fmt.Errorf("no row has the label %q: the labels are %q and %q", positive, found[0], found[1])
}

// splitAt makes classes of a numeric target; threshold is a number or "median".
func (t *Table) splitAt(threshold string, targets []float64) (Classes, error) {
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(targets)), math.IsNaN)
	if len(sorted) == 0 {
		return Classes{}, errors.New("no row has a target")
	}
	value, err := strconv.ParseFloat(threshold, 64)
	if threshold == "median" {
		value = (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
	} else if err != nil {
		return Classes{}, fmt.Errorf("the threshold %q is neither a number, such as 1.5, nor median", threshold)
	}
	if low, high := sorted[0], sorted[len(sorted)-1]; !(low <= value && value < high) {
		return Classes{}, fmt.Errorf("%s: the threshold %v leaves one class, "+
			"as the targets run from %v to %v and the positives are those above it", t.name, value, low, high)
	}
	return Classes{Positive: "1", Negative: "-1", Threshold: &value}, nil
}
