package recipe

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/identity"
	"github.com/citestream/citestream/internal/logistic"
	"github.com/citestream/citestream/internal/observe"
	"github.com/citestream/citestream/trec"
)

// centralCutoff is about half of the Central model's F on the pool, where F peaks for calibrated scores.
const centralCutoff = 300

// The settings of the Central model were chosen on the pool, by cross-validation by entity.
var (
	vitalFeatures = []string{
		"event_odds", "rumour", "opinion", "passing", "resemblance", "background", "in_title", "subject", "title_rivals", "identity",
	}
	vitalCost, vitalGamma = 0.3, 0.02
)

// TrainVital fits the model of lasting developments to some of the pool's observations.
func TrainVital(ctx context.Context, pool *Labelled, observations []filter.Observation, known *identity.Model, learner filter.Learner,
) (*filter.Model, error) {
	options := filter.TrainOptions{
		Portable: true, Learner: learner, Identity: known, C: []float64{vitalCost}, Gamma: []float64{vitalGamma},
		Without: []features.Family{features.Words, features.DocumentFamily},
		Omit:    slices.DeleteFunc(features.RowNames(), func(name string) bool { return slices.Contains(vitalFeatures, name) }),
	}
	models, err := filter.Train(ctx, pool.Watch, observations, pool.Judgments, options, filter.Central)
	if err != nil {
		return nil, err
	}
	// A portable model takes the classes as equally likely. Here their real shares are known.
	training := models[0].Info().Training
	prior := math.Log(float64(training.Positives) / float64(training.Rows-training.Positives))
	return models[0].Recalibrated([]filter.Knot{{From: 0, To: prior}, {From: 1, To: 1 + prior}}, centralCutoff)
}

// FitLinks fits the regression that says whether two stories report one event. Its rows pair each lasting development
// with each earlier story of its entity. They come again with the times shuffled, because many archives have only the time
// at which a page was fetched.
func FitLinks(pool *Labelled) ([]float64, error) {
	const ridge, shuffledWeight = 0.05, 2
	type story struct {
		Label
		gist  observe.Gist
		hours float64
	}
	stories := map[string][]story{}
	for i := range pool.Observations {
		o := &pool.Observations[i]
		label, _ := pool.Label(o)
		stories[o.Entity] = append(stories[o.Entity], story{label, observe.GistOf(&o.Facts), float64(o.Time.Unix()) / 3600})
	}
	var rows []logistic.DenseRow
	add := func(list []story, weight float64) {
		for i, later := range list {
			for k := 0; k < i && later.Level == trec.Central; k++ {
				inputs := observe.LinkInputs(&later.gist, &list[k].gist, math.Abs(later.hours-list[k].hours))
				rows = append(rows, logistic.DenseRow{Values: inputs[:], Positive: list[k].Event == later.Event, Weight: weight / math.Sqrt(float64(i))})
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, entity := range pool.Watch.IDs() {
		const shuffledHours = 120 * 24
		list := stories[entity]
		add(list, 1)
		random.Shuffle(len(list), func(i, k int) { list[i], list[k] = list[k], list[i] })
		for i := range list {
			list[i].hours = shuffledHours * random.Float64()
		}
		add(list, shuffledWeight)
	}
	return logistic.Dense(rows, ridge)
}
