// Package table trains and applies psvm models on LIBSVM-format and CSV files.
package table

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// Table is the content of a file.
type Table struct {
	// X holds the features. For a LIBSVM file, index i is at X[·][i], and one
	// more column of zeros follows the highest.
	X [][]float64
	// Columns names the features of a CSV file, and is nil for a LIBSVM file.
	Columns []string
	// Labels are as written. An unlabelled row has "".
	Labels []string
	// Label names the column that they came from.
	Label string
	// Extra holds the cells of [ReadOptions.Extra], and a LIBSVM file's "qid".
	Extra map[string][]string
	// Skipped counts the rows that could not be read.
	Skipped int

	name         string
	lines        []int
	decimalComma bool
}

// ReadOptions say how to read a table. A LIBSVM file needs none.
type ReadOptions struct {
	// Label names the column of labels; by default the last.
	Label string
	// Columns names the features; by default all other columns that have a
	// name. If it is set, the labels may be absent.
	Columns []string
	// Extra names columns that are not features, and whose cells are kept.
	Extra []string
	// DecimalComma reads 1,5 as one and a half.
	DecimalComma bool
	// Encoding is a name such as windows-1252; by default UTF-8.
	Encoding string
	// OnProblem is called for each row that cannot be read. The row is skipped if it
	// returns nil. Without it, such a row is an error.
	OnProblem func(*Problem) error
}

// Problem is a row that cannot be read, with its file and line.
type Problem = input.Problem

// maxValues limits a table to 2 GB, as its zeros are stored too.
const maxValues = 1 << 28

// maxMagnitude limits each number, so that sums of squares stay finite.
const maxMagnitude = 1e100

// Read reads a file, which may be compressed, or standard input for "-". The
// format is detected from the content.
func Read(ctx context.Context, path string, options ReadOptions) (*Table, error) {
	encoding := input.Encoding(options.Encoding)
	if err := encoding.Validate(); err != nil {
		return nil, err
	}
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	options.Extra = slices.Compact(slices.Sorted(slices.Values(options.Extra)))
	r := &reader{ReadOptions: options, path: path, text: bufio.NewReaderSize(encoding.Text(file), input.HeadBytes)}
	r.table = &Table{name: input.Name(path), Extra: map[string][]string{}, decimalComma: options.DecimalComma}
	head, err := r.text.Peek(input.HeadBytes)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		err = fmt.Errorf("%s: %w", r.table.name, err)
	case isLIBSVM(head):
		err = r.readLIBSVM(ctx)
	default:
		err = r.readCSV(ctx, head)
	}
	switch {
	case err != nil:
		return nil, err
	case len(r.table.X) > 0:
		return r.table, nil
	case r.first != nil:
		return nil, fmt.Errorf("no row can be used; the first is %w", r.first)
	}
	return nil, fmt.Errorf("%s has no rows", r.table.name)
}

type reader struct {
	ReadOptions
	path  string
	text  *bufio.Reader
	table *Table
	first *Problem // of those skipped
}

func (r *reader) report(problem *Problem) error {
	if r.OnProblem == nil {
		return problem
	}
	r.table.Skipped++
	r.first = cmp.Or(r.first, problem)
	return r.OnProblem(problem)
}

func (r *reader) reject(line int, err error) error {
	return input.Handler(r.report).Report(r.path, line, input.ReasonBadRow, err)
}

func (t *Table) addLabel(label string, line int) {
	if label == "?" {
		label = ""
	}
	t.Labels, t.lines = append(t.Labels, strings.Clone(label)), append(t.lines, line)
}

func (t *Table) checkSize(rows, features int) error {
	const maxFeatures = 1 << 20
	if features > maxFeatures || int64(rows)*int64(features) > maxValues {
		return fmt.Errorf("%s: %d rows of %d features are past the limit of %d values, zeros included, or a million features; use fewer",
			t.name, rows, features, maxValues)
	}
	return nil
}

// Features returns the number of features: for a LIBSVM file, the highest index.
func (t *Table) Features() int {
	if t.Columns == nil && len(t.X) > 0 {
		return max(len(t.X[0])-extraColumns, 1)
	}
	return len(t.Columns)
}

func (t *Table) number(cell string) (float64, error) {
	text := strings.ReplaceAll(cell, "−", "-")
	if t.decimalComma {
		if strings.Contains(text, ".") {
			return 0, fmt.Errorf("%q has a point, but numbers are to have decimal commas", cell)
		}
		text = strings.Replace(text, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(text, 64)
	switch {
	case err == nil && math.Abs(value) <= maxMagnitude:
		return value, nil
	case cell == "":
		return 0, errors.New("the value is missing; fill it in")
	case strings.Contains(text, ","):
		return 0, optionErrorf("ReadOptions.DecimalComma", "", "%q is not a number, and has a comma", cell)
	}
	return 0, fmt.Errorf("%.40q is not a number between -1e100 and 1e100", cell)
}

// missing reports whether a cell that should hold a number or a time is one of
// the ways in which R, pandas, Weka and spreadsheets write none.
func missing(cell string) bool {
	marks := []string{"", "?", "NA", "N/A", "#N/A", "NaN", "NaT"}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.EqualFold(cell, mark) })
}

// errorAt adds the file name and a row's line number to an error.
func (t *Table) errorAt(row int, err error) error {
	if row >= len(t.lines) {
		return fmt.Errorf("row %d: %w", row+1, err)
	}
	return fmt.Errorf("%s:%d: %w", t.name, t.lines[row], err)
}

// OptionError is an error that another value of a field of ReadOptions or Task would avoid.
type OptionError = input.OptionError

func optionErrorf(field, value, format string, args ...any) error {
	return input.OptionErrorf("table."+field, value, format, args...)
}
