package kafka

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/monitor"
)

// Watchlist is a set of entities with an id. Messages carry the id, so that a stage can tell whether another had the
// same entities.
type Watchlist struct {
	*filter.Watchlist
	ID string

	once     sync.Once
	articles filter.Comparer
}

// comparer returns the one Comparer that the worker's partitions share.
func (w *Watchlist) comparer(checker *claims.Checker) filter.Comparer {
	w.once.Do(func() { w.articles = filter.NewComparer(w.Watchlist, checker) })
	return w.articles
}

// Identify gives a watchlist its id, which does not depend on the entities' order.
func Identify(watch *filter.Watchlist) (*Watchlist, error) {
	const idLength = 16
	summary, err := watch.Summary()
	if err != nil {
		return nil, err
	}
	return &Watchlist{Watchlist: watch, ID: summary.Digest[:idLength]}, nil
}

// Worker is one member of a stage's consumer group.
type Worker struct {
	broker.GroupFlags
	// UntilEnd stops the worker once its whole group has finished ingest's input.
	// Otherwise it works until its context ends.
	UntilEnd   bool
	AcceptLoss bool
	Watchlist  *Reloading[*Watchlist]
	Metrics    *monitor.Metrics
}

// consume runs a stage as a member of its consumer group. With UntilEnd it stops once finished reports true, and an
// interruption before that is an error. Otherwise it runs until ctx ends, which is no error.
func (w *Worker) consume(
	ctx context.Context, c *broker.Cluster, group broker.Group, finished func(context.Context, *control) (bool, error),
) error {
	group.GroupFlags, group.AcceptLoss = w.GroupFlags, w.AcceptLoss
	if !w.UntilEnd {
		return c.Consume(ctx, group)
	}
	state, err := readControl(ctx, c)
	if err != nil {
		return err
	}
	switch done, err := finished(ctx, state); {
	case err != nil:
		return err
	case done:
		zerolog.Ctx(ctx).Warn().Str("group", c.GroupID(group.Topic)).
			Msg("the group had already finished the input, so this worker did nothing; other entities or models need a new --topic-prefix")
		return nil
	}
	both, ctx := errgroup.WithContext(ctx)
	consuming, stop := context.WithCancel(ctx)
	defer stop()
	both.Go(func() error { return c.Consume(consuming, group) })
	both.Go(func() error {
		defer stop()
		return state.await(ctx, "", func() (bool, error) { return finished(ctx, state) })
	})
	return both.Wait()
}

// deadLetter is a message of the dead-letter topic.
type deadLetter struct {
	Version   int    `json:"version"`
	Reason    string `json:"reason"`
	Topic     string `json:"topic"`
	Partition int    `json:"partition"`
	Offset    int64  `json:"offset"`
	// Value has the start of the message, up to deadLetterBytes. If that is not UTF-8, Base64 has it instead. Bytes is
	// the length of the whole message.
	Value  string `json:"value,omitempty"`
	Base64 []byte `json:"value_base64,omitempty"`
	Bytes  int    `json:"bytes"`
}

const (
	deadLetterBytes = 128 << 10
	// deadLettersShown is how many dead letters are logged as warnings, so that a broken producer cannot flood the log.
	deadLettersShown = 20
)

// deadLetterWriter sends the undecodable messages of one partition to the dead-letter topic.
type deadLetterWriter struct {
	cluster *broker.Cluster
	topic   broker.Topic
	metrics *monitor.Metrics
	// count is the number of dead letters from all of the worker's partitions.
	count *atomic.Int64
	*broker.Outbox
}

func (w *Worker) deadLetters(c *broker.Cluster, topic broker.Topic, count *atomic.Int64) deadLetterWriter {
	return deadLetterWriter{c, topic, w.Metrics, count, c.Outbox(broker.DeadLetters)}
}

// add queues a dead letter. A message of a newer format version is not damaged, so it gives an error instead.
func (r deadLetterWriter) add(ctx context.Context, m broker.Message, reason error) error {
	if errors.Is(reason, errNewer) {
		return messageError(r.cluster, r.topic, m, reason)
	}
	letter := deadLetter{
		Version: jsonVersion, Reason: reason.Error(), Topic: r.cluster.Name(r.topic),
		Partition: m.Partition, Offset: m.Offset, Bytes: max(len(m.Value), m.Oversize),
	}
	if start := m.Value[:min(len(m.Value), deadLetterBytes)]; utf8.Valid(start) {
		letter.Value = string(start)
	} else {
		letter.Base64 = start
	}
	message, err := envelope{}.wrapJSON(letter.Topic, letter)
	r.Add(message)
	r.metrics.Rejects.Inc()
	level := zerolog.WarnLevel
	if r.count.Add(1) > deadLettersShown {
		level = zerolog.DebugLevel
	}
	zerolog.Ctx(ctx).WithLevel(level).Err(reason).Str("topic", letter.Topic).Int("partition", m.Partition).Int64("offset", m.Offset).
		Msg("set aside in " + r.cluster.Name(broker.DeadLetters))
	if err == nil && r.Full() {
		err = r.Flush(ctx)
	}
	return err
}
