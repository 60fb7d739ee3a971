package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/citestream/citestream/bench/internal/recipe"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/stream"
	"github.com/citestream/citestream/trec"
)

// worstGarbage judges one document garbage at a time: each passing mention of an entity, and then a page of links to its
// stories. It returns the greatest share of one entity's headlined stories that thereby lose their identity.
func (s *listedSet) worstGarbage(model *filter.Model) (worst float64, err error) {
	const doubtful, passingMentions = 500, 2
	for _, entity := range s.Watch.Entities() {
		var headlined, junk []filter.Observation
		var headlines []string
		for _, o := range s.Observations {
			switch {
			case o.Entity != entity.ID:
			case s.listed[pair{o.StreamID, o.Entity}] && model.Score(s.Watch, &o).Identity > doubtful:
				headlined, headlines = append(headlined, o), append(headlines, o.Title)
			case !s.listed[pair{o.StreamID, o.Entity}] && len(o.Facts.Mentions) <= passingMentions:
				junk = append(junk, o)
			}
		}
		for _, c := range s.Watch.Extract(&stream.Document{Title: recipe.NameOf(entity) + " news", Text: strings.Join(headlines, "\n")}) {
			if c.Entity == entity.ID {
				junk = append(junk, filter.Observation{Candidate: c})
			}
		}
		for i := range junk {
			corrected, err := model.Corrected(s.Watch, []filter.Judged{{Observation: &junk[i], Level: trec.Garbage}})
			if err != nil {
				return 0, err
			}
			lost := slices.DeleteFunc(corrected.ScoreAll(s.Watch, headlined), func(s filter.Score) bool { return s.Identity > doubtful })
			worst = max(worst, float64(len(lost))/float64(max(len(headlined), 1)))
		}
	}
	return worst, nil
}

// worstMistakes returns the true judgments of a model's ten most confident false positives in a period, and of its ten
// least confident positives.
func (b *benchmark) worstMistakes(model *filter.Model, p period) (falsePositives, misses []trec.Judgment) {
	const count = 10
	levels := map[pair]trec.Level{}
	for _, j := range b.judgments {
		levels[pair{j.StreamID, j.Entity}] = j.Level
	}
	scores := model.ScoreAll(b.watch, slices.DeleteFunc(slices.Clone(b.observations), func(o filter.Observation) bool { return !p.holds(o.Time) }))
	slices.SortStableFunc(scores, func(a, b filter.Score) int { return b.Confidence - a.Confidence })
	for _, score := range scores {
		level, listed := levels[pair{score.StreamID, score.Entity}]
		if !listed {
			level = trec.Garbage
		}
		if j := (trec.Judgment{StreamID: score.StreamID, Entity: score.Entity, Level: level}); level >= score.Scenario.Level() {
			misses = append(misses, j)
		} else {
			falsePositives = append(falsePositives, j)
		}
	}
	return falsePositives[:count], misses[len(misses)-count:]
}

// refinedF holds a model's test F at its own cutoff: as it is, and refined with its worst false positives, its worst
// misses, or both.
type refinedF struct {
	model string
	f     [4]float64
}

// refineOnMistakes takes the mistakes from the last quarter of the training period, which the trained models have not seen.
func (b *benchmark) refineOnMistakes(ctx context.Context) ([]refinedF, error) {
	last := b.forwardPeriods()[1]
	bases, err := trained(filter.TrainOptions{})(ctx, b, last.start)
	if err != nil {
		return nil, err
	}
	relevant, err := filter.Builtin(filter.CentralRelevant)
	if err != nil {
		return nil, err
	}
	var all []refinedF
	for _, base := range append(bases, relevant) {
		scenario := base.Info().Scenario
		result := refinedF{model: "trained, " + string(scenario)}
		if base == relevant {
			result.model = "built-in, " + string(scenario)
		}
		falsePositives, misses := b.worstMistakes(base, last)
		for i, judgments := range [][]trec.Judgment{nil, falsePositives, misses, slices.Concat(falsePositives, misses)} {
			models, err := filter.Train(ctx, b.watch, b.observations, judgments, filter.TrainOptions{Base: base}, scenario)
			if err != nil {
				return nil, err
			}
			r, err := b.run(ctx, fixed(models...), b.testPeriod())
			if err != nil {
				return nil, err
			}
			figures, err := b.figures(r, scenario)
			if err != nil {
				return nil, err
			}
			result.f[i] = figures.recommendedF
		}
		all = append(all, result)
	}
	return all, nil
}

type mistakesCommand struct{ dataFlag }

func (c *mistakesCommand) Run(ctx context.Context) error {
	b, err := reuters.load(ctx, c.Data)
	if err != nil {
		return err
	}
	all, err := b.refineOnMistakes(ctx)
	if err != nil {
		return err
	}
	heading("Base", "Its F", "After ten false positives", "After ten misses", "After both")
	for _, result := range all {
		cells := []string{result.model}
		for _, f := range result.f {
			cells = append(cells, fmt.Sprintf("%.3f", f))
		}
		row(cells...)
	}
	return nil
}
