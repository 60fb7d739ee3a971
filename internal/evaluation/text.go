package evaluation

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/internal/cli"
)

// WriteText writes the tables that a person reads in a terminal.
func (s *Set) WriteText(w io.Writer, perEntity bool) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	s.writeBest(table)
	s.writeChosen(table)
	s.writeComparisons(table)
	if perEntity {
		s.writeEntities(table)
	}
	first := s.Runs[0]
	fmt.Fprintf(table, "\nSettings: %v.\n%v.\n", first.Settings, first.Coverage.Entities)
	for _, run := range s.Runs {
		writeAbsent(table, run)
	}
	return table.Flush()
}

// writeAbsent shows up an id that is spelled differently in the judgments.
func writeAbsent(w io.Writer, run *Run) {
	var absent []string
	for _, e := range run.Entities {
		if len(e.Pairs) > 0 && !e.Pairs[0].InRun {
			absent = append(absent, e.ID)
		}
	}
	if len(absent) > 0 {
		fmt.Fprintf(w, "%s has no row that counts for %d of the entities with positives, such as %s\n", cli.Printable(run.Name), len(absent), cli.Printable(absent[0]))
	}
}

func (s *Set) writeBest(w io.Writer) {
	heading := ""
	if s.Runs[0].Intervals != nil {
		heading = "\t95% interval"
	}
	fmt.Fprintf(w, "run\taverage\tbest F%s\tP\tR\tcutoff\tbest SU\tσ of F\n", heading)
	for _, run := range s.Runs {
		var macro, micro string
		if i := run.Intervals; i != nil {
			macro = fmt.Sprintf("\t%.3f to %.3f", i.Macro.Low, i.Macro.High)
			micro = fmt.Sprintf("\t%.3f to %.3f", i.Micro.Low, i.Micro.High)
		}
		cells := func(b cutoff.Best, interval string) string {
			return fmt.Sprintf("%.3f%s\t%.3f\t%.3f\t%d\t%.3f", b.F, interval, b.P, b.R, b.Cutoff, b.SU)
		}
		fmt.Fprintf(w, "%s\tmacro\t%s\t%.3f\n", cli.Printable(run.Name), cells(run.Macro, macro), run.Sigma)
		fmt.Fprintf(w, "\tmicro\t%s\t-\n", cells(run.Micro, micro))
	}
}

func (s *Set) writeChosen(w io.Writer) {
	heading := "\nrun\taverage\tat cutoff\tF\tP\tR\tSU\n"
	for _, run := range s.Runs {
		if point := run.Chosen; point != nil {
			fmt.Fprintf(w, "%s%s\tmacro\t%d\t%s\n", heading, cli.Printable(run.Name), point.Cutoff, scoreCells(point.Macro))
			fmt.Fprintf(w, "\tmicro\t%d\t%s\n", point.Cutoff, scoreCells(point.Micro))
			heading = ""
		}
	}
}

func (s *Set) writeComparisons(w io.Writer) {
	if len(s.Comparisons) == 0 {
		return
	}
	fmt.Fprintf(w, "\n%s against\taverage\tlead in F\t95%% interval\tverdict\tt-test p\n", cli.Printable(s.Runs[0].Name))
	cells := func(d cutoff.Difference) string {
		return fmt.Sprintf("%+.3f\t%+.3f to %+.3f\t%s", d.F, d.Low, d.High, Verdict(d))
	}
	for _, c := range s.Comparisons {
		fmt.Fprintf(w, "%s\tmacro\t%s\t%s\n", cli.Printable(c.Baseline), cells(c.Macro), PValue(c.TTest))
		fmt.Fprintf(w, "\tmicro\t%s\t-\n", cells(c.Micro))
	}
}

func (s *Set) writeEntities(w io.Writer) {
	for _, run := range s.Runs {
		fmt.Fprintf(w, "\n%s at cutoff %d\tTP\tFP\tFN\tF\tP\tR\tSU\n", cli.Printable(run.Name), run.Macro.Cutoff)
		for _, e := range run.Entities {
			fmt.Fprintf(w, "%s\t%d\t%d\t%d\t%s\n", cli.Printable(e.ID), e.TP, e.FP, e.FN, scoreCells(e.Score))
		}
	}
}

func scoreCells(s cutoff.Score) string {
	return fmt.Sprintf("%.3f\t%.3f\t%.3f\t%.3f", s.F, s.P, s.R, s.SU)
}
