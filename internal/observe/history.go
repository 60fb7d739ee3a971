// Package observe compares a document with its entity's earlier ones, to measure bursts and novelty and to find the story
// and the event that it belongs to.
package observe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/plumbing/arith"
	"github.com/citestream/citestream/internal/plumbing/strictjson"
)

// Length is how many documents a History holds.
const Length = 256

// sameStory is the Jaccard similarity of word bigrams at or above which two documents count as copies of one story.
const sameStory = 0.5

// History holds an entity's most recent documents, from which burst and novelty statistics are computed. The zero
// value is an empty history. It can be stored as JSON or in a binary form.
type History struct {
	// The four slices are parallel, with one element for each document, in no particular order.
	// Every new document is compared with all the signatures, so these are small and contiguous:
	// reaching them through pointers took a fifth of a run's time.
	signatures []signature
	entries    []historyEntry
	// highs holds the high byte of each fingerprint bin. It is read only when enough low bytes match.
	highs []planes
	gists []Gist
}

// signature is the part of a remembered document that every comparison reads: its time, the hashes of its stream id and
// of its event, and the low bytes of its fingerprint.
type signature struct {
	seconds           int64
	idHash, eventHash uint32
	low               planes
}

// historyEntry identifies a remembered document, and the first documents of its story and of its event.
type historyEntry struct {
	Time       time.Time `json:"time"`
	StreamID   string    `json:"stream_id"`
	Story      string    `json:"story"`
	StoryBegan time.Time `json:"story_began"`
	// Event is missing from the histories of earlier releases, as is the gist.
	Event string `json:"event"`
}

func (s *historyEntry) compare(other *historyEntry) int {
	return cmp.Or(s.Time.Compare(other.Time), strings.Compare(s.StreamID, other.StreamID))
}

func (s *historyEntry) signature(sketch bins) (t signature, high planes) {
	return signature{s.Time.Unix(), hashID(s.StreamID), hashID(s.Event), transposed(sketch.low)}, transposed(sketch.high)
}

var idSeed = maphash.MakeSeed()

// hashID only saves comparisons of ids. Its result is never stored.
func hashID(id string) uint32 { return uint32(maphash.String(idSeed, id)) }

func (h *History) bins(i int) bins {
	return bins{transposed(h.signatures[i].low), transposed(h.highs[i])}
}

// restore appends a document that was read from a stored history, without comparing it with the others.
func (h *History) restore(s historyEntry, sketch bins, gist Gist) {
	s.Event = cmp.Or(s.Event, s.Story)
	t, high := s.signature(sketch)
	h.append(t, s, high, gist)
}

func (h *History) append(t signature, s historyEntry, high planes, gist Gist) {
	h.signatures, h.entries, h.highs, h.gists = grown(h.signatures, t), grown(h.entries, s), grown(h.highs, high), grown(h.gists, gist)
}

// grown is append with less spare capacity, since histories are most of the memory of a run with many entities.
func grown[T any](list []T, item T) []T {
	if n := len(list); n == cap(list) && n < Length {
		list = append(make([]T, 0, min(n+n/4+2, Length)), list...)
	}
	return append(list, item)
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
	now := historyEntry{Time: at, StreamID: streamID, Story: streamID, StoryBegan: at, Event: streamID}
	fresh, high := now.signature(binsOf(facts.Document.Fingerprint))
	past := Past{skim: report.skim}
	earlier, oldest, isNew := h.listEarlier(make([]int, 0, Length), &now, &fresh, &past)
	if !isNew {
		return Past{}, false
	}
	var mostSimilar int
	mostSimilar, past.Likeness = h.mostSimilar(earlier, fresh.low, &high)
	if past.Likeness >= sameStory {
		now.Story, now.StoryBegan = h.entries[mostSimilar].Story, h.entries[mostSimilar].StoryBegan
	} else {
		mostSimilar = -1
	}
	past.Earlier, past.Story, past.StoryHours = len(earlier), now.Story, hoursBetween(now.StoryBegan, at)
	h.placeEvent(&now, report, earlier, mostSimilar, &past)
	fresh.eventHash = hashID(now.Event)
	if oldest >= 0 {
		past.Hours = hoursBetween(h.entries[oldest].Time, at)
	}
	if len(h.signatures) < Length {
		h.append(fresh, now, high, report.Gist)
	} else if oldest >= 0 {
		h.signatures[oldest], h.entries[oldest], h.highs[oldest], h.gists[oldest] = fresh, now, high, report.Gist
	}
	return past, true
}

// listEarlier appends the documents that precede a new one, counts those of the last day, and finds the oldest, or -1.
// It reports false if the history has the new one's stream id.
func (h *History) listEarlier(earlier []int, now *historyEntry, fresh *signature, past *Past) (_ []int, oldest int, isNew bool) {
	oldest = -1
	seconds, idHash, lastDay, oldestSeconds := fresh.seconds, fresh.idHash, 0, int64(math.MaxInt64)
	for i := range h.signatures {
		seen := &h.signatures[i]
		if seen.idHash == idHash && h.entries[i].StreamID == now.StreamID {
			return nil, -1, false
		}
		if seen.seconds >= seconds && h.entries[i].compare(now) > 0 {
			continue
		}
		earlier = append(earlier, i)
		lastDay += arith.Count(seconds-seen.seconds <= hoursPerDay*secondsPerHour)
		if seen.seconds <= oldestSeconds && (oldest < 0 || h.before(i, oldest)) {
			oldest, oldestSeconds = i, seen.seconds
		}
	}
	past.LastDay = lastDay
	return earlier, oldest, true
}

// mostSimilar returns the first of the earlier documents that are most like a fingerprint, or -1, and their similarity.
func (h *History) mostSimilar(earlier []int, low planes, high *planes) (nearest int, likeness float64) {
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
		if jaccard > likeness || jaccard == likeness && nearest >= 0 && h.before(i, nearest) {
			nearest, likeness = i, jaccard
			least = max(int(jaccard*float64(bits.OnesCount64(filled))+0.5), 1)
		}
	}
	return nearest, likeness
}

// before reports whether document i comes before document j, by time and then by stream id.
func (h *History) before(i, j int) bool {
	if a, b := h.signatures[i].seconds, h.signatures[j].seconds; a != b {
		return a < b
	}
	return h.entries[i].compare(&h.entries[j]) < 0
}

// Forget removes a document, so that it can be added again.
func (h *History) Forget(streamID string) {
	if i := slices.IndexFunc(h.entries, func(s historyEntry) bool { return s.StreamID == streamID }); i >= 0 {
		h.signatures, h.entries = slices.Delete(h.signatures, i, i+1), slices.Delete(h.entries, i, i+1)
		h.highs, h.gists = slices.Delete(h.highs, i, i+1), slices.Delete(h.gists, i, i+1)
	}
}

const hoursPerDay, secondsPerHour = 24, 3600

func hoursBetween(from, to time.Time) float64 { return float64(to.Unix()-from.Unix()) / secondsPerHour }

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
	for i := range h.signatures {
		stored.Seen[i] = storedEntry{h.entries[i], h.gists[i], h.bins(i).fingerprint()}
	}
	slices.SortFunc(stored.Seen, func(a, b storedEntry) int { return a.compare(&b.historyEntry) })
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
