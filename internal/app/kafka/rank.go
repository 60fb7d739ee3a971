package kafka

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/batching"
)

// Ranking says what a rank worker does with its observations.
type Ranking struct {
	// Models has one model for each scenario to be scored.
	Models *Reloading[[]*filter.Model]
	// Wanted chooses the observations to score. The others only build history.
	Wanted func(watch *filter.Watchlist, entity string, at time.Time) bool
	// Explain adds the evidence and the reasons to each score. It also compares each recommended document with the
	// entity's article.
	Explain bool
	// Checker compares documents with articles. If it is nil, the comparison uses no sentence encoder.
	Checker *claims.Checker
	// Memory is how many bytes of incomplete batches may be in memory. It is divided equally among the topic's
	// partitions.
	Memory int
}

// rankWorker is the state that the partitions of one rank worker share.
type rankWorker struct {
	*Worker
	Ranking
	cluster *broker.Cluster
	// announced has the ids of the models that this worker has described in the control topic.
	announced sync.Map
	rejected  atomic.Int64
	// These keep the warnings about an unknown entity and a missing scenario from being repeated.
	entityWarning, scenarioWarning sync.Once
	// state mirrors the control topic. It is read once for all partitions, and then kept up to date.
	state     *control
	stateLock sync.Mutex
}

// Rank turns candidates into scores.
func (w *Worker) Rank(ctx context.Context, c *broker.Cluster, options Ranking) error {
	shared := &rankWorker{Worker: w, Ranking: options, cluster: c, state: newControl(c)}
	// Describe the models at the start, because a run file's header needs a model even if nothing is scored.
	if _, err := shared.models(ctx); err != nil {
		return err
	}
	return w.consume(ctx, c, broker.Group{Topic: broker.Candidates, Start: shared.start},
		func(_ context.Context, state *control) (bool, error) { return state.allRanked() })
}

// models returns the current models. It first describes any new one in the control topic.
func (r *rankWorker) models(ctx context.Context) ([]*filter.Model, error) {
	models := r.Models.Current()
	for _, model := range models {
		info := model.Info()
		if _, done := r.announced.Load(info.ID); !done {
			info.Trials = nil // long, and of no use to a run's header
			if err := (note{Model: &info}).write(ctx, r.cluster); err != nil {
				return nil, err
			}
			r.announced.Store(info.ID, true)
		}
	}
	return models, nil
}

func (r *rankWorker) scenarios() (scenarios []filter.Scenario) {
	for _, model := range r.Models.Current() {
		scenarios = append(scenarios, model.Info().Scenario)
	}
	return scenarios
}

// checkScenarios warns when workers have loaded different scenarios. Each entity goes to only one worker, so it would
// get no scores for the scenarios that its worker lacks.
func (r *rankWorker) checkScenarios(ctx context.Context, others []filter.Info) {
	for _, other := range others {
		if !slices.Contains(r.scenarios(), other.Scenario) {
			r.scenarioWarning.Do(func() {
				zerolog.Ctx(ctx).Warn().Str("scenario", string(other.Scenario)).
					Msg("another rank worker has had a model for a scenario that this one's entities will get no scores for: " +
						"give each worker all the models")
			})
		}
	}
}

// ranker works on one partition of the candidates topic. It stores the scores, then the histories, then the number of
// the last finished batch, and only then is the offset committed. After a crash between any two of these, the next
// owner repeats some work but adds no candidate to a history twice.
type ranker struct {
	*rankWorker
	partition   int
	assembler   *assembler
	deadLetters deadLetterWriter
	// unscored has the observations that wait to be scored. For each, published has the time from which its latency is
	// measured.
	unscored  []filter.Observation
	published []time.Time
	histories *historyLog
	// changed has the entities whose histories have changed since the last Save. savedBatch is the last batch that was
	// saved.
	changed    map[string]bool
	savedBatch int64
	// active is when the partition last had messages, or was last checked for lost markers.
	active time.Time
}

// withControl reads the control topic to its end, and calls use with the updated state while it holds the lock. The owner of
// partition 0 also copies the topic's invalid messages to the dead-letter topic, so that only one worker does.
func (r *rankWorker) withControl(ctx context.Context, partition int, use func(*control) error) error {
	r.stateLock.Lock()
	defer r.stateLock.Unlock()
	err := r.state.refresh(ctx)
	if err == nil && partition == 0 {
		err = r.state.setAside(ctx, r.deadLetters(r.cluster, broker.Control, &r.rejected))
	}
	if err != nil {
		return err
	}
	return use(r.state)
}

func (r *rankWorker) start(ctx context.Context, assignment broker.Assignment) (broker.Handler, error) {
	partition, partitions := assignment.Partition, r.cluster.Partitions(broker.Candidates)
	a := newAssembler(partitions, cmp.Or(r.Memory, batching.DefaultBatchMemory)/partitions, nil)
	a.restored = map[string]progress{}
	var mark historyMark
	err := r.withControl(ctx, partition, func(state *control) error {
		r.checkScenarios(ctx, state.Models)
		a.closed, mark = state.ranked[partition], state.histories[partition]
		return nil
	})
	if err != nil {
		return nil, err
	}
	histories := &historyLog{cluster: r.cluster, Assignment: assignment, observer: &a.observer, saved: a.restored}
	reader := historyReader{historyLog: histories, deadLetters: r.deadLetters(r.cluster, broker.History, &r.rejected)}
	if err := reader.restore(ctx, mark); err != nil {
		return nil, err
	}
	if err := reader.check(ctx, r.Watchlist.Current(), a.closed > 0); err != nil {
		loss := fmt.Errorf("%s, partition %d: %w", r.cluster.Name(broker.History), partition, err)
		if !r.AcceptLoss {
			return nil, fmt.Errorf("%w; go on with --accept-loss, and some entities' next scores will miss their earlier documents, "+
				"or ingest again under a new --topic-prefix", loss)
		}
		zerolog.Ctx(ctx).Warn().Err(loss).Msg("going on without lost histories")
		histories.needsSnapshot = true
	}
	handler := &ranker{
		rankWorker: r, partition: partition, assembler: a, deadLetters: r.deadLetters(r.cluster, broker.Candidates, &r.rejected),
		histories: histories, changed: map[string]bool{}, savedBatch: a.closed, active: time.Now(),
	}
	if histories.needsSnapshot { // save now, so that the next worker does not meet the same junk or loss
		_, err = handler.Save(ctx, 0)
	}
	return handler, err
}

// scoreChunk is how many observations are scored at once, which is enough to keep all cores busy.
const scoreChunk = 1024

func (r *ranker) Handle(ctx context.Context, messages []broker.Message, lag int64) (ended bool, err error) {
	if len(messages) > 0 || lag > 0 {
		r.active = time.Now()
	} else if time.Since(r.active) > quietPeriod {
		r.active = time.Now()
		err := r.withControl(ctx, r.partition, func(state *control) error { return r.replaceLostMarkers(ctx, state) })
		if err != nil { // go on, because rank may not be authorised to read the offsets of extract's group
			zerolog.Ctx(ctx).Debug().Err(err).Msg("cannot look for lost markers")
		}
	}
	a := r.assembler
	a.counts, a.repeats = batching.Counts{}, 0
	a.emit = func(observations []filter.Observation, cause *record) error {
		r.keep(observations, time.UnixMilli(cause.Envelope.Published))
		if len(r.unscored) < scoreChunk {
			return nil
		}
		return r.score(ctx)
	}
	for _, m := range messages {
		record, err := decodeRecord(m, len(a.upstreams))
		if err != nil {
			err = r.deadLetters.add(ctx, m, err)
		} else {
			err = a.add(ctx, record)
			ended = ended || record.Envelope.End && a.closed >= record.Envelope.Batch
		}
		if err != nil {
			return false, err
		}
	}
	if err := r.score(ctx); err != nil {
		return false, err
	}
	_, age, err := a.oldestWaiting(0)
	r.Metrics.SetPartition(r.partition, lag, age)
	r.Metrics.Candidates.Add(float64(a.counts.Candidates))
	r.Metrics.Duplicates.Add(float64(a.counts.Duplicates))
	r.Metrics.Repeats.Add(float64(a.repeats))
	return ended, cmp.Or(err, r.deadLetters.Flush(ctx))
}

// quietPeriod is how long a partition is without messages before rank looks for lost markers.
const quietPeriod = 5 * time.Second

// replaceLostMarkers sends the input's final markers again. If --accept-loss has skipped a marker, its batch would
// otherwise stay open for ever. This is done only once extract has committed the whole input, so the new markers come
// after every candidate and an extra one does no harm.
func (r *ranker) replaceLostMarkers(ctx context.Context, state *control) error {
	if !state.last.ended() || r.assembler.closed >= state.last.Sent.Batch {
		return nil
	}
	if done, err := state.allExtracted(ctx); !done {
		return err
	}
	outbox := r.cluster.Outbox(broker.Candidates)
	marker := envelope{Batch: state.last.Sent.Batch, End: true, Published: time.Now().UnixMilli(), Entities: r.Watchlist.Current().ID}
	for marker.Upstream = range r.assembler.upstreams {
		outbox.AddTo(r.partition, marker.marker())
	}
	return outbox.Flush(ctx)
}

// keep records that the entities' histories have changed, and queues the observations that are to be scored.
func (r *ranker) keep(observations []filter.Observation, published time.Time) {
	watch := r.Watchlist.Current()
	for _, o := range observations {
		r.changed[o.Entity] = true
		if r.Wanted(watch.Watchlist, o.Entity, o.Time) {
			r.unscored, r.published = append(r.unscored, o), append(r.published, published)
		}
	}
}

// watchlist returns the current entities. If a queued observation has an unknown entity, it reloads the files first,
// because extract may have noticed a change to them sooner.
func (r *ranker) watchlist(ctx context.Context) *Watchlist {
	for _, o := range r.unscored {
		if _, ok := r.Watchlist.Current().Entity(o.Entity); ok {
			continue
		}
		r.Watchlist.reload(ctx)
		if _, ok := r.Watchlist.Current().Entity(o.Entity); !ok {
			r.entityWarning.Do(func() {
				zerolog.Ctx(ctx).Warn().Str("entity", o.Entity).
					Msg("an entity is not among this worker's entities, and is scored without its profile: " +
						"give extract and rank the same --entities")
			})
		}
		break
	}
	return r.Watchlist.Current()
}

func (r *ranker) score(ctx context.Context) error {
	if len(r.unscored) == 0 {
		return nil
	}
	models, err := r.models(ctx)
	if err != nil {
		return err
	}
	watch, outbox := r.watchlist(ctx), r.cluster.Outbox(broker.Scores)
	for _, model := range models {
		scores, err := r.scoreAll(ctx, model, watch, r.unscored)
		if err != nil {
			return err
		}
		for _, score := range scores {
			m, err := score.Message()
			if err != nil {
				return err
			}
			outbox.AddTo(r.partition, m)
		}
	}
	if err := outbox.Flush(ctx); err != nil {
		return err
	}
	r.Metrics.Scores.Add(float64(len(models) * len(r.unscored)))
	for _, published := range r.published {
		r.Metrics.Delay(published)
	}
	r.unscored, r.published = nil, nil
	return nil
}

func (r *ranker) scoreAll(ctx context.Context, model *filter.Model, watch *Watchlist, observations []filter.Observation) ([]Score, error) {
	scores := make([]Score, len(observations))
	for i := range observations {
		o := &observations[i]
		entity, _ := watch.Entity(o.Entity)
		scores[i] = Score{
			Source: o.Source, Author: o.Author, Publisher: o.Publisher, Language: o.Language,
			Name: entity.Name, Model: model.Info().ID, Entities: watch.ID,
		}
	}
	if r.Explain {
		explanations := model.ExplainAll(watch.Watchlist, observations)
		if err := watch.comparer(r.Checker).Complete(ctx, explanations, observations); err != nil {
			return nil, err
		}
		for i, why := range explanations {
			scores[i].Comparison = why.Comparison
			scores[i].Score, scores[i].Evidence, scores[i].Reasons = why.Score, &why.Evidence, why.Reasons
		}
		return scores, nil
	}
	for i, score := range model.ScoreAll(watch.Watchlist, observations) {
		scores[i].Score = score
	}
	return scores, nil
}

func (r *ranker) Save(ctx context.Context, next int64) (int64, error) {
	a, before := r.assembler, r.histories.mark()
	if err := r.histories.save(ctx, r.changed, progress{Batch: a.closed, Offset: next}); err != nil {
		return 0, err
	}
	clear(r.changed)
	ranked := rankedNote{Partition: r.partition, Batch: a.closed, History: r.histories.mark()}
	if a.closed > r.savedBatch {
		ranked.Scenarios = r.scenarios()
	}
	if a.closed > r.savedBatch || ranked.History != before {
		if err := (note{Ranked: &ranked}).write(ctx, r.cluster); err != nil {
			return 0, err
		}
		r.savedBatch = a.closed
	}
	offset, _, err := a.oldestWaiting(next)
	return offset, err
}

func (r *ranker) Close() {
	r.assembler.release()
	r.Metrics.DropPartition(r.partition)
}
