package kafka

import (
	"context"
	"fmt"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka/broker"
)

// note is a message of the control topic, in which the stages record their progress and models. One of its fields is set.
type note struct {
	Claim  *claimNote   `json:"claim,omitempty"`
	Input  *inputNote   `json:"input,omitempty"`
	Ranked *rankedNote  `json:"ranked,omitempty"`
	Model  *filter.Info `json:"model,omitempty"`
	// SetAside says that the invalid messages before this offset are in the dead-letter topic.
	SetAside int64 `json:"set_aside,omitempty"`
	// Barrier carries no information. Once it is written, all earlier notes are readable; see readSettledControl.
	Barrier bool `json:"barrier,omitempty"`
}

// sequenceNumber is the number of a document and the number of its batch. Both count through all inputs of a topic
// prefix.
type sequenceNumber struct {
	Seq   int64 `json:"seq"`
	Batch int64 `json:"batch"`
}

// claimNote reserves for one input the numbers that follow batch After. The first claim in the topic wins. If two
// inputs used the same numbers, rank would drop the second's documents as repeats.
type claimNote struct {
	After int64  `json:"after"`
	Name  string `json:"name"`
	// First is the digest of the first document, which tells apart inputs of one name.
	First string `json:"first"`
}

// inputNote says how far ingest is with one input. It is written before the documents that it covers, so that a second
// run can verify every document that may have been published.
type inputNote struct {
	Name string `json:"name"`
	// After is where the input before this one ended.
	After sequenceNumber `json:"after"`
	// Documents up to number Stored are certainly in the topic. Those after it and up to Sent may or may not be.
	Stored int64          `json:"stored"`
	Sent   sequenceNumber `json:"sent"`
	// Digest is a hash of this input's documents up to Sent, and of their batch numbers.
	Digest string `json:"digest"`
	// Ends are the documents topic's end offsets, once the input is all there.
	Ends []int64 `json:"ends,omitempty"`

	// Number counts the input's notes, and is 0 in version 1. Run is a random id of the ingest process. If two
	// processes write the same Number, the first note wins and the other process stops.
	Number int64  `json:"number,omitempty"`
	Run    string `json:"run,omitempty"`
	// Waits counts the batches that closed because they had waited too long.
	Waits int64 `json:"waits,omitempty"`
	// Sealed means that ingest seal has ended the input before all of it was published.
	Sealed bool `json:"sealed,omitempty"`
}

func (n *inputNote) ended() bool { return n != nil && n.Ends != nil }

// follows reports whether the note is newer than old. A note that was retried, or came from a second ingest, may not
// be.
func (n *inputNote) follows(old *inputNote) bool {
	switch {
	case old == nil:
		return true
	case n.Number > 0 || old.Number > 0:
		return n.Number > old.Number
	}
	return !old.ended() && n.Sent.Seq >= old.Sent.Seq
}

// historyMark says from which offset to read a partition's histories, and the number of the last part known to be
// stored.
type historyMark struct {
	From int64 `json:"from"`
	Part int64 `json:"part"`
}

// rankedNote says that a partition's scores and histories are stored up to a batch.
type rankedNote struct {
	Partition int   `json:"partition"`
	Batch     int64 `json:"batch"`
	// Scenarios are those that the worker had models for.
	Scenarios []filter.Scenario `json:"scenarios,omitempty"`
	History   historyMark       `json:"history,omitzero"`
}

const inputKey = "input/"

// key returns the note's Kafka key. Compaction keeps only the latest message for a key, so notes that must not replace
// each other get different keys.
func (n note) key() string {
	switch {
	case n.Claim != nil:
		return fmt.Sprintf("claim/%d/%s/%s", n.Claim.After, n.Claim.First, n.Claim.Name)
	case n.Input != nil:
		return inputKey + n.Input.Name + "/" + n.Input.Run
	case n.Ranked != nil:
		return fmt.Sprintf("ranked/%d/%v", n.Ranked.Partition, n.Ranked.Scenarios)
	case n.Barrier:
		return "barrier"
	case n.SetAside > 0:
		return "set-aside"
	}
	return "model/" + n.Model.ID
}

func (n note) write(ctx context.Context, c *broker.Cluster) error {
	m, err := envelope{}.wrapJSON(n.key(), n)
	if err != nil {
		return err
	}
	outbox := c.Outbox(broker.Control)
	outbox.Add(m)
	return outbox.Flush(ctx)
}
