package batching

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/citestream/citestream/stream"
)

// tickAll returns how many batches close, and the counts.
func tickAll(t *testing.T, times []time.Time) (closed int, counts Counts) {
	clock := BatchHour.Clock(nil)
	for _, at := range times {
		if clock.Count(t.Context(), &stream.Document{Time: at}, &counts) {
			closed++
		}
	}
	return closed, counts
}

// fourAnHour returns the times of a hundred hours.
func fourAnHour() (times []time.Time) {
	for i := range 400 {
		times = append(times, time.Date(1987, 3, 1, 0, 15*i, 0, 0, time.UTC))
	}
	return times
}

func TestStrayTimesDoNotStopBatchesClosing(t *testing.T) {
	for name, c := range map[string]struct {
		years       map[int]int
		stray, late int
	}{
		"none":                 {nil, 0, 0},
		"one":                  {map[int]int{101: 2087}, 1, 0},
		"the first":            {map[int]int{0: 2087}, 1, 0},
		"the third":            {map[int]int{2: 9999}, 1, 0},
		"two apart":            {map[int]int{101: 2087, 103: 2087}, 2, 0},
		"three in a row":       {map[int]int{101: 2087, 102: 2087, 103: 2087}, 3, 2},
		"one in the past":      {map[int]int{101: 1970}, 0, 1},
		"one ahead, one after": {map[int]int{101: 2087, 102: 1970}, 1, 1},
	} {
		times := fourAnHour()
		for i, year := range c.years {
			times[i] = times[i].AddDate(year-1987, 0, 0)
		}
		if closed, counts := tickAll(t, times); closed < 99 || closed > 99+len(c.years) || counts.Stray != c.stray || counts.Late != c.late {
			t.Errorf("%s: %d batches closed, with %d stray and %d late documents", name, closed, counts.Stray, counts.Late)
		}
	}
}

func TestOrderedTimesAreNeverStrayOrLate(t *testing.T) {
	for seed := range uint64(50) {
		random, at, hours := rand.New(rand.NewPCG(seed, 0)), time.Unix(0, 0), map[time.Time]bool{}
		var times []time.Time
		for range 200 {
			at = at.Add(time.Duration(random.Int64N(int64(time.Minute) << random.IntN(16))))
			times, hours[at.Truncate(time.Hour)] = append(times, at), true
		}
		if closed, counts := tickAll(t, times); closed != len(hours)-1 || counts != (Counts{}) {
			t.Fatalf("seed %d: %d batches closed in %d hours, and the counts are %+v", seed, closed, len(hours), counts)
		}
	}
}

func TestABackfillIsLateAndDoesNotTurnTheClockBack(t *testing.T) {
	times := fourAnHour()
	for _, at := range fourAnHour() {
		times = append(times, at.AddDate(-1, 0, 0))
	}
	if closed, counts := tickAll(t, times); closed != 99 || counts.Late != 400 || counts.Stray != 0 {
		t.Errorf("%d batches closed, and the counts are %+v", closed, counts)
	}
}
