package cutoff

import (
	"math"

	"github.com/citestream/citestream/trec"
)

const calibrationBins = 10

// CalibrationError is the expected calibration error of the evaluated rows,
// with confidence/1000 read as the chance of a positive. The rows are sorted
// into ten bins of equal size, and the result is the mean over the bins of
// |mean confidence − share of positives|. Rows of one confidence that straddle
// two bins are shared between them, so their order does not matter. Without
// rows it is 0.
func (r *Result) CalibrationError() float64 {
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
	// Counted in tenths of a row, every bin holds exactly total of them.
	var gaps [calibrationBins]float64
	filled := 0
	for confidence, n := range rows {
		gap := float64(confidence)/trec.MaxConfidence - ratio(positives[confidence], n)
		for left := n * calibrationBins; left > 0; {
			part := min(left, total-filled%total)
			gaps[filled/total] += gap * ratio(part, total)
			filled, left = filled+part, left-part
		}
	}
	sum := 0.0
	for _, gap := range gaps {
		sum += math.Abs(gap)
	}
	return sum / calibrationBins
}
