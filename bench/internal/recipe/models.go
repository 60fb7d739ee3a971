package recipe

import (
	"context"
	"slices"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/identity"
	"github.com/citestream/citestream/trec"
)

// settings are the training options of one built-in model. They were chosen on Reuters' training
// period.
type settings struct {
	without  []features.Family
	c, gamma float64
	// curve recalibrates the scores, since real news differs from the training set more than that
	// set's folds differ from each other.
	curve  []filter.Knot
	cutoff int
}

// The profile features are left out because identity already uses them. The 364 training articles
// are too few for the rivals family to generalise in Central+Relevant, or the words family in
// Central.
var builtinSettings = map[filter.Scenario]settings{
	filter.CentralRelevant: {
		without: []features.Family{features.Related, features.Similarity, features.RivalNames, features.Event}, c: 0.1, gamma: 0.01,
		curve: []filter.Knot{{From: 0, To: -0.35}, {From: 1, To: 0.7}}, cutoff: 420,
	},
	filter.Central: {
		without: []features.Family{features.Related, features.Similarity, features.Words, features.Event}, c: 0.3, gamma: 0.003,
		// Even a story that leads with a name is central only two times in three, so the curve
		// flattens at the top.
		curve: []filter.Knot{
			{From: -3, To: -3.2}, {From: -1, To: -2}, {From: -0.5, To: -1.3}, {From: 0.4, To: 0}, {From: 2, To: 0.5},
			{From: 5, To: 1.1}, {From: 8, To: 2.3},
		},
		cutoff: centralCutoff,
	},
}

// Options choose what Train makes. The zero value gives the built-in models.
type Options struct {
	// HeldOut are names of the namesakes set to train without.
	HeldOut []string
	Learner filter.Learner
}

// Train fits a scenario's model on top of an identity model. For Central, the model of a name's prominence is only the
// fallback.
func (d *Data) Train(ctx context.Context, scenario filter.Scenario, known *identity.Model, opts Options) (*filter.Model, error) {
	prominence, err := d.trainProminence(ctx, scenario, known, opts)
	if err != nil || scenario != filter.Central {
		return prominence, err
	}
	events, err := TrainVital(ctx, d.Vital, d.Vital.Observations, known, Preferences[0])
	if err != nil {
		return nil, err
	}
	return events.AsVital(prominence)
}

func (d *Data) trainProminence(ctx context.Context, scenario filter.Scenario, known *identity.Model, opts Options,
) (*filter.Model, error) {
	rows := d.salienceRows(scenario, opts.HeldOut)
	chosen := builtinSettings[scenario]
	options := filter.TrainOptions{
		Portable: true, Learner: opts.Learner, Without: chosen.without, Identity: known,
		C: []float64{chosen.c}, Gamma: []float64{chosen.gamma},
		// The web pages are for research only, and some are about private people.
		Wordless: func(o *filter.Observation) bool { return !d.isNews(o) },
	}
	models, err := filter.Train(ctx, filter.NewWatchlist(rows.entities), rows.observations, rows.judgments, options, scenario)
	if err != nil {
		return nil, err
	}
	return models[0].Recalibrated(chosen.curve, chosen.cutoff)
}

// isNews reports whether an observation is one that the crowd graded.
func (d *Data) isNews(o *filter.Observation) bool {
	_, graded := d.News.Level(o)
	return graded
}

type salienceRows struct {
	entities     []entities.Entity
	observations []filter.Observation
	judgments    []trec.Judgment
}

// salienceRows joins the graded news with real garbage: the wrong people's pages
// and the wrong names in the news. The right people's pages count as relevant,
// but nobody has said whether they are central.
func (d *Data) salienceRows(scenario filter.Scenario, heldOut []string) salienceRows {
	var rows salienceRows
	added := map[string]bool{}
	for _, set := range []*Set{d.News, d.Doubtful, d.Namesakes} {
		for i := range set.Observations {
			o := &set.Observations[i]
			level, judged := set.Level(o)
			entity, _ := set.Watch.Entity(o.Entity)
			switch {
			case !judged, set == d.Doubtful && (level != trec.Garbage || d.isNews(o)):
				continue
			case set == d.Namesakes && (slices.Contains(heldOut, NameOf(entity)) || level != trec.Garbage && scenario == filter.Central):
				continue
			case set == d.News:
				level = max(level, trec.Neutral) // Even the crowd's lowest grade means the right entity.
			}
			rows.observations = append(rows.observations, *o)
			rows.judgments = append(rows.judgments, trec.Judgment{StreamID: o.StreamID, Entity: o.Entity, Level: level})
			if !added[entity.ID] {
				rows.entities, added[entity.ID] = append(rows.entities, entity), true
			}
		}
	}
	return rows
}
