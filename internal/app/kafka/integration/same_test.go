//go:build integration

package integration

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/citestream/citestream/internal/app/kafka/kafkatest"
	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestSameRowsAsOneProcess(t *testing.T) {
	for _, c := range []struct {
		partitions, workers int
		batch               string
	}{{1, 1, "hour"}, {1, 3, "all"}, {8, 1, "hour"}, {8, 3, "all"}} {
		t.Run(fmt.Sprintf("%d partitions, %d workers, batch %s", c.partitions, c.workers, c.batch), func(t *testing.T) {
			t.Parallel()
			r := newRun(t, c.partitions)
			r.scenarios = scenarios
			// A budget that sends the one batch to disk.
			extract, rank := r.workers("extract", c.workers), r.workers("rank", c.workers, "--batch-memory", "8")
			r.ingest(c.batch)
			r.finish(extract, rank)
			r.collect("central", filepath.Join(referenceDir, "central.run.gz"), "--since", "1987-04-08")
		})
	}
}

func TestPipelineAndTrainerGiveTheSameFiles(t *testing.T) {
	t.Parallel()
	r, out := newRun(t, 8), t.TempDir()
	command := []string{"run", "--docs", r.docs, "--batch", "hour", "--workers", "3", "--out", out}
	r.start("pipeline", slices.Concat(command, r.training())...).Succeed()
	for _, name := range []string{"central.run.gz", "central+relevant.run.gz", "central.model", "central+relevant.model", "metrics.json"} {
		sameFile(t, filepath.Join(out, name), filepath.Join(referenceDir, name))
	}
	for i, topic := range []string{"documents", "candidates"} {
		fitted := filepath.Join(out, topic+".model")
		r.start("trainer", append([]string{"fit", "--from", topic, "--scenario", scenarios[i], "--out", fitted}, r.training()...)...).Succeed()
		sameFile(t, fitted, model(scenarios[i]))
	}
}

func TestRunsAgainstOneBrokerDoNotMix(t *testing.T) {
	t.Parallel()
	address := kafkatest.RealBroker(t).Address(0)
	cuts := []string{"2024-04-01", "2024-03-20"}
	var running []*kafkatest.Process
	outs := []string{t.TempDir(), t.TempDir()}
	for i, cut := range cuts {
		cmd := testbed.Command(t, "pipeline", "run", "--train-until", cut, "--out", outs[i], "--brokers", address)
		running = append(running, kafkatest.Spawn(t, cmd))
	}
	for i, cut := range cuts {
		want := t.TempDir()
		testbed.Run(t, "pipeline", "run", "--train-until", cut, "--out", want)
		running[i].Succeed()
		sameFile(t, filepath.Join(outs[i], "central.run.gz"), filepath.Join(want, "central.run.gz"))
	}
}
