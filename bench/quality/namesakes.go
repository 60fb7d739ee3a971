package main

import (
	"context"
	"slices"

	"github.com/citestream/citestream/bench/internal/recipe"
	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/trec"
)

const (
	// nameFolds is the number of groups of names, each of which is scored by models trained without it.
	nameFolds = 7
	// firstJudged is how many of each person's pages the editor judges.
	firstJudged = 6
)

// namesakeFigures are measured on judged pairs, by cross-validation by name.
type namesakeFigures struct {
	// wrong is the share of the recommendations that are about another person, and
	// found the share of the right person's pages that are recommended.
	wrong, found float64
	// f and meanPrecision are the F and the mean average precision of the identity score.
	f, meanPrecision float64
	// restBefore and restAfter are its F on each person's other pages, without and with the first ones' judgments.
	restBefore, restAfter float64
}

func measureNamesakes(ctx context.Context, data *recipe.Data, rows *recipe.IdentityRows, learner filter.Learner) (namesakeFigures, error) {
	set := data.Namesakes
	first, rest := splitJudgments(set.Judgments)
	var plain, refined []filter.Score
	for fold := range nameFolds {
		var heldOut []string
		for i := fold; i < len(rows.Names()); i += nameFolds {
			heldOut = append(heldOut, rows.Names()[i])
		}
		pages := slices.DeleteFunc(slices.Clone(set.Observations), func(o filter.Observation) bool {
			entity, _ := set.Watch.Entity(o.Entity)
			_, judged := set.Level(&o)
			return !judged || !slices.Contains(heldOut, recipe.NameOf(entity))
		})
		known, err := rows.Learn(heldOut...)
		if err != nil {
			return namesakeFigures{}, err
		}
		model, err := data.Train(ctx, filter.CentralRelevant, known, recipe.Options{HeldOut: heldOut, Learner: learner})
		if err != nil {
			return namesakeFigures{}, err
		}
		taught, err := filter.Train(ctx, set.Watch, pages, first, filter.TrainOptions{Base: model}, filter.CentralRelevant)
		if err != nil {
			return namesakeFigures{}, err
		}
		plain, refined = append(plain, model.ScoreAll(set.Watch, pages)...), append(refined, taught[0].ScoreAll(set.Watch, pages)...)
	}
	var figures namesakeFigures
	figures.wrong, figures.found = recommendedShares(plain, set.Judgments)
	figures.meanPrecision = meanAveragePrecision(plain, set.Judgments)
	for _, f := range []struct {
		figure    *float64
		scores    []filter.Score
		judgments []trec.Judgment
	}{{&figures.f, plain, set.Judgments}, {&figures.restBefore, plain, rest}, {&figures.restAfter, refined, rest}} {
		result, err := sweepIdentity(f.scores, f.judgments)
		if err != nil {
			return figures, err
		}
		*f.figure = result.Macro.F
	}
	return figures, nil
}

// splitJudgments separates each person's earliest pages from the rest. A person with no right page
// among the rest has no recall, and is left out of the rest.
func splitJudgments(judgments []trec.Judgment) (first, rest []trec.Judgment) {
	judgments = slices.Clone(judgments)
	slices.SortStableFunc(judgments, func(a, b trec.Judgment) int {
		timeA, _ := trec.StreamTime(a.StreamID)
		timeB, _ := trec.StreamTime(b.StreamID)
		return timeA.Compare(timeB)
	})
	seen := map[string]int{}
	for _, j := range judgments {
		seen[j.Entity]++
		if seen[j.Entity] <= firstJudged {
			first = append(first, j)
		} else {
			rest = append(rest, j)
		}
	}
	return first, rest
}

func sweepIdentity(scores []filter.Score, judgments []trec.Judgment) (*cutoff.Result, error) {
	rows := make([]trec.Row, len(scores))
	for i, score := range scores {
		rows[i] = score.Row()
		rows[i].Confidence = score.Identity
	}
	settings := cutoff.Defaults()
	settings.Positive, settings.Step, settings.RequirePositives = trec.Relevant, 10, 1
	return cutoff.Evaluate(rows, judgments, settings)
}

// pair is a document and an entity.
type pair struct{ streamID, entity string }

func rightPairs(judgments []trec.Judgment) map[pair]bool {
	right := map[pair]bool{}
	for _, j := range judgments {
		if j.Level > trec.Garbage {
			right[pair{j.StreamID, j.Entity}] = true
		}
	}
	return right
}

// countRecommended counts the recommendations that are among the pairs, and the others.
func countRecommended(scores []filter.Score, pairs map[pair]bool) (listed, others float64) {
	for _, score := range scores {
		switch {
		case !score.Recommended:
		case pairs[pair{score.StreamID, score.Entity}]:
			listed++
		default:
			others++
		}
	}
	return listed, others
}

func recommendedShares(scores []filter.Score, judgments []trec.Judgment) (wrong, found float64) {
	right := rightPairs(judgments)
	hits, misses := countRecommended(scores, right)
	return misses / (hits + misses), hits / float64(len(right))
}

// meanAveragePrecision ranks each person's pages by identity. Of pages that tie,
// the wrong ones come first, and a right page without a score is never found.
func meanAveragePrecision(scores []filter.Score, judgments []trec.Judgment) float64 {
	right, wanted := rightPairs(judgments), map[string]float64{}
	for p := range right {
		wanted[p.entity]++
	}
	rank := func(s filter.Score) int {
		if right[pair{s.StreamID, s.Entity}] {
			return 2 * s.Identity
		}
		return 2*s.Identity + 1
	}
	scores = slices.Clone(scores)
	slices.SortStableFunc(scores, func(a, b filter.Score) int { return rank(b) - rank(a) })
	seen, hits, sum := map[string]float64{}, map[string]float64{}, 0.0
	for _, score := range scores {
		seen[score.Entity]++
		if right[pair{score.StreamID, score.Entity}] {
			hits[score.Entity]++
			sum += hits[score.Entity] / seen[score.Entity] / wanted[score.Entity]
		}
	}
	return sum / float64(len(wanted))
}
