package kafka

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
)

// followNew publishes a score for each entity, and checks that a follower gets exactly those.
func followNew(t *testing.T, c *broker.Cluster, from Position, entities ...string) Position {
	t.Helper()
	for _, entity := range entities {
		m, err := Score{Score: filter.Score{StreamID: "1-x", Entity: entity, Scenario: filter.Central}}.Message()
		if err != nil {
			t.Fatal(err)
		}
		kafkatest.Publish(t, c, broker.Scores, m)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	var got []string
	var position Position
	enough := errors.New("enough")
	err := FollowScores(ctx, c, from, func(scores []Score, next Position) error {
		for _, score := range scores {
			got = append(got, score.Entity)
		}
		position = next
		if len(got) >= len(entities) {
			return enough
		}
		return nil
	})
	slices.Sort(got)
	if !errors.Is(err, enough) || !slices.Equal(got, entities) {
		t.Fatalf("got %v, %v; want %v", got, err, entities)
	}
	return position
}

func TestFollowerGoesOnFromItsPosition(t *testing.T) {
	t.Parallel()
	_, flags := kafkatest.Start(t)
	c := kafkatest.Create(t, flags, 3)
	var position Position
	for _, entities := range [][]string{{"a", "b", "c", "d"}, {"e", "f"}} {
		kafkatest.Publish(t, c, broker.Scores, broker.Message{Value: []byte("not a score")})
		position = followNew(t, c, position, entities...)
	}
}

func TestFollowerReadsANewTopicFromItsStart(t *testing.T) {
	t.Parallel()
	var position Position
	for _, entities := range [][]string{{"a", "b"}, {"c", "d", "e"}, {"f"}} { // a longer topic, then a shorter
		_, flags := kafkatest.Start(t)
		position = followNew(t, kafkatest.Create(t, flags, 1), position, entities...)
	}
}
