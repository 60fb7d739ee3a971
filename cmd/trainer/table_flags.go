package main

import (
	"context"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/table"
	"github.com/citestream/citestream/psvm"
	"github.com/citestream/citestream/psvm/semi"
)

type tableTextFlags struct {
	DecimalComma bool   `group:"Table" help:"Read 1,5 as one and a half."`
	Encoding     string `group:"Table" placeholder:"NAME" help:"The encoding of the text, such as windows-1252 (default: UTF-8)."`
}

// tableTrainingFlags are shared by fit and search.
type tableTrainingFlags struct {
	Learner       string  `default:"psvm" enum:"psvm, svm, ranking-svm, svm+, u-svm, us-svm, tsvm, lapsvm" help:"One of ${enum}. Without pairs, psvm is an SVM."`
	Kernel        string  `default:"gaussian" enum:"gaussian,unsquared,linear" help:"One of ${enum}."`
	Tolerance     float64 `short:"e" default:"0.001" help:"The tolerance of the stopping rule."`
	MaxIterations int     `placeholder:"N" help:"Stop the solver after this many steps (default: 10 million, or 100 a variable)."`
	Scale         bool    `help:"Standardise each feature. The model keeps the scaling."`
	Seed          uint64  `placeholder:"N" help:"The seed of random pairs, folds and Universum points."`
	cli.Problems

	Label     string             `group:"Table" placeholder:"COLUMN" help:"The CSV column of labels (default: the last)."`
	Ignore    []string           `group:"Table" placeholder:"COLUMN" help:"CSV columns that are not features."`
	Positive  string             `group:"Table" placeholder:"LABEL" xor:"classes" help:"The positive label (default: the higher number, or the later text)."`
	Threshold string             `group:"Table" placeholder:"N|median" xor:"classes" help:"Take the labels as a numeric target, positive above this."`
	Weight    map[string]float64 `group:"Table" placeholder:"LABEL=W" help:"Multiply C for the rows of a label."`
	tableTextFlags

	Pairs         int    `group:"Preferences" placeholder:"N" help:"How many pairs to draw (default: 150 if a --prefer flag is given)."`
	PreferHigher  string `group:"Preferences" placeholder:"COLUMN" xor:"prefer" help:"Prefer the higher number (default: the target of --threshold)."`
	PreferEarlier string `group:"Preferences" placeholder:"COLUMN" xor:"prefer" help:"Prefer the earlier time."`
	PreferLevel   string `group:"Preferences" placeholder:"COLUMN" xor:"prefer" help:"Prefer the higher of a few numeric levels."`
	Group         string `group:"Preferences" placeholder:"COLUMN" help:"Draw both rows of a pair from one value of this column, or of qid."`
	PairsFile     string `group:"Preferences" placeholder:"FILE" help:"A CSV file of pairs, whose columns preferred and other number the rows from 1."`
	Sampler       string `group:"Preferences" default:"auto" enum:"auto,two-layer,random" help:"One of ${enum}. With auto, ranking-svm takes random and psvm two-layer."`
	Edges         int    `group:"Preferences" default:"40" help:"The spanning-tree edges that two-layer keeps for each rank."`
	PairForm      string `group:"Preferences" default:"rank" enum:"rank,difference" help:"One of ${enum}."`

	Privileged       []string `group:"Other learners" placeholder:"COLUMN" help:"svm+: columns known in training only (default: the target of --threshold)."`
	PrivilegedGamma  float64  `group:"Other learners" placeholder:"GAMMA" help:"svm+: the gamma of their kernel (default: 1/columns)."`
	Stiffness        float64  `group:"Other learners" default:"1" help:"svm+: the cost of the correcting function's norm."`
	Universum        string   `group:"Other learners" placeholder:"FILE" help:"u-svm: rows of neither class."`
	UniversumWeight  float64  `group:"Other learners" default:"1" help:"u-svm, us-svm: the cost of a Universum row, as a multiple of C."`
	UniversumEpsilon float64  `group:"Other learners" default:"0.1" help:"u-svm, us-svm: how far from the boundary such a row may lie."`
	Unlabelled       string   `group:"Other learners" placeholder:"FILE" help:"us-svm, tsvm, lapsvm: unlabelled rows, besides those labelled ? or not at all."`
	PositiveShare    float64  `group:"Other learners" placeholder:"SHARE" help:"us-svm, tsvm: the share of positives among them (default: as among the labelled)."`

	Construction string `group:"Other learners" default:"midpoints" enum:"midpoints,resampled,boundary,none" help:"us-svm: how to build the Universum: ${enum}."`

	Rounds           int     `group:"Other learners" default:"10" help:"us-svm: the rounds of self-training."`
	UnlabelledWeight float64 `group:"Other learners" default:"1" help:"tsvm: the cost of an unlabelled row, as a multiple of C."`
	Neighbours       int     `group:"Other learners" default:"6" help:"lapsvm: the neighbours of a row in the graph."`
	Smoothness       float64 `group:"Other learners" default:"1" help:"lapsvm: the cost of differences between neighbours."`
}

// learner returns the fitting function. For the learners that use psvm.Fit it returns nil, which lets a search share
// work between its fits.
func (f *tableTrainingFlags) learner() psvm.Learner {
	selfTraining := semi.SelfTraining{
		Universum: semi.Construction(f.Construction), Rounds: f.Rounds, PositiveShare: f.PositiveShare, Seed: f.Seed,
	}
	return map[string]psvm.Learner{
		"ranking-svm": psvm.FitRanking,
		"svm+":        psvm.FitPrivileged,
		"us-svm":      selfTraining.Fit,
		"tsvm":        semi.Transductive{Weight: f.UnlabelledWeight, PositiveShare: f.PositiveShare}.Fit,
		"lapsvm":      semi.Laplacian{Neighbours: f.Neighbours, Smoothness: f.Smoothness}.Fit,
	}[f.Learner]
}

func (f *tableTrainingFlags) semiSupervised() bool {
	return f.Learner == "us-svm" || f.Learner == "tsvm" || f.Learner == "lapsvm"
}

func (f *tableTrainingFlags) scaling() psvm.Scaling {
	if f.Scale {
		return psvm.Standardised
	}
	return psvm.Unscaled
}

func (f *tableTrainingFlags) prefers() bool {
	return f.PreferHigher+f.PreferEarlier+f.PreferLevel != ""
}

const pairCostAlone = "--pair-cost needs --pairs, --pairs-file or one of the --prefer flags"

func (f *tableTrainingFlags) hasPairs() bool {
	return f.Pairs != 0 || f.prefers() || f.PairsFile != "" || f.Learner == "ranking-svm"
}

func (f *tableTrainingFlags) sampler() psvm.Sampler {
	switch {
	case f.Sampler != "auto":
		return psvm.Sampler(f.Sampler)
	case f.Learner == "ranking-svm":
		// Two-layer pairs are far apart, and alone they say little about the boundary. On the concrete data set
		// they give an accuracy of 65%, and random pairs 84%.
		return psvm.Random
	}
	return psvm.TwoLayer
}

// defaultPairCount is the number of pairs when a --prefer flag is given without --pairs.
const defaultPairCount = 150

func (f *tableTrainingFlags) params() psvm.Params {
	p := psvm.Params{
		Kernel: psvm.Kernel(f.Kernel), PairForm: psvm.PairForm(f.PairForm), Tolerance: f.Tolerance, MaxIterations: f.MaxIterations,
	}
	p.Sampling.Seed = f.Seed
	if f.Pairs != 0 || f.prefers() {
		p.Sampling = psvm.Sampling{Sampler: f.sampler(), Count: f.Pairs, Edges: f.Edges, AcrossClasses: f.Learner == "ranking-svm", Seed: f.Seed}
		if f.Pairs == 0 {
			p.Sampling.Count = defaultPairCount
		}
	}
	switch f.Learner {
	case "u-svm", "us-svm":
		p.Universum = psvm.UniversumParams{Weight: f.UniversumWeight, Epsilon: f.UniversumEpsilon}
	case "svm+":
		p.Privileged = psvm.PrivilegedParams{Gamma: f.PrivilegedGamma, Stiffness: f.Stiffness}
	}
	return p
}

// learnersOf lists, for each flag that only some learners use, those learners.
var learnersOf = map[string][]string{
	"pairs": pairLearners, "prefer-higher": pairLearners, "prefer-earlier": pairLearners, "prefer-level": pairLearners,
	"group": pairLearners, "pairs-file": pairLearners, "sampler": pairLearners, "edges": pairLearners,
	"pair-cost": pairLearners, "pair-form": pairLearners,

	"privileged": {"svm+"}, "privileged-gamma": {"svm+"}, "stiffness": {"svm+"},
	"universum": {"u-svm"}, "universum-weight": {"u-svm", "us-svm"}, "universum-epsilon": {"u-svm", "us-svm"},
	"unlabelled": {"us-svm", "tsvm", "lapsvm"}, "positive-share": {"us-svm", "tsvm"},
	"construction": {"us-svm"}, "rounds": {"us-svm"},
	"unlabelled-weight": {"tsvm"},
	"neighbours":        {"lapsvm"}, "smoothness": {"lapsvm"},
}

var pairLearners = []string{"psvm", "ranking-svm"}

// refuseUnused returns an error for a flag on the command line that would have no effect, even if its value is the
// default.
func (f *tableTrainingFlags) refuseUnused(command *kong.Context) error {
	for _, step := range command.Path {
		if step.Flag == nil {
			continue
		}
		name := step.Flag.Name
		switch learners, limited := learnersOf[name]; {
		case limited && !slices.Contains(learners, f.Learner):
			return cli.Usagef("--%s needs --learner %s: %s does not use it", name, strings.Join(learners, " or "), f.Learner)
		case name == "gamma" && f.Kernel == string(psvm.Linear):
			return cli.Usagef("the linear kernel has no gamma: leave out -g")
		case name == "pair-form" && !f.hasPairs():
			return cli.Usagef("--pair-form needs --pairs, --pairs-file or one of the --prefer flags")
		case name == "edges" && (f.params().Sampling.Count == 0 || f.sampler() != psvm.TwoLayer):
			return cli.Usagef("--edges needs pairs from --sampler two-layer")
		}
	}
	return nil
}

// check returns an error for a value that is out of range, or a flag that lacks another flag that it needs.
func (f *tableTrainingFlags) check(params psvm.Params) error {
	usesPairs := f.Learner == "psvm" || f.Learner == "ranking-svm"
	leastWeight := min(f.Stiffness, f.UniversumWeight, f.UnlabelledWeight, f.Smoothness)
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{!(f.Tolerance > 0), "-e must be positive"},
		{leastWeight <= 0, "--stiffness, --smoothness and the weights must be positive"},
		{min(f.Edges, f.Rounds, f.Neighbours) <= 0 || f.Pairs < 0, "--pairs, --edges, --rounds and --neighbours must be positive"},
		{!usesPairs && (params.Sampling.Count > 0 || f.PairsFile != ""), "only --learner psvm and ranking-svm use pairs"},
		{f.Pairs > 0 && !f.prefers() && f.Threshold == "", "--pairs needs --threshold or one of the --prefer flags"},
		{f.Group != "" && params.Sampling.Count == 0, "--group needs --pairs or one of the --prefer flags"},
		{f.Sampler != "auto" && params.Sampling.Count == 0, "--sampler needs --pairs or one of the --prefer flags"},
		{(f.Learner == "u-svm") != (f.Universum != ""), "--learner u-svm and --universum go together"},
		{f.Learner != "svm+" && f.Privileged != nil, "--privileged needs --learner svm+"},
		{f.Learner == "svm+" && f.Privileged == nil && f.Threshold == "", "--learner svm+ needs --privileged or --threshold"},
		{f.Unlabelled != "" && !f.semiSupervised(), "--unlabelled needs --learner us-svm, tsvm or lapsvm"},
	} {
		if rule.broken {
			return cli.Usagef("%s", rule.message)
		}
	}
	if _, err := params.Complete(1); err != nil {
		return cli.Usagef("%w", err)
	}
	return nil
}

// prepare checks the flags, and reads the training table and any file of pairs, Universum rows or unlabelled rows.
func (f *tableTrainingFlags) prepare(ctx context.Context, path, output string, params psvm.Params) (*table.Training, error) {
	if err := f.check(params); err != nil {
		return nil, err
	}
	if err := cli.CheckOutputs([]string{output}, path, f.PairsFile, f.Universum, f.Unlabelled); err != nil {
		return nil, err
	}
	defer f.LogSummary(ctx)
	task := table.Task{
		Positive: f.Positive, Threshold: f.Threshold, Weights: f.Weight, Privileged: f.Privileged,
		Higher: f.PreferHigher, Earlier: f.PreferEarlier, Levels: f.PreferLevel, Group: f.Group,
	}
	options := table.ReadOptions{
		Label: f.Label, Extra: append(task.Extra(), f.Ignore...),
		DecimalComma: f.DecimalComma, Encoding: f.Encoding, OnProblem: f.Handler(ctx),
	}
	rows, err := table.Read(ctx, path, options)
	if err != nil {
		return nil, err
	}
	options.Columns, options.Label, options.Extra = rows.Columns, rows.Label, nil
	if f.PairsFile != "" {
		task.Pairs, err = table.ReadPairs(ctx, f.PairsFile, rows)
	} else if f.Universum != "" {
		task.Universum, err = table.Read(ctx, f.Universum, options)
	} else if f.Unlabelled != "" {
		task.Unlabelled, err = table.Read(ctx, f.Unlabelled, options)
	}
	if err != nil {
		return nil, err
	}
	training, err := task.Prepare(rows)
	if err != nil {
		return nil, err
	}
	switch unlabelled := len(training.Data.Rows(psvm.Unlabelled)); {
	case unlabelled > 0 && !f.semiSupervised():
		zerolog.Ctx(ctx).Warn().Int("rows", unlabelled).Str("learner", f.Learner).
			Msg("some rows have no label, and this learner does not learn from them")
	case unlabelled == 0 && f.semiSupervised():
		zerolog.Ctx(ctx).Warn().Msg("every row has a label; give others with --unlabelled, or label them ?")
	}
	return training, nil
}
