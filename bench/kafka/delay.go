package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/app/kafka"
	"github.com/citestream/citestream/internal/app/kafka/broker"
)

// delay publishes plain documents at a steady rate, as another program would.
// A delay counts from when its document was due, so a stall is not hidden.
func (b *bench) delay(ctx context.Context, cluster *broker.Cluster) error {
	list, err := entities.Load(ctx, []string{b.entities}, entities.Options{})
	if err != nil {
		return err
	}
	documents, watch := b.documents[:min(*live, len(b.documents))], filter.NewWatchlist(list)
	due := func(i int) time.Duration { return time.Duration(i) * time.Second / time.Duration(*rate) }
	awaited := map[[2]string]time.Duration{}
	for i, doc := range documents {
		for _, candidate := range watch.Extract(doc) {
			if pair := [2]string{doc.StreamID, candidate.Entity}; awaited[pair] == 0 {
				awaited[pair] = due(i + 1)
			}
		}
	}

	ctx, cancel := context.WithTimeout(ctx, due(len(documents))+time.Minute)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	began, complete := time.Now(), errors.New("every score has come")
	var delays []time.Duration
	group.Go(func() error {
		return kafka.FollowScores(ctx, cluster, nil, func(scores []kafka.Score, _ kafka.Position) error {
			for _, score := range scores {
				if pair := [2]string{score.StreamID, score.Entity}; awaited[pair] > 0 {
					delays = append(delays, time.Since(began)-awaited[pair])
					delete(awaited, pair)
				}
			}
			if len(awaited) == 0 {
				return complete
			}
			return nil
		})
	})
	for i := 0; i < len(documents) && ctx.Err() == nil; i++ {
		time.Sleep(time.Until(began.Add(due(i + 1))))
		outbox := cluster.Outbox(broker.Documents)
		outbox.Add(broker.Message{Key: []byte(documents[i].StreamID), Value: documents[i].AppendJSON(nil)})
		group.Go(func() error { return outbox.Flush(ctx) })
	}
	if err := group.Wait(); !errors.Is(err, complete) {
		return fmt.Errorf("%d scores did not come: %w", len(awaited), err)
	}
	fmt.Printf("delay at %d documents/s, over %d scores: median %v, p99 %v\n", *rate, len(delays),
		quantile(delays, 0.5).Round(100*time.Microsecond), quantile(delays, 0.99).Round(100*time.Microsecond))
	return nil
}
