package features

import (
	"slices"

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
		p.skim = new(vital.Skim(p.Facts.Excerpt))
	}
	return p.skim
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
