package broker_test

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
)

// afterAPause returns a partition of three messages. Its first answers come from a broker that led it while it was empty, and has
// not yet heard of the later leaders.
func afterAPause(t *testing.T) *broker.Cluster {
	t.Helper()
	fake, flags := kafkatest.Start(t, kfake.NumBrokers(3))
	c := kafkatest.Create(t, flags, 1)
	kafkatest.Publish(t, c, broker.Documents, slices.Repeat([]broker.Message{{Value: []byte("text")}}, 3)...)
	topic := c.Name(broker.Documents)
	leader := fake.LeaderFor(topic, 0)
	for _, node := range []int32{(leader + 1) % 3, leader} {
		if err := fake.MoveTopicPartition(topic, 0, node); err != nil {
			t.Fatal(err)
		}
	}
	var stale atomic.Int32
	fake.ControlKey(kmsg.ListOffsets.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if fake.KeepControl(); stale.Add(1) == 2 {
			fake.DropControl()
		}
		answer := kmsg.NewListOffsetsResponseTopicPartition()
		if answer.Offset = 0; request.(*kmsg.ListOffsetsRequest).Topics[0].Partitions[0].CurrentLeaderEpoch > 0 {
			answer.ErrorCode = kerr.UnknownLeaderEpoch.Code
		}
		response := request.ResponseKind().(*kmsg.ListOffsetsResponse)
		response.Topics = []kmsg.ListOffsetsResponseTopic{{Topic: topic, Partitions: []kmsg.ListOffsetsResponseTopicPartition{answer}}}
		return response, nil, true
	})
	fake.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		answer := kmsg.NewFetchResponseTopicPartition()
		answer.ErrorCode = kerr.OffsetOutOfRange.Code
		response := request.ResponseKind().(*kmsg.FetchResponse)
		response.Topics = []kmsg.FetchResponseTopic{{Topic: topic, Partitions: []kmsg.FetchResponseTopicPartition{answer}}}
		return response, nil, true
	})
	return c
}

func TestAFormerLeaderDoesNotShortenATopic(t *testing.T) {
	if ends, err := afterAPause(t).Ends(t.Context(), broker.Documents); err != nil || !slices.Equal(ends, []int64{3}) {
		t.Errorf("got the ends %v, %v", ends, err)
	}
}

func readFrom(ctx context.Context, c *broker.Cluster, offset int64, acceptLoss bool) ([]broker.Message, error) {
	reader := c.Reader(broker.Documents, 0)
	defer reader.Close()
	reader.Offset, reader.AcceptLoss = offset, acceptLoss
	return reader.Next(ctx)
}

func TestAFormerLeaderIsNotTakenForLostData(t *testing.T) {
	for _, acceptLoss := range []bool{false, true} {
		messages, err := readFrom(t.Context(), afterAPause(t), 2, acceptLoss)
		if err != nil || len(messages) != 1 || messages[0].Offset != 2 {
			t.Errorf("with AcceptLoss %v: got %v, %v", acceptLoss, messages, err)
		}
	}
}

func TestAnOffsetPastTheLeadersEndIsLostData(t *testing.T) {
	_, err := readFrom(t.Context(), afterAPause(t), 7, false)
	if err == nil || !strings.Contains(err.Error(), "ends at offset 3, but had been read up to 7") {
		t.Errorf("got %v", err)
	}
}
