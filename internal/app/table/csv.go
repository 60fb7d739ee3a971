package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/plumbing/input"
)

var (
	arffStart = regexp.MustCompile(`(?i)^(\s|%.*\n)*@relation\s`)
	// unnamed matches the heading of a column of row numbers: empty, as R and pandas
	// write it, "Unnamed: 0", as pandas reads that back, or "#".
	unnamed = regexp.MustCompile(`^(|#|Unnamed: \d+)$`)
)

func (r *reader) readCSV(ctx context.Context, head []byte) error {
	t := r.table
	if len(head) == input.HeadBytes && !bytes.ContainsAny(head, "\n\x00") {
		return fmt.Errorf("%s: the header is longer than %d KiB; shorten the columns' names, or save the table in LIBSVM format",
			t.name, input.HeadBytes>>10)
	}
	if arffStart.Match(head) {
		return fmt.Errorf("%s is an ARFF file; save it as CSV or in LIBSVM format", t.name)
	}
	t.Columns, t.Label = r.Columns, r.Label
	if r.Columns == nil {
		if err := r.nameColumns(head); err != nil {
			return err
		}
	}
	// The labels' column may be asked for as an extra one too.
	extra := slices.DeleteFunc(slices.Clone(r.Extra), among(t.Label))
	columns := required(slices.Concat(t.Columns, extra, []string{t.Label})...)
	columns[len(columns)-1].Required = r.Columns == nil
	rows, err := r.open(r.text, columns)
	if err != nil {
		return err
	}
	for {
		cells, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		err = errors.Join(err, ctx.Err(), t.checkSize(len(t.X)+1, len(t.Columns)))
		if err != nil {
			return err
		}
		x, err := t.parseCSV(cells)
		if err != nil {
			if err := r.reject(rows.Line(), err); err != nil {
				return err
			}
			continue
		}
		t.X = append(t.X, x)
		t.addLabel(cells[len(cells)-1], rows.Line())
		for _, name := range r.Extra {
			k := slices.IndexFunc(columns[len(x):], func(c input.Column) bool { return among(name)(c.Names[0]) })
			t.Extra[name] = append(t.Extra[name], cells[len(x)+k])
		}
	}
}

const howNamesCompare = "letter case, spaces and punctuation do not tell names apart"

func (r *reader) open(text io.Reader, columns []input.Column) (*input.Table, error) {
	rows, err := input.NewTable(text, input.TableOptions{
		File: r.path, Columns: columns, OnProblem: r.report, EncodingOption: "table.ReadOptions.Encoding",
	})
	if errors.Is(err, input.ErrColumnTwice) {
		err = fmt.Errorf("%w (%s)", err, howNamesCompare)
	}
	return rows, err
}

func (t *Table) parseCSV(cells []string) (x []float64, err error) {
	x = make([]float64, len(t.Columns))
	for f, name := range t.Columns {
		if strings.EqualFold(cells[f], "true") {
			x[f] = 1
			continue
		}
		if strings.EqualFold(cells[f], "false") {
			x[f] = 0
			continue
		}
		x[f], err = t.number(cells[f])
		if err != nil {
			if _, hasRemedy := errors.AsType[*OptionError](err); !hasRemedy {
				err = optionErrorf("ReadOptions.Extra", name, "%w", err)
			}
			return nil, fmt.Errorf("column %q: %w", name, err)
		}
	}
	return x, nil
}

// among returns a test for those column names.
func among(names ...string) func(string) bool {
	return func(name string) bool {
		return slices.ContainsFunc(names, func(other string) bool { return input.FoldName(name) == input.FoldName(other) })
	}
}

// repeatedName returns the first of two column names that input.FoldName makes equal.
func repeatedName(names []string) (name string, found bool) {
	byFolded := map[string]string{}
	for _, name := range names {
		folded := input.FoldName(name)
		if earlier, seen := byFolded[folded]; seen {
			return earlier, true
		}
		byFolded[folded] = name
	}
	return "", false
}

func required(names ...string) (columns []input.Column) {
	for _, name := range names {
		columns = append(columns, input.Column{Names: []string{name}, Required: true})
	}
	return columns
}

// nameColumns takes the features' names, and if need be the label's, from the header.
func (r *reader) nameColumns(head []byte) error {
	t := r.table
	var known []input.Column
	if r.Label != "" {
		known = required(r.Label)
	}
	header, err := r.open(bytes.NewReader(head), known)
	if known == nil && errors.Is(err, input.ErrNoHeader) {
		return optionErrorf("ReadOptions.Label", "", "%s is neither LIBSVM text nor CSV with a line that names the columns", t.name)
	}
	if err != nil {
		return err
	}
	t.Columns = slices.DeleteFunc(slices.Clone(header.Header()), unnamed.MatchString)
	if slices.ContainsFunc(t.Columns, func(name string) bool { return !utf8.ValidString(name) }) {
		return optionErrorf("ReadOptions.Encoding", "windows-1252", "%s: the header is not UTF-8", t.name)
	}
	if k := slices.IndexFunc(t.Columns, among("")); k >= 0 {
		return fmt.Errorf("%s: the column %q needs a letter or a digit in its name; rename it", t.name, t.Columns[k])
	}
	if name, found := repeatedName(t.Columns); found {
		return fmt.Errorf("%s: %w named %q; rename one (%s)", t.name, input.ErrColumnTwice, name, howNamesCompare)
	}
	if t.Label == "" && len(t.Columns) > 0 {
		t.Label = t.Columns[len(t.Columns)-1]
		if among(r.Extra...)(t.Label) {
			return optionErrorf("ReadOptions.Label", "", "%s: the last column, %q, has another use", t.name, t.Label)
		}
	}
	t.Columns = slices.DeleteFunc(t.Columns, among(append([]string{t.Label}, r.Extra...)...))
	if len(t.Columns) == 0 {
		return fmt.Errorf("%s has no columns of features beside its labels", t.name)
	}
	return nil
}
