package table

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/citestream/citestream/psvm"
)

// Task says what to learn from a table. The zero value learns its two labels.
type Task struct {
	// Positive is the label of the positive class; by default the higher
	// number, or the later text in byte order.
	Positive string
	// Threshold, a number or "median", makes the labels a numeric target that
	// is positive above it. The target is then also the default preference and
	// privileged information.
	Threshold string
	// Weights multiply C for the rows of a label.
	Weights map[string]float64

	// At most one of these names a column to draw preferences from, within each
	// class: a number of which the higher is preferred, a time or number of
	// which the earlier is, or a few numeric levels.
	Higher, Earlier, Levels string
	// Group names a column within whose values pairs stay.
	Group string
	// Pairs are explicit preferences.
	Pairs []psvm.Pair

	// Privileged names the columns that SVM+ sees in training only. They are standardised.
	Privileged []string
	// Universum and Unlabelled hold further rows, whose labels are ignored.
	Universum, Unlabelled *Table
}

// Extra returns the columns that the task needs as [ReadOptions.Extra].
func (task Task) Extra() []string {
	names := append([]string{task.Higher, task.Earlier, task.Levels, task.Group}, task.Privileged...)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// Training is a table made ready for a learner.
type Training struct {
	Data    psvm.Data
	Classes Classes
	// Orders are those that [Task.Levels] implies.
	Orders []psvm.Order

	table *Table
}

// Prepare applies the task to the table.
func (task Task) Prepare(t *Table) (*Training, error) {
	if len(t.X) == 0 || len(t.Labels) != len(t.X) {
		return nil, fmt.Errorf("the table has %d rows and %d labels", len(t.X), len(t.Labels))
	}
	for _, name := range task.Extra() {
		if len(t.Extra[name]) != len(t.X) {
			return nil, fmt.Errorf("%s has no column %q; a LIBSVM file can only have qid", t.name, name)
		}
	}
	if len(task.Pairs) > 0 && t.Skipped > 0 {
		return nil, fmt.Errorf("%s: pairs name rows by number, and %d rows were skipped; repair those rows", t.name, t.Skipped)
	}
	tr := &Training{Data: psvm.Data{X: slices.Clip(t.X), Pairs: task.Pairs}, table: t}
	for _, step := range []func(Task) error{tr.label, tr.prefer, tr.addPrivileged, tr.addRows, tr.weigh} {
		if err := step(task); err != nil {
			return nil, err
		}
	}
	return tr, tr.Data.Validate()
}

func (tr *Training) label(task Task) (err error) {
	t, d := tr.table, &tr.Data
	switch {
	case task.Threshold == "":
		tr.Classes, err = t.findClasses(task.Positive)
	case task.Positive != "":
		err = errors.New("a threshold decides the positive class, so no positive label can be named")
	default:
		d.Merit, err = t.numbers(t.Labels, t.number)
		if err == nil {
			tr.Classes, err = t.splitAt(task.Threshold, d.Merit)
		}
	}
	d.Y, d.Role = make([]bool, len(t.X)), make([]psvm.Role, len(t.X))
	for row := 0; row < len(t.X) && err == nil; row++ {
		if !t.hasLabel(row, tr.Classes) {
			d.Role[row] = psvm.Unlabelled
		} else {
			d.Y[row], err = t.classOf(row, tr.Classes)
		}
	}
	return err
}

// numbers parses a column, with NaN for a missing value.
func (t *Table) numbers(cells []string, parse func(string) (float64, error)) (values []float64, err error) {
	values = slices.Repeat([]float64{math.NaN()}, len(cells))
	for row, cell := range cells {
		if missing(cell) {
			continue
		}
		values[row], err = parse(cell)
		if err != nil {
			return nil, t.errorAt(row, err)
		}
	}
	return values, nil
}

func (tr *Training) addPrivileged(task Task) error {
	t := tr.table
	var columns [][]string
	for _, name := range task.Privileged {
		columns = append(columns, t.Extra[name])
	}
	if columns == nil && task.Threshold != "" {
		columns = [][]string{t.Labels}
	}
	if columns == nil {
		return nil
	}
	rows := make([][]float64, len(t.X))
	var labelled [][]float64
	for row := range rows {
		rows[row] = make([]float64, len(columns))
		if !t.hasLabel(row, tr.Classes) {
			continue
		}
		for f, cells := range columns {
			var err error
			rows[row][f], err = t.number(cells[row])
			if err != nil {
				return t.errorAt(row, fmt.Errorf("privileged information: %w", err))
			}
		}
		labelled = append(labelled, rows[row])
	}
	scaler, err := psvm.FitScaler(labelled, psvm.Standardised)
	if err == nil {
		tr.Data.Privileged = scaler.Rows(rows)
	}
	return err
}

func (tr *Training) addRows(task Task) error {
	d := &tr.Data
	for k, more := range []*Table{task.Universum, task.Unlabelled} {
		if more == nil {
			continue
		}
		if !slices.Equal(more.Columns, tr.table.Columns) {
			return fmt.Errorf("%s must have the format and the features of %s", more.name, tr.table.name)
		}
		d.X = append(d.X, more.X...)
		d.Role = append(d.Role, slices.Repeat([]psvm.Role{[]psvm.Role{psvm.Universum, psvm.Unlabelled}[k]}, len(more.X))...)
	}
	n, width := len(d.X), len(slices.MaxFunc(d.X, func(a, b []float64) int { return len(a) - len(b) }))
	if err := tr.table.checkSize(n, width); err != nil {
		return err
	}
	d.X = fitWidth(d.X, width)
	d.Y, d.Rank, d.Merit, d.Group = extend(d.Y, n), extend(d.Rank, n), extend(d.Merit, n), extend(d.Group, n)
	d.Privileged = extend(d.Privileged, n)
	return nil
}

func extend[E any](values []E, n int) []E {
	if values == nil {
		return nil
	}
	return append(values, make([]E, n-len(values))...)
}

// fitWidth pads or truncates rows of LIBSVM files to one width. The norm of the truncated
// features goes into the last column. That column is 0 in every training row, so the
// distances to those rows do not change.
func fitWidth(x [][]float64, width int) [][]float64 {
	x = slices.Clone(x)
	for i, row := range x {
		if len(row) == width {
			continue
		}
		x[i] = make([]float64, width)
		for _, value := range row[copy(x[i][:width-1], row):] {
			x[i][width-1] = math.Hypot(x[i][width-1], value)
		}
	}
	return x
}

func (tr *Training) weigh(task Task) error {
	if len(task.Weights) == 0 {
		return nil
	}
	positive, negative := 1.0, 1.0
	for _, label := range slices.Sorted(maps.Keys(task.Weights)) {
		switch weight := task.Weights[label]; {
		case !(weight > 0):
			return fmt.Errorf("the weight of %q is %v: it must be positive", label, weight)
		case tr.table.compareLabels(label, tr.Classes.Positive) == 0:
			positive = weight
		case tr.table.compareLabels(label, tr.Classes.Negative) == 0:
			negative = weight
		default:
			return fmt.Errorf("there is a weight for %q, but the labels are %q and %q", label, tr.Classes.Negative, tr.Classes.Positive)
		}
	}
	tr.Data.Weight = psvm.ClassWeights(tr.Data.Y, positive, negative)
	for row, role := range tr.Data.Role {
		if role != psvm.Labelled {
			tr.Data.Weight[row] = 1
		}
	}
	return nil
}

// Gamma returns LIBSVM's default γ, 1/features.
func (tr *Training) Gamma() float64 { return 1 / float64(tr.table.Features()) }

// complete adds to p what follows from the table.
func (tr *Training) complete(p psvm.Params) psvm.Params {
	p.Gamma, p.Sampling = cmp.Or(p.Gamma, tr.Gamma()), tr.sampling(p.Sampling)
	return p
}

func (tr *Training) sampling(s psvm.Sampling) psvm.Sampling {
	if s.Count == 0 {
		return s
	}
	s.WithinGroup = tr.Data.Group != nil
	if !s.AcrossClasses {
		s.Orders = tr.Orders
	}
	return s
}
