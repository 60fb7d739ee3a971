package cli

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// By default Go lets the heap grow to twice its live size before it collects. LimitGarbage
// caps that growth at garbageBytes, but always allows leastGarbagePercent of the live size.
// A heap that has shrunk may grow to its greatest live size again, which saves collections in memory that was needed anyway.
const (
	garbageBytes        = 96 << 20
	leastGarbagePercent = 20
)

// LimitGarbage makes the collector run sooner once the heap is large, for the rest of the program.
// It does nothing if the user has set GOGC or GOMEMLIMIT.
func LimitGarbage() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		paceCollector(0)
	}
}

func paceCollector(mostLive uint64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	liveBytes := live[0].Value.Uint64()
	mostLive = max(mostLive, liveBytes)
	garbage := max(garbageBytes, liveBytes*leastGarbagePercent/100, mostLive-liveBytes)
	debug.SetGCPercent(int(math.Round(100 * float64(garbage) / float64(max(liveBytes, garbageBytes)))))
	// The next collection finds this object unused, and so calls this function again.
	runtime.AddCleanup(new(*int), paceCollector, mostLive)
}
