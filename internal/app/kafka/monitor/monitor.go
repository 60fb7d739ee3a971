// Package monitor counts a stage's work, and serves /metrics and /healthz.
package monitor

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/rs/zerolog"
)

const (
	// The buckets of the latency histogram start at firstBucketSeconds, and each is twice the one before.
	firstBucketSeconds = 0.002
	latencyBuckets     = 20
	// A latency above maxLatency is not recorded, because the message probably carries the date of an old document.
	maxLatency = 30 * 24 * time.Hour

	readHeaderTimeout = 10 * time.Second
)

// Metrics are one stage's figures. They are safe for concurrent use.
type Metrics struct {
	Documents, Candidates, Scores, Rejects, Duplicates, Repeats prometheus.Counter
	Late, Stray, WaitedBatches                                  prometheus.Counter
	Reloads                                                     *prometheus.CounterVec

	registry     *prometheus.Registry
	lag, openAge *prometheus.GaugeVec
	latency      prometheus.Histogram
}

// New returns metrics that carry the stage's name as a label.
func New(stage string) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	labelled := prometheus.WrapRegistererWith(prometheus.Labels{"stage": stage}, registry)
	add := promauto.With(prometheus.WrapRegistererWithPrefix("citestream_", labelled))
	reloads := prometheus.CounterOpts{Name: "reloads_total", Help: "Reloads of models or entities."}
	counter := func(name, help string) prometheus.Counter {
		return add.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	byPartition := func(name, help string) *prometheus.GaugeVec {
		return add.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, []string{"partition"})
	}
	return &Metrics{
		registry:      registry,
		Documents:     counter("documents_total", "Documents that ingest published or extract read."),
		Candidates:    counter("candidates_total", "Candidates that extract wrote or rank took."),
		Scores:        counter("scores_total", "Scores written."),
		Rejects:       counter("rejects_total", "Records that ingest skipped, or messages sent to the dead-letter topic."),
		Duplicates:    counter("duplicates_total", "Candidates dropped because the input has their document twice."),
		Repeats:       counter("repeats_total", "Candidates dropped because a crash or a retry sent them again."),
		Late:          counter("late_documents_total", "Documents that came after their hour's batch had closed."),
		Stray:         counter("stray_documents_total", "Documents that were dated far ahead of the stream."),
		WaitedBatches: counter("waited_batches_total", "Batches that ingest closed because of --batch-wait."),
		Reloads:       add.NewCounterVec(reloads, []string{"result"}),
		lag:           byPartition("lag_messages", "Messages that are still to be read."),
		openAge:       byPartition("open_batch_age_seconds", "How long the oldest open batch has waited in rank."),
		latency: add.NewHistogram(prometheus.HistogramOpts{
			Name:    "latency_seconds",
			Help:    "The time from publishing a document, or in rank the end of its batch, until this stage has dealt with it.",
			Buckets: prometheus.ExponentialBuckets(firstBucketSeconds, 2, latencyBuckets),
		}),
	}
}

// Delay records the latency of a message that was published at that time and has now been handled.
func (m *Metrics) Delay(published time.Time) {
	if delay := time.Since(published); delay < maxLatency {
		m.latency.Observe(max(delay, 0).Seconds())
	}
}

// SetPartition states how far behind the worker is on a partition that it owns.
func (m *Metrics) SetPartition(partition int, lag int64, openAge time.Duration) {
	m.lag.WithLabelValues(strconv.Itoa(partition)).Set(float64(lag))
	m.openAge.WithLabelValues(strconv.Itoa(partition)).Set(openAge.Seconds())
}

// DropPartition forgets a partition that has gone to another worker.
func (m *Metrics) DropPartition(partition int) {
	m.lag.DeleteLabelValues(strconv.Itoa(partition))
	m.openAge.DeleteLabelValues(strconv.Itoa(partition))
}

// Serve answers at address until stop is called. The stage is healthy while ctx
// lasts and the brokers are reachable.
func (m *Metrics) Serve(ctx context.Context, address string, reachable func() bool) (stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve the metrics; choose another --metrics-listen: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		switch {
		case ctx.Err() != nil:
			http.Error(w, "stopping", http.StatusServiceUnavailable)
		case !reachable():
			http.Error(w, "waiting for Kafka", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "ok")
		}
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: readHeaderTimeout}
	go func() { _ = server.Serve(listener) }() // it returns only when it is closed
	zerolog.Ctx(ctx).Info().Stringer("address", listener.Addr()).
		Msg("serving /healthz and /metrics at http://" + listener.Addr().String())
	return func() { server.Close() }, nil
}
