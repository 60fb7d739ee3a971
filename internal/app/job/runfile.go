package job

import (
	"cmp"
	"io"
	"strings"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/plumbing/spill"
	"github.com/citestream/citestream/trec"
)

const (
	// sortMemory is how many bytes of rows are sorted in memory. The rest is sorted on disk.
	sortMemory = 32 << 20
	// These are about how many bytes a numberedRow and a row's number take in a sorter.
	numberedRowBytes = 136
	rowNumberBytes   = 16
)

// Run collects a run's rows in any order and in bounded memory, and writes them sorted by time, document and entity. If
// an entity-document pair has several rows, only the first that was added is written.
type Run struct {
	rows  *spill.Sorter[numberedRow]
	added int
	// Repeats counts the rows that Write dropped because their pair already had one. repeats has their numbers.
	Repeats int
	repeats *spill.Sorter[int]
}

// numberedRow is a row and its number, which counts the calls of Add from 0.
type numberedRow struct {
	trec.Row
	Number int
}

// Pack implements spill.Packer.
func (r *numberedRow) Pack(p *spill.Packet) {
	spill.Text(p, &r.StreamID)
	spill.Text(p, &r.Entity)
	spill.Int(p, &r.Confidence)
	spill.Int(p, &r.Level)
	spill.Int(p, &r.Number)
}

// NewRun starts a run. Call Reset when done.
func NewRun() *Run {
	return &Run{
		rows:    spill.NewSorter(compareNumbered, func(*numberedRow) int { return numberedRowBytes }, sortMemory),
		repeats: spill.NewSorter(func(a, b *int) int { return cmp.Compare(*a, *b) }, func(*int) int { return rowNumberBytes }, sortMemory),
	}
}

func compareNumbered(a, b *numberedRow) int { return compareRows(&a.Row, &b.Row) }

func compareRows(a, b *trec.Row) int {
	// A stream id's seconds have no leading zeros, so the shorter is the earlier.
	if order := cmp.Or(len(a.StreamID)-len(b.StreamID), strings.Compare(a.StreamID, b.StreamID)); order != 0 {
		return order
	}
	return strings.Compare(a.Entity, b.Entity)
}

// Add adds a row.
func (r *Run) Add(row trec.Row) error {
	r.added++
	return r.rows.Add(&numberedRow{Row: row, Number: r.added - 1})
}

// Reset forgets the rows.
func (r *Run) Reset() {
	r.rows.Reset()
	r.repeats.Reset()
	r.added = 0
}

// Write writes the run file, and calls onRow for each row that it writes.
func (r *Run) Write(w io.Writer, flags RunFlags, model filter.Info, onRow func(trec.Row)) error {
	writer, err := trec.NewRunWriter(w, flags.Header(model), flags.layout())
	if err != nil {
		return err
	}
	var previous *numberedRow
	for row, err := range r.rows.All() {
		if err != nil {
			return err
		}
		if previous != nil && compareNumbered(previous, row) == 0 {
			r.Repeats++
			if err := r.repeats.Add(new(row.Number)); err != nil {
				return err
			}
			continue
		}
		if err := writer.Write(row.Row); err != nil {
			return err
		}
		previous = row
		onRow(row.Row)
	}
	return nil
}
