package observe

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/citestream/citestream/internal/vital"
)

// A document joins the event of the earlier one with which it most probably shares it. That probability comes from a
// logistic regression over LinkInputs, whose weights bench/builtin fits.

//go:embed event.json
var linkFile []byte

var linkWeights = func() (weights Link) {
	if err := json.Unmarshal(linkFile, &weights); err != nil {
		panic(fmt.Sprint("the built-in event model does not fit this build: ", err))
	}
	return weights
}()

// Link holds the inputs that say whether two documents report one event, or their weights: a constant, the root of the
// cosine of their words, the agreement of their kinds, and their closeness in time.
type Link [4]float64

const (
	// joinOdds is the log odds above which a document joins an event. It is below 0 because the regression learns from all
	// pairs of reports, of which the first and the last are often far apart.
	joinOdds = -0.9
	// Closeness in time falls by a factor of e in closeHours.
	closeHours = 4 * hoursPerDay
	// eventHours is the longest gap within an event, so that this year's award does not join last year's.
	eventHours = 150 * hoursPerDay
	// usualAgreement stands for the agreement of kinds where a document's language cannot be read.
	usualAgreement = 0.87
)

// LinkInputs compares two documents that are some hours apart.
func LinkInputs(a, b *Gist, hours float64) Link {
	p := newProbe(*a)
	defer p.release()
	return p.link(b, cosineOf(p.product(b)), hours)
}

func (p *probe) link(other *Gist, cosine, hours float64) Link {
	agreement := usualAgreement
	if p.isRead() && other.isRead() {
		// This is the Bhattacharyya coefficient of the two distributions.
		agreement = 0
		for i := range vital.LastingKinds {
			agreement += roots[p.Kinds[i]] * roots[other.Kinds[i]]
		}
	}
	return Link{1, math.Sqrt(cosine), agreement, math.Exp(-hours / closeHours)}
}

var roots = func() (table [byteUnit + 1]float64) {
	for i := range table {
		table[i] = math.Sqrt(float64(i) / byteUnit)
	}
	return table
}()

// odds returns the log odds that the probe's document reports the same event as another.
func (p *probe) odds(other *Gist, cosine, hours float64) (odds float64) {
	for i, input := range p.link(other, cosine, hours) {
		odds += linkWeights[i] * input
	}
	return odds
}

// leastProduct returns a product of two gists below which their log odds cannot reach the given ones, even if their kinds
// agree fully and they are of one time. Few pairs reach it, so the others' odds need not be computed.
func leastProduct(odds float64) int32 {
	// A gist's kinds are rounded, so their sum may exceed 1.
	const mostAgreement = 1 + float64(vital.LastingKinds)/byteUnit
	w := &linkWeights
	if w[1] <= 0 {
		return 1
	}
	root := max(odds-w[0]-max(w[2], 0)*mostAgreement-max(w[3], 0), 0) / w[1]
	return max(int32(root*root*byteUnit*byteUnit), 1)
}

// placeEvent fills in the event of a new document, and the statistics that come from its gist. Earlier lists the documents
// that precede it. CopyOf is the one that it is a near-duplicate of, or -1.
func (h *History) placeEvent(now *historyEntry, report *Report, earlier []place, copyOf int, past *Past) {
	p := newProbe(report.Gist)
	defer p.release()
	products := append(make([]int32, 0, Length), make([]int32, len(h.gists))...)
	p.products(products, h.gists)
	// Recent are those of the earlier documents that are no more than eventHours old.
	tooOld, _ := slices.BinarySearch(h.timeline.seconds[:len(earlier)], now.Time.Unix()-eventHours*secondsPerHour)
	recent, greatest := earlier[tooOld:], int32(0)
	for _, i := range recent {
		greatest = max(greatest, products[i])
	}
	switch {
	case copyOf >= 0 && h.hoursSince(place(copyOf), now) <= eventHours:
		now.Event = h.groups[copyOf].Event
	case greatest >= leastProduct(joinOdds):
		// The event's other reports have a say too, or one story that touches on two events would chain them together.
		nearest, odds := h.likeliest(p, products, now, recent)
		if nearest >= 0 && (odds+h.meanOdds(p, products, now, earlier, nearest))/2 > joinOdds {
			now.Event = h.groups[nearest].Event
		}
	}
	past.Event, past.Resemblance = now.Event, cosineOf(greatest)
}

// likeliest returns the earlier document with which a new one most probably shares its event, and the log odds of that. It
// returns -1 if none has more than joinOdds.
func (h *History) likeliest(p *probe, products []int32, now *historyEntry, earlier []place) (nearest int, best float64) {
	nearest, best = -1, joinOdds
	least := leastProduct(best)
	for _, i := range earlier {
		if products[i] < least {
			continue
		}
		if odds := p.odds(&h.gists[i], cosineOf(products[i]), h.hoursSince(i, now)); odds > best {
			nearest, best, least = int(i), odds, leastProduct(odds)
		}
	}
	return nearest, best
}

// meanOdds returns the mean log odds that a new document shares an event with each earlier report of the event of document
// member.
func (h *History) meanOdds(p *probe, products []int32, now *historyEntry, earlier []place, member int) float64 {
	// The sum is of integers, so that it does not depend on the order in which the history holds its documents.
	const precision = 1 << 20
	var sum, reports int64
	for _, i := range earlier {
		if h.signatures[i].eventHash == h.signatures[member].eventHash && h.groups[i].Event == h.groups[member].Event {
			sum += int64(precision * p.odds(&h.gists[i], cosineOf(products[i]), h.hoursSince(i, now)))
			reports++
		}
	}
	return float64(sum) / float64(reports*precision)
}

func (h *History) hoursSince(i place, now *historyEntry) float64 {
	return hoursBetween(h.timeline.documents[i].Time, now.Time)
}
