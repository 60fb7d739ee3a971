//go:build integration

// Package integration runs the real programs against Apache Kafka. Start the
// broker with scripts/kafka, or let .ci/kafka do it all.
package integration

import (
	"context"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/testing/testbed"
)

// referenceDir has what one process makes of Reuters.
var referenceDir string

func TestMain(m *testing.M) {
	var err error
	referenceDir, err = os.MkdirTemp("", "citestream-reference-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(referenceDir)
	testbed.Main(m)
}

var scenarios = []string{"central", "central+relevant"}

// reuters has the benchmark's files.
type reuters struct{ docs, entities, judgments string }

// training fixes the settings, since a search for them would only take time.
func (r reuters) training() []string {
	return []string{"--entities", r.entities, "--judgments", r.judgments, "--train-until", "1987-04-08",
		"--cost", "1", "--gamma", "0.01", "--pair-cost", "0.5", "--pairs", "300"}
}

var trainOnce sync.Once

// reference trains once, and scores the whole stream with each model.
func reference(t *testing.T) reuters {
	data := reuters{
		testbed.Shared(t, "reuters/documents.jsonl.gz"),
		testbed.Shared(t, "reuters/entities.jsonl"),
		testbed.Shared(t, "reuters/judgments.tsv"),
	}
	trainOnce.Do(func() {
		testbed.Run(t, "pipeline", append([]string{"run", "--docs", data.docs, "--out", referenceDir}, data.training()...)...)
		for _, scenario := range scenarios {
			testbed.Run(t, "scorer", "run", "--docs", data.docs, "--entities", data.entities,
				"--model", model(scenario), "--out", wholeRun(scenario))
		}
	})
	return data
}

func model(scenario string) string    { return filepath.Join(referenceDir, scenario+".model") }
func wholeRun(scenario string) string { return filepath.Join(referenceDir, scenario+".whole.run") }

func read(t *testing.T, path string) string {
	t.Helper()
	file, err := input.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func sameFile(t *testing.T, gotPath, wantPath string) {
	t.Helper()
	got, want := strings.Split(read(t, gotPath), "\n"), strings.Split(read(t, wantPath), "\n")
	if len(want) < 3 {
		t.Fatalf("%s is nearly empty", wantPath)
	}
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s, line %d:\n got %.300s\nwant %.300s", filepath.Base(wantPath), i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s: got %d lines, want %d", filepath.Base(wantPath), len(got), len(want))
	}
}

// run is one pass of Reuters through topics of its own.
type run struct {
	*testing.T
	reuters
	cluster *broker.Cluster
	// flags reach the topics.
	flags     []string
	scenarios []string
}

func newRun(t *testing.T, partitions int) *run {
	return newRunWith(t, broker.TopicFlags{Partitions: partitions, Retention: week})
}

func newRunWith(t *testing.T, topics broker.TopicFlags) *run {
	return newRunAt(t, kafkatest.RealBroker(t).Address(0), topics)
}

func newRunAt(t *testing.T, address string, topics broker.TopicFlags) *run {
	prefix := "test-" + rand.Text()
	cluster, err := broker.Create(t.Context(), kafkatest.Flags(address, prefix), topics)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer cluster.Close()
		if err := cluster.Delete(context.Background()); err != nil {
			t.Log(err)
		}
	})
	return &run{t, reference(t), cluster, []string{"--brokers", address, "--topic-prefix", prefix, "--connect-timeout", "3m"}, scenarios[:1]}
}

func (r *run) start(program string, args ...string) *kafkatest.Process {
	r.Helper()
	return kafkatest.Spawn(r, testbed.Command(r, program, slices.Concat(args, r.flags)...))
}

func (r *run) ingest(batch string) { r.start("ingest", "docs", r.docs, "--batch", batch).Succeed() }

// workers starts workers of one stage that stop at the input's end.
func (r *run) workers(stage string, count int, more ...string) (started []*kafkatest.Process) {
	args := append([]string{stage, "--entities", r.entities, "--until-end", "--session-timeout", "4s"}, more...)
	for _, scenario := range r.scenarios {
		if stage == "rank" {
			args = append(args, "--model", model(scenario))
		}
	}
	for range count {
		started = append(started, r.start("scorer", args...))
	}
	return started
}

// finish requires that the processes succeed, and that the run files are those of one process.
func (r *run) finish(processes ...[]*kafkatest.Process) {
	r.Helper()
	for _, process := range slices.Concat(processes...) {
		process.Succeed()
	}
	for _, scenario := range r.scenarios {
		r.collect(scenario, wholeRun(scenario))
	}
}

func (r *run) collect(scenario, want string, more ...string) {
	r.Helper()
	out := filepath.Join(r.TempDir(), "run")
	r.start("scorer", append([]string{"collect", "--scenario", scenario, "--out", out}, more...)...).Succeed()
	sameFile(r.T, out, want)
}

// feed is an hourly ingest whose input the test hands out, so that a fault is sure to come mid-run.
type feed struct {
	*kafkatest.Process
	t     *testing.T
	pipe  io.WriteCloser
	lines []string
	given int
}

func (r *run) feed(more ...string) *feed {
	cmd := testbed.Command(r, "ingest", slices.Concat([]string{"docs", "-", "--batch", "hour"}, more, r.flags)...)
	pipe, err := cmd.StdinPipe()
	if err != nil {
		r.Fatal(err)
	}
	return &feed{Process: kafkatest.Spawn(r, cmd), t: r.T, pipe: pipe, lines: strings.SplitAfter(read(r.T, r.docs), "\n")}
}

func (f *feed) upTo(percent int) {
	f.t.Helper()
	end := len(f.lines) * percent / 100
	if _, err := io.WriteString(f.pipe, strings.Join(f.lines[f.given:end], "")); err != nil {
		f.t.Fatal(err)
	}
	f.given = end
}

func (f *feed) end() {
	f.t.Helper()
	f.upTo(100)
	f.pipe.Close()
	f.Succeed()
}

func (r *run) total(offsets []int64, err error) (sum int64) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
	for _, offset := range offsets {
		sum += offset
	}
	return sum
}

func (r *run) count(topic broker.Topic) int64 { return r.total(r.cluster.Ends(r.Context(), topic)) }

func (r *run) committed(topic broker.Topic) int64 {
	return r.total(r.cluster.Committed(r.Context(), topic))
}

func (r *run) await(topic broker.Topic, messages int64) {
	r.Helper()
	kafkatest.Eventually(r, string(topic)+" has enough messages", func() bool { return r.count(topic) >= messages })
}
