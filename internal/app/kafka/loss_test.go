package kafka

import (
	"context"
	"testing"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
)

// soon is a context for work that would hang if it went wrong.
func (b *bed) soon() context.Context {
	ctx, cancel := context.WithTimeout(b.Context(), time.Minute)
	b.Cleanup(cancel)
	return ctx
}

// expire empties a topic's first partition, markers and all, as retention does.
func (b *bed) expire(topic broker.Topic) {
	ends, err := b.cluster.Ends(b.Context(), topic)
	b.must(err)
	b.must(b.fake.DeleteRecords(b.cluster.Name(topic), 0, ends[0]))
}

// candidates counts the pairs of document and entity that the candidates topic holds.
func (b *bed) candidates() int {
	pairs := map[string]bool{}
	for partition := range b.cluster.Partitions(broker.Candidates) {
		reader := b.cluster.Reader(broker.Candidates, partition)
		reader.AcceptLoss = true
		b.must(reader.CatchUp(b.Context(), func(m broker.Message) error {
			r, err := decodeRecord(m, b.cluster.Partitions(broker.Documents))
			if r.Candidate != nil {
				pairs[r.Candidate.StreamID+r.Candidate.Entity] = true
			}
			return err
		}))
	}
	return len(pairs)
}

func TestAcceptedLossOfMarkersLeavesNoBatchOpen(t *testing.T) {
	for _, topic := range []broker.Topic{broker.Documents, broker.Candidates} {
		t.Run(string(topic), func(t *testing.T) {
			b := newBed(t, 3)
			b.worker.AcceptLoss = true
			b.must(b.ingest("", b.lines))
			if topic == broker.Candidates {
				b.must(b.extract(t.Context()))
			}
			b.expire(topic)
			b.must(b.extract(t.Context()))
			want, observed, scored := b.candidates(), 0, 0
			replay := Replay{Cluster: b.cluster, Topic: topic, ReadFlags: ReadFlags{AcceptLoss: true}}
			_, err := replay.Observe(t.Context(), b.watch(), nil, func(o []filter.Observation) error {
				observed += len(o)
				return nil
			})
			b.must(err)
			b.must(b.rank(b.soon()))
			_, err = ReadScores(b.soon(), b.cluster, ReadFlags{}, func(Score) error {
				scored++
				return nil
			})
			b.must(err)
			if want == 0 || observed != want || scored != want {
				t.Errorf("of %d candidates that are left, training got %d and rank scored %d", want, observed, scored)
			}
		})
	}
}

func TestNoWaitTakesAnOpenBatch(t *testing.T) {
	b := newBed(t, 2)
	for i, line := range b.lines[:20] {
		kafkatest.Publish(t, b.cluster, broker.Documents, envelope{Batch: 1, Seq: int64(i + 1)}.wrap(line, []byte(line)))
	}
	observed := 0
	replay := Replay{Cluster: b.cluster, Topic: broker.Documents, ReadFlags: ReadFlags{NoWait: true}}
	_, err := replay.Observe(t.Context(), b.watch(), nil, func(o []filter.Observation) error {
		observed += len(o)
		return nil
	})
	if want := len(b.observe(b.lines[:20])); err != nil || observed != want {
		t.Errorf("%d of %d observations: %v", observed, want, err)
	}
}
