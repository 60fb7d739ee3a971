package vital

import (
	"math"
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

// maxWords is more than an excerpt of ordinary prose has.
const maxWords = 112

func combine(a, b uint32) uint32 {
	mixed := (uint64(a)<<32 | uint64(b)) * 0x9e3779b97f4a7c15
	return uint32(mixed>>32) ^ uint32(mixed>>11)
}

// appendWords appends the excerpt's first maxWords words.
func (e Excerpt) appendWords(list []Word) []Word {
	for word := range e.Words() {
		if list = append(list, word); len(list) == maxWords {
			break
		}
	}
	return list
}

// appendCues appends the inputs of the words, and returns the value that each group's inputs have.
func appendCues(cues []cue, list []Word) ([]cue, [groups]float32) {
	var counts [groups]float32
	add := func(group, word int, hash uint32) {
		cues = append(cues, cue{1 + combine(uint32(group), hash)%(WordColumns-1), uint8(group), uint8(word)})
		counts[group]++
	}
	for i, word := range list {
		group, previous := openingGroup, uint32(0)
		if word.InHeadline {
			group = headlineGroup
		}
		if i > 0 && list[i-1].InHeadline == word.InHeadline {
			previous = list[i-1].Hash
		}
		add(group, i, word.Hash)
		add(group, i, combine(previous, word.Hash))
		add(stemGroup, i, word.Stem)
		for k := max(i-nameReach, 0); word.IsName && k <= min(i+nameReach, len(list)-1); k++ {
			if k == i || list[k].InHeadline != word.InHeadline {
				continue
			}
			side := uint32(min(max(k-i, -1), 1) + 1)
			add(nameGroup, k, combine(side, list[k].Stem))
			if max(k-i, i-k) <= exactReach {
				add(nameGroup, k, combine(uint32(k-i+nameReach+1), list[k].Hash))
			}
		}
	}
	for group, count := range counts {
		counts[group] = 1 / float32(math.Sqrt(float64(max(count, 1))))
	}
	return cues, counts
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

// Read applies the word model.
func (m WordModel) Read(e Excerpt) Reading {
	var wordBuffer [maxWords]Word
	var cueBuffer [4 * maxWords]cue
	cues, values := appendCues(cueBuffer[:0], e.appendWords(wordBuffer[:0]))
	var sums [groups][outputs]int32
	for _, c := range cues {
		sum := &sums[c.group]
		for output, weight := range m.weights(c.column) {
			sum[output] += int32(int8(weight))
		}
	}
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
