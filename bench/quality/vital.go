package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/citestream/citestream/bench/internal/recipe"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/identity"
	"github.com/citestream/citestream/trec"
)

// scoredLabel is a labelled pair with a model's score, which is the zero value if the pair has no row.
type scoredLabel struct {
	recipe.Label
	// stream is the index of the pair's set.
	stream int
	score  filter.Score
}

func (s scoredLabel) isVital() bool       { return s.Level == trec.Central }
func (s scoredLabel) isRecommended() bool { return s.score.Recommended }

// vitalBench holds the pool, and the four labelled streams.
type vitalBench struct {
	pool    *recipe.Labelled
	streams []*recipe.Labelled
}

func loadVitalBench(ctx context.Context, folder string) (b vitalBench, err error) {
	if b.pool, err = recipe.LoadPool(ctx, folder); err != nil {
		return b, err
	}
	b.streams, err = recipe.LoadStreams(ctx, folder)
	return b, err
}

// crossValidate scores each entity of the tested sets with a model that has learned from the given set, but for that
// entity and a fifth of the other tested ones.
func crossValidate(ctx context.Context, learned, tested *recipe.Labelled, preference recipe.Preference) ([]filter.Score, error) {
	const folds = 5
	var scores []filter.Score
	ids := tested.Watch.IDs()
	for fold := range folds {
		isHeldOut := func(o filter.Observation) bool { return slices.Index(ids, o.Entity)%folds == fold }
		train := slices.DeleteFunc(slices.Clone(learned.Observations), isHeldOut)
		test := slices.DeleteFunc(slices.Clone(tested.Observations), func(o filter.Observation) bool { return !isHeldOut(o) })
		model, err := recipe.TrainVital(ctx, learned, train, identity.Builtin(), preference)
		if err != nil {
			return nil, err
		}
		scores = append(scores, model.ScoreAll(tested.Watch, test)...)
	}
	return scores, nil
}

// withScores returns a row for each label of the sets.
func withScores(scores []filter.Score, sets ...*recipe.Labelled) (rows []scoredLabel) {
	byPair := map[pair]filter.Score{}
	for _, score := range scores {
		byPair[pair{score.StreamID, score.Entity}] = score
	}
	for i, set := range sets {
		for _, label := range set.Labels {
			rows = append(rows, scoredLabel{label, i, byPair[pair{label.StreamID, label.Entity}]})
		}
	}
	return rows
}

// score gives the streams' rows by the built-in model's recipe, cross-validated by entity.
func (b vitalBench) score(ctx context.Context, preference recipe.Preference) ([]scoredLabel, error) {
	scores, err := crossValidate(ctx, recipe.Join(append(slices.Clone(b.streams), b.pool)...), recipe.Join(b.streams...), preference)
	return withScores(scores, b.streams...), err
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

const identityMeasure = "Level 1 and 2 pairs with identity above 500"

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
		{set, identityMeasure, shareOf(rows,
			func(row scoredLabel) bool { return row.Level >= trec.Relevant },
			func(row scoredLabel) bool { return row.score.Identity > 500 })},
	}
}

// measure returns the figures of all streams together, and then those of each.
func (b vitalBench) measure(ctx context.Context) ([][]measure, error) {
	rows, err := b.score(ctx, recipe.Preferences[0])
	if err != nil {
		return nil, err
	}
	columns := [][]measure{measureVital("all", rows)}
	for i, name := range recipe.Streams {
		own := slices.DeleteFunc(slices.Clone(rows), func(row scoredLabel) bool { return row.stream != i })
		columns = append(columns, measureVital(name, own))
	}
	return columns, nil
}

type vitalCommand struct{ dataFlag }

func (c *vitalCommand) Run(ctx context.Context) error {
	b, err := loadVitalBench(ctx, c.Data)
	if err != nil {
		return err
	}
	columns, err := b.measure(ctx)
	if err != nil {
		return err
	}
	heading(append([]string{"Measure", "All"}, recipe.Streams...)...)
	for i, m := range columns[0] {
		cells := []string{m.name}
		for _, column := range columns {
			cells = append(cells, fmt.Sprintf("%.3f", column[i].value))
		}
		row(cells...)
	}
	return nil
}
