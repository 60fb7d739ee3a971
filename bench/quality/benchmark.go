package main

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/citestream/citestream/bench/internal/recipe"
	"github.com/citestream/citestream/cutoff"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/trec"
)

// protocol is how a public set is split and measured.
type protocol struct {
	name, folder, documents, entities string
	testStart                         time.Time
	// complete means that every pair was judged, so that an unlisted one is a negative.
	complete bool
	// micro selects the micro average, which suits a set in which most entities occur once.
	micro bool
}

var (
	reuters  = protocol{"Reuters", "reuters", "documents.jsonl.gz", "entities.jsonl", time.Date(1987, 4, 8, 0, 0, 0, 0, time.UTC), true, false}
	wikinews = protocol{"Wikinews", "wikinews", "documents.jsonl", "entities.jsonl.gz",
		time.Date(2010, 5, 11, 0, 0, 0, 0, time.UTC), false, true}
)

// benchmark is a set that has been read.
type benchmark struct {
	protocol
	watch        *filter.Watchlist
	observations []filter.Observation
	judgments    []trec.Judgment
}

func (p protocol) load(ctx context.Context, data string) (*benchmark, error) {
	set, err := recipe.Load(ctx, filepath.Join(data, p.folder), p.entities, p.documents)
	if err != nil {
		return nil, err
	}
	return &benchmark{p, set.Watch, set.Observations, set.Judgments}, nil
}

// period is a stretch of time that includes its start and excludes its end.
type period struct{ start, end time.Time }

func (p period) holds(at time.Time) bool { return !at.Before(p.start) && at.Before(p.end) }

func (b *benchmark) testPeriod() period {
	return period{b.testStart, b.observations[len(b.observations)-1].Time.AddDate(1, 0, 0)}
}

// forwardPeriods are the last two quarters of the training period's candidates.
// Every choice of a default was made on these.
func (b *benchmark) forwardPeriods() []period {
	count := slices.IndexFunc(b.observations, func(o filter.Observation) bool { return !o.Time.Before(b.testStart) })
	half, threeQuarters := b.observations[count/2].Time, b.observations[count*3/4].Time
	return []period{{half, threeQuarters}, {threeQuarters, b.testStart}}
}

// run is a system's rows for both scenarios, over periods that follow each other.
type run struct {
	period
	rows   map[filter.Scenario][]trec.Row
	models map[filter.Scenario]filter.Info // of the last period
}

// system trains a model for each scenario on the data before until.
type system func(ctx context.Context, b *benchmark, until time.Time) ([]*filter.Model, error)

func trained(opts filter.TrainOptions) system {
	return func(ctx context.Context, b *benchmark, until time.Time) ([]*filter.Model, error) {
		opts.Until = until
		return filter.Train(ctx, b.watch, b.observations, b.judgments, opts, filter.Scenarios()...)
	}
}

func fixed(models ...*filter.Model) system {
	return func(context.Context, *benchmark, time.Time) ([]*filter.Model, error) { return models, nil }
}

// builtin gives only the Central+Relevant model. These sets' Central is salience, which the other one does not measure.
func builtin(context.Context, *benchmark, time.Time) ([]*filter.Model, error) {
	model, err := filter.Builtin(filter.CentralRelevant)
	return []*filter.Model{model}, err
}

func (b *benchmark) run(ctx context.Context, sys system, periods ...period) (*run, error) {
	r := &run{period{periods[0].start, periods[len(periods)-1].end}, map[filter.Scenario][]trec.Row{}, map[filter.Scenario]filter.Info{}}
	for _, p := range periods {
		models, err := sys(ctx, b, p.start)
		if err != nil {
			return nil, err
		}
		observations := slices.DeleteFunc(slices.Clone(b.observations), func(o filter.Observation) bool { return !p.holds(o.Time) })
		for _, model := range models {
			r.models[model.Info().Scenario] = model.Info()
			for _, score := range model.ScoreAll(b.watch, observations) {
				r.rows[score.Scenario] = append(r.rows[score.Scenario], score.Row())
			}
		}
	}
	return r, nil
}

// evaluate sweeps a run by the set's protocol, over only those entities if any are given.
func (b *benchmark) evaluate(r *run, scenario filter.Scenario, only ...string) (*cutoff.Result, error) {
	settings := cutoff.Defaults()
	settings.Positive, settings.UnjudgedAreNegative, settings.Only = scenario.Level(), b.complete, only
	if b.micro {
		settings.RequirePositives = 0
	}
	judgments := slices.DeleteFunc(slices.Clone(b.judgments), func(j trec.Judgment) bool {
		at, _ := trec.StreamTime(j.StreamID)
		return !r.holds(at)
	})
	return cutoff.Evaluate(r.rows[scenario], judgments, settings)
}

// average picks the macro or the micro figure, as the protocol says.
func average[T any](p protocol, macro, micro T) T {
	if p.micro {
		return micro
	}
	return macro
}
