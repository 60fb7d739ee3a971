package cli

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestTheCollectorFollowsTheLiveHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	LimitGarbage()
	await := func(least, most uint64) {
		t.Helper()
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for range 1000 {
			runtime.GC()
			metrics.Read(percent)
			if got := percent[0].Value.Uint64(); least <= got && got <= most {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
		t.Fatalf("the heap may grow by %d%%, want %d%% to %d%%", percent[0].Value.Uint64(), least, most)
	}
	await(100, 100)
	large := make([]byte, 6*garbageBytes) // never touched, so it takes no real memory
	await(leastGarbagePercent, leastGarbagePercent)
	runtime.KeepAlive(large)
	await(599, 601) // back to the size of large
}
