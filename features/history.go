package features

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"time"
)

// HistoryLength is how many documents a History holds.
const HistoryLength = 256

// sameStory is the share of word pairs from which two documents are one story.
const sameStory = 0.5

// History is an entity's latest documents, in order of time and stream id. The
// zero value is empty.
type History struct {
	Seen []Sighting `json:"seen"`
}

// Sighting is what a History keeps of a document.
type Sighting struct {
	Time        time.Time   `json:"time"`
	StreamID    string      `json:"stream_id"`
	Fingerprint Fingerprint `json:"fingerprint"`
	Story       string      `json:"story"`
	StoryBegan  time.Time   `json:"story_began"`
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
	if slices.ContainsFunc(h.Seen, func(s Sighting) bool { return s.StreamID == streamID }) {
		return Past{}, false
	}
	now := Sighting{Time: at, StreamID: streamID, Fingerprint: doc.Fingerprint, Story: streamID, StoryBegan: at}
	place, _ := slices.BinarySearchFunc(h.Seen, now, func(a, b Sighting) int {
		return cmp.Or(a.Time.Compare(b.Time), strings.Compare(a.StreamID, b.StreamID))
	})
	past := Past{Earlier: place}
	for i := range h.Seen[:place] {
		earlier := &h.Seen[i]
		hours := hoursBetween(earlier.Time, at)
		past.Hours = max(past.Hours, hours)
		past.LastDay += count(hours <= 24)
		if likeness := doc.Fingerprint.likeness(earlier.Fingerprint); likeness > past.Likeness {
			if past.Likeness = likeness; likeness >= sameStory {
				now.Story, now.StoryBegan = earlier.Story, earlier.StoryBegan
			}
		}
	}
	past.Story, past.StoryHours = now.Story, hoursBetween(now.StoryBegan, at)
	if h.Seen = slices.Insert(h.Seen, place, now); len(h.Seen) > HistoryLength {
		h.Seen = h.Seen[len(h.Seen)-HistoryLength:]
	}
	return past, true
}

func hoursBetween(from, to time.Time) float64 { return float64(to.Unix()-from.Unix()) / 3600 }

// likeness estimates the Jaccard similarity of two documents' word pairs. It
// counts bins four at a time, one in each 16 bits of a sum.
func (f Fingerprint) likeness(other Fingerprint) float64 {
	const size, low, ones = 2 * fingerprintBins, 0x7fff7fff7fff7fff, 0x0001000100010001
	if len(f) != size || len(other) != size {
		return 0
	}
	ours, theirs := (*[size]byte)(f), (*[size]byte)(other)
	var usedBins, differentBins uint64
	for i := 0; i <= size-8; i += 8 {
		a, b := binary.LittleEndian.Uint64(ours[i:]), binary.LittleEndian.Uint64(theirs[i:])
		either, differing := a|b, a^b
		usedBins += (either&low + low | either) >> 15 & ones
		differentBins += (differing&low + low | differing) >> 15 & ones
	}
	used, different := int(usedBins*ones>>48), int(differentBins*ones>>48)
	return float64(used-different) / float64(max(used, 1))
}
