package observe

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/stream"
)

// plainHistory is a slow reference implementation of History, on a sorted list.
type plainHistory []storedEntry

func (h *plainHistory) add(id string, at time.Time, sketch extract.Fingerprint) (past Past, fresh bool) {
	if slices.ContainsFunc(*h, func(s storedEntry) bool { return s.StreamID == id }) {
		return past, false
	}
	now := storedEntry{historyEntry: historyEntry{dated{at, id}, groups{id, at, id}}, Fingerprint: sketch}
	for _, s := range *h {
		if s.compare(&now.dated) > 0 {
			break
		}
		past.Earlier++
		past.Hours = max(past.Hours, hoursBetween(s.Time, at))
		past.LastDay += arith.Count(hoursBetween(s.Time, at) <= 24)
		past.Background += arith.Count(hoursBetween(s.Time, at) > 3*24 && hoursBetween(s.Time, at) < 90*24)
		used, equal := 0, 0
		for i := 0; i < len(sketch); i += 2 {
			ours, theirs := [2]byte(sketch[i:]), [2]byte(s.Fingerprint[i:])
			used += arith.Count(ours != [2]byte{} || theirs != [2]byte{})
			equal += arith.Count(ours != [2]byte{} && ours == theirs)
		}
		if jaccard := arith.Share(equal, used); jaccard > past.Likeness {
			past.Likeness = jaccard
			if jaccard >= sameStory {
				now.Story, now.StoryBegan, now.Event = s.Story, s.StoryBegan, s.Event
			}
		}
	}
	past.Event, past.Story, past.StoryHours = now.Event, now.Story, hoursBetween(now.StoryBegan, at)
	*h = slices.Insert(*h, past.Earlier, now)
	*h = (*h)[max(len(*h)-Length, 0):]
	return past, true
}

func TestAHistoryAgreesWithItsDefinitionAlsoAfterStorage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var history History
	var plain plainHistory
	for i := range 2000 {
		sketch := make(extract.Fingerprint, 2*extract.FingerprintBins)
		for bin := range random.IntN(extract.FingerprintBins + 1) {
			sketch[2*bin], sketch[2*bin+1] = byte(random.IntN(3)), byte(random.IntN(8)/7*200)
		}
		// Some share an hour, some are late, and some are older than the whole history.
		at := time.Unix(int64(3600*(10_000+i/3-random.IntN(2)*random.IntN(120))), 0).UTC()
		id := fmt.Sprint(random.IntN(3000))
		if i%7 == 0 {
			gone := fmt.Sprint(random.IntN(3000))
			history.Forget(gone)
			plain = slices.DeleteFunc(plain, func(s storedEntry) bool { return s.StreamID == gone })
		}
		got, gotFresh := history.Add(id, at, &extract.Facts{Document: &extract.Document{Fingerprint: sketch}})
		if want, fresh := plain.add(id, at, sketch); got != want || gotFresh != fresh {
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

func TestHistory(t *testing.T) {
	const story = "Peru raised its copper output by a tenth in May as two new mines in the south " +
		"came into full production, the ministry said on Friday."
	start := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	var history History
	add := func(id string, hour int, text string) (Past, bool) {
		return history.Add(id, start.Add(time.Duration(hour)*time.Hour), factsOf(t, "", text))
	}
	add("a", 0, story)
	const floods = "Floods closed the road from Lima to the coast of Peru for the third time this year."
	if past, _ := add("b", 30, floods); past.Story != "b" || past.LastDay != 0 || past.Earlier != 1 {
		t.Errorf("another story: %+v", past)
	}
	if past, _ := add("c", 40, "(Update) "+story+" Prices fell."); past.Story != "a" || past.StoryHours != 40 || past.LastDay != 1 {
		t.Errorf("a re-sent story: %+v", past)
	}
	if past, _ := add("late", -5, story); past != (Past{Story: "late", Event: "late", skim: past.skim}) {
		t.Errorf("a late document saw later ones: %+v", past)
	}
	if _, fresh := add("a", 50, story); fresh {
		t.Error("a stream id was taken twice")
	}
	for i := range 2 * Length {
		add(fmt.Sprint(i), 100+i, "Peru")
	}
	if past, _ := add("last", 100+2*Length, "Peru"); past.Earlier != Length || past.Hours != Length {
		t.Errorf("the history holds %d documents over %v hours", past.Earlier, past.Hours)
	}
}

func factsOf(t *testing.T, title, text string) (found *extract.Facts) {
	t.Helper()
	peru := extract.NewExtractor([]entities.Entity{{Name: "Peru", Type: entities.Location}})
	peru.Extract(&stream.Document{Title: title, Text: text}, func(_ int, facts extract.Facts) { found = &facts })
	if found == nil {
		t.Fatalf("%q does not name Peru", text)
	}
	return found
}
