//go:build integration

package integration

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
)

// Kafka, unlike the in-process broker, leaves a compacted record batch its last offset.
func TestCompactedHistoryIsReadToItsEnd(t *testing.T) {
	t.Parallel()
	flags := kafkatest.Flags(kafkatest.RealBroker(t).Address(0), "test-"+rand.Text())
	cluster, err := broker.Create(t.Context(), flags,
		broker.TopicFlags{Partitions: 1, TopicConfig: map[string]string{"segment.bytes": "1048576"}})
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Close()
	// No two batches fit in one fetch, and the first loses its last records.
	for _, keys := range []string{"abc", "bc", "def"} {
		var messages []broker.Message
		for _, key := range []byte(keys) {
			value := make([]byte, 250<<10)
			rand.Read(value)
			messages = append(messages, broker.Message{Key: []byte{key}, Value: value})
		}
		kafkatest.Publish(t, cluster, broker.History, messages...)
	}
	kafkatest.Eventually(t, "the topic is compacted", func() bool {
		first, err := cluster.Reader(broker.History, 0).Next(t.Context())
		return err == nil && len(first) == 1
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var got []string
	err = cluster.Reader(broker.History, 0).CatchUp(ctx, func(m broker.Message) error {
		got = append(got, fmt.Sprintf("%s%d", m.Key, m.Offset))
		return nil
	})
	if err != nil || !slices.Equal(got, []string{"a0", "b3", "c4", "d5", "e6", "f7"}) {
		t.Errorf("got %v, %v", got, err)
	}
}
