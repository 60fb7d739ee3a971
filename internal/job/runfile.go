package job

import (
	"cmp"
	"io"
	"strings"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/spill"
	"github.com/citestream/citestream/trec"
)

const runMemory = 32 << 20

// Run gathers a run's rows in bounded memory, and writes them in order of time,
// document and entity, however they came. Of a pair's rows the first counts.
type Run struct {
	rows *spill.Sorter[trec.Row]
	// Repeats counts the rows that Write dropped.
	Repeats int
}

// NewRun starts a run. Call Reset when done.
func NewRun() *Run {
	return &Run{rows: spill.NewSorter(compareRows, func(*trec.Row) int { return 128 }, runMemory)}
}

func compareRows(a, b *trec.Row) int {
	// A stream id's seconds have no leading zeros, so the shorter is the earlier.
	return cmp.Or(len(a.StreamID)-len(b.StreamID), strings.Compare(a.StreamID, b.StreamID), strings.Compare(a.Entity, b.Entity))
}

// Add adds a score's row.
func (r *Run) Add(score filter.Score) error { return r.rows.Add(new(score.Row())) }

// Reset forgets the rows.
func (r *Run) Reset() { r.rows.Reset() }

// Write writes the run file, and passes each of its rows to each.
func (r *Run) Write(w io.Writer, flags RunFlags, model filter.Info, each func(trec.Row)) error {
	writer, err := trec.NewRunWriter(w, flags.Header(model), flags.layout())
	if err != nil {
		return err
	}
	var previous *trec.Row
	for row, err := range r.rows.All() {
		if err != nil {
			return err
		}
		if previous != nil && compareRows(previous, row) == 0 {
			r.Repeats++
			continue
		}
		if err := writer.Write(*row); err != nil {
			return err
		}
		previous = row
		each(*row)
	}
	return nil
}
