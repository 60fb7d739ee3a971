//go:build integration

package integration

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
	"github.com/citestream/citestream/internal/testing/testbed"
	"github.com/citestream/citestream/stream"
)

const week = 7 * 24 * time.Hour

func TestWorkersAreKilledAndJoin(t *testing.T) {
	t.Parallel()
	r := newRun(t, 8)
	extract, rank, feed := r.workers("extract", 3), r.workers("rank", 3), r.feed()
	feed.upTo(30)
	r.await(broker.History, 1)
	feed.upTo(50)
	extract[0].Kill()
	rank[0].Kill()
	feed.upTo(60)
	r.await(broker.Scores, 5000)
	extract[0], rank[0] = r.workers("extract", 1)[0], r.workers("rank", 1)[0]
	feed.upTo(70)
	extract[0].AwaitLog("joined")
	rank[0].AwaitLog("joined")
	feed.upTo(90)
	// Nobody replaces these, so the others must not stop at the end of their own partitions.
	extract[1].Kill()
	rank[1].Kill()
	feed.end()
	r.finish(extract[:1], extract[2:], rank[:1], rank[2:])
}

func TestWorkersAreKilledBetweenWriteAndCommit(t *testing.T) {
	t.Parallel()
	r := newRun(t, 8)
	extract, rank := r.workers("extract", 3, "--commit-interval", "1h"), r.workers("rank", 3, "--commit-interval", "1h")
	// A worker also commits when another joins, so they all join first.
	for i := range 3 {
		extract[i].AwaitLog("joined")
		rank[i].AwaitLog("joined")
	}
	feed := r.feed()
	feed.upTo(50)
	r.await(broker.Scores, 3000)
	for i := range 3 {
		extract[i].Kill()
		rank[i].Kill()
	}
	if r.committed(broker.Documents) >= r.count(broker.Documents) || r.committed(broker.Candidates) >= r.count(broker.Candidates) {
		t.Fatal("the workers had committed what they wrote")
	}
	extract, rank = r.workers("extract", 3), r.workers("rank", 3)
	feed.end()
	r.finish(extract, rank)
	if rows := int64(strings.Count(read(t, wholeRun("central")), "\n")); r.count(broker.Scores) <= rows {
		t.Error("no score was written twice, so the fault did not happen")
	}
}

func TestIngestIsKilledMidBatch(t *testing.T) {
	t.Parallel()
	r := newRun(t, 8)
	extract, rank, feed := r.workers("extract", 3), r.workers("rank", 3), r.feed()
	feed.upTo(30)
	r.await(broker.Scores, 1000)
	feed.upTo(50)
	feed.Kill()
	before := r.count(broker.Documents)
	r.ingest("hour")
	r.finish(extract, rank)
	after := r.count(broker.Documents)
	if all := int64(len(feed.lines)); after-before >= all {
		t.Errorf("the second ingest published %d messages for %d documents, so it did not resume", after-before, all)
	}
	r.ingest("hour")
	if r.count(broker.Documents) != after {
		t.Error("a third ingest published again")
	}
}

// It is not parallel, because all tests share the broker.
func TestBrokerRestarts(t *testing.T) {
	r := newRun(t, 8)
	extract, rank, feed := r.workers("extract", 3), r.workers("rank", 3), r.feed()
	feed.upTo(30)
	r.await(broker.History, 1)
	feed.upTo(50)
	defer kafkatest.Script(t, "start")
	kafkatest.Script(t, "kill")
	// Little enough for the pipe, and enough that ingest has to write.
	if _, err := feed.pipe.Write([]byte(strings.Join(feed.lines[feed.given:feed.given+20], ""))); err != nil {
		t.Fatal(err)
	}
	feed.given += 20
	for _, worker := range []*kafkatest.Process{extract[0], rank[0]} {
		kafkatest.Eventually(t, "the worker is unhealthy", func() bool {
			status, _ := worker.Get("/healthz")
			return status == http.StatusServiceUnavailable
		})
		worker.AwaitLog("trying again")
	}
	kafkatest.Script(t, "start")
	feed.end()
	r.finish(extract, rank)
}

func TestNoBroker(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address, data := listener.Addr().String(), reference(t)
	listener.Close()
	for _, command := range [][]string{
		{"ingest", "docs", data.docs}, {"scorer", "extract", "--entities", data.entities}, {"scorer", "rank", "--entities", data.entities},
		{"scorer", "collect", "--out", "run"}, {"pipeline", "run"},
		append([]string{"trainer", "fit", "--scenario", "central", "--out", "model"}, data.training()...),
	} {
		testbed.Refused(t, 1, "no Kafka broker answered at "+address+" within 500ms",
			command[0], append(command[1:], "--brokers", address, "--connect-timeout", "500ms")...)
	}
}

func (r *run) awaitRetention() {
	kafkatest.Eventually(r, "retention has removed the first documents", func() bool {
		_, err := r.cluster.Reader(broker.Documents, 0).Next(r.Context())
		return errors.Is(err, broker.ErrLost)
	})
}

func TestRetentionRemovesUnreadRecords(t *testing.T) {
	t.Parallel()
	r := newRunWith(t, broker.TopicFlags{Partitions: 8, Retention: time.Second})
	r.ingest("hour")
	r.awaitRetention()
	// Whichever worker is given a partition fails, and leaves it to the next.
	for _, worker := range r.workers("extract", 3) {
		if worker.Exit() != 1 || !strings.Contains(worker.Log(), "retention removed messages before they were read: offsets 0 to") {
			t.Error("the worker did not report the loss")
		}
	}
	accepting := r.workers("extract", 1, "--accept-loss")[0]
	accepting.Succeed()
	accepting.AwaitLog("retention removed")
}

// publishDated writes as another program might: with the document's date as the record's.
func (r *run) publishDated(value string) {
	writer := kafkago.Writer{Addr: kafkago.TCP(r.flags[1]), Topic: r.cluster.Name(broker.Documents), RequiredAcks: kafkago.RequireAll,
		BatchSize: 1, MaxAttempts: 50, Transport: &kafkago.Transport{}}
	defer writer.Close()
	old := kafkago.Message{Value: []byte(value), Time: time.Date(1987, 3, 3, 0, 0, 0, 0, time.UTC)}
	if err := writer.WriteMessages(r.Context(), old); err != nil {
		r.Fatal(err)
	}
}

func TestDocumentsOf1987OutliveRetention(t *testing.T) {
	t.Parallel()
	const unrelated = `{"time": "1987-03-03T00:00:00Z", "text": "Nothing happened."}`
	r, foreign := newRun(t, 8), newRun(t, 1)
	r.ingest("hour")
	foreign.publishDated(unrelated)
	// A topic that goes by the record's date shows that retention has had its turn.
	byCreateTime := map[string]string{"message.timestamp.type": "CreateTime"}
	canary := newRunWith(t, broker.TopicFlags{Partitions: 1, Retention: week, TopicConfig: byCreateTime})
	canary.publishDated(unrelated)
	canary.awaitRetention()
	if kept := kafkatest.Messages(t, foreign.cluster, broker.Documents); len(kept) != 1 {
		t.Errorf("%d of the other program's documents are left", len(kept))
	}
	r.finish(r.workers("extract", 3), r.workers("rank", 3))
}

func TestUndecodableMessagesAreSetAside(t *testing.T) {
	t.Parallel()
	r := newRun(t, 8)
	extract, rank, feed := r.workers("extract", 3), r.workers("rank", 3), r.feed()
	feed.upTo(50)
	kafkatest.Publish(t, r.cluster, broker.Documents, broker.Message{Value: []byte(`{"text": "cut sho`)})
	kafkatest.Publish(t, r.cluster, broker.Candidates, broker.Message{Value: []byte("misdirected")})
	feed.end()
	r.finish(extract, rank)
	reasons := map[string]string{}
	for _, m := range kafkatest.Messages(t, r.cluster, broker.DeadLetters) {
		var letter struct{ Reason, Value string }
		if err := json.Unmarshal(m.Value, &letter); err != nil {
			t.Fatal(err)
		}
		reasons[letter.Value] = letter.Reason
	}
	if len(reasons) != 2 || !strings.Contains(reasons[`{"text": "cut sho`], "bad JSON") ||
		!strings.Contains(reasons["misdirected"], "only to the documents topic") {
		t.Errorf("dead letters: %q", reasons)
	}
}

func TestLargestDocument(t *testing.T) {
	t.Parallel()
	r := newRun(t, 8)
	// Random letters, so that it is far above 1 MB when compressed too.
	text, random := []byte("The OECD met in Paris. "), rand.New(rand.NewPCG(1, 2))
	for len(text) < stream.MaxDocumentBytes-200 {
		text = append(text, "abcdefghijklmnopqrstuvwxyz    "[random.IntN(30)])
	}
	r.docs = testbed.WriteFile(t, "docs.jsonl", read(t, r.docs)+fmt.Sprintf(`{"time":"1988-01-01T00:00:00Z","text":"%s"}`+"\n", text))
	want := filepath.Join(t.TempDir(), "run")
	testbed.Run(t, "scorer", "run", "--docs", r.docs, "--entities", r.entities, "--model", model("central"), "--out", want)
	if !strings.Contains(read(t, want), "567993600-") {
		t.Fatal("one process does not score the large document")
	}
	r.workers("extract", 3)
	r.workers("rank", 3)
	r.ingest("hour")
	r.collect("central", want)
}
