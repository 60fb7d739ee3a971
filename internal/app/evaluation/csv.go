package evaluation

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/internal/app/cli"
)

// WriteCSV writes a row for each run, cutoff and average, and with perEntity
// for each entity too.
func (s *Set) WriteCSV(w io.Writer, perEntity bool) error {
	table := csv.NewWriter(w)
	// Errors are checked once, at the end, because the CSV writer remembers its first.
	_ = table.Write([]string{"run", "scope", "entity", "cutoff", "tp", "fp", "fn", "tn", "p", "r", "f", "su"})
	for _, run := range s.Runs {
		write := func(scope, entity string, at int, c cutoff.Counts, score cutoff.Score) {
			row := []string{cli.TextCell(run.Name), scope, cli.TextCell(entity)}
			for _, n := range []int{at, c.TP, c.FP, c.FN, c.TN} {
				row = append(row, strconv.Itoa(n))
			}
			for _, x := range []float64{score.P, score.R, score.F, score.SU} {
				row = append(row, strconv.FormatFloat(x, 'f', 6, 64))
			}
			_ = table.Write(row)
		}
		for _, point := range run.Curve {
			write("macro", "", point.Cutoff, point.Counts, point.Macro)
			write("micro", "", point.Cutoff, point.Counts, point.Micro)
		}
		if !perEntity {
			continue
		}
		for _, e := range run.Entities {
			for _, point := range run.Curve {
				counts := e.At(point.Cutoff)
				write("entity", e.ID, point.Cutoff, counts, counts.Score())
			}
		}
	}
	table.Flush()
	return table.Error()
}
