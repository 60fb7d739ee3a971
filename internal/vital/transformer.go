package vital

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/citestream/citestream/internal/bert"
	"github.com/citestream/citestream/internal/plumbing/lru"
)

// skimmedBelow is the word model's log odds below which the transformer does not read an excerpt. On the pool, that
// spares it over half of the candidates, and costs about 0.01 of average precision.
const skimmedBelow = -2.4

// Closely returns the transformer's reading of an excerpt. If the word model's reading, skimmed, dismisses the excerpt, or
// the entity's name is not in it, the result is skimmed.
func Closely(e Excerpt, skimmed Reading) Reading {
	if skimmed.Odds < skimmedBelow || !e.Named() {
		return skimmed
	}
	key := sha256.Sum256([]byte(e))
	reading, read := recent.Get(key)
	if read {
		return reading
	}
	if reading, read = builtinTransformer().read(e); !read {
		return skimmed
	}
	recent.Put(key, reading, 1)
	return reading
}

// recent holds the latest readings, in about 12 MB, so that scoring a story again is quick.
var recent = lru.New[[sha256.Size]byte, Reading](50_000)

// transformer is all-MiniLM-L6-v2, fine-tuned by bench/reader. Its head is a linear layer over the mean of all states,
// joined to the state of the first name.
type transformer struct {
	tokenizer  *bert.Tokenizer
	network    *bert.Network
	mask       int32
	head, bias []float32
}

var shape = bert.Config{Hidden: 384, Intermediate: 1536, Heads: 12, Layers: 6, Positions: 64, Vocabulary: 30522, Epsilon: 1e-12}

var builtinTransformer = sync.OnceValue(func() *transformer {
	t, err := newTransformer()
	if err != nil {
		panic(fmt.Sprint("the built-in transformer does not fit this build: ", err))
	}
	return t
})

func newTransformer() (*transformer, error) {
	ids := make(map[string]int32, shape.Vocabulary)
	for token := range strings.FieldsSeq(builtinVocabulary) {
		ids[token] = int32(len(ids))
	}
	tokenizer, err := bert.NewTokenizer(ids, true, true)
	if err != nil {
		return nil, err
	}
	tensors, err := bert.OpenTensors(io.NewSectionReader(bytes.NewReader(builtinWeights), 0, int64(len(builtinWeights))), io.Discard)
	if err != nil {
		return nil, err
	}
	t := &transformer{tokenizer: tokenizer, mask: ids["[MASK]"]}
	t.head, t.bias = tensors.Floats("head.weight", len(Kinds), 2*shape.Hidden), tensors.Floats("head.bias", len(Kinds))
	t.network, err = tensors.Network(shape)
	return t, err
}

// tokens returns the headline and the opening as two parts of one sentence, with the mask token for each name.
func (t *transformer) tokens(e Excerpt) []int32 {
	const mark = string(nameStart)
	headline, opening := e.Masked(mark)
	tokens := []int32{t.tokenizer.First}
	for part, text := range [...]string{headline, opening} {
		if part > 0 {
			tokens = append(tokens, t.tokenizer.Separator)
		}
		for i, piece := range strings.Split(text, mark) {
			if i > 0 {
				tokens = append(tokens, t.mask)
			}
			tokens = t.tokenizer.Append(tokens, piece)
		}
	}
	return t.tokenizer.End(tokens, shape.Positions)
}

// read reports false if the name comes after the last token that the network takes.
func (t *transformer) read(e Excerpt) (reading Reading, read bool) {
	tokens := t.tokens(e)
	name := slices.Index(tokens, t.mask)
	if name < 0 {
		return reading, false
	}
	pooled := make([]float32, 2*shape.Hidden)
	t.network.Forward([][]int32{tokens}, func(_ int, states []float32) {
		for state := range slices.Chunk(states, shape.Hidden) {
			for i, value := range state {
				pooled[i] += value / float32(len(tokens))
			}
		}
		copy(pooled[shape.Hidden:], states[name*shape.Hidden:])
	})
	var weights [len(Kinds)]float64
	var lasting, others float64
	for kind := range weights {
		odds := t.bias[kind]
		for i, weight := range t.head[kind*len(pooled):][:len(pooled)] {
			odds += weight * pooled[i]
		}
		if weights[kind] = math.Exp(float64(odds)); kind < LastingKinds {
			lasting += weights[kind]
		} else {
			others += weights[kind]
		}
	}
	for kind, weight := range weights {
		reading.Kinds[kind] = float32(weight / (lasting + others))
	}
	reading.Odds = float32(math.Log(lasting / others))
	return reading, true
}
