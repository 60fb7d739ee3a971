package observe

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"github.com/citestream/citestream/internal/plumbing/arith"
)

// Length is how many documents a Timeline or a History holds.
const Length = 256

const (
	hoursPerDay, secondsPerHour = 24, 3600
	// The background is the documents from backgroundFrom to backgroundTo hours ago. It leaves out the latest, which an
	// event itself brings.
	backgroundFrom, backgroundTo = 3 * hoursPerDay, 90 * hoursPerDay
)

// Timeline holds the times and ids of an entity's most recent documents. That is all that the burst statistics need, and far
// less to keep and to compare than a History. The zero value is empty.
type Timeline struct {
	// A document keeps its place in these two until it is replaced. The hashes only save comparisons of ids.
	documents []dated
	idHashes  []uint16
	// order lists the places by time and stream id, and seconds has their times.
	order   []place
	seconds []int64
}

// place is an index below Length.
type place = uint8

// dated identifies a document.
type dated struct {
	Time     time.Time `json:"time"`
	StreamID string    `json:"stream_id"`
}

func (d *dated) compare(other *dated) int {
	return cmp.Or(d.Time.Compare(other.Time), strings.Compare(d.StreamID, other.StreamID))
}

var idSeed = maphash.MakeSeed()

// hashID differs between runs, so its result is never stored.
func hashID(id string) uint32 { return uint32(maphash.String(idSeed, id)) }

// Add is like History.Add, but gives only Earlier, Hours, LastDay and Background.
func (t *Timeline) Add(streamID string, at time.Time) (past Past, isNew bool) {
	if t.find(streamID) >= 0 {
		return past, false
	}
	now := dated{at, streamID}
	t.insert(len(t.count(&now, &past)), now)
	return past, true
}

// find returns the place of a stream id, or -1.
func (t *Timeline) find(streamID string) int {
	hash := uint16(hashID(streamID))
	for i, seen := range t.idHashes {
		if seen == hash && t.documents[i].StreamID == streamID {
			return i
		}
	}
	return -1
}

// earlier returns the places of the documents that precede a new one, the oldest first.
func (t *Timeline) earlier(now *dated) []place {
	end := len(t.order)
	for end > 0 && t.seconds[end-1] >= now.Time.Unix() && t.documents[t.order[end-1]].compare(now) > 0 {
		end--
	}
	return t.order[:end]
}

// count fills in a new document's burst statistics, and returns what earlier does.
func (t *Timeline) count(now *dated, past *Past) []place {
	earlier := t.earlier(now)
	if len(earlier) == 0 {
		return nil
	}
	times, seconds := t.seconds[:len(earlier)], now.Time.Unix()
	within := func(age int64) int {
		older, _ := slices.BinarySearch(times, seconds-age)
		return len(times) - older
	}
	past.Earlier, past.Hours = len(earlier), float64(seconds-times[0])/secondsPerHour
	past.LastDay = within(hoursPerDay * secondsPerHour)
	past.Background = within(backgroundTo*secondsPerHour-1) - within(backgroundFrom*secondsPerHour)
	return earlier
}

// insert adds a document that so many precede, and returns its place. A full timeline drops its oldest document. If that is the
// new one, the place is -1.
func (t *Timeline) insert(preceding int, document dated) (at int) {
	switch at = len(t.order); {
	case at < Length:
		t.order, t.seconds = slices.Insert(t.order, preceding, 0), slices.Insert(t.seconds, preceding, 0)
	case preceding == 0:
		return -1
	default:
		at, preceding = int(t.order[0]), preceding-1
		copy(t.order[:preceding], t.order[1:])
		copy(t.seconds[:preceding], t.seconds[1:])
	}
	t.order[preceding], t.seconds[preceding] = place(at), document.Time.Unix()
	put(&t.documents, at, document)
	put(&t.idHashes, at, uint16(hashID(document.StreamID)))
	return at
}

// remove takes out the document at a place. Those after it move up by one.
func (t *Timeline) remove(at int) {
	rank := slices.Index(t.order, place(at))
	remove(&t.order, rank)
	remove(&t.seconds, rank)
	remove(&t.documents, at)
	remove(&t.idHashes, at)
	for i := range t.order {
		t.order[i] -= place(arith.Count(int(t.order[i]) > at))
	}
}

// put sets an item of a list, appends it if at is the list's end, or does nothing for -1. It leaves less spare capacity than
// append, since histories are most of the memory of a run with many entities.
func put[T any](list *[]T, at int, item T) {
	switch n := len(*list); {
	case at < 0:
	case at < n:
		(*list)[at] = item
	case n == cap(*list) && n < Length:
		*list = append(append(make([]T, 0, min(n+n/4+2, Length)), *list...), item)
	default:
		*list = append(*list, item)
	}
}

func remove[T any](list *[]T, at int) { *list = slices.Delete(*list, at, at+1) }

func hoursBetween(from, to time.Time) float64 { return float64(to.Unix()-from.Unix()) / secondsPerHour }
