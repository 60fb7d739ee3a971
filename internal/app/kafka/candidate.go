package kafka

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/fxamacker/cbor/v2"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/extract"
)

// record is a message of the candidates topic: a candidate or a marker.
type record struct {
	Envelope  envelope
	Candidate *filter.Candidate
	Offset    int64
}

// recordOverhead is about how many bytes a record takes in memory besides its candidate.
const recordOverhead = 128

func (r *record) size() int {
	if r.Candidate == nil {
		return recordOverhead
	}
	return recordOverhead + batching.Size(r.Candidate)
}

// In version 2 a candidate is CBOR, with the same field names as the JSON of version 1. Decoding that JSON took half
// of rank's time. The errors can be ignored, because the options are fixed and the tests exercise them.
var (
	candidateEncoder, _ = cbor.EncOptions{Time: cbor.TimeRFC3339Nano}.EncMode()
	candidateDecoder, _ = cbor.DecOptions{ExtraReturnErrors: cbor.ExtraDecErrorUnknownField, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
)

// message returns a candidate as extract publishes it.
func (r record) message() (broker.Message, error) {
	value, err := candidateEncoder.Marshal(r.Candidate)
	r.Envelope.Version = binaryVersion
	return r.Envelope.wrap(r.Candidate.Entity, value), err
}

// decodeRecord reads a message of the candidates topic. upstreams is the number of partitions of the documents topic.
func decodeRecord(m broker.Message, upstreams int) (record, error) {
	e, err := unwrapOwn(m)
	r := record{Envelope: e, Offset: m.Offset}
	switch {
	case err != nil:
		return r, err
	case e.Upstream < 0 || e.Upstream >= upstreams:
		return r, errors.New("the message comes from a partition that does not exist")
	case e.Marker:
		return r, nil
	case e.Version == jsonVersion:
		err = json.Unmarshal(m.Value, &r.Candidate)
	default:
		err = candidateDecoder.Unmarshal(m.Value, &r.Candidate)
	}
	switch c := r.Candidate; {
	case c != nil && c.Facts.Version > extract.FactsVersion:
		return r, fmt.Errorf("the candidate's facts have version %d and this program reads up to %d: %w",
			c.Facts.Version, extract.FactsVersion, errNewer)
	case err != nil:
		return r, err
	case c == nil || c.Entity == "" || c.StreamID == "" || c.Facts.Document == nil:
		return r, errors.New("the candidate lacks an entity, a stream id or its facts")
	}
	return r, r.Candidate.Facts.Check()
}
