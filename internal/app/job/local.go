package job

import (
	"cmp"
	"context"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/plumbing/spill"
	"github.com/citestream/citestream/stream"
)

// scoreChunk is how many observations are scored at once, which is enough to keep all cores busy.
const scoreChunk = 1024

// Local is the Transport within one process. It keeps observations until the models have been trained. Those that do
// not fit in the batch memory wait on disk.
type Local struct {
	files  Files
	wanted func(entity string, at time.Time) bool
	kept   *spill.Sorter[filter.Observation]
}

// NewLocal returns a Transport that reads files, and keeps for scoring the observations that wanted accepts. Call Close
// when done.
func NewLocal(files Files, wanted func(entity string, at time.Time) bool) *Local {
	asAdded := func(_, _ *filter.Observation) int { return 0 }
	size := func(o *filter.Observation) int { return batching.Size(&o.Candidate) }
	return &Local{files, wanted, spill.NewSorter(asAdded, size, cmp.Or(files.BatchMemory, batching.DefaultBatchMemory))}
}

// Close removes the kept observations and their temporary files.
func (l *Local) Close() { l.kept.Reset() }

// Observe implements ObservationReader.
func (l *Local) Observe(
	ctx context.Context, watch *filter.Watchlist, onDocument func(*stream.Document), emit func([]filter.Observation) error,
) (batching.Counts, error) {
	return l.files.Observe(ctx, watch, onDocument, func(observations []filter.Observation) error {
		for _, o := range observations {
			if l.wanted(o.Entity, o.Time) {
				if err := l.kept.Add(&o); err != nil {
					return err
				}
			}
		}
		return emit(observations)
	})
}

// Score implements Transport.
func (l *Local) Score(ctx context.Context, watch *filter.Watchlist, models []*filter.Model, emit func(filter.Score) error) error {
	return l.chunks(ctx, "scoring", func(chunk []filter.Observation) error {
		for _, model := range models {
			for _, score := range model.ScoreAll(watch, chunk) {
				if err := emit(score); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// chunks passes the kept observations to work, which must not keep the slice.
func (l *Local) chunks(ctx context.Context, step string, work func([]filter.Observation) error) error {
	progress := cli.StartProgress(ctx, step)
	defer progress.Stop()
	chunk := make([]filter.Observation, 0, scoreChunk)
	flush := func() error {
		if err := work(chunk); err != nil {
			return err
		}
		progress.Add(len(chunk))
		chunk = chunk[:0]
		return ctx.Err()
	}
	for observation, err := range l.kept.All() {
		if err != nil {
			return err
		}
		chunk = append(chunk, *observation)
		if len(chunk) == cap(chunk) {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}
