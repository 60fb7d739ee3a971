// Package background runs the tasks that a desk repeats while it serves.
package background

import (
	"context"
	"time"

	"github.com/rs/zerolog"
)

// Signal wakes a background task. Several signals that are raised before the task runs count as one.
type Signal chan struct{}

// NewSignal returns a signal that is not raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise wakes the task, and never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Repeat runs a task now, and again after each period or signal, until the context ends.
func Repeat(ctx context.Context, name string, period time.Duration, wake Signal, task func(context.Context) error) {
	for ctx.Err() == nil {
		if err := task(ctx); err != nil && ctx.Err() == nil {
			zerolog.Ctx(ctx).Warn().Err(err).Str("task", name).Msg("a background task failed, and will be tried again")
		}
		select {
		case <-wake:
		case <-time.After(period):
		case <-ctx.Done():
		}
	}
}
