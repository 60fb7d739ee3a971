package features

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// plainHistory does a History's work by its definition, on a sorted list.
type plainHistory []storedSighting

func (h *plainHistory) add(id string, at time.Time, print Fingerprint) (past Past, fresh bool) {
	if slices.ContainsFunc(*h, func(s storedSighting) bool { return s.StreamID == id }) {
		return past, false
	}
	now := storedSighting{sighting{at, id, id, at}, print}
	for _, s := range *h {
		if s.compare(&now.sighting) > 0 {
			break
		}
		past.Earlier++
		past.Hours = max(past.Hours, hoursBetween(s.Time, at))
		past.LastDay += count(hoursBetween(s.Time, at) <= 24)
		used, equal := 0, 0
		for i := 0; i < len(print); i += 2 {
			ours, theirs := [2]byte(print[i:]), [2]byte(s.Fingerprint[i:])
			used += count(ours != [2]byte{} || theirs != [2]byte{})
			equal += count(ours != [2]byte{} && ours == theirs)
		}
		if likeness := share(equal, used); likeness > past.Likeness {
			if past.Likeness = likeness; likeness >= sameStory {
				now.Story, now.StoryBegan = s.Story, s.StoryBegan
			}
		}
	}
	past.Story, past.StoryHours = now.Story, hoursBetween(now.StoryBegan, at)
	*h = slices.Insert(*h, past.Earlier, now)
	*h = (*h)[max(len(*h)-HistoryLength, 0):]
	return past, true
}

func TestAHistoryAgreesWithItsDefinitionAlsoAfterStorage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var history History
	var plain plainHistory
	for i := range 2000 {
		print := make(Fingerprint, 2*fingerprintBins)
		for bin := range random.IntN(fingerprintBins + 1) {
			print[2*bin], print[2*bin+1] = byte(random.IntN(3)), byte(random.IntN(8)/7*200)
		}
		// Some share an hour, some are late, and some are older than the whole history.
		at := time.Unix(int64(3600*(10_000+i/3-random.IntN(2)*random.IntN(120))), 0).UTC()
		id := fmt.Sprint(random.IntN(3000))
		got, gotFresh := history.Add(id, at, &Document{Fingerprint: print})
		if want, fresh := plain.add(id, at, print); got != want || gotFresh != fresh {
			t.Fatalf("document %d: got %+v, want %+v", i, got, want)
		}
		if i%300 == 0 {
			stored, err := json.Marshal(history)
			if err != nil || json.Unmarshal(stored, &history) != nil {
				t.Fatal(err, string(stored))
			}
		}
	}
}
