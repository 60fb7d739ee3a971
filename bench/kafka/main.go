// Command kafka times the stages over a Kafka broker beside scorer run, and
// measures the delay from publishing a document to reading its score.
//
//	scripts/kafka start
//	go run ./bench/kafka ../shared/data/reuters/documents.jsonl.gz ../shared/data/reuters/entities.jsonl
package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/stream"
)

var (
	address    = flag.String("broker", "127.0.0.1:19092", "the broker")
	partitions = flag.Int("partitions", 8, "partitions of each topic")
	workers    = flag.Int("workers", 1, "workers of each stage")
	rounds     = flag.Int("rounds", 5, "timed rounds, after one that warms the broker up")
	rate       = flag.Int("rate", 100, "documents a second while the delay is measured")
	live       = flag.Int("live", 3000, "documents to publish while the delay is measured")
)

// bench has the inputs, and a folder with the programs.
type bench struct {
	docs, entities, dir string
	documents           []*stream.Document
	// cpu has the processor time of each run of a command.
	cpu map[string][]time.Duration
}

func main() {
	if flag.Parse(); flag.NArg() != 2 || min(*workers, *rounds, *rate, *live) < 1 {
		log.Fatal("usage: go run ./bench/kafka [flags] DOCUMENTS ENTITIES")
	}
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	b := &bench{docs: flag.Arg(0), entities: flag.Arg(1), cpu: map[string][]time.Duration{}}
	b.dir, err = os.MkdirTemp("", "citestream-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if out, err := exec.Command("go", "build", "-o", b.dir, "./cmd/ingest", "./cmd/scorer").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	_, err = stream.Read(ctx, []string{b.docs}, stream.Options{OnProblem: func(*stream.Problem) error { return nil }},
		func(doc *stream.Document) error {
			b.documents = append(b.documents, doc)
			return nil
		})
	if err != nil {
		return err
	}
	if err := b.throughput(ctx); err != nil {
		return err
	}
	return b.withWorkers(ctx, func(cluster *broker.Cluster) error { return b.delay(ctx, cluster) })
}

// throughput times the way from the input file to the run file, alternately over Kafka and in one
// process.
func (b *bench) throughput(ctx context.Context) error {
	var local, through []time.Duration
	localRun, kafkaRun := filepath.Join(b.dir, "local.run"), filepath.Join(b.dir, "kafka.run")
	for range 1 + *rounds {
		began := time.Now()
		if err := b.execute(ctx, nil, "scorer", "run", "--docs", b.docs, "--entities", b.entities,
			"--batch", "hour", "--out", localRun); err != nil {
			return err
		}
		local = append(local, time.Since(began))
		err := b.withWorkers(ctx, func(cluster *broker.Cluster) error {
			began := time.Now()
			defer func() { through = append(through, time.Since(began)) }()
			if err := b.execute(ctx, cluster, "ingest", "docs", b.docs, "--batch", "hour"); err != nil {
				return err
			}
			return b.execute(ctx, cluster, "scorer", "collect", "--out", kafkaRun)
		})
		want, wantErr := os.ReadFile(localRun)
		got, gotErr := os.ReadFile(kafkaRun)
		if err := cmp.Or(err, wantErr, gotErr); err != nil {
			return err
		}
		if !bytes.Equal(got, want) {
			return errors.New("the run files differ")
		}
	}
	perSecond := func(times []time.Duration) float64 {
		return float64(len(b.documents)) / quantile(times[1:], 0.5).Seconds()
	}
	fmt.Printf("%d documents, %d partitions, %d workers a stage, median of %d rounds\n", len(b.documents), *partitions, *workers, *rounds)
	fmt.Printf("in process     %7.0f documents/s\n", perSecond(local))
	fmt.Printf("through Kafka  %7.0f documents/s, %.2f of that\n", perSecond(through), perSecond(through)/perSecond(local))
	for _, command := range slices.Sorted(maps.Keys(b.cpu)) {
		fmt.Printf("%-14s %7d ms of processor time, with its start\n", command, quantile(b.cpu[command], 0.5).Milliseconds())
	}
	return nil
}

func quantile(times []time.Duration, q float64) time.Duration {
	return slices.Sorted(slices.Values(times))[int(q*float64(len(times)))]
}

func (b *bench) command(ctx context.Context, cluster *broker.Cluster, program string, args ...string) *exec.Cmd {
	if cluster != nil {
		args = append(args, "--brokers", *address, "--topic-prefix", cluster.Prefix())
	}
	if args[0] == "run" || args[0] == "rank" {
		args = append(args, "--scenario", "central+relevant") // Central's transformer would hide the cost of the transport
	}
	cmd := exec.CommandContext(ctx, filepath.Join(b.dir, program), append(args, "--log-level", "error")...)
	cmd.Stderr = os.Stderr
	return cmd
}

func (b *bench) execute(ctx context.Context, cluster *broker.Cluster, program string, args ...string) error {
	cmd := b.command(ctx, cluster, program, args...)
	if err := cmd.Start(); err != nil {
		return err
	}
	return b.wait(cmd)
}

func (b *bench) wait(cmd *exec.Cmd) error {
	if err := cmd.Wait(); err != nil {
		return err
	}
	name := filepath.Base(cmd.Path) + " " + cmd.Args[1]
	b.cpu[name] = append(b.cpu[name], cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	return nil
}

// settle is time for the workers to start and share out the partitions.
const settle = 5 * time.Second

// withWorkers calls measure with new topics whose workers are waiting.
func (b *bench) withWorkers(ctx context.Context, measure func(*broker.Cluster) error) error {
	flags := broker.Flags{Brokers: []string{*address}, TopicPrefix: "bench-" + rand.Text(),
		ConnectTimeout: 15 * time.Second, RetryFor: time.Minute}
	cluster, err := broker.Create(ctx, flags, broker.TopicFlags{Partitions: *partitions, Retention: time.Hour})
	if err != nil {
		return err
	}
	defer cluster.Close()
	var started []*exec.Cmd
	for _, stage := range slices.Repeat([]string{"extract", "rank"}, *workers) {
		worker := b.command(ctx, cluster, "scorer", stage, "--entities", b.entities)
		err = worker.Start()
		if err != nil {
			break
		}
		started = append(started, worker)
	}
	if err == nil {
		time.Sleep(settle)
		err = measure(cluster)
	}
	for _, worker := range started {
		err = errors.Join(err, worker.Process.Signal(os.Interrupt), b.wait(worker))
	}
	return errors.Join(err, cluster.Delete(ctx))
}
