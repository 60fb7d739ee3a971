// Package kafkatest gives tests a Kafka cluster inside their own process.
package kafkatest

import (
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/citestream/citestream/internal/app/kafka/broker"
)

// Start starts a cluster that lasts as long as the test, and returns the flags that reach it.
func Start(t testing.TB, options ...kfake.Opt) (*kfake.Cluster, broker.Flags) {
	t.Helper()
	fake, err := kfake.NewCluster(append(options, kfake.GroupMinSessionTimeout(time.Second))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(fake.Close)
	return fake, Flags(fake.ListenAddrs()[0], "")
}

// Flags returns flags with time enough for a busy machine.
func Flags(address, prefix string) broker.Flags {
	return broker.Flags{Brokers: strings.Split(address, ","), TopicPrefix: prefix, ConnectTimeout: time.Minute, RetryFor: 3 * time.Minute}
}

// Create makes the topics, and connects to them for as long as the test lasts.
func Create(t testing.TB, flags broker.Flags, partitions int) *broker.Cluster {
	t.Helper()
	cluster, err := broker.Create(t.Context(), flags, broker.TopicFlags{Partitions: partitions})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return cluster
}

// Publish writes messages to their keys' partitions.
func Publish(t testing.TB, c *broker.Cluster, topic broker.Topic, messages ...broker.Message) {
	t.Helper()
	outbox := c.Outbox(topic)
	for _, m := range messages {
		outbox.Add(m)
	}
	if err := outbox.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}
}

// Messages returns all that a topic holds, one partition after another.
func Messages(t testing.TB, c *broker.Cluster, topic broker.Topic) (messages []broker.Message) {
	t.Helper()
	for partition := range c.Partitions(topic) {
		err := c.Reader(topic, partition).CatchUp(t.Context(), func(m broker.Message) error {
			messages = append(messages, m)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return messages
}

// Eventually waits for a condition, and fails the test if it takes minutes.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}
