package cutoff

import (
	"math"

	"github.com/citestream/citestream/trec"
)

const calibrationBins = 10

// Calibration sorts the evaluated rows into ten bins of equal size, by rising
// confidence. Rows of one confidence that straddle two bins are shared between
// them, so their order does not matter. Without rows the bins are zero.
// It returns each bin's mean confidence, from 0 to 1, and its share of positives.
func (r *Result) Calibration() (means, shares []float64) {
	var rows, positives [trec.MaxConfidence + 1]int
	total := 0
	for _, e := range r.Entities {
		for _, pair := range e.Pairs[:len(e.hits)-1] {
			total++
			rows[pair.Confidence]++
			if pair.Positive {
				positives[pair.Confidence]++
			}
		}
	}
	// Counting in tenths of a row makes each bin's size a whole number, equal to the number of rows.
	means, shares = make([]float64, calibrationBins), make([]float64, calibrationBins)
	filled := 0
	for confidence, n := range rows {
		for left := n * calibrationBins; left > 0; {
			part := min(left, total-filled%total)
			bin := filled / total
			means[bin] += ratio(confidence, trec.MaxConfidence) * ratio(part, total)
			shares[bin] += ratio(positives[confidence], n) * ratio(part, total)
			filled, left = filled+part, left-part
		}
	}
	return means, shares
}

// CalibrationError is the expected calibration error, with confidence/1000 read
// as the chance of a positive: the mean of |mean − share| over the
// bins of [Result.Calibration].
func (r *Result) CalibrationError() float64 {
	sum := 0.0
	means, shares := r.Calibration()
	for bin := range means {
		sum += math.Abs(means[bin] - shares[bin])
	}
	return sum / calibrationBins
}
