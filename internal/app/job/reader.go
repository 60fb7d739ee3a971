// Package job holds the commands' work: it joins the filter to files, logs and reports.
package job

import (
	"context"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/stream"
)

// ObservationReader supplies a job with observations, from files or from a Kafka topic.
type ObservationReader interface {
	// Observe passes the observations of the watched entities to emit. If it reads documents, it also passes each one
	// to onDocument, which may be nil. The calls do not overlap.
	Observe(
		ctx context.Context, watch *filter.Watchlist, onDocument func(*stream.Document), emit func([]filter.Observation) error,
	) (batching.Counts, error)
}

// Files is the ObservationReader that reads documents in this process.
type Files struct {
	Paths []string
	batching.ReadOptions

	// own, if set, adds the user's own features to the observations.
	own *ownJoin
}

// Observe implements ObservationReader.
func (f Files) Observe(
	ctx context.Context, watch *filter.Watchlist, onDocument func(*stream.Document), emit func([]filter.Observation) error,
) (batching.Counts, error) {
	progress := cli.StartProgress(ctx, "reading documents")
	f.OnDocument = func(doc *stream.Document) {
		progress.Add(1)
		if onDocument != nil {
			onDocument(doc)
		}
	}
	counts, err := batching.Read(ctx, watch, f.Paths, f.ReadOptions, func(observations []filter.Observation) error {
		if err := f.own.join(observations); err != nil {
			return err
		}
		return emit(observations)
	})
	progress.Stop()
	if err != nil {
		return counts, err
	}
	LogCounts(ctx, counts)
	if f.own != nil {
		err = f.own.Conclude(ctx)
	}
	return counts, err
}

// LogCounts logs how many documents were read, skipped and matched. It warns if none names an entity.
func LogCounts(ctx context.Context, counts batching.Counts) {
	log := zerolog.Ctx(ctx)
	log.Info().Int("documents", counts.Documents).Int("skipped", counts.Skipped).Int("without_text", counts.NotText).
		Int("late", counts.Late).Int("naming_an_entity", counts.Named).Int("candidates", counts.Candidates).
		Int("duplicates", counts.Duplicates).Msg("read the documents")
	if counts.Candidates == 0 {
		log.Warn().Msg("no document names a watched entity: check the entities' names, and add aliases")
	}
}
