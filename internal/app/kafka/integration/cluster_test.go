//go:build integration

package integration

import (
	"fmt"
	"strings"
	"testing"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
)

func TestOneOfThreeBrokersIsKilled(t *testing.T) {
	t.Parallel()
	const portsOfABroker = 4
	port := kafkatest.RealBroker(t).Port + portsOfABroker
	settings := []string{"KAFKA_BROKERS=3", "KAFKA_DIR=" + t.TempDir(), fmt.Sprint("KAFKA_PORT=", port)}
	t.Cleanup(func() { kafkatest.Script(t, "stop", settings...) })
	kafkatest.Script(t, "start", settings...)
	var addresses []string
	for i := range 3 {
		addresses = append(addresses, fmt.Sprint("127.0.0.1:", port+portsOfABroker*i))
	}
	r := newRunAt(t, strings.Join(addresses, ","), broker.TopicFlags{Partitions: 6, ReplicationFactor: 3})
	extract, rank, feed := r.workers("extract", 2), r.workers("rank", 2), r.feed()
	feed.upTo(50)
	r.await(broker.Scores, 1000)

	client := kafkago.Client{Addr: kafkago.TCP(addresses...), Transport: &kafkago.Transport{}}
	metadata, err := client.Metadata(t.Context(), &kafkago.MetadataRequest{Topics: []string{r.cluster.Name(broker.Control)}})
	if err != nil {
		t.Fatal(err)
	}
	// Every stage needs the leader of the control topic. It stays dead.
	control := metadata.Topics[0].Partitions[0]
	if len(control.Replicas) != 3 {
		t.Fatalf("the control topic has the replicas %v", control.Replicas)
	}
	kafkatest.Script(t, fmt.Sprint("kill ", control.Leader.ID), settings...)
	feed.end()
	r.finish(extract, rank)
}
