package filter

import (
	"context"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/trec"
)

// FeatureTable gives observations' features by name, for other learners. It is safe for concurrent use.
type FeatureTable struct {
	watch *Watchlist
	set   *features.Set
	// heldOut holds the cross-fitted vectors of the training pairs, each computed without the pair's own
	// judgment.
	heldOut map[pairKey]*features.Vector
}

// NewFeatureTable learns word weights and other feature statistics from the training period, as [Train] does,
// and reads no later judgment. It uses only the Until and AnyUp options. Without judgments, it takes the
// built-in models' word weights and leaves out the citation features.
func NewFeatureTable(ctx context.Context, w *Watchlist, observations []Observation, judgments []trec.Judgment, opts TrainOptions,
) (*FeatureTable, error) {
	if len(judgments) == 0 {
		model, err := Builtin(Central)
		if err != nil {
			return nil, err
		}
		return &FeatureTable{watch: w, set: model.Fallback.Features}, nil
	}
	rows, err := w.trainingRows(observations, judgments, TrainOptions{Until: opts.Until, AnyUp: opts.AnyUp})
	if err != nil {
		return nil, err
	}
	set, vectors, err := features.Learn(ctx, rows.examples, features.Options{Families: features.Families()})
	if err != nil {
		return nil, err
	}
	table := &FeatureTable{w, set, make(map[pairKey]*features.Vector, len(vectors))}
	for i, o := range rows.observations {
		table.heldOut[pairKey{o.StreamID, o.Entity}] = &vectors[i]
	}
	return table, nil
}

// Names returns the name of each column of a row.
func (t *FeatureTable) Names() []string { return t.set.RowNames() }

// Rows returns each observation's feature values, using all cores. No row's values depend on its own
// judgment.
func (t *FeatureTable) Rows(observations []Observation) [][]float64 {
	return inParallel(observations, func(o *Observation) []float64 {
		return t.set.Row(t.watch.pair(o), t.heldOut[pairKey{o.StreamID, o.Entity}])
	})
}
