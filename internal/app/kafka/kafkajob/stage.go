// Package kafkajob holds the work of the commands that use Kafka: it joins the
// stages to flags, files and the jobs that also run in one process.
package kafkajob

import (
	"context"
	"math"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/cli"
	"github.com/citestream/citestream/internal/app/kafka"
	"github.com/citestream/citestream/internal/app/kafka/broker"
	"github.com/citestream/citestream/internal/app/kafka/monitor"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// StageFlags are those of every long-running stage.
type StageFlags struct {
	broker.Flags      `embed:""`
	broker.TopicFlags `embed:""`
	MetricsListen     string `group:"Kafka" default:"127.0.0.1:0" placeholder:"HOST:PORT" help:"Where to serve /healthz and /metrics (default: a free port on loopback, which is logged)."`
}

// run connects, and serves the metrics for as long as work lasts.
func (f *StageFlags) run(ctx context.Context, metrics *monitor.Metrics, work func(*broker.Cluster) error) error {
	cluster, err := broker.Create(ctx, f.Flags, f.TopicFlags)
	if err != nil {
		return err
	}
	defer cluster.Close()
	stop, err := metrics.Serve(ctx, f.MetricsListen, cluster.Healthy)
	if err != nil {
		return err
	}
	defer stop()
	return work(cluster)
}

// IngestFlags are what ingest docs needs to publish.
type IngestFlags struct {
	StageFlags `embed:""`
	InputName  string        `group:"Kafka" placeholder:"NAME" help:"A name for this input. With a new one, it is added after what the topics already hold."`
	Speed      float64       `group:"Kafka" placeholder:"FACTOR" help:"Replay by the documents' times: 1 is real time, 3600 an hour a second. It makes --batch auto mean hour."`
	BatchWait  time.Duration `group:"Kafka" default:"30s" help:"With --batch hour, close a batch that has waited this long for a pipe; 0 is never."`
}

// Publish completes ingest with the values of these flags, and runs it.
func (f *IngestFlags) Publish(ctx context.Context, ingest kafka.Ingest) error {
	if f.Speed < 0 || math.IsNaN(f.Speed) {
		return cli.Usagef("--speed must be above 0")
	}
	if f.BatchWait < 0 {
		return cli.Usagef("--batch-wait cannot be negative")
	}
	if _, err := input.Files(ingest.Paths); err != nil { // before any topic is made
		return err
	}
	ingest.Name, ingest.Speed, ingest.BatchWait, ingest.Metrics = f.InputName, f.Speed, f.BatchWait, monitor.New("ingest")
	report := ingest.OnProblem
	ingest.OnProblem = func(problem *input.Problem) error {
		ingest.Metrics.Rejects.Inc()
		return report(problem)
	}
	return f.run(ctx, ingest.Metrics, func(cluster *broker.Cluster) error {
		_, err := ingest.Run(ctx, cluster)
		if ctx.Err() != nil && err != nil {
			zerolog.Ctx(ctx).Info().Msg("the same command with the same input goes on from here; 'ingest seal' ends the input without its rest")
		}
		return err
	})
}
