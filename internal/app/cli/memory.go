package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// By default Go lets the heap grow to twice its live size before it collects. LimitGarbage
// caps that growth at garbageBytes, but always allows leastGarbagePercent of the live size.
const (
	garbageBytes        = 96 << 20
	leastGarbagePercent = 20
)

// LimitGarbage makes the collector run sooner once the heap is large, for the rest of the program.
// It does nothing if the user has set GOGC or GOMEMLIMIT.
func LimitGarbage() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		paceCollector()
	}
}

func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(garbagePercent(live[0].Value.Uint64()))
	// The next collection finds this object unused, and so calls this function again.
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}

func garbagePercent(liveBytes uint64) int {
	return int(max(100*garbageBytes/max(liveBytes, garbageBytes), leastGarbagePercent))
}
