// Package work spreads independent pieces of arithmetic over the cores.
package work

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// worthSharing is the number of multiply-adds, about 50 µs of vector work,
// below which waking another core costs more than it saves.
const worthSharing = 1 << 21

// Each calls do for every piece in [0, pieces). Cost estimates the
// multiply-adds of all pieces together. No piece may depend on another, so the
// result does not depend on the number of cores.
func Each(pieces, cost int, do func(piece int)) {
	workers := min(runtime.GOMAXPROCS(0), pieces, 1+cost/worthSharing)
	if workers <= 1 {
		for piece := range pieces {
			do(piece)
		}
		return
	}
	var next atomic.Int64
	drain := func() {
		for piece := int(next.Add(1)) - 1; piece < pieces; piece = int(next.Add(1)) - 1 {
			do(piece)
		}
	}
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(drain)
	}
	drain()
	others.Wait()
}
