package kafka

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/extract"
)

// Score is a message of the scores topic. One stream id, entity and scenario
// may come more than once, always in one partition; the first counts.
type Score struct {
	Version int `json:"version"`
	filter.Score
	Source    string `json:"source,omitempty"`
	Author    string `json:"author,omitempty"`
	Publisher string `json:"publisher,omitempty"`
	Language  string `json:"language,omitempty"`
	// Name is the entity's.
	Name string `json:"name,omitempty"`
	// Model and Entities are the ids of the model and the entity set that gave the score.
	Model    string `json:"model"`
	Entities string `json:"entities"`
	// Evidence and Reasons are there if rank ran with --explain.
	Evidence *extract.Evidence `json:"evidence,omitempty"`
	Reasons  []filter.Reason   `json:"reasons,omitempty"`
	// With --explain, a recommended document also has its Comparison with the entity's article.
	claims.Comparison
}

// Message returns the score as rank publishes it.
func (s Score) Message() (broker.Message, error) {
	s.Version = jsonVersion
	return envelope{}.wrapJSON(s.Entity, s)
}

// Position is the last message read in each partition of the scores topic.
// A nil one is the start.
type Position map[int]Mark

// Mark identifies a message. The offset is not enough, because the topic may have been deleted and created again, so
// the message's time is kept too.
type Mark struct {
	Offset int64     `json:"offset"`
	Time   time.Time `json:"time"`
}

// FollowScores passes the scores after from to emit, and then new ones as they come, until ctx ends or emit fails. Each
// call of emit also gets the position from which to resume, and the calls do not overlap. Scores that retention has
// removed give a warning. A topic that was deleted and created again is read from its start.
func FollowScores(ctx context.Context, c *broker.Cluster, from Position, emit func([]Score, Position) error) error {
	return readScores(ctx, c, from, nil, true, emit)
}

// readScores reads up to ends, or for ever if that is nil.
func readScores(
	ctx context.Context, c *broker.Cluster, from Position, ends []int64, acceptLoss bool, emit func([]Score, Position) error,
) error {
	var mu sync.Mutex
	position := Position{}
	maps.Copy(position, from)
	group, ctx := errgroup.WithContext(ctx)
	for partition := range c.Partitions(broker.Scores) {
		reader := c.Reader(broker.Scores, partition)
		reader.AcceptLoss = acceptLoss
		group.Go(func() (err error) {
			defer reader.Close()
			if last, ok := from[partition]; ok {
				reader.Offset, err = offsetAfter(ctx, c, partition, last)
				if err != nil {
					return err
				}
			}
			for ends == nil || reader.Offset < ends[partition] {
				scores, last, err := nextScores(ctx, c, reader)
				if err == nil && len(scores) > 0 {
					mu.Lock()
					position[partition] = last
					err = emit(scores, maps.Clone(position))
					mu.Unlock()
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// offsetAfter returns the offset after last, or 0 if the topic has been created again since last was read.
func offsetAfter(ctx context.Context, c *broker.Cluster, partition int, last Mark) (int64, error) {
	ends, err := c.Ends(ctx, broker.Scores)
	if err != nil {
		return 0, err
	}
	if last.Offset < ends[partition] {
		probe := c.Reader(broker.Scores, partition)
		defer probe.Close()
		probe.Offset = last.Offset
		messages, err := probe.Next(ctx)
		switch {
		case errors.Is(err, broker.ErrLost), len(messages) > 0 && messages[0].Time.Equal(last.Time):
			return last.Offset + 1, nil
		case err != nil:
			return 0, err
		}
	}
	zerolog.Ctx(ctx).Warn().Str("topic", c.Name(broker.Scores)).Int("partition", partition).
		Msg("the partition was made anew, so it is read from its start")
	return 0, nil
}

func nextScores(ctx context.Context, c *broker.Cluster, reader *broker.Reader) (scores []Score, last Mark, err error) {
	messages, err := reader.Next(ctx)
	for _, m := range messages {
		last = Mark{m.Offset, m.Time}
		score, err := decodeScore(m)
		if err == nil {
			scores = append(scores, score)
		} else if err := skipUndecodable(ctx, messageError(c, broker.Scores, m, err)); err != nil {
			return nil, last, err
		}
	}
	return scores, last, err
}

func decodeScore(m broker.Message) (score Score, err error) {
	_, err = unwrapJSON(m, &score)
	if err == nil && (score.StreamID == "" || score.Entity == "" || score.Scenario == "") {
		err = errors.New("the score lacks a stream id, an entity or a scenario")
	}
	return score, err
}

// skipUndecodable logs an undecodable message, for a command that only reads and so cannot write a dead letter. A
// message of a newer format version remains an error.
func skipUndecodable(ctx context.Context, err error) error {
	if errors.Is(err, errNewer) {
		return err
	}
	zerolog.Ctx(ctx).Warn().Msg("skipped " + err.Error())
	return nil
}
