package ownfeatures

// A file of features is either of these:
//
//   - A table with a header. Two columns name the document and the entity, and
//     every other is a feature, but for time, level and an unnamed index.
//   - A run in any layout. It is one feature, named as its system is.

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/trec"
)

const (
	// maxColumns bounds a model's width. Embeddings of the usual sizes fit.
	maxColumns = 1024
	// maxValue keeps sums of squares finite.
	maxValue = 1e100

	reasonBadRow = "malformed row of features"
)

var keyColumns = []input.Column{
	{Required: true, Names: []string{"stream_id", "document", "document_id", "doc_id", "docno", "id"}},
	{Required: true, Names: []string{"entity", "entity_id", "target_id", "query_id", "qid"}},
}

// unnamed matches the heading of the row numbers that pandas and R write.
var unnamed = regexp.MustCompile(`^(Unnamed: \d+)?$`)

func (t *Table) readFile(path string, bad input.Handler) error {
	file, err := input.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text := bufio.NewReaderSize(input.Text(file), input.HeadBytes)
	head, _ := text.Peek(input.HeadBytes) // a read error comes back on the next read
	if !input.HasHeader(head, keyColumns) {
		start, _ := trec.DecodeRun(bytes.NewReader(head), path, func(*input.Problem) error { return nil })
		if start != nil && len(start.Rows) > 0 {
			return t.readRun(text, path, bad)
		}
	}
	return t.readTable(text, path, bad)
}

func (t *Table) readRun(text io.Reader, path string, bad input.Handler) error {
	run, err := trec.DecodeRun(text, path, bad)
	if err != nil {
		return err
	}
	column := t.column(cmp.Or(run.Header.SystemID, "run"))
	for _, ranking := range run.Rankings() {
		for _, doc := range ranking.Documents {
			if math.Abs(doc.Score) > maxValue {
				return fmt.Errorf("%s: the score %g is past the limit of %g", input.Name(path), doc.Score, maxValue)
			}
			if err := t.set(doc.StreamID, ranking.Entity, []int{column}, []float64{doc.Score}); err != nil {
				return fmt.Errorf("%s: %w; give each run a tag of its own", input.Name(path), err)
			}
		}
	}
	return nil
}

func (t *Table) readTable(text io.Reader, path string, bad input.Handler) error {
	table, err := input.NewTable(text, input.TableOptions{File: path, Columns: keyColumns, OnProblem: bad})
	if err != nil {
		return err
	}
	positions, err := featurePositions(table.Header())
	if err != nil {
		return fmt.Errorf("%s: %w", input.Name(path), err)
	}
	var columns, wanted []int
	for _, position := range positions {
		name := table.Header()[position]
		column := t.column(name)
		if t.wants(name) {
			columns, wanted = append(columns, column), append(wanted, position)
		}
	}
	values := make([]float64, len(wanted))
	for {
		key, err := table.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		err = parseRow(values, table.Row(), wanted, table.Header())
		if err == nil && (key[0] == "" || key[1] == "") {
			err = errors.New("it names no document or no entity")
		}
		if err != nil {
			if err := bad.Report(path, table.Line(), reasonBadRow, err); err != nil {
				return err
			}
			continue
		}
		if err := t.set(key[0], key[1], columns, values); err != nil {
			return fmt.Errorf("%s:%d: %w", input.Name(path), table.Line(), err)
		}
	}
}

// featurePositions returns the indexes of the user's own features in a header. The file may be the output of
// trainer features with columns added. One built-in column gives that away, and all built-in columns are then ignored.
func featurePositions(header []string) (positions []int, err error) {
	among := func(names []string, heading string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return input.FoldName(name) == input.FoldName(heading) })
	}
	reserved := slices.Concat([]string{"time", "level"}, keyColumns[0].Names, keyColumns[1].Names)
	if slices.Contains(header, "odds_central_if_relevant") {
		reserved = append(reserved, features.RowNames()...)
	}
	for i, heading := range header {
		switch {
		case unnamed.MatchString(heading) || among(reserved, heading):
		case !utf8.ValidString(heading) || heading != cli.Printable(heading):
			return nil, fmt.Errorf("the heading %q is not plain UTF-8 text", heading)
		case indexOf(header[:i], heading) >= 0:
			return nil, fmt.Errorf("the header has two columns named %q; rename one", heading)
		default:
			positions = append(positions, i)
		}
	}
	switch {
	case len(positions) == 0:
		return nil, errors.New("it has no column of your own, beside stream_id, entity, time, level and the built-in features")
	case len(positions) > maxColumns:
		return nil, fmt.Errorf("it has %d features, and the limit is %d", len(positions), maxColumns)
	}
	return positions, nil
}

// parseRow fills values, with NaN for an empty cell.
func parseRow(values []float64, cells []string, positions []int, header []string) error {
	for i, position := range positions {
		cell := ""
		if position < len(cells) {
			cell = strings.ToLower(strings.Replace(cells[position], "\u2212", "-", 1))
		}
		switch cell {
		case "", "na", "nan", "n/a", "#n/a", "null", "none":
			values[i] = math.NaN()
		case "true":
			values[i] = 1
		case "false":
			values[i] = 0
		default:
			var err error
			values[i], err = strconv.ParseFloat(cell, 64)
			if err != nil || math.Abs(values[i]) > maxValue {
				return fmt.Errorf("%.40q in the column %q is not a number up to %g, with a decimal point and no separators",
					cells[position], header[position], maxValue)
			}
		}
	}
	return nil
}
