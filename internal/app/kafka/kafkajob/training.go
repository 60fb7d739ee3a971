package kafkajob

import (
	"context"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/job"
	"github.com/citestream/citestream/internal/app/kafka"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/stream"
)

// InputTopicFlags let a job read a topic in place of --docs.
type InputTopicFlags struct {
	broker.Flags    `embed:""`
	From            broker.Topic `group:"Kafka" enum:"documents,candidates" default:"documents" help:"The topic to read in place of --docs: ${enum}. Candidates are much quicker, but need scorer extract."`
	kafka.ReadFlags `embed:""`
}

// Reader returns a reader of the topic if brokers were given, and otherwise of the files.
func (f *InputTopicFlags) Reader(ctx context.Context, files *job.InputFlags) (job.ObservationReader, error) {
	switch {
	case len(f.Brokers) == 0:
		return files.Files(ctx)
	case len(files.Docs) > 0:
		return nil, cli.Usagef("--docs and --brokers both say where the documents are: give one")
	}
	return topicReader{f, max(files.BatchMemory, 1) << 20}, nil
}

type topicReader struct {
	*InputTopicFlags
	memory int
}

func (s topicReader) Observe(
	ctx context.Context, watch *filter.Watchlist, onDocument func(*stream.Document), emit func([]filter.Observation) error,
) (batching.Counts, error) {
	cluster, err := broker.Open(ctx, s.Flags)
	if err != nil {
		return batching.Counts{}, err
	}
	defer cluster.Close()
	replay := kafka.Replay{Cluster: cluster, Topic: s.From, ReadFlags: s.ReadFlags, Memory: s.memory}
	counts, err := replay.Observe(ctx, watch, onDocument, emit)
	if err == nil {
		zerolog.Ctx(ctx).Info().Int("skipped", counts.Skipped).Int("candidates", counts.Candidates).
			Int("duplicates", counts.Duplicates).Msg("read " + cluster.Name(s.From))
	}
	return counts, err
}
