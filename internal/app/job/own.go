package job

import (
	"context"
	"slices"
	"time"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/ownfeatures"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// FeatureFlags name files with features of the user's own.
type FeatureFlags struct {
	Features []string `sep:"none" placeholder:"FILE" help:"Features of your own: CSV with stream_id, entity and a column for each, or another system's run. May repeat."`
}

// ownJoin adds the user's own features to those candidates for which needed returns true.
type ownJoin struct {
	*ownfeatures.Table
	needed func(entity string, at time.Time) bool
}

// join adds the features to the observations. It does nothing if j is nil.
func (j *ownJoin) join(observations []filter.Observation) error {
	if j == nil {
		return nil
	}
	for i := range observations {
		if o := &observations[i]; j.needed(o.Entity, o.Time) {
			if err := j.Join(o); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *FeatureFlags) read(ctx context.Context, in *InputFlags, watch *filter.Watchlist, only []string) (*ownfeatures.Table, error) {
	if slices.Contains(f.Features, input.Stdin) && slices.Contains(in.Paths(), input.Stdin) {
		return nil, cli.Usagef("only one input can be standard input")
	}
	table, err := ownfeatures.Read(f.Features, watch.IDs(), only, in.Handler(ctx))
	if err == nil {
		table.Strict = in.Strict
	}
	return table, err
}

// ForTraining reads the user's own features, and sets up files to add them to the candidates of the training period. If
// test is set, the test period's candidates get them too.
func (f *FeatureFlags) ForTraining(ctx context.Context, files *Files, in *InputFlags, t *Training, test bool) error {
	base := t.Options.Base
	if len(f.Features) == 0 {
		if base != nil {
			return base.SelfContained()
		}
		return nil
	}
	table, err := f.read(ctx, in, t.Watch, nil)
	if err != nil {
		return err
	}
	var names []string
	if !slices.Contains(t.Options.Without, features.Own) {
		names = table.Names()
	}
	if base != nil {
		names = append(names, base.Info().OwnFeatures...)
	}
	slices.Sort(names)
	files.own = &ownJoin{table, func(entity string, at time.Time) bool { return test || !t.InTest(entity, at) }}
	return table.Use(slices.Compact(names))
}

// ForScoring reads the user's own features that the model needs, and sets up files to add them to the candidates that
// will be scored.
func (f *FeatureFlags) ForScoring(ctx context.Context, files *Files, in *InputFlags, s Scoring) error {
	names := s.Model.Info().OwnFeatures
	switch {
	case len(f.Features) == 0:
		return s.Model.SelfContained()
	case len(names) == 0:
		return cli.Usagef("the model was trained without features of your own: leave out --features, or give them to trainer fit first")
	}
	table, err := f.read(ctx, in, s.Watch, names)
	if err != nil {
		return err
	}
	files.own = &ownJoin{table, func(entity string, at time.Time) bool {
		return !s.tooEarly(filter.Observation{Candidate: filter.Candidate{Entity: entity, Time: at}})
	}}
	return nil
}

// MissingFeatures says how many values of the user's own features were missing, or is empty.
func (f Files) MissingFeatures() string {
	if f.own == nil {
		return ""
	}
	return f.own.Note()
}

// NotOverKafka returns an error if --features was given or the model needs such features, because candidates from Kafka
// do not have them. The model may be nil.
func (f *FeatureFlags) NotOverKafka(model *filter.Model) error {
	switch {
	case len(f.Features) > 0:
		return cli.Usagef("--features does not work with --brokers")
	case model != nil:
		return model.SelfContained()
	}
	return nil
}
