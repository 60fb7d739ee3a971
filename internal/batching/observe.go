package batching

import (
	"slices"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/observe"
)

// chunkObserver does what filter.Observer.Observe does, for many candidates at once. It reads them document by document.
// Then it takes one entity after another, because fetching a history from memory costs more than comparing with it.
type chunkObserver struct {
	*filter.Observer
	timelines timelines
	reader    observe.Reader
	reports   []observe.Report
}

// observe completes observations that hold only their candidates, and returns those that are not duplicates.
func (o *chunkObserver) observe(chunk []filter.Observation) []filter.Observation {
	if o.timelines != nil {
		return o.timelines.observe(chunk)
	}
	o.reports = slices.Grow(o.reports[:0], len(chunk))[:len(chunk)]
	// first has each entity's first candidate. next leads from one to the entity's next, or is 0.
	first, next, fresh := map[string]int{}, make([]int, len(chunk)), make([]bool, len(chunk))
	for i := len(chunk) - 1; i >= 0; i-- {
		o.reports[i] = o.reader.Read(&chunk[i].Facts)
		next[i], first[chunk[i].Entity] = first[chunk[i].Entity], i
	}
	for entity, i := range first {
		history := o.History(entity)
		for more := true; more; i, more = next[i], next[i] != 0 {
			c := &chunk[i]
			c.Past, fresh[i] = history.AddReport(c.StreamID, c.Time, &c.Facts, &o.reports[i])
		}
	}
	if !slices.Contains(fresh, false) {
		return chunk
	}
	kept := chunk[:0]
	for i := range chunk {
		if fresh[i] {
			kept = append(kept, chunk[i])
		}
	}
	return kept
}

// timelines holds each entity's timeline, for ReadOptions.CountsOnly.
type timelines map[string]*observe.Timeline

func (t timelines) observe(chunk []filter.Observation) []filter.Observation {
	kept := 0
	for i := range chunk {
		o := &chunk[i]
		timeline := t[o.Entity]
		if timeline == nil {
			timeline = &observe.Timeline{}
			t[o.Entity] = timeline
		}
		if past, fresh := timeline.Add(o.StreamID, o.Time); fresh {
			o.Past = past
			chunk[kept] = *o
			kept++
		}
	}
	return chunk[:kept]
}
