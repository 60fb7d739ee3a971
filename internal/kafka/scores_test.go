package kafka

import (
	"errors"
	"slices"
	"testing"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/kafka/broker"
	"github.com/citestream/citestream/internal/kafka/kafkatest"
)

func TestFollowerGoesOnFromItsPosition(t *testing.T) {
	t.Parallel()
	_, flags := kafkatest.Start(t)
	c := kafkatest.Create(t, flags, 3)
	var position Position
	for _, want := range [][]string{{"a", "b", "c", "d"}, {"e", "f"}} {
		kafkatest.Publish(t, c, broker.Scores, broker.Message{Value: []byte("not a score")})
		for _, entity := range want {
			m, err := Score{Score: filter.Score{StreamID: "1-x", Entity: entity, Scenario: filter.Central}}.Message()
			if err != nil {
				t.Fatal(err)
			}
			kafkatest.Publish(t, c, broker.Scores, m)
		}
		var got []string
		enough := errors.New("enough")
		err := FollowScores(t.Context(), c, position, func(scores []Score, next Position) error {
			for _, score := range scores {
				got = append(got, score.Entity)
			}
			if position = next; len(got) >= len(want) {
				return enough
			}
			return nil
		})
		if slices.Sort(got); !errors.Is(err, enough) || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	}
}
