package table

// A LIBSVM file has a row on each line:
//
//	label [qid:group] index:value index:value ... [# comment]
//
// Indexes ascend, and a value that is left out is 0. The reader is hand-written so that a bad row can be reported
// with its line number and skipped, as in CSV.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// libsvmRow matches a LIBSVM row. It also matches one with no label or several,
// so that those get a specific error.
var libsvmRow = regexp.MustCompile(`^(([^\s,;]+|[\d,]+)\s+)?(qid|\d+):[^\s,;:]+(\s+(qid|\d+):\S*)*$`)

// isLIBSVM reports whether a file is in LIBSVM format. The lines vote, because one
// is not enough: a time of day in a CSV title or cell also looks like index:value.
func isLIBSVM(head []byte) bool {
	if len(head) == input.HeadBytes {
		head = head[:bytes.LastIndexAny(head, " \t\n")+1]
	}
	rows, others := 0, 0
	for line := range bytes.Lines(head) {
		line, _, _ = bytes.Cut(line, []byte("#"))
		line = bytes.TrimSpace(line)
		if libsvmRow.Match(line) {
			rows++
		} else if bytes.ContainsAny(line, " \t,;|") { // a bare label fits both formats
			others++
		}
	}
	return rows > 0 && rows >= others
}

// extraColumns is how much wider a row is than its highest index: indexes count from 0, and fitWidth needs a last column.
const extraColumns = 2

type entry struct {
	index int
	value float64
}

func (r *reader) readLIBSVM(ctx context.Context) error {
	const maxLineBytes = 64 << 20
	t, lines := r.table, input.NewLines(r.text, maxLineBytes)
	for _, name := range append([]string{r.Label}, r.Extra...) {
		if r.Columns == nil && name != "" && name != "qid" {
			return fmt.Errorf("%s has no column %q; a LIBSVM file can only have qid", t.name, name)
		}
	}
	var (
		entries []entry
		ends    []int
		groups  []string
		width   = extraColumns
	)
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		err = errors.Join(err, ctx.Err())
		if err != nil {
			return fmt.Errorf("%s:%d: %w", t.name, lines.Number(), err)
		}
		text, _, _ := strings.Cut(string(line), "#")
		fields := strings.Fields(text)
		if len(fields) == 0 {
			continue
		}
		row, group, err := t.parseLIBSVM(fields)
		if err != nil {
			if err := r.reject(lines.Number(), err); err != nil {
				return err
			}
			continue
		}
		if len(row) > 0 {
			width = max(width, row[len(row)-1].index+extraColumns)
		}
		entries = append(entries, row...)
		ends, groups = append(ends, len(entries)), append(groups, group)
		t.addLabel(fields[0], lines.Number())
		if group != "" {
			t.Extra["qid"] = nil
		}
		if err := t.checkSize(len(ends), width); err != nil {
			return err
		}
	}
	if _, ok := t.Extra["qid"]; ok {
		t.Extra["qid"] = groups
	}
	values, start := make([]float64, len(ends)*width), 0
	for i, end := range ends {
		x := values[i*width : (i+1)*width : (i+1)*width]
		for _, e := range entries[start:end] {
			x[e.index] = e.value
		}
		t.X, start = append(t.X, x), end
	}
	return nil
}

func (t *Table) parseLIBSVM(fields []string) (row []entry, group string, err error) {
	if strings.Contains(fields[0], ":") {
		return nil, "", errors.New("the line starts without a label; write ? for none")
	}
	row = make([]entry, 0, len(fields)-1)
	for _, field := range fields[1:] {
		name, text, ok := strings.Cut(field, ":")
		if ok && name == "qid" {
			group = strings.Clone(text)
			continue
		}
		index, err := strconv.ParseUint(name, 10, 30)
		if !ok || err != nil {
			return nil, "", fmt.Errorf("%.40q is not of the form index:value", field)
		}
		if len(row) > 0 && int(index) <= row[len(row)-1].index {
			return nil, "", fmt.Errorf("index %d follows %d; indexes must ascend", index, row[len(row)-1].index)
		}
		value, err := t.number(text)
		if err != nil {
			return nil, "", fmt.Errorf("index %d: %w", index, err)
		}
		row = append(row, entry{int(index), value})
	}
	return row, group, nil
}
