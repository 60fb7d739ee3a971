package kafka

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
)

func TestReadsAreBoundedByDecompressedBytes(t *testing.T) {
	for _, compression := range []kafkago.Compression{kafkago.Gzip, kafkago.Snappy, kafkago.Lz4, kafkago.Zstd} {
		t.Run(compression.String(), func(t *testing.T) {
			t.Parallel()
			_, flags := kafkatest.Start(t)
			c := kafkatest.Create(t, flags, 1)
			// Another program writes them all as one record batch.
			const count, size = 40, 300 << 10
			var records []kafkago.Record
			for range count {
				records = append(records, kafkago.Record{Value: kafkago.NewBytes(bytes.Repeat([]byte("x"), size))})
			}
			client := kafkago.Client{Addr: kafkago.TCP(flags.Brokers...), Transport: &kafkago.Transport{}}
			response, err := client.Produce(t.Context(), &kafkago.ProduceRequest{
				Topic: c.Name(broker.Documents), RequiredAcks: kafkago.RequireAll, Compression: compression,
				Records: kafkago.NewRecordReader(records...),
			})
			if err != nil || response.Error != nil {
				t.Fatal(err, response)
			}
			reader := c.Reader(broker.Documents, 0)
			defer reader.Close()
			for read := 0; read < count; {
				messages, err := reader.Next(t.Context())
				if err != nil || len(messages)*size > 2<<20 {
					t.Fatalf("one read gave %d messages: %v", len(messages), err)
				}
				for _, m := range messages {
					if m.Offset != int64(read) || len(m.Value) != size {
						t.Fatalf("message %d has offset %d and %d bytes", read, m.Offset, len(m.Value))
					}
					read++
				}
			}
		})
	}
}

func TestMessageThatExpandsPastTheLimitIsSetAside(t *testing.T) {
	b := newBed(t, 1)
	const size = 40 << 20
	kafkatest.Publish(t, b.cluster, broker.Documents, broker.Message{Value: bytes.Repeat([]byte(" "), size)})
	b.must(b.ingest("", b.lines))
	b.finish(1, b.observe(b.lines))
	letters := kafkatest.Messages(t, b.cluster, broker.DeadLetters)
	var letter deadLetter
	if len(letters) != 1 || json.Unmarshal(letters[0].Value, &letter) != nil ||
		letter.Bytes < size || !strings.Contains(letter.Reason, "when decompressed") {
		t.Errorf("%d dead letters; the first has %d bytes and the reason %q", len(letters), letter.Bytes, letter.Reason)
	}
}

func TestRefusedTopicSettingsAreNamed(t *testing.T) {
	t.Parallel()
	fake, flags := kafkatest.Start(t)
	// A hosted broker's policy, which gives no reason.
	fake.ControlKey(int16(kmsg.CreateTopics), func(request kmsg.Request) (kmsg.Response, error, bool) {
		response := request.ResponseKind().(*kmsg.CreateTopicsResponse)
		for _, topic := range request.(*kmsg.CreateTopicsRequest).Topics {
			response.Topics = append(response.Topics, kmsg.CreateTopicsResponseTopic{Topic: topic.Topic, ErrorCode: kerr.PolicyViolation.Code})
		}
		return response, nil, true
	})
	_, err := broker.Create(t.Context(), flags, broker.TopicFlags{Partitions: 1})
	for _, want := range []string{"max.message.bytes=17825792", "--topic-config max.message.bytes="} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
