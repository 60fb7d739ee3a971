package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/citestream/citestream/bench/internal/recipe"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/trec"
)

var vitalStreams = []string{"web", "rss", "wire", "bbc"}

// scoredLabel is a labelled pair with a model's score, which is the zero value if the pair has no row.
type scoredLabel struct {
	recipe.Label
	stream string
	score  filter.Score
}

func (s scoredLabel) isVital() bool       { return s.Level == trec.Central }
func (s scoredLabel) isRecommended() bool { return s.score.Recommended }

// vitalBench holds the four labelled streams.
type vitalBench map[string]*recipe.Labelled

func loadVitalBench(ctx context.Context, folder string) (vitalBench, error) {
	b := vitalBench{}
	for _, name := range vitalStreams {
		set, err := recipe.LoadStream(ctx, folder, name)
		if err != nil {
			return nil, err
		}
		b[name] = set
	}
	return b, nil
}

func (b vitalBench) score(model *filter.Model) (rows []scoredLabel) {
	for _, name := range vitalStreams {
		scores := map[pair]filter.Score{}
		for _, score := range model.ScoreAll(b[name].Watch, b[name].Observations) {
			scores[pair{score.StreamID, score.Entity}] = score
		}
		for _, label := range b[name].Labels {
			rows = append(rows, scoredLabel{label, name, scores[pair{label.StreamID, label.Entity}]})
		}
	}
	return rows
}

// ranked sorts rows by confidence. Of rows that tie, the vital ones come last.
func ranked(rows []scoredLabel) []scoredLabel {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b scoredLabel) int {
		return cmp.Or(b.score.Confidence-a.score.Confidence, int(a.Level-b.Level))
	})
}

func averagePrecision(rows []scoredLabel) float64 {
	var hits, sum float64
	for rank, row := range ranked(rows) {
		if row.isVital() {
			hits++
			sum += hits / float64(rank+1)
		}
	}
	return sum / hits
}

// shareOf returns the share of the rows that pass among for which holds is true.
func shareOf(rows []scoredLabel, among, holds func(scoredLabel) bool) float64 {
	var all, some float64
	for _, row := range rows {
		if among(row) {
			all++
			if holds(row) {
				some++
			}
		}
	}
	return some / all
}

// eventsFound returns the share of the labelled events of which a story is recommended.
func eventsFound(rows []scoredLabel) float64 {
	all, found := map[[2]string]bool{}, map[[2]string]bool{}
	for _, row := range rows {
		if event := [2]string{row.Entity, row.Event}; row.isVital() {
			if all[event] = true; row.score.Recommended {
				found[event] = true
			}
		}
	}
	return float64(len(found)) / float64(len(all))
}

// bCubed compares the scores' events with the labelled ones, over the vital rows (Bagga and Baldwin, 1998). A pair without
// a row is an event by itself.
func bCubed(rows []scoredLabel) (f, precision float64) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row scoredLabel) bool { return !row.isVital() })
	var recall float64
	for _, row := range rows {
		ours := func(other scoredLabel) bool {
			return other == row || other.Entity == row.Entity && other.score.Event == row.score.Event && row.score.Event != ""
		}
		theirs := func(other scoredLabel) bool { return other.Entity == row.Entity && other.Event == row.Event }
		precision += shareOf(rows, ours, theirs) / float64(len(rows))
		recall += shareOf(rows, theirs, ours) / float64(len(rows))
	}
	return 2 * precision * recall / (precision + recall), precision
}

func measureVital(set string, rows []scoredLabel) []measure {
	const top = 50
	f, precision := bCubed(rows)
	return []measure{
		{set, "Average precision", averagePrecision(rows)},
		{set, "Vital among the top 50", shareOf(ranked(rows)[:top], func(scoredLabel) bool { return true }, scoredLabel.isVital)},
		{set, "Precision at the cutoff", shareOf(rows, scoredLabel.isRecommended, scoredLabel.isVital)},
		{set, "Events found at the cutoff", eventsFound(rows)},
		{set, "Recommended vital stories with the right kind", shareOf(rows,
			func(row scoredLabel) bool { return row.isRecommended() && row.isVital() },
			func(row scoredLabel) bool { return row.score.Kind == string(row.Kind) })},
		{set, "Events, B-cubed F", f},
		{set, "Events, B-cubed precision", precision},
		{set, "Level 1 and 2 pairs with identity above 500", shareOf(rows,
			func(row scoredLabel) bool { return row.Level >= trec.Relevant },
			func(row scoredLabel) bool { return row.score.Identity > 500 })},
	}
}

// measure returns the figures of all streams together, and then those of each.
func (b vitalBench) measure(model *filter.Model) [][]measure {
	rows := b.score(model)
	columns := [][]measure{measureVital("all", rows)}
	for _, name := range vitalStreams {
		own := slices.DeleteFunc(slices.Clone(rows), func(row scoredLabel) bool { return row.stream != name })
		columns = append(columns, measureVital(name, own))
	}
	return columns
}

type vitalCommand struct{ dataFlag }

func (c *vitalCommand) Run(ctx context.Context) error {
	b, err := loadVitalBench(ctx, c.Data)
	if err != nil {
		return err
	}
	model, err := filter.Builtin(filter.Central)
	if err != nil {
		return err
	}
	columns := b.measure(model)
	heading(append([]string{"Measure", "All"}, vitalStreams...)...)
	for i, m := range columns[0] {
		cells := []string{m.name}
		for _, column := range columns {
			cells = append(cells, fmt.Sprintf("%.3f", column[i].value))
		}
		row(cells...)
	}
	return nil
}
