package filter

import (
	"math"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/psvm"
	"github.com/citestream/citestream/trec"
)

// A refinement learns a correction g to a frozen model f₀, and scores f₀ + t·g. The judgments that people make are seldom
// a fair sample: they are the top of a list, or the worst mistakes, and often all of one class. A g that is fitted to
// those moves every document. So t is small until there are many judgments of both classes, unless there are enough to
// validate g on.

// trust holds t. The nil value stands for 1.
type trust struct {
	General float64 `json:"general"`
	// Entities has the greater t of each entity with judgments of its own, by the key of its profile.
	Entities map[uint32]float64 `json:"entities"`
}

const (
	// halfTrustRows is the size of the smaller class at which t reaches a half.
	halfTrustRows = 100
	// An entity's own judgments close up to ownTrust of the gap between t and 1, and halfOwnRows of them half of that.
	ownTrust, halfOwnRows = 0.3, 15
)

func (t *trust) of(entity uint32) float64 {
	if t == nil {
		return 1
	}
	return max(t.General, t.Entities[entity])
}

func newTrust(training Training, vectors []features.Vector) *trust {
	smaller := float64(1 + min(training.Positives, training.Rows-training.Positives))
	t := &trust{General: smaller / (smaller + halfTrustRows), Entities: map[uint32]float64{}}
	for _, vector := range vectors {
		t.Entities[vector.Entity]++
	}
	for entity, rows := range t.Entities {
		t.Entities[entity] = t.General + (1-t.General)*ownTrust*rows/(rows+halfOwnRows)
	}
	return t
}

// refine makes the model a correction of base, and gives data the base's decision values.
func (m *Model) refine(base *Model, rows *trainingRows, data *psvm.Data) {
	frozen := base.modelParts
	m.Base, m.Corrections, frozen.Corrections = &frozen, frozen.Corrections, nil
	m.info.Cutoff, m.info.Refines, m.info.English, m.info.Vital = base.info.Cutoff, base.Info().ID, base.info.English, base.info.Vital
	data.Offset = inParallel(rows.examples, func(e *features.Example) float64 {
		parts := base.partsFor(e.Facts)
		return offsetOf(parts.probabilities(parts.vectors(e.Pair))[0])
	})
}

// centre moves the boundary that g is fitted for from a probability of a half to the cutoff. Otherwise g would push a
// document whose chance is between the two to the side that is not recommended.
func centre(data *psvm.Data, cutoff int) {
	const leastShare = 0.05
	boundary := math.Min(math.Max(float64(cutoff)/trec.MaxConfidence, leastShare), 1-leastShare)
	data.Weight = psvm.ClassWeights(data.Y, 2*(1-boundary), 2*boundary)
	for i := range data.Offset {
		data.Offset[i] -= offsetOf(boundary)
	}
}
