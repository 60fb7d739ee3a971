//go:build integration

package integration

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
	"github.com/citestream/citestream/internal/testing/testbed"
)

// runOf scores lines in one process, and returns the run file and its number of rows.
func (r *run) runOf(lines []string) (path string, rows int64) {
	path = filepath.Join(r.TempDir(), "run")
	testbed.Run(r, "scorer", "run", "--docs", testbed.WriteFile(r, "docs.jsonl", strings.Join(lines, "")), "--batch", "hour",
		"--entities", r.entities, "--model", model("central"), "--out", path)
	return path, int64(strings.Count(read(r.T, path), "\n")) - 1
}

func TestOpenPipeWithAStrayTimeIsScoredAndSealed(t *testing.T) {
	t.Parallel()
	r := newRun(t, 4)
	extract, rank, feed := r.workers("extract", 1), r.workers("rank", 1), r.feed("--batch-wait", "2s")
	var stray map[string]any
	if err := json.Unmarshal([]byte(feed.lines[99]), &stray); err != nil {
		t.Fatal(err)
	}
	line, _ := json.Marshal(map[string]any{"time": "2087-03-01T00:00:00Z", "text": stray["text"]})
	feed.lines = slices.Concat(feed.lines[:99], []string{string(line) + "\n"}, feed.lines[100:3000])
	want, rows := r.runOf(feed.lines)
	feed.upTo(100)
	// The last hour too, which no later document closes.
	r.await(broker.Scores, rows)
	feed.AwaitLog("a stray time was far ahead")
	if feed.Metric("stray_documents_total") != 1 || feed.Metric("late_documents_total") != 0 || feed.Metric("waited_batches_total") < 1 {
		t.Error("the metrics do not count one stray document and a batch that waited")
	}

	feed.Signal(syscall.SIGINT)
	if feed.Exit() != 1 || !strings.Contains(feed.Log(), "ingest seal") {
		t.Error("the interrupted ingest does not say how to end its input")
	}
	r.start("ingest", "seal").Succeed()
	extract[0].Succeed()
	rank[0].Succeed()
	r.collect("central", want)
}

func TestEmptyInputEndsTheWorkers(t *testing.T) {
	t.Parallel()
	r := newRun(t, 2)
	workers := slices.Concat(r.workers("extract", 1), r.workers("rank", 1))
	if ingest := r.start("ingest", "docs", "-"); ingest.Exit() != 1 || !strings.Contains(ingest.Log(), "no documents") {
		t.Error("an empty input is no error")
	}
	for _, worker := range workers {
		worker.Succeed()
	}
}

func TestDocumentsThatCompressWellDoNotExhaustMemory(t *testing.T) {
	t.Parallel()
	const count, size = 60, 15 << 20
	r := newRun(t, 8)
	value := fmt.Appendf(nil, `{"time":"1987-03-01T00:00:00Z","text":"The OECD met.%sIt left."}`, bytes.Repeat([]byte(" "), size))
	for i := range count {
		kafkatest.Publish(t, r.cluster, broker.Documents, broker.Message{Key: fmt.Append(nil, i), Value: value})
	}
	extract := r.start("scorer", "extract", "--entities", r.entities)
	r.await(broker.Candidates, count)
	if peak := extract.PeakMemory(); peak > count*size*3/4 {
		t.Errorf("extract took %d MB for %d MB of documents", peak>>20, count*size>>20)
	}
}

func TestFrozenRankAndJunkChangeNoRow(t *testing.T) {
	t.Parallel()
	compactSoon := map[string]string{"segment.ms": "500", "min.cleanable.dirty.ratio": "0.01"}
	r := newRunWith(t, broker.TopicFlags{Partitions: 2, TopicConfig: compactSoon})
	extract, frozen, feed := r.workers("extract", 1), r.workers("rank", 1, "--commit-interval", "1h")[0], r.feed()
	feed.upTo(30)
	r.await(broker.Scores, 1000)
	// It has histories to save, and tries that when it finds that the group has gone on.
	frozen.Signal(syscall.SIGSTOP)
	for _, topic := range []broker.Topic{broker.History, broker.Control} {
		kafkatest.Publish(t, r.cluster, topic, broker.Message{Key: []byte("junk"), Value: []byte("junk")})
	}
	successor := r.workers("rank", 1)[0]
	feed.upTo(60)
	r.await(broker.DeadLetters, 2)
	kafkatest.Eventually(t, "the successor is ahead", func() bool { return r.committed(broker.Candidates) > 5000 })
	successor.Signal(syscall.SIGSTOP)
	before := r.count(broker.History)
	frozen.Signal(syscall.SIGCONT)
	r.await(broker.History, before+1)
	frozen.Kill()
	successor.Kill()
	time.Sleep(2 * time.Second) // for compaction, which the rows must not depend on
	last := r.workers("rank", 1)
	feed.end()
	r.finish(extract, last)
	if !strings.Contains(frozen.Log()+last[0].Log(), "ignored a stale write") {
		t.Error("no worker met a stale write, so the fault did not happen")
	}
}

func TestRefusedMessageSizeIsNamed(t *testing.T) {
	t.Parallel()
	r := newRunWith(t, broker.TopicFlags{Partitions: 1, TopicConfig: map[string]string{"max.message.bytes": "10000"}})
	var text strings.Builder
	for range 2000 {
		text.WriteString(rand.Text() + " ")
	}
	ingest := r.start("ingest", "docs", testbed.WriteFile(t, "docs.jsonl", `{"time":"1987-03-01","text":"`+text.String()+`"}`))
	if ingest.Exit() != 1 || !strings.Contains(ingest.Log(), "raise the topic's max.message.bytes") {
		t.Error("the error does not name the setting")
	}
}
