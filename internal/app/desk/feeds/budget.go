package feeds

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// The first freeBytes of a response do not count against the budget, so that small feeds never wait for large ones.
	freeBytes = 256 << 10
	// maxHold is how long an open response may wait for memory. A server may drop a connection that is not being read.
	maxHold = 3 * time.Second
)

var errNoRoom = errors.New("too many large answers are in memory")

// A budget limits the total size of the responses that are in memory at one time.
type budget struct{ room *semaphore.Weighted }

func newBudget(bytes int64) *budget { return &budget{semaphore.NewWeighted(bytes)} }

// A lease is one response's share of a budget. It starts empty, and belongs to one goroutine.
type lease struct {
	*budget
	held int64
}

func (b *budget) lease() *lease { return &lease{budget: b} }

// resize changes the lease's size, and waits until the budget has room. It releases its
// bytes before it waits, so that two leases cannot deadlock.
func (l *lease) resize(ctx context.Context, bytes int64) error {
	if bytes <= l.held {
		l.room.Release(l.held - bytes)
		l.held = bytes
		return nil
	}
	l.release()
	if err := l.room.Acquire(ctx, bytes); err != nil {
		return err
	}
	l.held = bytes
	return nil
}

// resizeSoon is resize for a response that is already arriving. It gives up after maxHold.
func (l *lease) resizeSoon(ctx context.Context, bytes int64) error {
	limited, cancel := context.WithTimeout(ctx, maxHold)
	defer cancel()
	if l.resize(limited, bytes) != nil {
		return errNoRoom
	}
	return nil
}

func (l *lease) release() {
	l.room.Release(l.held)
	l.held = 0
}
