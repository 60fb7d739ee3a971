package observe

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"sync"

	"github.com/citestream/citestream/internal/vital"
)

// A document joins the event of the earlier one with which it most probably shares it. That probability comes from a
// logistic regression over LinkInputs, whose weights bench/builtin fits.

//go:embed event.json
var linkFile []byte

var linkWeights = sync.OnceValue(func() (weights Link) {
	if err := json.Unmarshal(linkFile, &weights); err != nil {
		panic(fmt.Sprint("the built-in event model does not fit this build: ", err))
	}
	return weights
})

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

	// The background is the documents from backgroundFrom to backgroundTo hours ago. It leaves out the latest, which an
	// event itself brings.
	backgroundFrom, backgroundTo = 3 * hoursPerDay, 90 * hoursPerDay
)

// LinkInputs compares two documents that are some hours apart.
func LinkInputs(a, b *Gist, hours float64) Link {
	p := newProbe(a)
	return p.link(b, p.cosine(b), hours)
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
	weights := linkWeights()
	for i, input := range p.link(other, cosine, hours) {
		odds += weights[i] * input
	}
	return odds
}

// placeEvent fills in the event of a new document, and the statistics that come from its gist. Earlier lists the documents
// that precede it. CopyOf is the one that it is a near-duplicate of, or -1.
func (h *History) placeEvent(now *historyEntry, earlier []int, copyOf int, past *Past) {
	p, nearest, best := newProbe(&now.Gist), -1, math.Inf(-1)
	for _, i := range earlier {
		hours := float64(now.Time.Unix()-h.signatures[i].seconds) / secondsPerHour
		if hours > backgroundFrom && hours < backgroundTo {
			past.Background++
		}
		if hours > eventHours {
			continue
		}
		cosine := p.cosine(&h.entries[i].Gist)
		if past.Resemblance = max(past.Resemblance, cosine); cosine == 0 {
			continue
		}
		odds := p.odds(&h.entries[i].Gist, cosine, hours)
		if odds > best || odds == best && h.before(i, nearest) {
			nearest, best = i, odds
		}
	}
	switch {
	case copyOf >= 0 && hoursBetween(h.entries[copyOf].Time, now.Time) <= eventHours:
		now.Event = h.entries[copyOf].Event
	case best > joinOdds && (best+h.meanOdds(&p, now, earlier, h.entries[nearest].Event))/2 > joinOdds:
		// The event's other reports have a say too, or one story that touches on two events would chain them together.
		now.Event = h.entries[nearest].Event
	}
	past.Event = now.Event
}

// meanOdds returns the mean log odds that a new document shares an event with each of the event's earlier reports.
func (h *History) meanOdds(p *probe, now *historyEntry, earlier []int, event string) float64 {
	// The sum is of integers, so that it does not depend on the order in which the history holds its documents.
	const precision = 1 << 20
	var sum, reports int64
	for _, i := range earlier {
		if e := &h.entries[i]; e.Event == event {
			sum += int64(precision * p.odds(&e.Gist, p.cosine(&e.Gist), hoursBetween(e.Time, now.Time)))
			reports++
		}
	}
	return float64(sum) / float64(reports*precision)
}
