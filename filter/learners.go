package filter

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/internal/plumbing/crc64"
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
	// SVMPlus takes the level and the document's source field as privileged information, which is known in training
	// only.
	SVMPlus Learner = "svm+"
	// UniversumSVM takes the neutral judgments as belonging to neither class.
	UniversumSVM Learner = "u-svm"
	// SelfTrainingSVM, the Uₛ-SVM, also learns from unjudged candidates.
	SelfTrainingSVM Learner = "us-svm"
)

// learnerSpec is what training needs to know of a learner.
type learnerSpec struct {
	name Learner
	// title is the learner's name in the papers, which logs and reports show.
	title string
	// gammas, if set, replaces defaultGammas.
	gammas []float64
	// configure sets the fitting function and the learner's own settings. It is nil for a plain SVM.
	configure func(*searchSetup) error
}

// learners lists every learner. Training, the choices of --learner and the names in reports all come from it.
var learners = []learnerSpec{
	{name: PSVM, title: "PSVM", configure: configurePSVM},
	{name: SVM, title: "SVM"},
	{name: RankingSVM, title: "RankingSVM", configure: configureRanking},
	// The validation scores of SVM+ were still rising at the largest of defaultGammas.
	{name: SVMPlus, title: "SVM+", gammas: []float64{3, 1, 10}, configure: configurePrivileged},
	{name: UniversumSVM, title: "U-SVM", configure: configureUniversum},
	{name: SelfTrainingSVM, title: "Us-SVM", configure: configureSelfTraining},
}

// Learners returns all the learners.
func Learners() []Learner {
	var names []Learner
	for _, spec := range learners {
		names = append(names, spec.name)
	}
	return names
}

// Title returns the learner's name in the papers, such as "U-SVM", or "" for an unknown learner.
func (l Learner) Title() string {
	spec, _ := l.spec()
	return spec.title
}

func (l Learner) spec() (learnerSpec, bool) {
	for _, spec := range learners {
		if spec.name == l {
			return spec, true
		}
	}
	return learnerSpec{}, false
}

// These are the values of C, and of γ times the number of features, that validation chooses from.
// The first of each list is used when there are too few judgments to validate.
var (
	defaultCosts, defaultGammas = []float64{1, 4}, []float64{0.1, 0.03, 0.3}
	// A correction to an existing model should be small, and should affect only rows like those it was trained on.
	refiningCosts, refiningGammas = []float64{0.5, 2}, []float64{0.4, 0.1}
)

const (
	// universumMargin is how far from the boundary a Universum row may be at no cost.
	universumMargin = 0.1
	// rankingPairsPerRow is how many random pairs RankingSVM draws for each training row.
	rankingPairsPerRow = 2
	// privilegedIterations limits the solver's steps for SVM+.
	privilegedIterations = 500_000
)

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

// defaultPairs are the ways of drawing preference pairs that validation chooses from. The first is the PSVM paper's,
// and is kept unless another is clearly better.
func defaultPairs() []psvm.PairSetting {
	// Preferring each level to the next lower one gives pairs in both classes.
	steps := []psvm.Order{prefer(trec.Central, trec.Relevant), prefer(trec.Relevant, trec.Neutral), prefer(trec.Neutral, trec.Garbage)}
	return []psvm.PairSetting{
		{Sampling: psvm.Sampling{Sampler: psvm.TwoLayer, Count: 100}, Ratio: 0.25},
		{Sampling: psvm.Sampling{Sampler: psvm.TwoLayer, Count: 300}, Ratio: 1},
		{Sampling: psvm.Sampling{Sampler: psvm.Random, Count: 1000}, Ratio: 0.25},
		{Sampling: psvm.Sampling{Sampler: psvm.Random, Count: 1000, WithinGroup: true}, Ratio: 0.25},
		{Sampling: psvm.Sampling{Sampler: psvm.Random, Count: 1000, WithinGroup: true, Orders: steps}, Ratio: 0.25},
	}
}

// searchSetup is what a learner's configure function works on. It changes search and data, and reads the rest.
type searchSetup struct {
	search   *psvm.Search
	data     *psvm.Data
	rows     *trainingRows
	scenario Scenario
	opts     TrainOptions
}

// search returns the settings that validation chooses from, and adds to data what the model's learner needs.
func (m *Model) search(opts TrainOptions, rows *trainingRows, data *psvm.Data) (psvm.Search, error) {
	spec, known := m.info.Learner.spec()
	if !known {
		return psvm.Search{}, fmt.Errorf("%q is not a learner", m.info.Learner)
	}
	costs, gammas := defaultCosts, defaultGammas
	switch {
	case opts.Base != nil:
		costs, gammas = refiningCosts, refiningGammas
	case spec.gammas != nil:
		gammas = spec.gammas
	}
	search := psvm.Search{
		Base: psvm.Params{Kernel: opts.Kernel, PairForm: opts.PairForm, NoBias: opts.Base != nil},
		C:    slices.Clone(costs), Gamma: slices.Clone(gammas),
	}
	floats.Scale(1/float64(m.Features.Width()), search.Gamma)
	if len(opts.C) > 0 {
		search.C = opts.C
	}
	if len(opts.Gamma) > 0 {
		search.Gamma = opts.Gamma
	}
	if opts.Progress != nil {
		search.Progress = func(done, total int) { opts.Progress(m.info.Scenario, done, total) }
	}
	if spec.configure == nil {
		return search, nil
	}
	err := spec.configure(&searchSetup{search: &search, data: data, rows: rows, scenario: m.info.Scenario, opts: opts})
	return search, err
}

// try adds a variant of the parameters for validation to choose from. The first variant is the default.
func (s *searchSetup) try(adjust func(*psvm.Params)) {
	s.search.Pairs = append(s.search.Pairs, psvm.PairSetting{Adjust: adjust})
}

func configurePSVM(s *searchSetup) error {
	s.search.Pairs = slices.Clone(s.opts.Pairs)
	if len(s.search.Pairs) == 0 {
		s.search.Pairs = defaultPairs()
	}
	for i, setting := range s.search.Pairs {
		if setting.Sampling.Orders == nil {
			s.search.Pairs[i].Sampling.Orders = paperOrders(s.scenario)
		}
	}
	return nil
}

func configureRanking(s *searchSetup) error {
	// The PSVM paper gives RankingSVM three ranks: central, relevant, and the rest.
	orders := []psvm.Order{
		prefer(trec.Central, trec.Relevant), prefer(trec.Central, trec.Neutral), prefer(trec.Central, trec.Garbage),
		prefer(trec.Relevant, trec.Neutral), prefer(trec.Relevant, trec.Garbage),
	}
	sampling := psvm.Sampling{Sampler: psvm.Random, Count: rankingPairsPerRow * len(s.data.Y), Orders: orders}
	s.search.Learner, s.search.Exhaustive = psvm.FitRanking, true
	s.search.Pairs = []psvm.PairSetting{{Sampling: sampling}}
	return nil
}

func configurePrivileged(s *searchSetup) error {
	stiffnesses := []float64{100, 10, 1000}
	s.data.Privileged = s.rows.privileged()
	s.search.Learner = psvm.FitPrivileged
	s.search.Base.Privileged.Stiffness = stiffnesses[0]
	s.search.Base.MaxIterations = privilegedIterations
	for _, stiffness := range stiffnesses {
		s.try(func(p *psvm.Params) { p.Privileged.Stiffness = stiffness })
	}
	return nil
}

func configureUniversum(s *searchSetup) error {
	s.data.Role = s.rows.roles(psvm.Universum, func(e features.Example) bool { return e.Level == trec.Neutral })
	isNegative := func(e features.Example) bool { return e.Level != trec.Neutral && e.Level < s.scenario.Level() }
	if !slices.ContainsFunc(s.rows.examples, isNegative) {
		return fmt.Errorf("u-svm takes the neutral judgments as its Universum, which leaves no negative for the %s scenario: "+
			"use another learner", s.scenario)
	}
	s.search.Base.Universum.Epsilon = universumMargin
	for _, weight := range []float64{1, 0.25} {
		s.try(func(p *psvm.Params) { p.Universum.Weight = weight })
	}
	return nil
}

func configureSelfTraining(s *searchSetup) error {
	s.data.Role = s.rows.roles(psvm.Unlabelled, func(e features.Example) bool { return e.Unjudged })
	s.search.Learner = semi.SelfTraining{}.Fit
	s.search.Base.Universum.Epsilon = universumMargin
	return nil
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

// privileged returns what SVM+ sees of each row in training only: its level, and a one-hot encoding of its document's
// source field, for the first few values of that field.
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
	hash := func(o *Observation) uint64 { return crc64.Update(0, []byte(o.Entity+o.StreamID)) }
	slices.SortStableFunc(observations, func(a, b Observation) int { return cmp.Compare(hash(&a), hash(&b)) })
	return observations[:min(len(observations), MaxUnjudged)]
}
