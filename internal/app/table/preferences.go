package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/psvm"
)

func (tr *Training) prefer(task Task) (err error) {
	t, d := tr.table, &tr.Data
	switch name := cmp.Or(task.Higher, task.Earlier, task.Levels); {
	case name != task.Higher+task.Earlier+task.Levels:
		return errors.New("preferences come from one column: higher values, earlier times or levels")
	case task.Earlier != "":
		d.Merit, err = t.numbers(t.Extra[name], t.earliness)
	case name != "":
		d.Merit, err = t.numbers(t.Extra[name], t.number)
	}
	if err == nil && task.Levels != "" {
		err = tr.rankLevels()
	}
	numbers := map[string]int{}
	for _, group := range t.Extra[task.Group] {
		if _, known := numbers[group]; !known {
			numbers[group] = len(numbers)
		}
		d.Group = append(d.Group, numbers[group])
	}
	return err
}

func (t *Table) earliness(cell string) (float64, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006/01/02"} {
		if parsed, err := time.Parse(layout, cell); err == nil {
			return -float64(parsed.UnixMicro()), nil
		}
	}
	value, err := t.number(cell)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a time; write 2012-01-31, 2012-01-31T15:04:05Z or a number", cell)
	}
	return -value, nil
}

const maxLevels = 32

// rankLevels makes a rank of each level in each class, and prefers it to the
// lower ones of its class.
func (tr *Training) rankLevels() error {
	d := &tr.Data
	levels := slices.Compact(slices.DeleteFunc(slices.Sorted(slices.Values(d.Merit)), math.IsNaN))
	if len(levels) > maxLevels {
		return fmt.Errorf("there are %d levels, and the limit is %d; prefer the higher value instead", len(levels), maxLevels)
	}
	for row, merit := range d.Merit {
		rank := slices.Index(levels, merit)
		if rank < 0 {
			rank = psvm.NoRank
		} else if d.Y[row] {
			rank += len(levels)
		}
		d.Rank = append(d.Rank, rank)
	}
	for preferred := range 2 * len(levels) {
		for other := preferred - preferred%len(levels); other < preferred; other++ {
			if slices.Contains(d.Rank, preferred) && slices.Contains(d.Rank, other) {
				tr.Orders = append(tr.Orders, psvm.Order{Preferred: preferred, Other: other})
			}
		}
	}
	return nil
}

// ReadPairs reads a CSV file with the columns preferred and other. They number
// the rows of t from 1, without its header.
func ReadPairs(ctx context.Context, path string, t *Table) ([]psvm.Pair, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := input.NewTable(input.Text(file), input.TableOptions{File: path, Columns: required("preferred", "other")})
	if err != nil {
		return nil, err
	}
	var pairs []psvm.Pair
	for {
		cells, err := rows.Next()
		if errors.Is(err, io.EOF) && len(pairs) == 0 {
			return nil, fmt.Errorf("%s holds no pairs", input.Name(path))
		} else if errors.Is(err, io.EOF) {
			return pairs, nil
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		var pair [2]int
		for k, cell := range cells {
			number, err := strconv.ParseFloat(cell, 64)
			if err != nil || number != math.Floor(number) || number < 1 || number > float64(len(t.X)) {
				return nil, fmt.Errorf("%s:%d: %.40q is not a row number from 1 to %d", input.Name(path), rows.Line(), cell, len(t.X))
			}
			pair[k] = int(number) - 1
		}
		if pair[0] == pair[1] {
			return nil, fmt.Errorf("%s:%d: row %d is preferred to itself", input.Name(path), rows.Line(), pair[0]+1)
		}
		pairs = append(pairs, psvm.Pair{Preferred: pair[0], Other: pair[1]})
	}
}
