package job

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/psvm"
	"github.com/citestream/citestream/trec"
)

// InputFlags name the documents and the entities.
type InputFlags struct {
	Docs              []string `sep:"none" placeholder:"PATH" help:"The documents: a file, a folder, or - for standard input. May repeat."`
	cli.EntityFlags   `embed:""`
	BatchFlags        `embed:""`
	cli.DocumentFlags `embed:""`
	cli.Problems      `embed:""`
}

// BatchFlags say how documents are put in order.
type BatchFlags struct {
	Batch       batching.Batching `group:"Reading documents" enum:"auto,all,hour" default:"auto" help:"Sort all documents by time, or only each hour's: ${enum}. Auto is hour for hour folders."`
	BatchMemory int               `group:"Reading documents" default:"256" placeholder:"MB" help:"A batch's candidates past this size are sorted on disk."`
}

// Paths returns the paths of the documents and the entities, followed by more.
func (f *InputFlags) Paths(more ...string) []string { return slices.Concat(f.Docs, f.Entities, more) }

// Files checks the flags, and returns the reader of the documents.
func (f *InputFlags) Files(ctx context.Context) (Files, error) {
	if len(f.Docs) == 0 {
		return Files{}, cli.Usagef("missing flags: --docs=PATH")
	}
	if slices.Contains(f.Docs, input.Stdin) && slices.Contains(f.Entities, input.Stdin) {
		return Files{}, cli.Usagef("only one of --docs and --entities can be standard input")
	}
	if f.BatchMemory < 1 {
		return Files{}, cli.Usagef("--batch-memory must be at least 1")
	}
	options, err := f.Options(f.Handler(ctx))
	if err != nil {
		return Files{}, err
	}
	return Files{Paths: f.Docs, ReadOptions: batching.ReadOptions{Options: options, Batching: f.Batch, BatchMemory: f.BatchMemory << 20}}, nil
}

// Watchlist reads the entities.
func (f *InputFlags) Watchlist(ctx context.Context) (*filter.Watchlist, error) {
	return f.EntityFlags.Watchlist(ctx, f.Handler(ctx))
}

// TrainFlags say what to learn from, and how.
type TrainFlags struct {
	Judgments         []string `sep:"none" placeholder:"FILE" help:"Qrels, judgments in a KBA layout, or CSV with the columns document, entity and level. May repeat."`
	TrainUntil        cli.Time `placeholder:"TIME" help:"The exclusive end of the training period, for entities whose topics give them none."`
	cli.JudgmentFlags `embed:""`
	FeatureFlags      `embed:""`

	Learner     filter.Learner    `group:"Training" enum:"${learners}" default:"psvm" help:"The kind of model: ${enum}."`
	Refine      bool              `group:"Training" help:"Correct the built-in model instead of starting afresh. Best with fewer than about 1,000 judgments."`
	With        []features.Family `group:"Training" enum:"${optional_families}" placeholder:"FAMILY" help:"Add these feature families, which slow scoring: ${enum}."`
	Without     []features.Family `group:"Training" enum:"${feature_families}" placeholder:"FAMILY" help:"Leave out these feature families: ${enum}."`
	Transformer bool              `group:"Training" help:"Add the features of the transformer that reads what happened. It takes milliseconds for each story."`
	Kernel      psvm.Kernel       `group:"Training" enum:"gaussian,unsquared,linear" default:"gaussian" help:"The kernel: ${enum}. The paper prints the unsquared one."`
	PairForm    psvm.PairForm     `group:"Training" enum:"rank,difference" default:"rank" help:"The pair constraint: ${enum}. The paper's eq. 1 has difference."`
	Sampler     psvm.Sampler      `group:"Training" enum:"auto,two-layer,random" default:"auto" help:"How preference pairs are drawn: ${enum}. With auto, validation chooses that and their number."`
	Pairs       int               `group:"Training" placeholder:"N" help:"The number of pairs, instead of validation's choice (300 if only --sampler is given)."`
	Cost        []float64         `group:"Training" placeholder:"C" help:"The values of C to choose from."`
	PairCost    []float64         `group:"Training" placeholder:"C" help:"The values of C′, the cost of a violated pair, to choose from."`
	Gamma       []float64         `group:"Training" placeholder:"G" help:"The values of γ to choose from."`
}

// TrainOptions turns the flags into options. If there are judgments, every entity must have a training period.
func (f *TrainFlags) TrainOptions(watch *filter.Watchlist) (filter.TrainOptions, error) {
	opts := filter.TrainOptions{
		Until: f.TrainUntil.Time, Learner: f.Learner, With: f.With, Without: f.Without, Transformer: f.Transformer,
		Kernel: f.Kernel, PairForm: f.PairForm, C: f.Cost, Gamma: f.Gamma, Pairs: f.pairSettings(),
	}
	if f.Pairs < 0 || slices.ContainsFunc(slices.Concat(f.Cost, f.PairCost, f.Gamma), func(v float64) bool { return !(v > 0) }) {
		return opts, cli.Usagef("--pairs, --cost, --pair-cost and --gamma must be above 0")
	}
	if opts.Pairs != nil && f.Learner != filter.PSVM {
		return opts, cli.Usagef("--sampler, --pairs and --pair-cost are for --learner psvm")
	}
	for _, id := range watch.IDs() {
		if len(f.Judgments) > 0 && watch.TrainUntil(id, opts.Until).IsZero() {
			return opts, cli.Usagef("missing flags: --train-until=TIME (%s has no training period of its own)", id)
		}
	}
	return opts, nil
}

// defaultPairCount is the number of pairs when --sampler or --pair-cost is given without --pairs.
const defaultPairCount = 300

// pairSettings returns the settings for preference pairs that the flags ask for, or nil to leave them to validation.
func (f *TrainFlags) pairSettings() []psvm.PairSetting {
	if f.Sampler == "auto" && f.Pairs == 0 && len(f.PairCost) == 0 {
		return nil
	}
	sampling := psvm.Sampling{Sampler: psvm.TwoLayer, Count: defaultPairCount}
	if f.Sampler != "auto" {
		sampling.Sampler = f.Sampler
	}
	if f.Pairs > 0 {
		sampling.Count = f.Pairs
	}
	if len(f.PairCost) == 0 {
		return withRatios(sampling, 0.25, 1)
	}
	var settings []psvm.PairSetting
	for _, cost := range f.PairCost {
		settings = append(settings, psvm.PairSetting{Sampling: sampling, C: cost})
	}
	return settings
}

// withRatios returns one setting for each ratio of C′, the cost of a violated pair, to C.
func withRatios(sampling psvm.Sampling, ratios ...float64) (settings []psvm.PairSetting) {
	for _, ratio := range ratios {
		settings = append(settings, psvm.PairSetting{Sampling: sampling, Ratio: ratio})
	}
	return settings
}

// Training reads the judgments, and checks what it can before any document is read.
func (f *TrainFlags) Training(watch *filter.Watchlist, onProblem input.Handler) (*Training, error) {
	if len(f.Judgments) == 0 && !f.Refine {
		return nil, cli.Usagef("missing flags: --judgments=FILE (without judgments, scorer run uses a built-in model)")
	}
	if f.Refine && f.Learner != filter.PSVM && f.Learner != filter.SVM {
		return nil, cli.Usagef("%s cannot refine a model: use psvm or svm", f.Learner)
	}
	opts, err := f.TrainOptions(watch)
	if err != nil {
		return nil, err
	}
	training := &Training{Watch: watch, Options: opts, Refine: f.Refine, OnProblem: onProblem}
	if len(f.Judgments) == 0 {
		return training, nil
	}
	training.Judgments, err = f.ReadJudgments(f.Judgments, onProblem)
	if err != nil {
		return nil, err
	}
	return training, watch.CheckJudgments(training.Judgments, opts.Until)
}

// RunFlags say how run files are written.
type RunFlags struct {
	Layout   string `group:"Run files" enum:"2012,2013,2014" default:"2013" help:"The track's year, which sets the columns: ${enum}."`
	TeamID   string `group:"Run files" default:"citestream" help:"The team_id of the header and the rows."`
	SystemID string `group:"Run files" placeholder:"ID" help:"The system_id (default: the learner and the scenario)."`
	TopicSet string `group:"Run files" name:"topic-set-id" placeholder:"ID" help:"The header's topic_set_id (default: that of the topics file)."`
	CorpusID string `group:"Run files" placeholder:"ID" help:"The header's corpus_id."`
}

// TakeTopicSet sets TopicSet to the ids of the topics files that the entities came from, unless the flag was given.
func (f *RunFlags) TakeTopicSet(watch *filter.Watchlist) {
	f.TopicSet = cmp.Or(f.TopicSet, strings.Join(watch.TopicSets(), "+"))
}

// Header returns the first line of a model's run.
func (f *RunFlags) Header(model filter.Info) trec.Header {
	header := trec.Header{
		TeamID: f.TeamID, SystemID: f.SystemID, TaskID: "kba-ccr-" + f.Layout, TopicSetID: f.TopicSet, CorpusID: f.CorpusID,
		Extra: map[string]any{"scenario": model.Scenario, "model_id": model.ID, "recommended_cutoff": model.Cutoff},
	}
	if header.SystemID == "" {
		header.SystemID = string(model.Learner) + "-" + string(model.Scenario)
	}
	if !model.TrainUntil.IsZero() && !model.English {
		header.Extra["train_until"] = model.TrainUntil.Format(time.RFC3339)
	}
	if model.OwnPeriods {
		header.Extra["training_periods"] = "Each entity has its own. The shared model has learned from other entities' " +
			"judgments that are later than an entity's first test documents."
	}
	return header
}

func (f *RunFlags) layout() trec.Layout {
	if f.Layout == "2012" {
		return trec.Layout2012
	}
	return trec.Layout2013
}

// ModelFlags choose a model to score with.
type ModelFlags struct {
	Model    string          `placeholder:"FILE" help:"A model from trainer fit. Without it, a built-in model for English news is used."`
	Scenario filter.Scenario `placeholder:"S" help:"The built-in model's scenario: central (the default) or central+relevant."`
}

// LoadModel reads the model.
func (f *ModelFlags) LoadModel() (*filter.Model, error) {
	if f.Model == "" {
		if f.Scenario == "" {
			return filter.Builtin(filter.Central)
		}
		return filter.Builtin(f.Scenario)
	}
	model, err := filter.LoadModel(f.Model)
	if err == nil && f.Scenario != "" && f.Scenario != model.Info().Scenario {
		return nil, cli.Usagef("%s is for the %s scenario, not %s: leave out --scenario", f.Model, model.Info().Scenario, f.Scenario)
	}
	return model, err
}
