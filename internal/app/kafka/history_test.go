package kafka

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/observe"
)

// endOfAnHour returns the first line from start on that begins a new hour. A line's first 22 bytes end with the hour.
func (b *bed) endOfAnHour(start int) int {
	for b.lines[start][:22] <= slices.Max(b.lines[:start])[:22] {
		start++
	}
	return start
}

// compact first adds messages that say nothing, since a broker leaves the newest ones alone.
func (b *bed) compact() {
	outbox := b.cluster.Outbox(broker.History)
	outbox.AddToAll(broker.Message{Key: []byte("nothing")})
	b.must(outbox.Flush(b.Context()))
	b.must(note{Barrier: true}.write(b.Context(), b.cluster))
	b.fake.Compact()
}

// halfRanked ranks the first half of the stream, and returns the rest.
func (b *bed) halfRanked() []string {
	cut := b.endOfAnHour(150)
	b.must(b.ingest("first", b.lines[:cut]))
	b.finish(1, b.observe(b.lines[:cut]))
	return b.lines[cut:]
}

func TestJunkInTheStateTopicsIsSetAsideOnce(t *testing.T) {
	for _, topic := range []broker.Topic{broker.History, broker.Control} {
		t.Run(string(topic), func(t *testing.T) {
			b := newBed(t, 2)
			rest := b.halfRanked()
			junk := []broker.Message{
				{Key: []byte("junk"), Value: []byte("junk")},
				{Key: []byte("Acme_Works"), Value: []byte(`{"entity": "Acme_Works"}`)},
				{Key: []byte("input/first"), Value: []byte("{}"), Header: []byte(`{"version":1}`)},
				{Key: []byte("binary"), Value: []byte("\xff\x00"), Header: []byte(`{"version":2}`)},
				{Key: []byte("header"), Value: []byte("{}"), Header: []byte("?")},
			}
			kafkatest.Publish(t, b.cluster, topic, junk...)
			b.compact()
			b.must(b.ingest("second", rest))
			b.finish(1, b.observe(b.lines))
			b.must(b.ingest("third", b.lines[:1]))
			b.finish(1, b.observe(b.lines))
			if letters := kafkatest.Messages(t, b.cluster, broker.DeadLetters); len(letters) != len(junk) {
				t.Errorf("%d dead letters for %d messages", len(letters), len(junk))
			}
		})
	}
}

// overwrite replaces the last message of a compacted topic whose key starts so.
func (b *bed) overwrite(topic broker.Topic, keyStart string) {
	for _, m := range slices.Backward(kafkatest.Messages(b, b.cluster, topic)) {
		if strings.HasPrefix(string(m.Key), keyStart) && m.Value != nil {
			kafkatest.Publish(b, b.cluster, topic, broker.Message{Key: m.Key, Value: []byte("junk")})
			b.compact()
			return
		}
	}
	b.Fatalf("%s has no key %s", topic, keyStart)
}

func TestLostHistoryIsAnErrorWithARemedy(t *testing.T) {
	b := newBed(t, 1)
	rest := b.halfRanked()
	b.overwrite(broker.History, "part/")
	b.must(b.ingest("second", rest))
	b.must(b.extract(t.Context()))
	b.refused(b.rank(t.Context()), "missing or damaged; go on with --accept-loss")
	b.worker.AcceptLoss = true
	b.must(b.rank(t.Context()))

	b.worker.AcceptLoss = false
	b.must(b.ingest("third", b.lines[:1]))
	b.must(b.extract(t.Context()))
	b.must(b.rank(t.Context()))
}

func TestLostInputNoteIsAnErrorWithARemedy(t *testing.T) {
	b := newBed(t, 1)
	b.must(b.ingest("first", b.lines))
	b.overwrite(broker.Control, "input/first")
	b.refused(b.ingest("second", b.lines), "use a new --topic-prefix")
	b.refused(b.extract(b.soon()), "use a new --topic-prefix")
}

// owner is a rank worker's view of partition 0, with nothing but its histories.
type owner struct {
	*historyLog
	bed *bed
	// deposed is what the group answers when the worker asks whether it still has the partition.
	deposed error
}

func (b *bed) takeOver(generation int32, mark historyMark) *owner {
	b.Helper()
	o := &owner{bed: b}
	o.historyLog = &historyLog{
		cluster: b.cluster, observer: &filter.Observer{}, saved: map[string]progress{},
		Assignment: broker.Assignment{Generation: generation, Confirm: func() error { return o.deposed }},
	}
	reading := historyReader{historyLog: o.historyLog, deadLetters: b.worker.deadLetters(b.cluster, broker.History, new(atomic.Int64))}
	b.must(reading.restore(b.Context(), mark))
	b.must(reading.check(b.Context(), nil, true))
	return o
}

// see adds documents to an entity's history, and saves that as of a batch.
func (o *owner) see(entity string, batch int64, documents int) error {
	for i := range documents {
		o.observer.History(entity).Add(fmt.Sprint(batch, "-", i), time.Unix(batch*1000+int64(i), 0).UTC(), &extract.Facts{Document: &extract.Document{}})
	}
	return o.save(o.bed.Context(), map[string]bool{entity: true}, progress{Batch: batch})
}

func (o *owner) documents(entity string) int {
	past, _ := o.observer.History(entity).Add("probe", time.Unix(1<<40, 0), &extract.Facts{Document: &extract.Document{}})
	return past.Earlier
}

func TestStaleWriteIsIgnored(t *testing.T) {
	// The group's own count may start again.
	for _, successorGeneration := range []int32{8, 1} {
		t.Run(fmt.Sprint(successorGeneration), func(t *testing.T) {
			b := newBed(t, 1)
			frozen := b.takeOver(7, historyMark{})
			b.must(frozen.see("a", 1, 1))
			b.must(frozen.see("b", 2, 1))
			successor := b.takeOver(successorGeneration, frozen.mark())
			b.must(successor.see("a", 4, 10))

			frozen.deposed, frozen.needsSnapshot = errors.New("deposed"), true
			b.refused(frozen.see("a", 3, 1), "deposed")
			b.refused(frozen.see("b", 9, 5), "deposed")
			b.compact()
			next := b.takeOver(successorGeneration+1, successor.mark())
			if got := []int{next.documents("a"), next.documents("b")}; !slices.Equal(got, []int{11, 1}) {
				t.Errorf("the histories have %v documents", got)
			}
		})
	}
}

func TestPartThatArrivesAgainAfterATakeOverIsNotLost(t *testing.T) {
	b := newBed(t, 1)
	first := b.takeOver(1, historyMark{})
	b.must(first.see("a", 1, 3))
	messages := kafkatest.Messages(t, b.cluster, broker.History)
	second := b.takeOver(2, first.mark())
	kafkatest.Publish(t, b.cluster, broker.History, messages[len(messages)-1])
	b.must(second.see("b", 2, 1))
	b.compact()
	if got := b.takeOver(3, second.mark()).documents("a"); got != 3 {
		t.Errorf("the history has %d documents", got)
	}
}

func TestStartUpFollowsTheLiveState(t *testing.T) {
	b := newBed(t, 1)
	const entities = 12
	o := b.takeOver(1, historyMark{})
	for batch := range int64(10 * entities) {
		b.must(o.see(fmt.Sprint(batch%entities), batch+1, observe.Length))
		if batch%7 != 6 {
			continue
		}
		o = b.takeOver(int32(batch), o.mark())
		one, err := o.observer.History("0").MarshalBinary()
		b.must(err)
		if live := len(one) * len(o.saved); len(o.saved) != min(int(batch)+1, entities) || o.bytes > live*5/2 {
			t.Fatalf("after batch %d, a new worker read %d bytes for %d entities of %d bytes", batch, o.bytes, len(o.saved), len(one))
		}
	}
	b.compact()
	stored := 0
	for _, m := range kafkatest.Messages(t, b.cluster, broker.History) {
		stored += len(m.Value)
	}
	if stored > 3*o.snapshot.Bytes {
		t.Errorf("after compaction the topic has %d bytes for a state of %d", stored, o.snapshot.Bytes)
	}
	// Without the control topic's mark, what is left is read from its start.
	if got := len(b.takeOver(1000, historyMark{}).saved); got != entities {
		t.Errorf("%d entities are left", got)
	}
}
