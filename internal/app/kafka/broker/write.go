package broker

import (
	"bytes"
	"context"
	"sync"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/produce"
	"github.com/segmentio/kafka-go/protocol/rawproduce"
	"golang.org/x/sync/errgroup"
)

// headerName is the key of the only Kafka header that the stages use.
const headerName = "citestream"

const (
	// batchBytes keeps a record batch of small messages below a broker's default limit.
	batchBytes = 900 << 10
	// compressFrom is the size from which a batch is worth compressing.
	compressFrom = 1 << 10
	// replicaWait is how long a leader waits for its replicas before it gives an error.
	replicaWait = requestTimeout / 2
	// recordOverhead is about how many bytes Kafka's encoding adds to a message.
	recordOverhead = 32
	// outboxBytes is the size at which an Outbox is full.
	outboxBytes = 4 << 20
)

// Message is a Kafka record. One without a Value is a tombstone, which removes its key from a compacted topic.
// Partition, Offset, Time and Oversize are set only in a message that was read.
type Message struct {
	Key, Value []byte
	// Header is nil in a message from another program.
	Header []byte

	Partition int
	Offset    int64
	Time      time.Time
	// Oversize is the size of a message that is too large to read. Value then has its start.
	Oversize int
}

func (m *Message) size() int { return len(m.Key) + len(m.Value) + len(m.Header) + recordOverhead }

// Outbox gathers messages for a topic. It is not safe for concurrent use.
type Outbox struct {
	cluster    *Cluster
	topic      Topic
	partitions []int
	waiting    [][]Message
	bytes      int
}

// Outbox returns an empty Outbox.
func (c *Cluster) Outbox(topic Topic) *Outbox {
	o := &Outbox{cluster: c, topic: topic, waiting: make([][]Message, c.Partitions(topic))}
	for partition := range o.waiting {
		o.partitions = append(o.partitions, partition)
	}
	return o
}

// Add adds a message to its key's partition, the one that Kafka's Java client would choose.
func (o *Outbox) Add(m Message) {
	o.AddTo(kafkago.Murmur2Balancer{Consistent: true}.Balance(kafkago.Message{Key: m.Key}, o.partitions...), m)
}

// AddTo adds a message to one partition.
func (o *Outbox) AddTo(partition int, m Message) {
	o.waiting[partition] = append(o.waiting[partition], m)
	o.bytes += m.size()
}

// AddToAll adds a message to every partition.
func (o *Outbox) AddToAll(m Message) {
	for _, partition := range o.partitions {
		o.AddTo(partition, m)
	}
}

// Full reports whether it is time to Flush.
func (o *Outbox) Full() bool { return o.bytes >= outboxBytes }

// Flush returns once all in-sync replicas hold the messages. A retry may store
// some twice, but a partition never holds one without those added before it.
func (o *Outbox) Flush(ctx context.Context) error {
	defer clear(o.waiting)
	o.bytes = 0
	for {
		batches := o.nextBatches()
		if len(batches) == 0 {
			return nil
		}
		err := o.cluster.retry(ctx, "write to "+o.cluster.Name(o.topic), func() error { return o.cluster.produce(ctx, o.topic, batches) })
		if err != nil {
			return err
		}
	}
}

// nextBatches takes a record batch from each partition that has messages.
func (o *Outbox) nextBatches() map[int][]byte {
	batches := map[int][]byte{}
	for partition, messages := range o.waiting {
		if len(messages) == 0 {
			continue
		}
		count, size := 1, messages[0].size()
		for ; count < len(messages) && size+messages[count].size() <= batchBytes; count++ {
			size += messages[count].size()
		}
		// Candidates and histories are mostly hashes, which do not compress.
		compressed := size >= compressFrom && o.topic != Candidates && o.topic != History
		batches[partition], o.waiting[partition] = encodeBatch(messages[:count], size, compressed), messages[count:]
	}
	return batches
}

// produce sends one request to each leader, and removes from batches those that were stored.
func (c *Cluster) produce(ctx context.Context, topic Topic, batches map[int][]byte) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	name := c.Name(topic)
	metadata, err := c.client.Metadata(ctx, &kafkago.MetadataRequest{Topics: []string{name}}) // from kafka-go's cache
	if err != nil {
		return err
	}
	byLeader := map[int][]rawproduce.RequestPartition{}
	for _, known := range metadata.Topics {
		for _, partition := range known.Partitions {
			if batch, ok := batches[partition.ID]; ok {
				leader := partition.Leader.ID
				byLeader[leader] = append(byLeader[leader], rawproduce.RequestPartition{
					Partition: int32(partition.ID), RecordSet: protocol.RawRecordSet{Reader: bytes.NewReader(batch)},
				})
			}
		}
	}
	var mu sync.Mutex
	var requests errgroup.Group
	for _, partitions := range byLeader {
		requests.Go(func() error {
			response, err := c.transport.RoundTrip(ctx, c.client.Addr, &rawproduce.Request{
				Acks: int16(kafkago.RequireAll), Timeout: int32(replicaWait.Milliseconds()),
				Topics: []rawproduce.RequestTopic{{Topic: name, Partitions: partitions}},
			})
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			return removeStored(response.(*produce.Response), batches)
		})
	}
	if err := requests.Wait(); err != nil || len(batches) == 0 {
		return err
	}
	return kafkago.UnknownTopicOrPartition
}

// removeStored deletes from batches those that the broker has stored. If it refused any, the error is for one of those.
func removeStored(response *produce.Response, batches map[int][]byte) (err error) {
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			if partition.ErrorCode == 0 {
				delete(batches, int(partition.Partition))
			} else {
				err = kafkago.Error(partition.ErrorCode)
			}
		}
	}
	return err
}
