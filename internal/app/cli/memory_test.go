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
	await := func(want uint64) {
		t.Helper()
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for range 1000 {
			runtime.GC()
			metrics.Read(percent)
			if percent[0].Value.Uint64() == want {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
		t.Fatalf("the heap may grow by %d%%, want %d%%", percent[0].Value.Uint64(), want)
	}
	large := make([]byte, 6*garbageBytes) // never touched, so it takes no real memory
	await(leastGarbagePercent)
	runtime.KeepAlive(large)
	await(100)
}
