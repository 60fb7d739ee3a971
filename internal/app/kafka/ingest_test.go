package kafka

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/stream"
)

func (b *bed) refused(err error, why string) {
	b.Helper()
	if err == nil || !strings.Contains(err.Error(), why) {
		b.Fatalf("got %v, want %q", err, why)
	}
}

func TestIngestResumesAHalfWrittenBatch(t *testing.T) {
	b := newBed(t, 3)
	restore := b.refuseWrites(func(topic string, partition int32) bool { return topic == "documents" && partition == 1 })
	b.refused(b.ingest("", b.lines), "cannot write to citestream.documents")
	restore()
	b.refused(b.ingest("", b.lines[1:]), "other documents")
	b.refused(b.ingest("next", b.lines), "finish that ingest first")
	b.must(b.ingest("", b.lines))
	want := b.observe(b.lines)
	if messages := b.finish(1, want); messages != len(want) {
		t.Errorf("%d scores for %d pairs", messages, len(want))
	}
}

func TestIngestAgainPublishesNothing(t *testing.T) {
	b := newBed(t, 2)
	b.must(b.ingest("", b.lines))
	before := len(kafkatest.Messages(t, b.cluster, broker.Documents))
	b.must(b.ingest("", b.lines))
	changed := slices.Clone(b.lines)
	changed[7] = strings.Replace(changed[7], "cash", "shares", 1)
	for _, other := range [][]string{b.lines[:100], slices.Concat(b.lines, b.lines[:1]), changed} {
		b.refused(b.ingest("", other), "--input-name")
	}
	_, err := Ingest{Paths: b.file(b.lines), Metrics: b.worker.Metrics}.Run(t.Context(), b.cluster)
	b.refused(err, "other batches")
	if after := len(kafkatest.Messages(t, b.cluster, broker.Documents)); after != before {
		t.Errorf("%d messages became %d", before, after)
	}
}

// overtaken runs an ingest that has looked at the topics, but publishes only once another has run.
func (b *bed) overtaken(name string, lines []string, other func() error) error {
	var once sync.Once
	var otherErr error
	options := hourly
	options.OnDocument = func(*stream.Document) { once.Do(func() { otherErr = other() }) }
	_, err := Ingest{Paths: b.file(lines), ReadOptions: options, Name: name, Metrics: b.worker.Metrics}.Run(b.Context(), b.cluster)
	b.must(otherErr)
	return err
}

func TestIngestsAtOneTimeDoNotShareNumbers(t *testing.T) {
	for _, name := range []string{"first", "second"} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, 2)
			cut := b.endOfAnHour(150)
			b.refused(b.overtaken(name, b.lines[cut:], func() error { return b.ingest("first", b.lines[:cut]) }), "began first")
			b.compact()
			b.must(b.ingest("second", b.lines[cut:]))
			b.finish(1, b.observe(b.lines))
		})
	}
}

func TestIngestsOfOneNameAtOneTime(t *testing.T) {
	t.Run("the same input", func(t *testing.T) {
		b := newBed(t, 2)
		b.must(b.overtaken("", b.lines, func() error { return b.ingest("", b.lines) }))
		b.finish(1, b.observe(b.lines))
	})
	t.Run("an input that grew", func(t *testing.T) {
		b := newBed(t, 2)
		b.refused(b.overtaken("", b.lines, func() error { return b.ingest("", b.lines[:100]) }), "at the same time")
	})
}

func TestReplayKeepsToItsSpeed(t *testing.T) {
	b := newBed(t, 1)
	lines := []string{`{"time":"1987-03-01T00:00:00Z","text":"First."}` + "\n", `{"time":"1987-03-01T02:00:00Z","text":"Second."}`}
	began := time.Now()
	_, err := Ingest{
		Paths: b.file(lines), ReadOptions: batching.ReadOptions{Batching: batching.BatchAuto}, Speed: 7200, Metrics: b.worker.Metrics,
	}.Run(t.Context(), b.cluster)
	b.must(err)
	if time.Since(began) < time.Second {
		t.Errorf("two hours at 7200 times their speed took %v", time.Since(began))
	}
	messages := kafkatest.Messages(t, b.cluster, broker.Documents)
	if last := string(messages[len(messages)-1].Value); last != `{"end_of_batch":2}` {
		t.Errorf("the topic ends with %s, so the replay was not hourly", last)
	}
}
