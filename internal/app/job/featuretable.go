package job

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/internal/plumbing/spill"
	"github.com/citestream/citestream/trec"
)

// FeatureExport is the work of trainer features.
type FeatureExport struct {
	// Training may have no judgments.
	*Training
	Path string
	// LIBSVM selects the LIBSVM format instead of CSV.
	LIBSVM bool
	// Wanted selects the candidates to write. JudgedOnly further leaves out those without a judgment.
	Wanted     func(entity string, at time.Time) bool
	JudgedOnly bool
}

// featureRow is a line of the table.
type featureRow struct {
	StreamID, Entity string
	Time             time.Time
	Level            trec.Level
	Judged           bool
	Values           []float64
}

// Run reads the documents once, and writes a row for each candidate.
func (x *FeatureExport) Run(ctx context.Context, files Files) error {
	out, err := atomicfile.Create(x.Path)
	if err != nil {
		return err
	}
	defer out.Discard()
	local := NewLocal(files, x.Wanted)
	defer local.Close()
	if _, err := x.Gather(ctx, local, Hooks{}); err != nil {
		return err
	}
	table, err := filter.NewFeatureTable(ctx, x.Watch, x.judged, x.Judgments, x.Options)
	if err != nil {
		return err
	}
	rows, err := x.sortedRows(ctx, local, table)
	defer rows.Reset()
	if err != nil {
		return err
	}
	start := csvWriter
	if x.LIBSVM {
		start = x.libsvmWriter
	}
	write := start(out, table.Names())
	var written, judged, repeats int
	var previous *featureRow
	for row, err := range rows.All() {
		if err != nil {
			return err
		}
		if previous != nil && previous.StreamID == row.StreamID && previous.Entity == row.Entity {
			repeats++
			continue
		}
		if err := write(row); err != nil {
			return err
		}
		previous = row
		written++
		if row.Judged {
			judged++
		}
	}
	if err := out.Commit(); err != nil {
		return err
	}
	log := zerolog.Ctx(ctx)
	if x.LIBSVM && judged < written {
		log.Warn().Int("rows", written-judged).Msg("unjudged rows have the label 0; --judged-only leaves them out")
	}
	log.Info().Int("rows", written).Int("judged", judged).Int("late_repeats", repeats).
		Int("features", len(table.Names())).Msg("wrote " + x.Path)
	return nil
}

// sortedRows orders the rows as a run does, or for LIBSVM by entity first, since rankers need a query's rows together.
func (x *FeatureExport) sortedRows(ctx context.Context, local *Local, table *filter.FeatureTable) (*spill.Sorter[featureRow], error) {
	const rowBytes = 600 // about what a featureRow takes in memory
	rows := spill.NewSorter(func(a, b *featureRow) int {
		order := compareRows(&trec.Row{StreamID: a.StreamID, Entity: a.Entity}, &trec.Row{StreamID: b.StreamID, Entity: b.Entity})
		if x.LIBSVM {
			return cmp.Or(strings.Compare(a.Entity, b.Entity), order)
		}
		return order
	}, func(*featureRow) int { return rowBytes }, sortMemory)
	levels := Levels(x.Judgments, x.Options.AnyUp)
	return rows, local.chunks(ctx, "describing candidates", func(chunk []filter.Observation) error {
		for i, values := range table.Rows(chunk) {
			o := &chunk[i]
			level, judged := levels[[2]string{o.StreamID, o.Entity}]
			if x.JudgedOnly && !judged {
				continue
			}
			if err := rows.Add(&featureRow{o.StreamID, o.Entity, o.Time, level, judged, values}); err != nil {
				return err
			}
		}
		return nil
	})
}

// Levels returns each judged pair's lowest level, or with anyUp its highest, by stream id and entity.
func Levels(judgments []trec.Judgment, anyUp bool) map[[2]string]trec.Level {
	levels := map[[2]string]trec.Level{}
	for _, j := range judgments {
		pair := [2]string{j.StreamID, j.Entity}
		if old, seen := levels[pair]; !seen || anyUp == (j.Level > old) {
			levels[pair] = j.Level
		}
	}
	return levels
}

// formatFeature writes a value in single precision, since the word weights behind some features are stored with no
// more.
func formatFeature(value float64) string { return strconv.FormatFloat(value, 'g', -1, 32) }

func csvWriter(out io.Writer, names []string) func(*featureRow) error {
	table := csv.NewWriter(out)
	// A failed write need not be handled here, because the output file reports its first error on Commit.
	_ = table.WriteAll([][]string{append([]string{"stream_id", "entity", "time", "level"}, names...)})
	return func(row *featureRow) error {
		cells := []string{row.StreamID, cli.TextCell(row.Entity), row.Time.Format(time.RFC3339Nano), ""}
		if row.Judged {
			cells[len(cells)-1] = strconv.Itoa(int(row.Level))
		}
		for _, value := range row.Values {
			cells = append(cells, formatFeature(value))
		}
		return table.WriteAll([][]string{cells})
	}
}

// libsvmWriter writes the header, and returns the function that writes a row. An entity's qid is its position in the
// watchlist, so that the files for training and testing agree.
func (x *FeatureExport) libsvmWriter(out io.Writer, names []string) func(*featureRow) error {
	qids := map[string]int{}
	for i, id := range x.Watch.IDs() {
		qids[id] = i + 1
	}
	header := "#"
	for i, name := range names {
		header += fmt.Sprintf(" %d:%s", i+1, name)
	}
	fmt.Fprintln(out, header)
	return func(row *featureRow) error {
		line := fmt.Appendf(nil, "%d qid:%d", row.Level, qids[row.Entity])
		for i, value := range row.Values {
			line = fmt.Appendf(line, " %d:%s", i+1, formatFeature(value))
		}
		line = fmt.Appendf(line, " # %s %s", row.StreamID, strings.Join(strings.Fields(cli.Printable(row.Entity)), "_"))
		if !row.Judged {
			line = append(line, " unjudged"...)
		}
		_, err := out.Write(append(line, '\n'))
		return err
	}
}
