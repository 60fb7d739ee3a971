package broker

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// fetch returns record batches as the broker stores them, still compressed. They end before the first open transaction,
// and the answer says which of them belong to aborted ones.
//
// It replaces kafka-go's Fetch, which decompresses a whole response at once. Half a megabyte of a response can expand
// to gigabytes.
func (c *Cluster) fetch(
	ctx context.Context, topic Topic, partition int, offset int64, wait time.Duration,
) (*kmsg.FetchResponseTopicPartition, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	wanted := fetch.RequestPartition{
		Partition: int32(partition), FetchOffset: offset, PartitionMaxBytes: fetchBytes, CurrentLeaderEpoch: -1, LogStartOffset: -1,
	}
	request := &fetch.Request{
		ReplicaID: -1, SessionEpoch: -1, MinBytes: 1, MaxBytes: fetchBytes, MaxWaitTime: int32(wait.Milliseconds()),
		IsolationLevel: int8(kafkago.ReadCommitted),
		Topics:         []fetch.RequestTopic{{Topic: c.Name(topic), Partitions: []fetch.RequestPartition{wanted}}},
	}
	message, err := c.transport.RoundTrip(ctx, c.client.Addr, &rawFetch{Request: request})
	if err != nil {
		return nil, err
	}
	response := message.(*rawFetchResponse)
	if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		return nil, kafkago.Error(cmp.Or(response.ErrorCode, int16(kafkago.UnknownTopicOrPartition)))
	}
	answer := &response.Topics[0].Partitions[0]
	if answer.ErrorCode != 0 {
		return nil, kafkago.Error(answer.ErrorCode)
	}
	return answer, nil
}

// rawFetch is a fetch request that kafka-go only routes to the partition's leader. RawExchange does the reading and
// writing.
type rawFetch struct {
	*fetch.Request
	version int16
}

type rawFetchResponse struct{ kmsg.FetchResponse }

func (*rawFetchResponse) ApiKey() protocol.ApiKey { return protocol.Fetch }

// Required implements protocol.RawExchanger.
func (f *rawFetch) Required(versions map[protocol.ApiKey]int16) bool {
	f.version = versions[protocol.Fetch]
	return true
}

// RawExchange implements protocol.RawExchanger.
func (f *rawFetch) RawExchange(connection io.ReadWriter) (protocol.Message, error) {
	// A connection has one request at a time, so any correlation id will do.
	const correlationID, maxResponseBytes = 0, 1 << 30
	if err := protocol.WriteRequest(connection, f.version, correlationID, clientID, f.Request); err != nil {
		return nil, err
	}
	var header struct{ Size, CorrelationID int32 }
	if err := binary.Read(connection, binary.BigEndian, &header); err != nil {
		return nil, err
	}
	size := int(header.Size) - binary.Size(header.CorrelationID)
	if header.CorrelationID != correlationID || size < 0 || size > maxResponseBytes {
		return nil, errors.New("the broker's answer does not belong to the request")
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(connection, body); err != nil {
		return nil, err
	}
	response := &rawFetchResponse{kmsg.FetchResponse{Version: f.version}}
	return response, response.ReadFrom(body)
}
