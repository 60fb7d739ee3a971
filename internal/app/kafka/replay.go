package kafka

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/stream"
)

// ReadFlags are for a command that reads a topic from its start, without joining a consumer group or writing anything.
type ReadFlags struct {
	NoWait     bool `group:"Kafka" help:"Take what the topic holds now, instead of waiting for the end of ingest's input."`
	AcceptLoss bool `group:"Kafka" help:"Go on with a warning if retention has removed the topic's start, or scores are missing."`
}

// Replay is the job.ObservationReader that reads a topic from its start.
type Replay struct {
	Cluster *broker.Cluster
	// Topic is Documents or Candidates.
	Topic broker.Topic
	ReadFlags
	// SameEntities makes it an error, instead of a warning, if candidates were extracted with another set of entities.
	SameEntities bool
	Memory       int
}

// Observe passes the observations to emit, each entity's in order. When it reads the documents topic, it also passes
// each document to onDocument, which may be nil. The calls do not overlap.
func (r Replay) Observe(
	ctx context.Context, list *filter.Watchlist, onDocument func(*stream.Document), emit func([]filter.Observation) error,
) (batching.Counts, error) {
	watch, err := Identify(list)
	if err != nil {
		return batching.Counts{}, err
	}
	ends, err := r.awaitEnds(ctx)
	if err != nil {
		return batching.Counts{}, err
	}
	pass := &replayPass{Replay: r, watch: watch, onDocument: onDocument, progress: cli.StartProgress(ctx, "reading "+r.Cluster.Name(r.Topic))}
	defer pass.progress.Stop()
	// All candidates of an entity are in one partition, so each partition can have its own assembler.
	// The entity's documents are spread over all partitions, so those must share one.
	assemblers := make([]*assembler, len(ends))
	if r.Topic == broker.Documents {
		assemblers = assemblers[:1]
	}
	for i := range assemblers {
		assemblers[i] = newAssembler(len(ends), cmp.Or(r.Memory, batching.DefaultBatchMemory)/len(assemblers),
			func(observations []filter.Observation, _ *record) error { return emit(observations) })
		defer assemblers[i].release()
	}
	group, reading := errgroup.WithContext(ctx)
	for partition, end := range ends {
		reader := r.Cluster.Reader(r.Topic, partition)
		reader.AcceptLoss = r.AcceptLoss
		group.Go(func() error {
			return reader.ReadTo(reading, end, func(m broker.Message) error { return pass.take(reading, m, assemblers[partition%len(assemblers)]) })
		})
	}
	err = group.Wait()
	for _, a := range assemblers {
		if err == nil { // a batch may lack its marker, which is still to come or was lost to retention
			err = a.closeAll(ctx)
		}
		pass.counts.Named += a.counts.Named
		pass.counts.Candidates += a.counts.Candidates
		pass.counts.Duplicates += a.counts.Duplicates
	}
	return pass.counts, err
}

func (r Replay) awaitEnds(ctx context.Context) ([]int64, error) {
	state, err := readControl(ctx, r.Cluster)
	switch {
	case err != nil || r.NoWait:
	case r.Topic == broker.Documents:
		err = state.await(ctx, "ingest docs to finish (--no-wait takes what is there now)", state.allIngested)
	default:
		err = state.await(ctx, "ingest docs and scorer extract to finish (--no-wait takes what is there now)",
			func() (bool, error) { return state.allExtracted(ctx) })
	}
	if err != nil {
		return nil, err
	}
	return r.Cluster.Ends(ctx, r.Topic)
}

// replayPass is one pass over a topic.
type replayPass struct {
	Replay
	watch      *Watchlist
	onDocument func(*stream.Document)
	progress   *cli.Progress

	mu     sync.Mutex
	counts batching.Counts
	warned bool
}

func (p *replayPass) take(ctx context.Context, m broker.Message, to *assembler) (err error) {
	var doc *stream.Document
	records := make([]record, 1)
	p.progress.Add(1)
	if p.Topic == broker.Documents {
		doc, records, err = p.watch.extract(m)
	} else {
		records[0], err = decodeRecord(m, len(to.upstreams))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.counts.Skipped++
		return skipUndecodable(ctx, messageError(p.Cluster, p.Topic, m, err))
	}
	if doc != nil {
		p.counts.Documents++
		if p.onDocument != nil {
			p.onDocument(doc)
		}
	}
	for _, r := range records {
		switch {
		case r.Envelope.Entities == p.watch.ID:
		case p.SameEntities:
			return fmt.Errorf("%s was extracted with other entities than these: use a new --topic-prefix", p.Cluster.Name(p.Topic))
		case !p.warned:
			p.warned = true
			zerolog.Ctx(ctx).Warn().Str("topic", p.Cluster.Name(p.Topic)).
				Msg("the topic was extracted with other entities than these; --from documents extracts afresh")
		}
		if err := to.add(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

// ReadScores passes on the scores topic from its start, in calls that do not
// overlap.
func ReadScores(ctx context.Context, c *broker.Cluster, flags ReadFlags, emit func(Score) error) (*Scoring, error) {
	state, err := readControl(ctx, c)
	if err == nil && !flags.NoWait {
		err = state.await(ctx, "ingest docs, scorer extract and scorer rank to finish (--no-wait takes what is there now)", state.allRanked)
	}
	if err != nil {
		return nil, err
	}
	ends, err := c.Ends(ctx, broker.Scores)
	if err != nil {
		return nil, err
	}
	err = readScores(ctx, c, nil, ends, flags.AcceptLoss, func(scores []Score, _ Position) error {
		for _, score := range scores {
			if err := emit(score); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = state.refresh(ctx)
	}
	return &state.Scoring, err
}
