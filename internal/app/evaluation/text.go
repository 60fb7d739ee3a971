package evaluation

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/internal/app/cli"
)

// WriteText writes the tables that a person reads in a terminal.
func (s *Set) WriteText(w io.Writer, perEntity bool) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	s.writeBest(table)
	s.writeChosen(table)
	s.writeRankings(table)
	s.writeComparisons(table)
	if perEntity {
		s.writeEntities(table)
	}
	first := s.Runs[0]
	fmt.Fprintf(table, "\n%s\n%v.\n", cli.Wrap(fmt.Sprintf("Settings: %v.", first.Settings)), first.Covered())
	for _, run := range s.Runs {
		for _, remark := range run.Remarks() {
			fmt.Fprintln(table, cli.Wrap(run.Label+": "+remark))
		}
	}
	return table.Flush()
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
		fmt.Fprintf(w, "%s\tmacro\t%s\t%.3f\n", cli.Printable(run.Label), cells(run.Macro, macro), run.Sigma)
		fmt.Fprintf(w, "\tmicro\t%s\t-\n", cells(run.Micro, micro))
	}
}

func (s *Set) writeChosen(w io.Writer) {
	heading := "\nrun\taverage\tat cutoff\tF\tP\tR\tSU\n"
	for _, run := range s.Runs {
		if point := run.Chosen; point != nil {
			fmt.Fprintf(w, "%s%s\tmacro\t%d\t%s\n", heading, cli.Printable(run.Label), point.Cutoff, scoreCells(point.Macro))
			fmt.Fprintf(w, "\tmicro\t%d\t%s\n", point.Cutoff, scoreCells(point.Micro))
			heading = ""
		}
	}
}

func (s *Set) writeComparisons(w io.Writer) {
	if len(s.Comparisons) == 0 {
		return
	}
	fmt.Fprintf(w, "\n%s against\taverage\tlead in F\t95%% interval\tverdict\n", cli.Printable(s.Runs[0].Label))
	cells := func(d cutoff.Difference) string {
		return fmt.Sprintf("%s\t%s to %s\t%s", Signed(d.F), Signed(d.Low), Signed(d.High), Verdict(d))
	}
	for i, c := range s.Comparisons {
		fmt.Fprintf(w, "%s\tmacro\t%s\n", cli.Printable(s.Runs[i+1].Label), cells(c.Macro))
		fmt.Fprintf(w, "\tmicro\t%s\n", cells(c.Micro))
	}
	fmt.Fprintln(w, VerdictRule)
}

// Measure is a named figure of a ranking.
type Measure struct {
	Name  string
	Value float64
}

// Measures lists a ranking's figures in the order of a table's columns.
func Measures(score cutoff.RankScore) []Measure {
	measures := []Measure{{"MAP", score.AP}, {"R-prec", score.RPrecision}}
	depths := slices.Sorted(maps.Keys(score.PrecisionAt))
	for _, k := range depths {
		measures = append(measures, Measure{fmt.Sprint("P@", k), score.PrecisionAt[k]})
	}
	for _, k := range depths {
		measures = append(measures, Measure{fmt.Sprint("nDCG@", k), score.NDCGAt[k]})
	}
	return append(measures, Measure{"nDCG", score.NDCG})
}

// RankingRule says which call of trec_eval gives the figures of the rankings.
func (s *Set) RankingRule() string {
	first := s.Runs[0]
	return fmt.Sprintf("As trec_eval -c -l %d gives them, over every judged entity (%d).",
		first.Settings.Positive, len(first.Ranking.Entities))
}

func (s *Set) writeRankings(w io.Writer) {
	writeMeasureNames(w, "ranking", s.Runs[0].Ranking.RankScore)
	for _, run := range s.Runs {
		writeMeasures(w, run.Label, run.Ranking.RankScore)
	}
	fmt.Fprintln(w, s.RankingRule())
}

func writeMeasureNames(w io.Writer, title string, score cutoff.RankScore) {
	fmt.Fprintf(w, "\n%s", cli.Printable(title))
	for _, measure := range Measures(score) {
		fmt.Fprintf(w, "\t%s", measure.Name)
	}
	fmt.Fprintln(w)
}

// writeMeasures gives four decimals, as trec_eval does.
func writeMeasures(w io.Writer, name string, score cutoff.RankScore) {
	fmt.Fprint(w, cli.Printable(name))
	for _, measure := range Measures(score) {
		fmt.Fprintf(w, "\t%.4f", measure.Value)
	}
	fmt.Fprintln(w)
}

func (s *Set) writeEntities(w io.Writer) {
	for i, run := range s.Runs {
		fmt.Fprintf(w, "\n%s at cutoff %d\tTP\tFP\tFN\tF\tP\tR\tSU\n", cli.Printable(run.Label), run.Macro.Cutoff)
		for _, e := range run.Entities {
			fmt.Fprintf(w, "%s\t%d\t%d\t%d\t%s\n", cli.Printable(e.ID), e.TP, e.FP, e.FN, scoreCells(e.Score))
		}
		if i > 0 && i <= len(s.Comparisons) {
			fmt.Fprintln(w, cli.Wrap(fmt.Sprintf("For other entities than these, the paired t-test of F against %s gives a p of %s. "+
				"It decides no verdict.",
				s.Runs[0].Label, PValue(s.Comparisons[i-1].TTest))))
		}
		writeMeasureNames(w, run.Label+" as rankings", run.Ranking.RankScore)
		for _, e := range run.Ranking.Entities {
			writeMeasures(w, e.ID, e)
		}
	}
}

func scoreCells(s cutoff.Score) string {
	return fmt.Sprintf("%.3f\t%.3f\t%.3f\t%.3f", s.F, s.P, s.R, s.SU)
}

// Covered says how many entities were evaluated, and why others were not.
func (r *Run) Covered() string {
	c, noun := r.Coverage.Entities, "entities"
	if c.Evaluated == 1 {
		noun = "entity"
	}
	var reasons []string
	add := func(n int, reason string) {
		if n > 0 {
			reasons = append(reasons, fmt.Sprintf("%d %s", n, reason))
		}
	}
	add(c.FewPositives, "with too few positives")
	add(c.NotSelected, "not selected")
	add(c.NoJudgments, "without judgments that count")
	text := fmt.Sprintf("%d %s evaluated, %d left out", c.Evaluated, noun, c.LeftOut)
	if len(reasons) > 0 {
		text += " (" + strings.Join(reasons, ", ") + ")"
	}
	return text
}
