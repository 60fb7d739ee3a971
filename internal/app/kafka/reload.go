package kafka

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/app/kafka/monitor"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// reloadInterval is how often the files are checked. They are reloaded once they have stayed unchanged for one
// interval.
const reloadInterval = time.Second

// Reloading holds a value that was read from files, and can read it again when they change.
type Reloading[T any] struct {
	value atomic.Pointer[T]
	paths []string
	load  func() (T, error)

	mu sync.Mutex
	// metrics is nil until Follow is called.
	metrics *monitor.Metrics
	// tried is the result of describeFiles at the last attempt to load, whether or not that succeeded.
	tried string
}

// Fixed returns a value that never changes.
func Fixed[T any](value T) *Reloading[T] {
	r := &Reloading[T]{}
	r.value.Store(&value)
	return r
}

// Load calls load, which reads the files and folders in paths.
func Load[T any](paths []string, load func() (T, error)) (*Reloading[T], error) {
	tried := describeFiles(paths)
	value, err := load()
	r := Fixed(value)
	r.paths, r.load, r.tried = paths, load, tried
	return r, err
}

// Current returns the last value that loaded without an error.
func (r *Reloading[T]) Current() T { return *r.value.Load() }

// Follow loads the value again whenever its files change, until ctx ends.
func (r *Reloading[T]) Follow(ctx context.Context, metrics *monitor.Metrics) {
	r.mu.Lock()
	r.metrics = metrics
	r.mu.Unlock()
	go func() {
		for previous := ""; sleep(ctx, reloadInterval) == nil; {
			now := describeFiles(r.paths)
			if now == previous { // otherwise someone may still be writing
				r.reload(ctx)
			}
			previous = now
		}
	}()
}

// reload loads the value if its files have changed and are being followed.
func (r *Reloading[T]) reload(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.metrics == nil {
		return
	}
	now := describeFiles(r.paths)
	if now == r.tried {
		return
	}
	r.tried = now
	log, files := zerolog.Ctx(ctx), strings.Join(r.paths, ", ")
	value, err := r.load()
	if err != nil {
		r.metrics.Reloads.WithLabelValues("failed").Inc()
		log.Error().Err(err).Msg("cannot reload " + files + ", so the earlier content stays in use")
		return
	}
	r.value.Store(&value)
	r.metrics.Reloads.WithLabelValues("ok").Inc()
	log.Info().Msg("reloaded " + files)
}

// describeFiles lists the files' names, sizes and modification times, so the text changes when a file does.
func describeFiles(paths []string) string {
	files, err := input.Files(paths)
	var text strings.Builder
	fmt.Fprintln(&text, err)
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(&text, file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return text.String()
}
