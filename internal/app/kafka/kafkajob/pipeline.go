package kafkajob

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/internal/app/kafka"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/monitor"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/stream"
)

const (
	maxWorkers = 256
	// cleanupTimeout limits the time for removing a run's topics, which is done even after an interruption.
	cleanupTimeout = 20 * time.Second
)

// PipelineFlags are what pipeline run needs to go through Kafka.
type PipelineFlags struct {
	broker.Flags      `embed:""`
	broker.GroupFlags `embed:""`
	Workers           int `group:"Kafka" default:"1" help:"The number of extract workers, and of rank workers, inside this process."`
	broker.TopicFlags `embed:""`
}

// Run runs a pipeline over Kafka. Without --topic-prefix it creates new topics, and removes them afterwards.
func (f *PipelineFlags) Run(ctx context.Context, pipeline *job.Pipeline, files job.Files, out io.Writer) error {
	if f.Workers < 1 || f.Workers > maxWorkers {
		return cli.Usagef("--workers must be from 1 to %d", maxWorkers)
	}
	flags := f.Flags
	if flags.TopicPrefix == "" {
		flags.TopicPrefix = uniquePrefix()
	}
	cluster, err := broker.Create(ctx, flags, f.TopicFlags)
	if err != nil {
		return err
	}
	defer cluster.Close()
	if f.TopicPrefix == "" {
		defer removeTopics(ctx, cluster)
	}
	return pipeline.Run(ctx, &transport{PipelineFlags: f, cluster: cluster, files: files, wanted: pipeline.InTest}, out)
}

// uniquePrefix returns a topic prefix that shows when the run began, and that no other run has.
func uniquePrefix() string {
	const randomLetters = 8
	began := time.Now().UTC().Format("20060102-150405")
	return fmt.Sprintf("%s-run-%s-%s", broker.DefaultPrefix, began, strings.ToLower(rand.Text()[:randomLetters]))
}

func removeTopics(ctx context.Context, cluster *broker.Cluster) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	if err := cluster.Delete(ctx); err != nil {
		zerolog.Ctx(ctx).Warn().Err(err).Str("prefix", cluster.Prefix()).Msg("cannot remove this run's topics")
	}
}

// transport is the job.Transport through Kafka.
type transport struct {
	*PipelineFlags
	cluster *broker.Cluster
	files   job.Files
	wanted  func(entity string, at time.Time) bool
	worker  *kafka.Worker
}

func (t *transport) Observe(
	ctx context.Context, watch *filter.Watchlist, onDocument func(*stream.Document), emit func([]filter.Observation) error,
) (batching.Counts, error) {
	identified, err := kafka.Identify(watch)
	if err != nil {
		return batching.Counts{}, err
	}
	t.worker = &kafka.Worker{GroupFlags: t.GroupFlags, UntilEnd: true, Watchlist: kafka.Fixed(identified), Metrics: monitor.New("pipeline")}
	ingest := kafka.Ingest{Paths: t.files.Paths, ReadOptions: t.files.ReadOptions, Metrics: t.worker.Metrics}
	ingest.OnDocument = func(doc *stream.Document) {
		onDocument(doc)
		// The review page needs the text of documents that name an entity. Candidates carry no text, so match here too.
		if t.files.OnNamed != nil && len(watch.Extract(doc)) > 0 {
			t.files.OnNamed(doc)
		}
	}

	var read batching.Counts
	group, running := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		read, err = ingest.Run(running, t.cluster)
		return err
	})
	for range t.Workers {
		group.Go(func() error { return t.worker.Extract(running, t.cluster) })
	}
	if err := group.Wait(); err != nil {
		return read, err
	}
	replay := kafka.Replay{Cluster: t.cluster, Topic: broker.Candidates, SameEntities: true, Memory: t.files.BatchMemory}
	counts, err := replay.Observe(ctx, watch, nil, emit)
	counts.Summary, counts.Late, counts.Stray = read.Summary, read.Late, read.Stray
	if err == nil {
		job.LogCounts(ctx, counts)
	}
	return counts, err
}

func (t *transport) Score(ctx context.Context, _ *filter.Watchlist, models []*filter.Model, emit func(filter.Score) error) error {
	ranking := kafka.Ranking{
		Models: kafka.Fixed(models), Memory: t.files.BatchMemory,
		Wanted: func(_ *filter.Watchlist, entity string, at time.Time) bool { return t.wanted(entity, at) },
	}
	group, running := errgroup.WithContext(ctx)
	for range t.Workers {
		group.Go(func() error { return t.worker.Rank(running, t.cluster, ranking) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	_, err := kafka.ReadScores(ctx, t.cluster, kafka.ReadFlags{}, func(score kafka.Score) error {
		if !slices.ContainsFunc(models, func(model *filter.Model) bool { return model.Info().ID == score.Model }) {
			return fmt.Errorf("%s holds the scores of another run's model: use a new --topic-prefix", t.cluster.Name(broker.Scores))
		}
		return emit(score.Score)
	})
	return err
}
