package desk

import (
	"context"
	"time"

	"github.com/rs/zerolog"
)

// signal wakes a background task. Several signals that are raised before the task runs count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// repeat runs a task now, and again after each period or signal, until the context ends.
func repeat(ctx context.Context, name string, period time.Duration, wake signal, task func(context.Context) error) {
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
