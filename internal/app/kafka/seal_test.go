package kafka

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
	"github.com/citestream/citestream/stream"
)

// piped is an ingest that reads a pipe.
type piped struct {
	*bed
	pipe      *os.File
	interrupt context.CancelFunc
	result    chan error
}

func (b *bed) pipe(name string, wait time.Duration) *piped {
	reader, writer, err := os.Pipe()
	b.must(err)
	ctx, interrupt := context.WithCancel(b.Context())
	p := &piped{b, writer, interrupt, make(chan error, 1)}
	b.Cleanup(func() {
		writer.Close()
		reader.Close()
	})
	ingest := Ingest{
		Paths:       []string{fmt.Sprintf("/dev/fd/%d", reader.Fd())},
		ReadOptions: hourly, Name: name, BatchWait: wait, Metrics: b.worker.Metrics,
	}
	go func() {
		_, err := ingest.Run(ctx, b.cluster)
		p.result <- err
	}()
	return p
}

func (p *piped) write(lines []string) {
	_, err := io.WriteString(p.pipe, strings.Join(lines, ""))
	p.must(err)
}

func (p *piped) end() error {
	p.pipe.Close()
	return <-p.result
}

func (b *bed) awaitInput(holds func(*inputNote) bool) {
	kafkatest.Eventually(b, "ingest has come far enough", func() bool {
		state, err := readControl(b.Context(), b.cluster)
		return err == nil && state.last != nil && holds(state.last)
	})
}

func (b *bed) awaitSent(documents int) {
	b.awaitInput(func(n *inputNote) bool { return n.Sent.Seq == int64(documents) })
}

func TestSealEndsAnInterruptedInput(t *testing.T) {
	b := newBed(t, 2)
	cut, p := b.endOfAnHour(150), b.pipe("", 0)
	p.write(b.lines[:cut])
	b.awaitSent(cut)
	p.interrupt()
	b.refused(<-p.result, "canceled")
	b.refused(b.ingest("", b.lines[cut:]), "ingest seal")
	b.refused(b.ingest("rest", b.lines[cut:]), "ingest seal")

	b.must(Seal(t.Context(), b.cluster))
	b.must(Seal(t.Context(), b.cluster))
	b.finish(1, b.observe(b.lines[:cut]))
	b.refused(b.ingest("", b.lines), fmt.Sprintf("sealed after %d documents", cut))
	b.must(b.ingest("rest", b.lines[cut:]))
	b.finish(1, b.observe(b.lines))
}

func TestSealStopsALiveIngest(t *testing.T) {
	b := newBed(t, 2)
	p := b.pipe("", 0)
	p.write(b.lines[:100])
	b.awaitSent(100)
	b.must(Seal(t.Context(), b.cluster))
	p.write(b.lines[100:120])
	b.refused(p.end(), "was sealed")
}

func TestSealFreesTheClaimOfADeadIngest(t *testing.T) {
	b := newBed(t, 1)
	b.must(note{Claim: &claimNote{Name: "dead", First: "00"}}.write(t.Context(), b.cluster))
	b.refused(b.ingest("next", b.lines), "ingest seal")
	b.must(Seal(t.Context(), b.cluster))
	b.must(b.ingest("next", b.lines))
	b.finish(1, b.observe(b.lines))
}

func TestEmptyInputEndsTheWorkersAndLeavesItsNameFree(t *testing.T) {
	b := newBed(t, 2)
	for range 2 {
		if err := b.ingest("", nil); !errors.Is(err, stream.ErrNoDocuments) {
			t.Fatalf("got %v", err)
		}
	}
	b.must(b.extract(b.soon()))
	b.must(b.rank(b.soon()))
	b.must(b.ingest("", b.lines))
	b.finish(1, b.observe(b.lines))
}

func TestOverlappingIngestIsRefusedBeforeItPublishes(t *testing.T) {
	b := newBed(t, 2)
	first, other := b.pipe("", 0), slices.Clone(b.lines)
	for i := 1; i < len(other); i++ {
		other[i] = strings.Replace(other[i], "cash", "shares", 1)
	}
	first.write(b.lines[:1])
	b.awaitSent(1)
	// The second has one name and one first document with it, and finds nothing else in the topics.
	b.refused(b.overtaken("", other, func() error {
		first.write(b.lines[1:50])
		b.awaitSent(50)
		return nil
	}), "at the same time")
	b.compact()
	first.write(b.lines[50:])
	b.must(first.end())
	for _, m := range kafkatest.Messages(t, b.cluster, broker.Documents) {
		if strings.Contains(string(m.Value), "shares") {
			t.Fatalf("the refused ingest published %s", m.Value)
		}
	}
	b.finish(1, b.observe(b.lines))
}

func TestIngestGoesOnAfterALateNoteOfItsPredecessor(t *testing.T) {
	b := newBed(t, 2)
	dead := b.pipe("", 0)
	dead.write(b.lines[:50])
	b.awaitSent(50)
	b.must(b.overtaken("", b.lines, func() error {
		dead.write(b.lines[50:60])
		b.awaitSent(60)
		dead.interrupt()
		b.refused(<-dead.result, "canceled")
		return nil
	}))
	b.finish(1, b.observe(b.lines))
}

func TestIngestResumesAfterBatchesThatAWaitClosed(t *testing.T) {
	b := newBed(t, 2)
	p, written := b.pipe("", 100*time.Millisecond), 0
	for _, cut := range []int{b.endOfAnHour(50), b.endOfAnHour(150)} {
		p.write(b.lines[written:cut])
		written = cut
		b.awaitInput(func(n *inputNote) bool { return n.Stored == int64(cut) && n.Waits > 0 })
	}
	p.interrupt()
	b.refused(<-p.result, "canceled")
	b.must(b.ingest("", b.lines))
	b.must(b.ingest("", b.lines))
	b.finish(1, b.observe(b.lines))
}

func TestReplayDoesNotWaitForAStrayTime(t *testing.T) {
	start := time.Date(1987, 3, 1, 0, 0, 0, 0, time.UTC)
	r := replayClock{speed: 3600}
	for _, c := range []struct {
		at      time.Time
		seconds float64
	}{{start, 0}, {start.Add(48 * time.Hour), 48}, {start.AddDate(-17, 0, 0), 0}, {start.AddDate(100, 0, 0), 0}} {
		if got := max(r.wait(c.at).Seconds(), 0); got > c.seconds || got < c.seconds/2 {
			t.Errorf("%v is due in %v s, want %v", c.at, got, c.seconds)
		}
	}
}
