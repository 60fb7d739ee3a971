package features

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/internal/vital"
)

// EventProbe is the name of the Probe for all that the features read in the document's headline and opening.
const EventProbe = "event"

// partOfReading is the explanation of the features that EventProbe covers. They overlap, so none is explained by itself.
var partOfReading = explanation{isReading: true}

// usualReading stands for the reading of a document whose language cannot be read. It is about the mean of real news.
var usualReading = vital.Reading{Odds: -2, Kinds: [...]float32{.02, .02, .02, .02, .02, .02, .02, .4, .1, .14, .22}}

// skimmed returns the word model's reading, which is made when a feature first needs it.
func (p *pairStats) skimmed() *vital.Reading {
	switch {
	case p.Facts.Excerpt == "":
		return &usualReading
	case p.skim == nil:
		p.skim = new(p.Past.Skim(p.Facts.Excerpt))
	}
	return p.skim
}

// read returns the closest reading that there is, which is made when a feature first needs it.
func (p *pairStats) read() *vital.Reading {
	if p.Facts.Excerpt == "" {
		return &usualReading
	}
	if p.closely == nil {
		p.closely = new(vital.Closely(p.Facts.Excerpt, *p.skimmed()))
	}
	return p.closely
}

// readAll makes the examples' close readings on all cores.
func readAll(ctx context.Context, examples []Example) ([]vital.Reading, error) {
	readings := make([]vital.Reading, len(examples))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(examples) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			readings[i] = *(&pairStats{Pair: examples[i].Pair}).read()
			return nil
		})
	}
	return readings, cmp.Or(group.Wait(), ctx.Err())
}

// eventProbe returns a copy of a vector with a typical reading, or false if the set reads nothing.
func (s *Set) eventProbe(v Vector) (Probe, bool) {
	if v.Reading == nil || v.preconditions&aMention == 0 {
		return Probe{}, false
	}
	probe := Probe{Name: EventProbe, For: "it reports a lasting development", Against: "it reports nothing lasting", Vector: v}
	values := slices.Clone(v.Values)[:len(s.features)]
	for c, feature := range s.features {
		if feature.isReading {
			values[c] = 0
		}
	}
	probe.Values = s.learned.Model.appendOdds(values, v.words)
	return probe, true
}
