// Package kafka runs the filter's stages over Kafka topics:
//
//	ingest ─► documents ─► extract ─► candidates ─► rank ─► scores
//
// Every stage writes its output before it commits its input, so after a crash messages repeat but none is missing.
// Ingest numbers the documents and their batches. That lets rank tell a repeat from a document that really came
// twice, and put each batch in the order that a single process would. docs/kafka.md describes the messages.
//
// The package uses these terms:
//
//   - An input is the documents of one ingest command, under its --input-name.
//   - A marker is a message that ends a batch.
//   - A note is a message of the control topic, in which the stages record their progress.
//   - An upstream is a partition of the documents topic, as the origin of candidates.
//   - A repeat is a message that was sent again after a crash or a retry.
//   - Junk is a message that cannot be decoded. It is set aside, which means copied to the dead-letter topic.
package kafka

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/stream"
)

// A message is written in the oldest format version that can express it. In version 1 all values are JSON.
// Version 2 has binary candidates and histories, which only the stages read.
const (
	jsonVersion   = 1
	binaryVersion = 2
	newestVersion = binaryVersion
)

// errNewer marks a message of a newer format version. It stops the stage, because treating such messages as junk would
// discard a valid stream.
var errNewer = errors.New("upgrade citestream")

// envelope is the header of each message that a stage writes.
type envelope struct {
	Version int `json:"version"`
	// Batch and Seq number the batches and the documents of a prefix, from 1.
	// Both are 0 for another program's document.
	Batch int64 `json:"batch,omitempty"`
	Seq   int64 `json:"seq,omitempty"`
	// Marker means that nothing new of Batch, or of an earlier batch, will come from Upstream. End means that the whole
	// input ends with that batch.
	Marker bool `json:"marker,omitempty"`
	End    bool `json:"end,omitempty"`

	// The remaining fields are set by extract. Upstream is the document's partition in the documents topic.
	Upstream int `json:"source,omitempty"`
	// Published is when the document was written to the documents topic, in Unix milliseconds.
	Published int64 `json:"published,omitempty"`
	// Entities is the id of the entity set.
	Entities string `json:"entities,omitempty"`
	// First is set on the first candidate of each document, so that documents can be counted.
	First bool `json:"first,omitempty"`
}

func (e envelope) wrap(key string, value []byte) broker.Message {
	e.Version = max(e.Version, jsonVersion)
	header, _ := json.Marshal(e) // nothing in it can fail
	return broker.Message{Key: []byte(key), Value: value, Header: header}
}

func (e envelope) wrapJSON(key string, value any) (broker.Message, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return e.wrap(key, bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))), err
}

// marker returns the message that ends the envelope's batch. The stages read only its header; the value is for people.
func (e envelope) marker() broker.Message {
	e.Version, e.Marker = jsonVersion, true
	return e.wrap("marker", fmt.Appendf(nil, `{"end_of_batch":%d}`, e.Batch))
}

// unwrap decodes a message's header. Another program's message has none, and gives the zero envelope.
func unwrap(m broker.Message) (e envelope, err error) {
	if m.Oversize > 0 {
		return e, fmt.Errorf("the message has %d bytes when decompressed, and the limit is %d", m.Oversize, stream.MaxDocumentBytes)
	}
	if m.Header == nil {
		return e, nil
	}
	// A newer header may fail to decode and still give its version, so the version is checked first.
	err = json.Unmarshal(m.Header, &e)
	switch {
	case e.Version > newestVersion:
		return e, fmt.Errorf("the message has format version %d and this program reads up to %d: %w", e.Version, newestVersion, errNewer)
	case err != nil || e.Version < 1 || e.Batch < 0 || (e.Batch > 0) != (e.Marker || e.Seq > 0):
		return e, fmt.Errorf("the citestream header %.100q is damaged; other programs should leave it out", m.Header)
	}
	return e, nil
}

// unwrapOwn is unwrap for a message that only a stage may write.
func unwrapOwn(m broker.Message) (envelope, error) {
	e, err := unwrap(m)
	if err == nil && m.Header == nil {
		err = errors.New("the message has no citestream header; other programs may write only to the documents topic")
	}
	return e, err
}

// unwrapJSON is unwrapOwn that also reads the value of any message but a marker.
func unwrapJSON(m broker.Message, value any) (envelope, error) {
	e, err := unwrapOwn(m)
	if err != nil || e.Marker {
		return e, err
	}
	return e, json.Unmarshal(m.Value, value)
}

// messageError adds a message's topic, partition and offset to an error.
func messageError(c *broker.Cluster, topic broker.Topic, m broker.Message, err error) error {
	return fmt.Errorf("%s, partition %d, offset %d: %w", c.Name(topic), m.Partition, m.Offset, err)
}
