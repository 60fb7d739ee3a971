// Package observe compares a document with its entity's earlier ones, to measure bursts and novelty and to find the story
// and the event that it belongs to.
package observe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/bits"
	"time"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/internal/plumbing/strictjson"
)

// sameStory is the Jaccard similarity of word bigrams at or above which two documents count as copies of one story.
const sameStory = 0.5

// History holds an entity's most recent documents, from which burst and novelty statistics are computed. The zero
// value is an empty history. It can be stored as JSON or in a binary form.
type History struct {
	timeline Timeline
	// These are indexed by the timeline's places. Every new document is compared with all the signatures, so these are small and
	// contiguous: reaching them through pointers took a fifth of a run's time.
	signatures []signature
	groups     []groups
	// highs holds the high byte of each fingerprint bin. It is read only when enough low bytes match.
	highs []planes
	gists []Gist
}

// signature is the hash of a remembered document's event, and the low bytes of its fingerprint.
type signature struct {
	eventHash uint32
	low       planes
}

// groups identifies the first documents of a document's story and of its event.
type groups struct {
	Story      string    `json:"story"`
	StoryBegan time.Time `json:"story_began"`
	// Event is missing from the histories of earlier releases, as is the gist.
	Event string `json:"event"`
}

// historyEntry is a remembered document with its groups.
type historyEntry struct {
	dated
	groups
}

func (h *History) entry(i int) historyEntry {
	return historyEntry{h.timeline.documents[i], h.groups[i]}
}

func (h *History) bins(i int) bins {
	return bins{transposed(h.signatures[i].low), transposed(h.highs[i])}
}

// restore adds a document that was read from a stored history, without comparing it with the others.
func (h *History) restore(s historyEntry, sketch bins, gist Gist) {
	s.Event = cmp.Or(s.Event, s.Story)
	h.insert(len(h.timeline.earlier(&s.dated)), &s, transposed(sketch.low), transposed(sketch.high), gist)
}

// insert adds a document that so many precede.
func (h *History) insert(preceding int, s *historyEntry, low, high planes, gist Gist) {
	at := h.timeline.insert(preceding, s.dated)
	put(&h.signatures, at, signature{hashID(s.Event), low})
	put(&h.groups, at, s.groups)
	put(&h.highs, at, high)
	put(&h.gists, at, gist)
}

// Past holds a document's burst and novelty statistics, which compare it with the entity's earlier documents.
type Past struct {
	// Earlier counts the entity's earlier documents in the history, and Hours is the time since the oldest of them.
	Earlier int     `json:"earlier"`
	Hours   float64 `json:"hours"`
	// LastDay counts the entity's documents in the 24 hours before this one.
	LastDay int `json:"last_day"`
	// Likeness is the highest Jaccard similarity of word bigrams between this document and an earlier one.
	Likeness float64 `json:"likeness"`
	// Story is the stream id of the earliest near-duplicate of this document, or its own id if it has none. StoryHours
	// is the time since that document.
	Story      string  `json:"story"`
	StoryHours float64 `json:"story_hours"`

	// Event is the stream id of the first report of the same happening, in any words, or this document's own id. It and
	// the remaining fields are missing from the observations of earlier releases.
	Event string `json:"event,omitempty"`
	// Resemblance is the highest cosine between the gists of this document and an earlier one.
	Resemblance float64 `json:"resemblance,omitempty"`
	// Background counts the entity's documents of the last three months, but for the last three days.
	Background int `json:"background,omitempty"`

	// skim saves the features the work of reading the excerpt again. It is not stored.
	skim skim
}

// DailyRate is the entity's usual number of documents a day. A day is added to the history's span, so that a few
// documents in quick succession do not give a huge rate.
func (p Past) DailyRate() float64 {
	return hoursPerDay * float64(p.Earlier) / (p.Hours + hoursPerDay)
}

// Add records a document and returns its burst and novelty statistics. These ignore any
// document with a later time, even one that was added first. If the history already has the
// stream id, Add reports false and changes nothing.
func (h *History) Add(streamID string, at time.Time, facts *extract.Facts) (Past, bool) {
	return h.AddReport(streamID, at, facts, new(new(Reader).Read(facts)))
}

// AddReport is Add for a caller that has read the facts already.
func (h *History) AddReport(streamID string, at time.Time, facts *extract.Facts, report *Report) (Past, bool) {
	if h.timeline.find(streamID) >= 0 {
		return Past{}, false
	}
	now, past := historyEntry{dated{at, streamID}, groups{streamID, at, streamID}}, Past{skim: report.skim}
	earlier := h.timeline.count(&now.dated, &past)
	sketch := binsOf(facts.Document.Fingerprint)
	low, high := planes(transposed(sketch.low)), planes(transposed(sketch.high))
	var mostSimilar int
	mostSimilar, past.Likeness = h.mostSimilar(earlier, low, &high)
	if past.Likeness >= sameStory {
		now.Story, now.StoryBegan = h.groups[mostSimilar].Story, h.groups[mostSimilar].StoryBegan
	} else {
		mostSimilar = -1
	}
	past.Story, past.StoryHours = now.Story, hoursBetween(now.StoryBegan, at)
	h.placeEvent(&now, report, earlier, mostSimilar, &past)
	h.insert(len(earlier), &now, low, high, report.Gist)
	return past, true
}

// mostSimilar returns the first of the earlier documents that are most like a fingerprint, or -1, and their similarity.
func (h *History) mostSimilar(earlier []place, low planes, high *planes) (nearest int, likeness float64) {
	filled := low.filled() | high.filled()
	// A document needs at least this many equal bins to reach the best similarity so far, so others are skipped early.
	least := 1
	nearest = -1
	for _, i := range earlier {
		seen := &h.signatures[i].low
		equal := filled &^ low.differing(seen)
		if bits.OnesCount64(equal) < least {
			continue
		}
		// The share of equal bins estimates the Jaccard similarity of the two documents' word pairs.
		equal &^= high.differing(&h.highs[i])
		jaccard := arith.Share(bits.OnesCount64(equal), bits.OnesCount64(filled|seen.filled()|h.highs[i].filled()))
		if jaccard > likeness {
			nearest, likeness = int(i), jaccard
			least = max(int(jaccard*float64(bits.OnesCount64(filled))+0.5), 1)
		}
	}
	return nearest, likeness
}

// Forget removes a document, so that it can be added again.
func (h *History) Forget(streamID string) {
	if i := h.timeline.find(streamID); i >= 0 {
		h.timeline.remove(i)
		remove(&h.signatures, i)
		remove(&h.groups, i)
		remove(&h.highs, i)
		remove(&h.gists, i)
	}
}

type storedHistory struct {
	Seen []storedEntry `json:"seen"`
}

type storedEntry struct {
	historyEntry
	Gist        Gist                `json:"gist,omitzero"`
	Fingerprint extract.Fingerprint `json:"fingerprint"`
}

// MarshalJSON writes the documents sorted by time and stream id, so that equal histories give equal bytes.
func (h History) MarshalJSON() ([]byte, error) {
	stored := storedHistory{make([]storedEntry, len(h.signatures))}
	for rank, i := range h.timeline.order {
		stored.Seen[rank] = storedEntry{h.entry(int(i)), h.gists[i], h.bins(int(i)).fingerprint()}
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (h *History) UnmarshalJSON(data []byte) error {
	var stored storedHistory
	err := json.Unmarshal(data, &stored)
	*h = History{}
	for _, s := range stored.Seen {
		h.restore(s.historyEntry, binsOf(s.Fingerprint), s.Gist)
	}
	return err
}

// UnmarshalJSON refuses a missing or an unknown field.
func (p *Past) UnmarshalJSON(data []byte) error {
	type plain Past
	if err := strictjson.Unmarshal(data, (*plain)(p)); err != nil {
		return fmt.Errorf("an observation's past: %w", err)
	}
	return nil
}
