package broker

// This file finds where a topic's partitions start and end.

import (
	"cmp"
	"context"
	"io"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/listoffsets"
	"github.com/segmentio/kafka-go/protocol/metadata"
)

// Ends returns the offset after each partition's last message. It counts open transactions too, because committed
// messages may follow them.
func (c *Cluster) Ends(ctx context.Context, topic Topic) (ends []int64, err error) {
	err = c.retry(ctx, "find the end of "+c.Name(topic), func() (err error) {
		ends, err = c.offsets(ctx, topic, kafkago.LastOffset)
		return err
	})
	return ends, err
}

// offsets returns each partition's FirstOffset or LastOffset.
//
// A broker that wakes from a pause may still take itself for a partition's leader, and would give an end that is long past.
// So the request names the current leader's epoch, which such a broker refuses.
func (c *Cluster) offsets(ctx context.Context, topic Topic, which int64) ([]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	epochs, err := c.leaderEpochs(ctx, topic)
	if err != nil {
		return nil, err
	}
	wanted := listoffsets.RequestTopic{Topic: c.Name(topic)}
	for partition, epoch := range epochs {
		wanted.Partitions = append(wanted.Partitions,
			listoffsets.RequestPartition{Partition: int32(partition), CurrentLeaderEpoch: epoch, Timestamp: which})
	}
	message, err := c.transport.RoundTrip(ctx, c.client.Addr, &listoffsets.Request{ReplicaID: -1, Topics: []listoffsets.RequestTopic{wanted}})
	if err != nil {
		return nil, err
	}
	answers := message.(*listoffsets.Response).Topics
	if len(answers) != 1 || len(answers[0].Partitions) != len(epochs) {
		return nil, kafkago.UnknownTopicOrPartition
	}
	offsets := make([]int64, len(epochs))
	for _, answer := range answers[0].Partitions {
		switch code := kafkago.Error(answer.ErrorCode); code {
		case 0:
			offsets[answer.Partition] = answer.Offset
		case kafkago.Unknown: // kafka-go reports this when one of several requests has failed
			return nil, kafkago.NetworkException
		default:
			return nil, code
		}
	}
	return offsets, nil
}

// leaderEpochs returns the epoch of each partition's leader, or -1 where it is unknown or there is only one broker. It takes the
// later of two brokers' answers, since one may be out of date, and asks a third in case one does not answer.
func (c *Cluster) leaderEpochs(ctx context.Context, topic Topic) ([]int32, error) {
	const asked, enough = 3, 2
	epochs := make([]int32, c.Partitions(topic))
	for i := range epochs {
		epochs[i] = -1
	}
	request := &metadata.Request{TopicNames: []string{c.Name(topic)}}
	cached, err := c.transport.RoundTrip(ctx, c.client.Addr, request)
	if err != nil {
		return nil, err
	}
	brokers := cached.(*metadata.Response).Brokers
	if len(brokers) < enough {
		return epochs, nil
	}
	type result struct {
		message protocol.Message
		err     error
	}
	brokers, results := brokers[:min(len(brokers), asked)], make(chan result, asked)
	for _, b := range brokers {
		go func() {
			message, err := c.transport.RoundTrip(ctx, c.client.Addr, &ownMetadata{request: request, broker: b.NodeID})
			results <- result{message, err}
		}()
	}
	answered := 0
	for left := len(brokers); left > 0 && answered < enough; left-- {
		got := <-results
		if err = cmp.Or(got.err, err); got.err == nil {
			answered++
			raiseEpochs(epochs, got.message.(ownMetadataResponse).Topics)
		}
	}
	if answered == 0 {
		return nil, err
	}
	return epochs, nil
}

func raiseEpochs(epochs []int32, topics []metadata.ResponseTopic) {
	for _, topic := range topics {
		for _, p := range topic.Partitions {
			if int(p.PartitionIndex) < len(epochs) {
				epochs[p.PartitionIndex] = max(epochs[p.PartitionIndex], p.LeaderEpoch)
			}
		}
	}
}

// ownMetadata asks one broker for its metadata. kafka-go would answer a plain request from its cache.
type ownMetadata struct {
	request *metadata.Request
	broker  int32
	version int16
}

type ownMetadataResponse struct{ *metadata.Response }

func (*ownMetadata) ApiKey() protocol.ApiKey { return protocol.Metadata }

// Broker implements protocol.BrokerMessage.
func (m *ownMetadata) Broker(protocol.Cluster) (protocol.Broker, error) {
	return protocol.Broker{ID: m.broker}, nil
}

// Required implements protocol.RawExchanger.
func (m *ownMetadata) Required(versions map[protocol.ApiKey]int16) bool {
	m.version = versions[protocol.Metadata]
	return true
}

// RawExchange implements protocol.RawExchanger.
func (m *ownMetadata) RawExchange(connection io.ReadWriter) (protocol.Message, error) {
	const correlationID, firstWithEpochs = 0, 7
	if m.version < firstWithEpochs {
		return ownMetadataResponse{&metadata.Response{}}, nil
	}
	response, err := protocol.RoundTrip(connection, m.version, correlationID, clientID, m.request)
	if err != nil {
		return nil, err
	}
	return ownMetadataResponse{response.(*metadata.Response)}, nil
}
