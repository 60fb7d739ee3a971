package kafka

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// With --speed, a gap between two documents is skipped if it exceeds longestDocumentGap in their times and would
// take more than longestReplayWait. Otherwise one wrongly dated document could hold up the replay for years.
const (
	longestDocumentGap = 24 * time.Hour
	longestReplayWait  = time.Minute
)

// replayClock paces documents by their times, for --speed.
type replayClock struct {
	speed float64
	// A document dated from is due at the real time at. latest is the latest document time so far.
	from, at, latest time.Time
}

// wait returns how long it is until a document is due.
func (r *replayClock) wait(documentTime time.Time) time.Duration {
	real := func(since time.Time) time.Duration {
		const longest = 1 << 62 // keeps the conversion to a Duration from overflowing
		return time.Duration(max(min(float64(documentTime.Sub(since))/r.speed, longest), -longest))
	}
	if r.at.IsZero() || documentTime.Sub(r.latest) > longestDocumentGap && real(r.latest) > longestReplayWait {
		r.from, r.at, r.latest = documentTime, time.Now(), documentTime
	}
	if documentTime.After(r.latest) {
		r.latest = documentTime
	}
	return time.Until(r.at.Add(real(r.from)))
}

// restart makes the next document due at once.
func (r *replayClock) restart() { r.at = time.Time{} }

// isPipe reports whether reading a path may have to wait for a writer.
func isPipe(path string) bool {
	info, err := os.Stat(path)
	if path == input.Stdin {
		info, err = os.Stdin.Stat()
	}
	return err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// closeWaitingBatches closes each batch that has waited BatchWait for a pipe, until ctx ends. It counts the ticks at
// which the input is idle instead of reading the clock, so time lost to a slow broker or a frozen process does not
// count.
func (n *sequencer) closeWaitingBatches(ctx context.Context) {
	if n.BatchWait <= 0 || !slices.ContainsFunc(n.Paths, isPipe) {
		return
	}
	const ticksInWait = 20
	for sleep(ctx, max(n.BatchWait/ticksInWait, time.Millisecond)) == nil {
		if !n.busy.TryLock() {
			continue
		}
		if n.open {
			n.waitedTicks++
		}
		due := n.waitedTicks >= ticksInWait
		if due && n.Batching == batching.BatchHour {
			_ = n.closeAfterWait(ctx) // it fails only when ctx ends
		}
		n.busy.Unlock()
		if due && n.Batching != batching.BatchHour {
			zerolog.Ctx(ctx).Warn().Msg("the whole input is one batch, so nothing is scored until the pipe closes; " +
				"use --batch hour for a live stream")
			return
		}
	}
}

func (n *sequencer) closeAfterWait(ctx context.Context) error {
	marker := envelope{Batch: n.now.Batch, Marker: true}
	n.now.Batch++
	n.waits++
	n.open, n.waitedTicks = false, 0
	n.Metrics.WaitedBatches.Inc()
	return n.send(ctx, outgoing{envelope: marker, waited: true})
}
