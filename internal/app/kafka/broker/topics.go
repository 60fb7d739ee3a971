package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/stream"
)

// Topic is a topic's name after the prefix and a dot.
type Topic string

// The topics. Control and DeadLetters have one partition, and the others all have as many as Documents.
const (
	Documents   Topic = "documents"
	Candidates  Topic = "candidates"
	Scores      Topic = "scores"
	History     Topic = "history"
	Control     Topic = "control"
	DeadLetters Topic = "dead-letters"
)

var topics = []Topic{Documents, Candidates, Scores, History, Control, DeadLetters}

const (
	// maxMessageBytes lets the largest document through even if it does not compress.
	maxMessageBytes = stream.MaxDocumentBytes + 1<<20
	// maxPartitions is limited because the number of markers for each batch is the square of the number of partitions.
	maxPartitions = 256
	// Kafka compacts only full segments, so the compacted topics get small ones. The control topic's are
	// the smallest, because every stage reads all of it at its start.
	historySegmentBytes = 64 << 20
	controlSegmentBytes = 1 << 20
)

// Name returns a topic's whole name.
func (c *Cluster) Name(topic Topic) string { return c.Prefix() + "." + string(topic) }

func (c *Cluster) names() []string {
	var names []string
	for _, topic := range topics {
		names = append(names, c.Name(topic))
	}
	return names
}

// Partitions returns how many partitions a topic has.
func (c *Cluster) Partitions(topic Topic) int {
	if topic == Control || topic == DeadLetters {
		return 1
	}
	return c.partitions
}

func (f *TopicFlags) check() error {
	if f.Partitions < 1 || f.Partitions > maxPartitions {
		return cli.Usagef("--partitions must be from 1 to %d", maxPartitions)
	}
	if f.ReplicationFactor < 0 || f.Retention < 0 {
		return cli.Usagef("--replication-factor and --retention cannot be negative")
	}
	return nil
}

func (f *TopicFlags) settings(topic Topic) (entries []kafkago.ConfigEntry) {
	settings := map[string]string{
		"max.message.bytes": strconv.Itoa(maxMessageBytes),
		"retention.ms":      strconv.FormatInt(cmp.Or(f.Retention.Milliseconds(), -1), 10),
		// The broker stamps each message. Otherwise one that carries an old document's date would expire at once.
		"message.timestamp.type": "LogAppendTime",
	}
	segmentBytes, compacted := map[Topic]int{History: historySegmentBytes, Control: controlSegmentBytes}[topic]
	if compacted {
		settings["segment.bytes"] = strconv.Itoa(segmentBytes)
	}
	maps.Copy(settings, f.TopicConfig)
	if compacted {
		settings["cleanup.policy"] = "compact"
	}
	for name, value := range settings {
		entries = append(entries, kafkago.ConfigEntry{ConfigName: name, ConfigValue: value})
	}
	return entries
}

// metadata returns the partition counts of the topics that exist.
func (c *Cluster) metadata(ctx context.Context) (map[string]int, error) {
	c.transport.CloseIdleConnections() // or the answer comes from a cache
	response, err := c.client.Metadata(ctx, &kafkago.MetadataRequest{Topics: c.names()})
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for _, topic := range response.Topics {
		if topic.Error != nil && !errors.Is(topic.Error, kafkago.UnknownTopicOrPartition) {
			return nil, fmt.Errorf("%s: %w", topic.Name, topic.Error)
		}
		counts[topic.Name] = len(topic.Partitions)
	}
	return counts, nil
}

// findTopics waits until all topics exist. With create, it makes them.
func (c *Cluster) findTopics(ctx context.Context, create *TopicFlags) error {
	began := time.Now()
	return c.retry(ctx, "set up the topics", func() error {
		for wait := firstBackoff; ; wait = backOff(ctx, wait) {
			counts, err := c.metadata(ctx)
			if err != nil {
				return err
			}
			c.partitions = counts[c.Name(Documents)]
			missing := slices.DeleteFunc(slices.Clone(topics), func(t Topic) bool { return counts[c.Name(t)] > 0 })
			switch {
			case len(missing) == 0:
				return c.checkPartitions(counts)
			case create != nil && time.Since(began) > c.flags.RetryFor:
				return fmt.Errorf("%s does not appear", c.Name(missing[0]))
			case create != nil:
				if err := c.create(ctx, create, missing); err != nil {
					return err
				}
			case time.Since(began) > c.flags.ConnectTimeout:
				return permanentError{fmt.Errorf("%s has no topic %s; check --topic-prefix, or start ingest docs or a worker first",
					c.address(), c.Name(missing[0]))}
			}
		}
	})
}

func (c *Cluster) checkPartitions(counts map[string]int) error {
	for _, topic := range []Topic{Candidates, Scores, History} {
		if count := counts[c.Name(topic)]; count != c.partitions {
			return permanentError{fmt.Errorf("%s has %d partitions and %s has %d, but they must stay equal; "+
				"to change their number, use a new --topic-prefix",
				c.Name(Documents), c.partitions, c.Name(topic), count)}
		}
	}
	return nil
}

func (c *Cluster) create(ctx context.Context, flags *TopicFlags, missing []Topic) error {
	if c.partitions == 0 {
		// Create the documents topic first and alone, so that stages that start together all copy its number of partitions.
		missing, c.partitions = []Topic{Documents}, flags.Partitions
	}
	var request kafkago.CreateTopicsRequest
	for _, topic := range missing {
		request.Topics = append(request.Topics, kafkago.TopicConfig{
			Topic: c.Name(topic), NumPartitions: c.Partitions(topic),
			ReplicationFactor: cmp.Or(flags.ReplicationFactor, -1), ConfigEntries: flags.settings(topic),
		})
	}
	response, err := c.client.CreateTopics(ctx, &request)
	if err != nil {
		return err
	}
	for _, topic := range request.Topics {
		switch err := response.Errors[topic.Topic]; {
		case errors.Is(err, kafkago.PolicyViolation), errors.Is(err, kafkago.InvalidConfiguration):
			return refusedSettings(topic, err)
		case err != nil && !errors.Is(err, kafkago.TopicAlreadyExists):
			return fmt.Errorf("%s: %w", topic.Topic, err)
		}
	}
	return nil
}

// refusedSettings lists what was asked for, since a hosted broker may not say which setting it refuses.
func refusedSettings(topic kafkago.TopicConfig, err error) error {
	var asked []string
	for _, entry := range topic.ConfigEntries {
		asked = append(asked, entry.ConfigName+"="+entry.ConfigValue)
	}
	slices.Sort(asked)
	return fmt.Errorf("the brokers refuse %s with the settings %s: %w; change a setting with --topic-config. "+
		"Hosted brokers often limit the size of a message: --topic-config max.message.bytes=2097152 allows documents of 2 MiB when compressed",
		topic.Topic, strings.Join(asked, ", "), err)
}

// Delete removes the topics.
func (c *Cluster) Delete(ctx context.Context) error {
	response, err := c.client.DeleteTopics(ctx, &kafkago.DeleteTopicsRequest{Topics: c.names()})
	if err != nil {
		return err
	}
	return cmp.Or(slices.Collect(maps.Values(response.Errors))...)
}
