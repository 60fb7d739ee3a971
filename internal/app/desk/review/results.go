package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/desk"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/trec"
)

// Results hold a run's evaluation and the judgments that it was evaluated with. The
// editor's verdicts and retrainings do not change them.
type Results struct {
	Inputs job.Inputs
	// Run is the id that the links in the run's report have.
	Run string
	// Earlier counts the verdicts from runs over other data, which are set aside.
	Earlier int

	// levels and scenarios are nil for a review file of version 1.
	levels    map[[2]string]trec.Level
	scenarios map[filter.Scenario]evaluated
}

// evaluated holds a scenario's evaluation, or the reason why it has none.
type evaluated struct {
	result *cutoff.Result
	err    error
}

func (r *Results) take(part job.ReviewPart) error {
	if part.Truth == nil {
		return nil
	}
	r.Run, r.scenarios = part.Truth.ID(), map[filter.Scenario]evaluated{}
	for _, run := range part.Truth.Runs {
		result, err := cutoff.Evaluate(run.Rows, part.Truth.Judgments, run.Settings)
		r.scenarios[run.Scenario] = evaluated{result, err}
	}
	anyUp := slices.ContainsFunc(part.Truth.Runs, func(run job.ReviewedRun) bool { return run.Settings.AnyUp })
	r.levels = job.Levels(part.Truth.Judgments, anyUp)
	return nil
}

// Evaluated reports whether the review file has the run's judgments. Results may be nil.
func (r *Results) Evaluated() bool { return r != nil && r.scenarios != nil }

// Level returns the level that the run's judgments give a pair. Results may be nil.
func (r *Results) Level(streamID, entity string) (level trec.Level, judged bool) {
	if r == nil {
		return 0, false
	}
	level, judged = r.levels[[2]string{streamID, entity}]
	return level, judged
}

// Of returns a scenario's evaluation, or a Refusal that says why there is none.
func (r *Results) Of(scenario filter.Scenario) (*cutoff.Result, error) {
	if !r.Evaluated() {
		return nil, desk.Refusef("this run was made before its judgments and text were kept: repeat pipeline run to browse its errors")
	}
	if err := r.scenarios[scenario].err; err != nil {
		return nil, desk.Refusef("%s is not evaluated: %s", scenario, cli.Advise(err))
	}
	return r.scenarios[scenario].result, nil
}

// Knows reports whether the run's judgments have an entity.
func (r *Results) Knows(entity string) bool {
	for pair := range r.levels {
		if pair[1] == entity {
			return true
		}
	}
	return false
}

// Mistake is a false positive or a miss.
type Mistake struct {
	cutoff.Pair
	Entity string
}

// Mistakes lists the false positives, or else the misses, of some entities at
// a cutoff. The most confident mistakes come first, and misses without a row last.
func Mistakes(list []cutoff.Entity, at int, misses bool) (mistakes []Mistake) {
	for _, entity := range list {
		for _, pair := range entity.Pairs {
			if accepted := pair.InRun && pair.Confidence > at; pair.Positive == misses && accepted != misses {
				mistakes = append(mistakes, Mistake{pair, entity.ID})
			}
		}
	}
	place := func(m Mistake) int {
		switch {
		case !m.InRun:
			return trec.MaxConfidence + 1
		case misses:
			return m.Confidence
		}
		return -m.Confidence
	}
	slices.SortStableFunc(mistakes, func(a, b Mistake) int { return cmp.Or(place(a)-place(b), strings.Compare(a.StreamID, b.StreamID)) })
	return mistakes
}
