package vital

import (
	"encoding/binary"
	"math"
	"runtime"
	"slices"

	"github.com/citestream/citestream/internal/logistic"
)

// WordModel is twelve logistic regressions over the same hashed inputs: one for each kind, and one for any lasting
// kind. Its bytes are the weights, as signed multiples of weightStep, with an input's twelve side by side.
type WordModel []byte

const (
	// WordColumns is the number of hashed inputs. Column 0 is the constant.
	WordColumns = 1 << 17
	outputs     = len(Kinds) + 1
	vitalOutput = len(Kinds)
	weightStep  = 1.0 / 16
)

// NewWordModel rounds the weights of the twelve regressions, in the order of Kinds and then the one for any lasting kind.
func NewWordModel(weights [][]float64) WordModel {
	model := make(WordModel, WordColumns*outputs)
	for output, column := range weights {
		for i, weight := range column {
			model[i*outputs+output] = byte(int8(min(max(math.Round(weight/weightStep), math.MinInt8), math.MaxInt8)))
		}
	}
	return model
}

// The inputs come in groups, each scaled to unit length so that a long opening does not drown the headline.
const (
	headlineGroup = iota
	openingGroup
	stemGroup
	nameGroup
	groups
)

const (
	// nameReach is how many words on each side of a name count as beside it.
	nameReach = 5
	// exactReach is how many of those also count by their exact place.
	exactReach = 2
)

// cue is an input of the word model, with the index of the word that it comes from.
type cue struct {
	column      uint32
	group, word uint8
}

func combine(a, b uint32) uint32 {
	mixed := (uint64(a)<<32 | uint64(b)) * 0x9e3779b97f4a7c15
	return uint32(mixed>>32) ^ uint32(mixed>>11)
}

func newCue(group, word int, hash uint32) cue {
	return cue{1 + combine(uint32(group), hash)%(WordColumns-1), uint8(group), uint8(word)}
}

// appendCues appends the inputs of the words, and returns the value that each group's inputs have.
func appendCues(cues []cue, list []Word) (_ []cue, values [groups]float32) {
	var counts [groups]int
	for i := range list {
		word, group, previous := &list[i], openingGroup, uint32(0)
		if word.InHeadline {
			group = headlineGroup
		}
		if i > 0 && list[i-1].InHeadline == word.InHeadline {
			previous = list[i-1].Hash
		}
		cues = append(cues, newCue(group, i, word.Hash), newCue(group, i, combine(previous, word.Hash)), newCue(stemGroup, i, word.Stem))
		counts[group] += 2
		if word.IsName {
			before := len(cues)
			cues = appendNameCues(cues, list, i)
			counts[nameGroup] += len(cues) - before
		}
	}
	counts[stemGroup] = len(list)
	for group, count := range counts {
		values[group] = 1 / float32(math.Sqrt(float64(max(count, 1))))
	}
	return cues, values
}

// appendNameCues appends the inputs of the words around the name that is word i.
func appendNameCues(cues []cue, list []Word, i int) []cue {
	for k := max(i-nameReach, 0); k <= min(i+nameReach, len(list)-1); k++ {
		if k == i || list[k].InHeadline != list[i].InHeadline {
			continue
		}
		side := uint32(min(max(k-i, -1), 1) + 1)
		cues = append(cues, newCue(nameGroup, k, combine(side, list[k].Stem)))
		if max(k-i, i-k) <= exactReach {
			cues = append(cues, newCue(nameGroup, k, combine(uint32(k-i+nameReach+1), list[k].Hash)))
		}
	}
	return cues
}

// Row returns the excerpt as the word model's training takes it.
func (e Excerpt) Row() logistic.Row {
	cues, values := appendCues(nil, e.appendWords(nil))
	row := logistic.Row{{Key: 0, Value: 1}}
	slices.SortFunc(cues, func(a, b cue) int { return int(a.column) - int(b.column) })
	for _, c := range cues {
		if last := &row[len(row)-1]; last.Key == c.column {
			last.Value += values[c.group]
		} else {
			row = append(row, logistic.Input{Key: c.column, Value: values[c.group]})
		}
	}
	return row
}

func (m WordModel) weights(column uint32) *[outputs]byte {
	return (*[outputs]byte)(m[int(column)*outputs:])
}

// fetch brings the cues' weights into the CPU cache. Little waits for its loads, so their misses overlap.
func (m WordModel) fetch(cues []cue) {
	var sum byte
	for _, c := range cues {
		sum += m[int(c.column)*outputs]
	}
	runtime.KeepAlive(sum)
}

// sum adds up the weights of each group's cues. It adds four outputs at once, as the 16-bit lanes of one integer.
func (m WordModel) sum(cues []cue) (sums [groups][outputs]int32) {
	// Flipping a weight's sign bit adds bias to it. A lane can take mostTerms such numbers.
	const bias, signBits, lowBytes, mostTerms = 0x80, 0x8080808080808080, 0x00ff00ff00ff00ff, 256
	m.fetch(cues)
	for ; len(cues) > 0; cues = cues[min(len(cues), mostTerms):] {
		var lanes [groups]struct{ even, odd, last, terms uint64 }
		for _, c := range cues[:min(len(cues), mostTerms)] {
			weights, sum := m.weights(c.column), &lanes[c.group%groups]
			first, last := binary.LittleEndian.Uint64(weights[:])^signBits, uint64(binary.LittleEndian.Uint32(weights[8:])^signBits>>32)
			sum.even += first & lowBytes
			sum.odd += first >> 8 & lowBytes
			sum.last += (last | last<<24) & lowBytes
			sum.terms++
		}
		for group, sum := range lanes {
			for lane, last := range [...]int{8, 10, 9, 11} {
				of := func(packed uint64) int32 { return int32(uint16(packed>>(16*lane))) - bias*int32(sum.terms) }
				sums[group][2*lane] += of(sum.even)
				sums[group][2*lane+1] += of(sum.odd)
				sums[group][last] += of(sum.last)
			}
		}
	}
	return sums
}

// Read applies the word model.
func (m WordModel) Read(e Excerpt) Reading {
	var wordBuffer [maxWords]Word
	var cueBuffer [4 * maxWords]cue
	cues, values := appendCues(cueBuffer[:0], e.appendWords(wordBuffer[:0]))
	sums := m.sum(cues)
	var reading Reading
	var total float32
	for output, constant := range m.weights(0) {
		odds := float64(int8(constant))
		for group, value := range values {
			odds += float64(value) * float64(sums[group][output])
		}
		if output == vitalOutput {
			reading.Odds = float32(odds * weightStep)
		} else {
			reading.Kinds[output] = float32(logistic.Sigmoid(odds * weightStep))
			total += reading.Kinds[output]
		}
	}
	for i := range reading.Kinds {
		reading.Kinds[i] /= total
	}
	return reading
}
