package cli

import (
	"context"
	"os"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"github.com/schollz/progressbar/v3"
)

// Progress shows long work: a bar on a terminal, else a log line now and then.
// It is safe for concurrent use.
type Progress struct {
	done, total atomic.Int64
	stop        context.CancelFunc
	stopped     chan struct{}
}

// StartProgress starts to show work whose size is not known yet. Call Stop.
func StartProgress(ctx context.Context, what string) *Progress {
	p := &Progress{stopped: make(chan struct{})}
	ctx, p.stop = context.WithCancel(ctx)
	go p.show(ctx, what)
	return p
}

// Add counts finished work.
func (p *Progress) Add(n int) { p.done.Add(int64(n)) }

// Set states the amount of finished work, and the total.
func (p *Progress) Set(done, total int) {
	p.done.Store(int64(done))
	p.total.Store(int64(total))
}

// Stop removes the bar.
func (p *Progress) Stop() {
	p.stop()
	<-p.stopped
}

func (p *Progress) show(ctx context.Context, what string) {
	defer close(p.stopped)
	const logInterval, drawInterval = 10 * time.Second, 200 * time.Millisecond
	interval := logInterval
	draw := func(done, total int64) {
		event := zerolog.Ctx(ctx).Info().Int64("done", done)
		if total > 0 {
			event.Int64("of", total)
		}
		event.Msg(what)
	}
	if drawBars {
		bar := progressbar.NewOptions64(-1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(what),
			progressbar.OptionShowCount(), progressbar.OptionSetSpinnerChangeInterval(0))
		defer func() { _ = bar.Clear() }()
		interval = drawInterval
		draw = func(done, total int64) {
			if total > 0 {
				bar.ChangeMax64(total)
			}
			_ = bar.Set64(done) // a bar that cannot be drawn must not stop the work
		}
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			draw(p.done.Load(), p.total.Load())
		}
	}
}
