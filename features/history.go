package features

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// HistoryLength is how many documents a History holds.
const HistoryLength = 256

// sameStory is the share of word pairs from which two documents are one story.
const sameStory = 0.5

// History is an entity's latest documents, by time and stream id. The zero
// value is empty. It is stored as JSON.
type History struct {
	// Both are in no order. Every new document is set against all the traces, so
	// they lie together: behind pointers, that took a fifth of a run's time.
	traces    []trace
	sightings []sighting
}

type trace struct {
	seconds int64
	idHash  uint32
	bins    bins
}

type sighting struct {
	Time       time.Time `json:"time"`
	StreamID   string    `json:"stream_id"`
	Story      string    `json:"story"`
	StoryBegan time.Time `json:"story_began"`
}

func (s *sighting) compare(other *sighting) int {
	return cmp.Or(s.Time.Compare(other.Time), strings.Compare(s.StreamID, other.StreamID))
}

func (s *sighting) trace(print Fingerprint) trace {
	return trace{s.Time.Unix(), hashString(s.StreamID), print.bins()}
}

// Past is what an entity's earlier documents say about a new one.
type Past struct {
	// Earlier counts the documents that the history holds, over Hours.
	Earlier int     `json:"earlier"`
	Hours   float64 `json:"hours"`
	// LastDay counts those of the last 24 hours.
	LastDay int `json:"last_day"`
	// Likeness is the greatest share of word pairs in common with one of them.
	Likeness float64 `json:"likeness"`
	// Story is the stream id of the first of this document's near-duplicates,
	// which may be its own, and StoryHours the time since then.
	Story      string  `json:"story"`
	StoryHours float64 `json:"story_hours"`
}

// Add records a document and returns its Past, which ignores any later
// document that arrived first. It reports false, and changes nothing, for a
// stream id that the history holds.
func (h *History) Add(streamID string, at time.Time, doc *Document) (Past, bool) {
	now := sighting{Time: at, StreamID: streamID, Story: streamID, StoryBegan: at}
	fresh := now.trace(doc.Fingerprint)
	var past Past
	marked, used := fresh.bins.marked()
	oldest, likest := -1, -1
	for i := range h.traces {
		seen := &h.traces[i]
		if seen.idHash == fresh.idHash && h.sightings[i].StreamID == streamID {
			return Past{}, false
		}
		if seen.seconds >= fresh.seconds && h.sightings[i].compare(&now) > 0 {
			continue
		}
		past.Earlier++
		past.LastDay += count(fresh.seconds-seen.seconds <= 24*3600)
		if oldest < 0 || h.before(i, oldest) {
			oldest = i
		}
		// The equal bins over this document's own bound the likeness from above.
		if equal := marked.mayEqual(&seen.bins); equal > 0 && float64(equal)+0.5 > past.Likeness*float64(used) {
			likeness := fresh.bins.likeness(&seen.bins)
			if likeness > past.Likeness || likeness == past.Likeness && likest >= 0 && h.before(i, likest) {
				past.Likeness, likest = likeness, i
			}
		}
	}
	if past.Likeness >= sameStory {
		now.Story, now.StoryBegan = h.sightings[likest].Story, h.sightings[likest].StoryBegan
	}
	past.Story, past.StoryHours = now.Story, hoursBetween(now.StoryBegan, at)
	if oldest >= 0 {
		past.Hours = hoursBetween(h.sightings[oldest].Time, at)
	}
	if len(h.traces) < HistoryLength {
		h.traces, h.sightings = append(h.traces, fresh), append(h.sightings, now)
	} else if oldest >= 0 {
		h.traces[oldest], h.sightings[oldest] = fresh, now
	}
	return past, true
}

func (h *History) before(i, j int) bool {
	if a, b := h.traces[i].seconds, h.traces[j].seconds; a != b {
		return a < b
	}
	return h.sightings[i].compare(&h.sightings[j]) < 0
}

// Forget removes a document, so that it can be added again.
func (h *History) Forget(streamID string) {
	if i := slices.IndexFunc(h.sightings, func(s sighting) bool { return s.StreamID == streamID }); i >= 0 {
		h.traces, h.sightings = slices.Delete(h.traces, i, i+1), slices.Delete(h.sightings, i, i+1)
	}
}

func hoursBetween(from, to time.Time) float64 { return float64(to.Unix()-from.Unix()) / 3600 }

type storedHistory struct {
	Seen []storedSighting `json:"seen"`
}

type storedSighting struct {
	sighting
	Fingerprint Fingerprint `json:"fingerprint"`
}

// MarshalJSON lists the documents in order.
func (h History) MarshalJSON() ([]byte, error) {
	stored := storedHistory{make([]storedSighting, len(h.traces))}
	for i := range h.traces {
		stored.Seen[i] = storedSighting{h.sightings[i], h.traces[i].bins.fingerprint()}
	}
	slices.SortFunc(stored.Seen, func(a, b storedSighting) int { return a.compare(&b.sighting) })
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (h *History) UnmarshalJSON(data []byte) error {
	var stored storedHistory
	err := json.Unmarshal(data, &stored)
	*h = History{}
	for _, s := range stored.Seen {
		h.traces, h.sightings = append(h.traces, s.trace(s.Fingerprint)), append(h.sightings, s.sighting)
	}
	return err
}
