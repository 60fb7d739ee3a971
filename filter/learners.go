package filter

import (
	"cmp"
	"fmt"
	"hash/crc64"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/psvm"
	"github.com/citestream/citestream/psvm/semi"
	"github.com/citestream/citestream/trec"
)

// Learner names a kind of model.
type Learner string

// The learners.
const (
	// PSVM learns from preferences between levels as well as from the classes.
	PSVM Learner = "psvm"
	// SVM is PSVM without preferences.
	SVM Learner = "svm"
	// RankingSVM learns from preferences alone.
	RankingSVM Learner = "ranking-svm"
	// SVMPlus takes the level and the source as privileged information.
	SVMPlus Learner = "svm+"
	// UniversumSVM takes the neutral judgments as belonging to neither class.
	UniversumSVM Learner = "u-svm"
	// SelfTrainingSVM, the Uₛ-SVM, also learns from unjudged candidates.
	SelfTrainingSVM Learner = "us-svm"
)

// universumMargin is how far from the boundary a Universum row may be at no cost.
const universumMargin = 0.1

func prefer(preferred, other trec.Level) psvm.Order {
	return psvm.Order{Preferred: int(preferred), Other: int(other)}
}

// paperOrders are the preferences of the PSVM paper's §5.2.2.
func paperOrders(scenario Scenario) []psvm.Order {
	if scenario == Central {
		return []psvm.Order{prefer(trec.Relevant, trec.Neutral), prefer(trec.Relevant, trec.Garbage), prefer(trec.Neutral, trec.Garbage)}
	}
	return []psvm.Order{prefer(trec.Central, trec.Relevant)}
}

// defaultPairs are the ways to use preferences that validation chooses from.
// The first is the paper's, and stands unless another is clearly better.
func defaultPairs() []psvm.PairSetting {
	// Each level over the next, which gives pairs in both classes.
	steps := []psvm.Order{prefer(trec.Central, trec.Relevant), prefer(trec.Relevant, trec.Neutral), prefer(trec.Neutral, trec.Garbage)}
	return []psvm.PairSetting{
		{Sampling: psvm.Sampling{Sampler: psvm.TwoLayer, Count: 100}, Ratio: 0.25},
		{Sampling: psvm.Sampling{Sampler: psvm.TwoLayer, Count: 300}, Ratio: 1},
		{Sampling: psvm.Sampling{Sampler: psvm.Random, Count: 1000}, Ratio: 0.25},
		{Sampling: psvm.Sampling{Sampler: psvm.Random, Count: 1000, WithinGroup: true}, Ratio: 0.25},
		{Sampling: psvm.Sampling{Sampler: psvm.Random, Count: 1000, WithinGroup: true, Orders: steps}, Ratio: 0.25},
	}
}

// search returns the settings to choose from, and gives the data what the learner needs. The first of each list stands
// where there are too few judgments for validation.
func (m *Model) search(opts TrainOptions, rows *trainingRows, data *psvm.Data) (psvm.Search, error) {
	costs, gammas := []float64{1, 4}, []float64{0.1, 0.03, 0.3}
	switch {
	case opts.Base != nil: // a correction should be small, and stay near its rows
		costs, gammas = []float64{0.5, 2}, []float64{0.4, 0.1}
	case m.info.Learner == SVMPlus: // its validation scores were still rising at the usual grid's end
		gammas = []float64{3, 1, 10}
	}
	floats.Scale(1/float64(m.Features.Width()), gammas)
	search := psvm.Search{
		Base: psvm.Params{Kernel: opts.Kernel, PairForm: opts.PairForm, NoBias: opts.Base != nil},
		C:    costs, Gamma: gammas,
	}
	if len(opts.C) > 0 {
		search.C = opts.C
	}
	if len(opts.Gamma) > 0 {
		search.Gamma = opts.Gamma
	}
	switch m.info.Learner {
	case SVM:
	case PSVM:
		if search.Pairs = slices.Clone(opts.Pairs); len(search.Pairs) == 0 {
			search.Pairs = defaultPairs()
		}
		for i, setting := range search.Pairs {
			if setting.Sampling.Orders == nil {
				search.Pairs[i].Sampling.Orders = paperOrders(m.info.Scenario)
			}
		}
	case RankingSVM:
		// The paper's three ranks: central, relevant, and the rest.
		orders := []psvm.Order{prefer(trec.Central, trec.Relevant), prefer(trec.Central, trec.Neutral), prefer(trec.Central, trec.Garbage),
			prefer(trec.Relevant, trec.Neutral), prefer(trec.Relevant, trec.Garbage)}
		search.Learner, search.Exhaustive = psvm.FitRanking, true
		search.Pairs = []psvm.PairSetting{{Sampling: psvm.Sampling{Sampler: psvm.Random, Count: 2 * len(data.Y), Orders: orders}}}
	case SVMPlus:
		data.Privileged = rows.privileged()
		search.Learner, search.Base.Privileged.Stiffness, search.Base.MaxIterations = psvm.FitPrivileged, 100, 500_000
		for _, stiffness := range []float64{100, 10, 1000} {
			search.Pairs = append(search.Pairs, psvm.PairSetting{Adjust: func(p *psvm.Params) { p.Privileged.Stiffness = stiffness }})
		}
	case UniversumSVM:
		data.Role = rows.roles(psvm.Universum, func(e features.Example) bool { return e.Level == trec.Neutral })
		if !slices.ContainsFunc(rows.examples, func(e features.Example) bool { return e.Level != trec.Neutral && e.Level < m.info.Scenario.Level() }) {
			return search, fmt.Errorf("u-svm takes the neutral judgments as its Universum, which leaves no negative for the %s scenario: use another learner", m.info.Scenario)
		}
		search.Base.Universum.Epsilon = universumMargin
		for _, weight := range []float64{1, 0.25} {
			search.Pairs = append(search.Pairs, psvm.PairSetting{Adjust: func(p *psvm.Params) { p.Universum.Weight = weight }})
		}
	case SelfTrainingSVM:
		data.Role = rows.roles(psvm.Unlabelled, func(e features.Example) bool { return e.Unjudged })
		search.Learner, search.Base.Universum.Epsilon = semi.SelfTraining{}.Fit, universumMargin
	default:
		return search, fmt.Errorf("%q is not a learner", m.info.Learner)
	}
	if opts.Progress != nil {
		search.Progress = func(done, total int) { opts.Progress(m.info.Scenario, done, total) }
	}
	return search, nil
}

func (rows *trainingRows) data(vectors []features.Vector, scenario Scenario) psvm.Data {
	var data psvm.Data
	groups := map[string]int{}
	for i, e := range rows.examples {
		entity := rows.observations[i].Entity
		if _, ok := groups[entity]; !ok {
			groups[entity] = len(groups)
		}
		rank := int(e.Level)
		if rows.disputed[i] {
			rank = psvm.NoRank
		}
		data.X = append(data.X, vectors[i].Values)
		data.Y = append(data.Y, e.Level >= scenario.Level())
		data.Rank = append(data.Rank, rank)
		data.Group = append(data.Group, groups[entity])
	}
	return data
}

// roles gives a role to the examples that pass a test; the others are labelled.
func (rows *trainingRows) roles(role psvm.Role, test func(features.Example) bool) []psvm.Role {
	roles := make([]psvm.Role, len(rows.examples))
	for i, e := range rows.examples {
		if test(e) {
			roles[i] = role
		}
	}
	return roles
}

// privileged returns each row's level, and a column for each of the first few sources.
func (rows *trainingRows) privileged() [][]float64 {
	const maxSources = 8
	var sources []string
	for _, o := range rows.observations {
		if len(sources) < maxSources && !slices.Contains(sources, o.Source) {
			sources = append(sources, o.Source)
		}
	}
	privileged := make([][]float64, len(rows.examples))
	for i, e := range rows.examples {
		privileged[i] = make([]float64, 1+len(sources))
		privileged[i][0] = float64(e.Level)
		if at := slices.Index(sources, rows.observations[i].Source); at >= 0 {
			privileged[i][1+at] = 1
		}
	}
	return privileged
}

// MaxUnjudged is how many unjudged candidates SelfTrainingSVM learns from.
const MaxUnjudged = 1000

// SampleUnjudged reorders observations and returns the MaxUnjudged that Train
// would choose, by a hash of the pair. Sampling a stream part by part gives the
// same as sampling it whole.
func SampleUnjudged(observations []Observation) []Observation {
	hash := func(o *Observation) uint64 { return crc64.Checksum([]byte(o.Entity+o.StreamID), crcTable) }
	slices.SortStableFunc(observations, func(a, b Observation) int { return cmp.Compare(hash(&a), hash(&b)) })
	return observations[:min(len(observations), MaxUnjudged)]
}
