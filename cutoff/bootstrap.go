package cutoff

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Bootstrap resamples the evaluated documents with replacement, each with all
// its pairs, and sweeps the cutoff anew in every sample. A sample costs time in
// proportion to the pairs. The zero value draws 1,000 samples from seed 0.
//
// The entities stay those of the result. One that loses all its positives in a
// sample takes the average of the others; scoring it 0 would pull the interval
// below the estimate wherever positives are few.
type Bootstrap struct {
	Samples int
	Seed    uint64
}

const defaultSamples = 1000

// Interval holds the middle 95% of the bootstrap samples.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Intervals are those of the best macro F and the best micro F.
type Intervals struct {
	Macro Interval `json:"macro"`
	Micro Interval `json:"micro"`
}

// Intervals estimates how far a run's best F depends on the documents drawn.
func (b Bootstrap) Intervals(r *Result) Intervals {
	macro, micro := b.sample(r)
	return Intervals{middleInterval(macro[0]), middleInterval(micro[0])}
}

// sample returns each run's best F in each sample. All runs see the same draws.
func (b Bootstrap) sample(results ...*Result) (macro, micro [][]float64) {
	documents := map[string]int{}
	for _, r := range results {
		for _, e := range r.Entities {
			for _, pair := range e.Pairs {
				documents[pair.StreamID] = 0
			}
		}
	}
	for i, id := range slices.Sorted(maps.Keys(documents)) {
		documents[id] = i
	}
	sweeps := make([]weightedSweep, len(results))
	for i, r := range results {
		sweeps[i] = newWeightedSweep(r, documents)
	}

	macro, micro = make([][]float64, len(results)), make([][]float64, len(results))
	random := rand.New(rand.NewPCG(b.Seed, 0))
	weights := make([]int, len(documents))
	for range cmp.Or(max(b.Samples, 0), defaultSamples) {
		clear(weights)
		for range weights {
			weights[random.IntN(len(weights))]++
		}
		for i, sweep := range sweeps {
			macroF, microF := sweep.bestF(weights)
			macro[i], micro[i] = append(macro[i], macroF), append(micro[i], microF)
		}
	}
	return macro, micro
}

// middleInterval returns the interval that holds the middle 95% of the samples, which it sorts.
func middleInterval(samples []float64) Interval {
	const low, high = 0.025, 0.975
	slices.Sort(samples)
	return Interval{stat.Quantile(low, stat.Empirical, samples, nil), stat.Quantile(high, stat.Empirical, samples, nil)}
}

// weightedSweep finds the best F of a bootstrap sample, in which a document's weight is the number
// of times that it was drawn. It walks down each entity's ranking once and records how the measures
// change at each cutoff, so a fine step costs no more than a coarse one.
type weightedSweep struct {
	entities [][]weightedPair
	// share is the fraction of the entities that has positives. The others have
	// P = R = 0 in every sample.
	share float64
	gains []gain // by cutoff
}

type weightedPair struct {
	document int32
	cutoff   int16 // the index of the highest cutoff that accepts it, or -1
	positive bool
}

type gain struct {
	p, r   float64
	tp, fp int
}

func newWeightedSweep(r *Result, documents map[string]int) weightedSweep {
	s := weightedSweep{gains: make([]gain, len(r.Curve))}
	for _, e := range r.Entities {
		pairs := make([]weightedPair, len(e.Pairs))
		for i, pair := range e.Pairs {
			accepting := min((pair.Confidence+r.Settings.Step-1)/r.Settings.Step, len(r.Curve))
			pairs[i] = weightedPair{int32(documents[pair.StreamID]), int16(accepting - 1), pair.Positive}
		}
		s.entities = append(s.entities, pairs)
		if e.Positives > 0 {
			s.share++
		}
	}
	s.share /= float64(len(r.Entities))
	return s
}

func (s weightedSweep) bestF(weights []int) (macro, micro float64) {
	clear(s.gains)
	positives, present := 0, 0
	for _, pairs := range s.entities {
		if n := s.add(pairs, weights); n > 0 {
			positives += n
			present++
		}
	}
	if present == 0 {
		return 0, 0
	}
	var sum gain
	for _, g := range slices.Backward(s.gains) {
		sum = gain{sum.p + g.p, sum.r + g.r, sum.tp + g.tp, sum.fp + g.fp}
		macro = max(macro, harmonicMean(sum.p, sum.r))
		micro = max(micro, ratio(2*sum.tp, sum.tp+sum.fp+positives))
	}
	return macro * s.share / float64(present), micro
}

// add adds one entity's change in precision, recall and counts to each cutoff. It returns the entity's weighted number of positives.
func (s weightedSweep) add(pairs []weightedPair, weights []int) (positives int) {
	for _, pair := range pairs {
		if pair.positive {
			positives += weights[pair.document]
		}
	}
	tp, fp := 0, 0
	for i := 0; i < len(pairs) && pairs[i].cutoff >= 0; {
		cutoff, oldTP, oldFP := pairs[i].cutoff, tp, fp
		for ; i < len(pairs) && pairs[i].cutoff == cutoff; i++ {
			if pairs[i].positive {
				tp += weights[pairs[i].document]
			} else {
				fp += weights[pairs[i].document]
			}
		}
		g := &s.gains[cutoff]
		g.p += ratio(tp, tp+fp) - ratio(oldTP, oldTP+oldFP)
		g.r += ratio(tp-oldTP, positives)
		g.tp += tp - oldTP
		g.fp += fp - oldFP
	}
	return positives
}
