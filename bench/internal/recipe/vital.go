package recipe

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/identity"
	"github.com/citestream/citestream/internal/logistic"
	"github.com/citestream/citestream/internal/observe"
	"github.com/citestream/citestream/internal/vital"
	"github.com/citestream/citestream/psvm"
	"github.com/citestream/citestream/trec"
)

// centralCutoff is about half of the Central model's F, where F peaks for calibrated scores.
const centralCutoff = 300

// The settings of the Central model were chosen by cross-validation by entity.
var (
	vitalFeatures = []string{
		"event_odds", "rumour", "opinion", "passing", "read_odds", "read_rumour", "read_opinion", "read_passing",
		"resemblance", "last_day", "background", "rate", "subject", "title_rivals", "length", "identity",
	}
	vitalCost, vitalGamma = 0.5, 0.003
	// Above this, differences of identity say more about the length of a teaser than about the name.
	sureIdentity = 0.7
)

// The ranks that the Central model's preferences refer to. They divide the levels further.
const (
	otherRank = iota
	passingRank
	routineRank
	nearEventRank // rumour and opinion
	laterReportRank
	firstReportRank
)

// Preference is a way to draw preference pairs for the Central model. Without Orders, the model is a plain SVM.
type Preference struct {
	Name   string
	Orders []psvm.Order
}

func prefer(preferred, other int) psvm.Order { return psvm.Order{Preferred: preferred, Other: other} }

// Preferences are those that "quality preferences" compares. The first is the built-in model's.
var Preferences = []Preference{
	{"the paper's: relevant ≻ neutral ≻ garbage", []psvm.Order{
		prefer(nearEventRank, passingRank), prefer(routineRank, passingRank), prefer(passingRank, otherRank),
	}},
	{"rumour and opinion ≻ routine, first report ≻ later", []psvm.Order{
		prefer(nearEventRank, routineRank), prefer(firstReportRank, laterReportRank),
	}},
	{"rumour and opinion ≻ routine", []psvm.Order{prefer(nearEventRank, routineRank)}},
	{"first report ≻ later", []psvm.Order{prefer(firstReportRank, laterReportRank)}},
	{"none", nil},
}

// ranks returns a function that gives the rank of each of the set's observations.
func (l *Labelled) ranks() func(*filter.Observation) int {
	ranks, reported := map[pairKey]int{}, map[pairKey]bool{}
	for i := range l.Observations {
		label, _ := l.Label(&l.Observations[i])
		rank, event := otherRank+int(label.Level-trec.Garbage), pairKey{label.Event, label.Entity}
		switch {
		case label.Kind == vital.Rumour || label.Kind == vital.Opinion:
			rank = nearEventRank
		case label.Kind.Lasting() && reported[event]:
			rank = laterReportRank
		case label.Kind.Lasting():
			rank, reported[event] = firstReportRank, true
		}
		ranks[pairKey{label.StreamID, label.Entity}] = rank
	}
	return func(o *filter.Observation) int { return ranks[pairKey{o.StreamID, o.Entity}] }
}

// TrainVital fits the model of lasting developments to some of a set's observations.
func TrainVital(ctx context.Context, pool *Labelled, observations []filter.Observation, known *identity.Model, preference Preference,
) (*filter.Model, error) {
	const pairs, pairRatio = 300, 0.25
	options := filter.TrainOptions{
		Portable: true, Transformer: true, Learner: filter.SVM, Identity: known, SureIdentity: sureIdentity,
		C: []float64{vitalCost}, Gamma: []float64{vitalGamma},
		Without: []features.Family{features.Words, features.DocumentFamily},
		Only:    vitalFeatures,
	}
	if preference.Orders != nil {
		sampling := psvm.Sampling{Sampler: psvm.Random, Count: pairs, WithinGroup: true, Orders: preference.Orders}
		options.Learner, options.Grade, options.Pairs = filter.PSVM, pool.ranks(), []psvm.PairSetting{{Sampling: sampling, Ratio: pairRatio}}
	}
	models, err := filter.Train(ctx, pool.Watch, observations, pool.Judgments, options, filter.Central)
	if err != nil {
		return nil, err
	}
	// A portable model takes the classes as equally likely, and is calibrated on its latest rows. This one is so smooth that
	// all its own rows can serve.
	var rows []logistic.DenseRow
	for i, score := range models[0].ScoreAll(pool.Watch, observations) {
		if level, _ := pool.Level(&observations[i]); float64(score.Identity) >= sureIdentity*trec.MaxConfidence {
			odds := math.Log(float64(score.Confidence) / float64(trec.MaxConfidence+1-score.Confidence))
			rows = append(rows, logistic.DenseRow{Values: []float64{1, odds}, Positive: level == trec.Central, Weight: 1})
		}
	}
	line, err := logistic.Dense(rows, ridge)
	if err != nil {
		return nil, err
	}
	model, err := models[0].Recalibrated([]filter.Knot{{From: 0, To: line[0]}, {From: 1, To: line[0] + line[1]}}, centralCutoff)
	if err != nil {
		return nil, err
	}
	return model.AsVital(nil)
}

const ridge = 0.05

// FitLinks fits the regression that says whether two stories report one event. Its rows pair each lasting development
// with each earlier story of its entity. They come again with the times shuffled, because many archives have only the time
// at which a page was fetched.
func FitLinks(pool *Labelled) ([]float64, error) {
	const shuffledWeight = 2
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
