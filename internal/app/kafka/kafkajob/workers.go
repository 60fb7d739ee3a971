package kafkajob

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/internal/app/kafka"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/monitor"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// WorkerFlags are those of extract and rank.
type WorkerFlags struct {
	UntilEnd          bool `help:"Stop once all workers have finished ingest's input, and never reload. Without it, work until stopped."`
	AcceptLoss        bool `help:"Go on with a warning if retention has removed messages that no worker had read, or stored histories are lost."`
	Strict            bool `help:"Refuse an entity file that has a malformed record."`
	cli.EntityFlags   `embed:""`
	StageFlags        `embed:""`
	broker.GroupFlags `embed:""`
}

// Extract runs an extract worker.
func (f *WorkerFlags) Extract(ctx context.Context) error {
	return f.work(ctx, "extract", func(worker *kafka.Worker, cluster *broker.Cluster) error { return worker.Extract(ctx, cluster) })
}

func (f *WorkerFlags) work(ctx context.Context, stage string, work func(*kafka.Worker, *broker.Cluster) error) error {
	watchlist, err := kafka.Load(f.Entities, f.entityLoader(ctx))
	if err != nil {
		return err
	}
	worker := &kafka.Worker{
		GroupFlags: f.GroupFlags, UntilEnd: f.UntilEnd, AcceptLoss: f.AcceptLoss, Watchlist: watchlist, Metrics: monitor.New(stage),
	}
	if !f.UntilEnd && !slices.Contains(f.Entities, input.Stdin) {
		watchlist.Follow(ctx, worker.Metrics)
	}
	err = f.run(ctx, worker.Metrics, func(cluster *broker.Cluster) error { return work(worker, cluster) })
	switch {
	case err == nil && f.UntilEnd:
		zerolog.Ctx(ctx).Info().Msg(stage + " has reached the end of the input")
	case err == nil:
		zerolog.Ctx(ctx).Info().Msg(stage + " has stopped")
	}
	return err
}

// entityLoader returns the function that loads and reloads the entities. A reload fails if the files have more bad
// records than before, because a file that was cut short would otherwise drop entities.
func (f *WorkerFlags) entityLoader(ctx context.Context) func() (*kafka.Watchlist, error) {
	tolerated := -1 // the first load accepts any number of bad records
	return func() (*kafka.Watchlist, error) {
		problems := cli.Problems{Strict: f.Strict}
		watch, err := f.Watchlist(ctx, problems.Handler(ctx))
		if err != nil {
			return nil, err
		}
		skipped := 0
		for _, count := range problems.Skipped() {
			skipped += count
		}
		if tolerated >= 0 && skipped > tolerated {
			return nil, fmt.Errorf("it has new bad records; %s", problems.Summary())
		}
		tolerated = skipped
		return kafka.Identify(watch)
	}
}

// RankFlags are those of rank.
type RankFlags struct {
	Model            []string          `sep:"none" placeholder:"FILE" help:"A model from trainer fit. Repeat it for the other scenario."`
	Scenario         []filter.Scenario `placeholder:"S" help:"Use the built-in model for this scenario. With no --model, central is the default."`
	Since            cli.Time          `placeholder:"TIME" help:"Score only documents from this time on. Earlier ones still build history."`
	Explain          bool              `help:"Add the evidence sentence and the reasons to each score, at about 40 times the cost, and what a recommended document adds to the article."`
	BatchMemory      int               `default:"256" placeholder:"MB" help:"Open batches past this size wait on disk."`
	cli.EncoderFlags `embed:""`
	WorkerFlags      `embed:""`
}

// Rank runs a rank worker.
func (f *RankFlags) Rank(ctx context.Context) error {
	if f.BatchMemory < 1 {
		return cli.Usagef("--batch-memory must be at least 1")
	}
	models, err := kafka.Load(f.Model, f.modelLoader())
	if err != nil {
		return err
	}
	checker, err := f.Checker(ctx)
	if err != nil {
		return err
	}
	return f.work(ctx, "rank", func(worker *kafka.Worker, cluster *broker.Cluster) error {
		if !f.UntilEnd && !slices.Contains(f.Model, input.Stdin) {
			models.Follow(ctx, worker.Metrics)
		}
		return worker.Rank(ctx, cluster, kafka.Ranking{
			Models: models, Wanted: f.wanted, Explain: f.Explain, Checker: checker, Memory: f.BatchMemory << 20,
		})
	})
}

// wanted chooses the observations to score, as scorer run does: those from --since on or, without it, those after the
// entity's own training period.
func (f *RankFlags) wanted(watch *filter.Watchlist, entity string, at time.Time) bool {
	if f.Since.IsZero() {
		return !at.Before(watch.TrainUntil(entity, time.Time{}))
	}
	return !at.Before(f.Since.Time)
}

// modelLoader returns the function that loads and reloads the models. A reload fails if a file's scenario has changed.
func (f *RankFlags) modelLoader() func() ([]*filter.Model, error) {
	var choices []job.ModelFlags
	for _, path := range f.Model {
		choices = append(choices, job.ModelFlags{Model: path})
	}
	for _, scenario := range f.Scenario {
		choices = append(choices, job.ModelFlags{Scenario: scenario})
	}
	if choices == nil {
		choices = []job.ModelFlags{{}}
	}
	var first []filter.Scenario
	return func() ([]*filter.Model, error) {
		var models []*filter.Model
		var scenarios []filter.Scenario
		for i, choice := range choices {
			model, err := choice.LoadModel()
			if err == nil {
				err = model.SelfContained()
			}
			if err != nil {
				return nil, err
			}
			scenario := model.Info().Scenario
			if first != nil && scenario != first[i] {
				return nil, fmt.Errorf("%s was for the %s scenario, and is now for %s", choice.Model, first[i], scenario)
			}
			if slices.Contains(scenarios, scenario) {
				return nil, cli.Usagef("there are two models for the %s scenario; "+
					"--scenario adds a built-in one, so leave it out beside --model", scenario)
			}
			models, scenarios = append(models, model), append(scenarios, scenario)
		}
		first = scenarios
		return models, nil
	}
}
