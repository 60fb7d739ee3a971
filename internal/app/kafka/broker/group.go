package broker

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rs/zerolog"
	kafkago "github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/internal/app/cli"
)

// GroupFlags say how a worker takes part in its consumer group.
type GroupFlags struct {
	SessionTimeout time.Duration `group:"Kafka" default:"30s" help:"How long after a worker dies the others take over its partitions."`
	CommitInterval time.Duration `group:"Kafka" default:"1s" help:"The least time between a worker's commits. What it did since the last is done again after a crash."`
}

const (
	minSessionTimeout = 100 * time.Millisecond
	maxSessionTimeout = 24 * time.Hour
	// A worker sends at least this many heartbeats within a session timeout.
	heartbeatsPerSession = 6
	// leaveTimeout limits the wait to leave the group, because kafka-go cannot interrupt a join.
	leaveTimeout = 2 * time.Second
	// maxDrainTime limits how long a worker that is losing its partitions may take to save its work.
	maxDrainTime = 20 * time.Second
	// After a save, a worker waits saveSpacing times as long as the save took, up to maxSaveInterval.
	// So saving takes about a tenth of the time at most, however large the state is.
	saveSpacing     = 10
	maxSaveInterval = time.Minute
)

// Handler does a stage's work on one partition, for as long as the worker owns it.
type Handler interface {
	// Handle processes the next messages, which may be none. lag is the number of messages still to be read. It returns
	// once its output is stored, and reports whether to commit now instead of at the next interval.
	Handle(ctx context.Context, messages []Message, lag int64) (commit bool, err error)
	// Save stores the state that the partition's next owner needs, and returns the offset at which that owner must
	// start. The argument next is the offset of the first message that has not been handled.
	Save(ctx context.Context, next int64) (int64, error)
	Close()
}

// Group is a consumer group that reads one topic.
type Group struct {
	GroupFlags
	Topic      Topic
	AcceptLoss bool
	// Start is called for each partition that the worker is given.
	Start func(ctx context.Context, assignment Assignment) (Handler, error)
}

// Assignment is a partition that a worker has during one generation of its group.
type Assignment struct {
	Partition  int
	Generation int32
	// Confirm fails if the group has moved on to a later generation. If it succeeds, everything that the worker did
	// before the call happened before the partition's next owner began.
	Confirm func() error
}

// GroupID returns the name of the group that reads a topic.
func (c *Cluster) GroupID(topic Topic) string {
	return c.Prefix() + map[Topic]string{Documents: ".extract", Candidates: ".rank"}[topic]
}

// Consume works as a member of the group until ctx ends. Then it finishes the
// messages in hand, commits, leaves the group and returns nil.
func (c *Cluster) Consume(ctx context.Context, g Group) error {
	if g.SessionTimeout < minSessionTimeout || g.SessionTimeout > maxSessionTimeout || g.CommitInterval < 0 {
		return cli.Usagef("--session-timeout must be from 100ms to 24h, and --commit-interval cannot be negative")
	}
	group, err := kafkago.NewConsumerGroup(kafkago.ConsumerGroupConfig{
		ID: c.GroupID(g.Topic), Brokers: c.flags.Brokers, Topics: []string{c.Name(g.Topic)},
		Dialer:         &kafkago.Dialer{ClientID: clientID, Timeout: dialTimeout, TLS: c.transport.TLS, SASLMechanism: c.transport.SASL},
		SessionTimeout: g.SessionTimeout, RebalanceTimeout: g.SessionTimeout,
		HeartbeatInterval: min(g.SessionTimeout/heartbeatsPerSession, time.Second),
		JoinGroupBackoff:  firstBackoff, Timeout: dialTimeout,
	})
	if err != nil {
		return err
	}
	// When ctx ends, close the group, which ends the current generation without joining another.
	ctx, leave := context.WithCancel(ctx)
	left := make(chan struct{})
	context.AfterFunc(ctx, func() {
		group.Close()
		close(left)
	})
	defer func() {
		leave()
		select {
		case <-left:
		case <-time.After(leaveTimeout):
		}
	}()
	for {
		var generation *kafkago.Generation
		err := c.retry(ctx, "join the group "+c.GroupID(g.Topic), func() (err error) {
			generation, err = group.Next(ctx)
			return err
		})
		if err != nil {
			return unlessStopped(ctx, err)
		}
		result := make(chan error)
		generation.Start(func(ended context.Context) {
			err := (&member{cluster: c, Group: g, generation: generation}).work(ctx, ended)
			if err != nil {
				leave()
				<-ended.Done()
			}
			result <- err
		})
		if err := <-result; err != nil || ctx.Err() != nil {
			return err
		}
	}
}

// unlessStopped drops the error of work that was told to stop.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return err
	}
	return nil
}

// member is a worker during one generation of its group.
type member struct {
	cluster *Cluster
	Group
	generation *kafkago.Generation
	commits    sync.Mutex
}

// errCommitFailed makes the worker join the group again. It then resumes from the last successful commit.
var errCommitFailed = errors.New("the commit failed")

func (m *member) work(ctx, ended context.Context) error {
	// The working context outlives the fetching one, so that messages already fetched can still be handled and saved.
	fetching, stop := context.WithCancel(context.WithoutCancel(ctx))
	working, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer stop()
	go func() {
		select {
		case <-ended.Done():
		case <-fetching.Done():
		}
		stop()
		time.AfterFunc(min(m.SessionTimeout/2, maxDrainTime), abandon)
	}()

	var partitions []int
	var all errgroup.Group
	for _, assigned := range m.generation.Assignments[m.cluster.Name(m.Topic)] {
		partitions = append(partitions, assigned.ID)
		all.Go(func() error {
			defer stop()
			err := m.consumePartition(fetching, working, assigned.ID, max(assigned.Offset, 0))
			if errors.Is(err, errCommitFailed) {
				return nil
			}
			return unlessStopped(working, err)
		})
	}
	zerolog.Ctx(ctx).Info().Ints("partitions", partitions).Msg("joined " + m.generation.GroupID)
	<-fetching.Done()
	return all.Wait()
}

// consumePartition reads, handles and commits one partition from the offset start, until fetching ends.
func (m *member) consumePartition(fetching, working context.Context, partition int, start int64) error {
	saved, committed := start, start
	// A commit also confirms ownership: the brokers refuse one from an old generation, even if it changes nothing.
	commit := func() error { return m.commit(working, partition, committed) }
	handler, err := m.Start(fetching, Assignment{Partition: partition, Generation: m.generation.ID, Confirm: commit})
	if err != nil {
		return unlessStopped(fetching, err)
	}
	defer handler.Close()
	reader := m.cluster.Reader(m.Topic, partition)
	reader.Offset, reader.AcceptLoss = start, m.AcceptLoss
	defer reader.Close()
	due := time.Now().Add(m.CommitInterval)
	save := func() error {
		if saved == reader.Offset {
			return nil
		}
		began := time.Now()
		offset, err := handler.Save(working, reader.Offset)
		if err != nil {
			return err
		}
		committed = offset
		interval := max(m.CommitInterval, min(saveSpacing*time.Since(began), maxSaveInterval))
		saved, due = reader.Offset, time.Now().Add(interval)
		return commit()
	}
	for fetching.Err() == nil {
		messages, err := reader.Next(fetching)
		if err != nil {
			if fetching.Err() != nil {
				break
			}
			return err
		}
		atOnce, err := handler.Handle(working, messages, reader.Lag())
		if err == nil && (atOnce || time.Now().After(due)) {
			err = save()
		}
		if err != nil {
			return err
		}
	}
	return save()
}

func (m *member) commit(ctx context.Context, partition int, offset int64) error {
	m.commits.Lock()
	defer m.commits.Unlock()
	err := m.generation.CommitOffsets(map[string]map[int]int64{m.cluster.Name(m.Topic): {partition: offset}})
	if err == nil || !retriable(err) {
		return err
	}
	zerolog.Ctx(ctx).Debug().Err(err).Int("partition", partition).Msg("cannot commit, so joining the group again")
	return errCommitFailed
}

// Committed returns how far a topic's group has committed on each partition.
func (c *Cluster) Committed(ctx context.Context, topic Topic) ([]int64, error) {
	offsets, partitions := make([]int64, c.partitions), make([]int, c.partitions)
	for i := range partitions {
		partitions[i] = i
	}
	return offsets, c.retry(ctx, "ask how far "+c.GroupID(topic)+" is", func() error {
		request := &kafkago.OffsetFetchRequest{GroupID: c.GroupID(topic), Topics: map[string][]int{c.Name(topic): partitions}}
		response, err := c.client.OffsetFetch(ctx, request)
		if err != nil {
			return err
		}
		err = response.Error
		if errors.Is(err, kafkago.GroupIdNotFound) { // no worker has joined yet
			return nil
		}
		for _, partition := range response.Topics[c.Name(topic)] {
			offsets[partition.Partition], err = max(partition.CommittedOffset, 0), cmp.Or(err, partition.Error)
		}
		return err
	})
}
