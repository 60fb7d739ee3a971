// Package bert is the forward pass of BERT's encoder (Devlin et al., 2019), with its tokenizer, in pure Go.
//
// It is written here because hugot 0.6.1's Go backend took tens of times as much processor time for all-MiniLM-L6-v2,
// and cybertron 0.2.1 reads only pickled weights.
package bert

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/citestream/citestream/internal/bert/matmul"
)

// Config gives a network's sizes, under the names that config.json has for them.
type Config struct {
	Hidden       int     `json:"hidden_size"`
	Intermediate int     `json:"intermediate_size"`
	Heads        int     `json:"num_attention_heads"`
	Layers       int     `json:"num_hidden_layers"`
	Positions    int     `json:"max_position_embeddings"`
	Vocabulary   int     `json:"vocab_size"`
	Epsilon      float32 `json:"layer_norm_eps"`
}

// Network is an encoder with its weights. It is safe for concurrent use.
type Network struct {
	Config
	words            embeddings
	positions, types []float32
	norm             layerNorm
	layers           []layer
	// gelu is exact for weights of 32 bits. For those of 8 it is quicker, and its error is far below theirs.
	gelu    func([]float32)
	scratch sync.Pool
}

// embeddings has a vector for each token: either floats, or signed bytes with a scale for each token.
type embeddings struct {
	floats, scales []float32
	bytes          []byte
}

func (e *embeddings) copyTo(out []float32, token int) {
	if e.floats != nil {
		copy(out, e.floats[token*len(out):])
		return
	}
	for i, value := range e.bytes[token*len(out):][:len(out)] {
		out[i] = float32(int8(value)) * e.scales[token]
	}
}

type layer struct {
	query, key, value, merge, expand, contract linear
	attentionNorm, outputNorm                  layerNorm
}

// scratch holds the states of a batch, a row for each token. Sentences follow each other without padding.
type scratch struct {
	state, query, key, value, mixed, wide matmul.View
	// These are reused for each attention head of each sentence.
	keyPanel, attention, head matmul.View
	// input is the input of the linear layers that run next.
	input input
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

// resize gives v that shape, with any values.
func resize(v *matmul.View, rows, cols int) {
	*v = matmul.View{Data: slices.Grow(v.Data[:0], rows*cols)[:rows*cols], Stride: cols}
}

// reset makes v a matrix of zeros.
func reset(v *matmul.View, rows, cols int) {
	resize(v, rows, cols)
	clear(v.Data)
}

// Forward passes the final states of each sentence to use, as one row of Hidden values for each token. They are valid
// only during that call, and do not depend on the batch's other sentences.
func (n *Network) Forward(batch [][]int32, use func(sentence int, states []float32)) {
	s, pooled := n.scratch.Get().(*scratch)
	if !pooled {
		s = &scratch{}
	}
	defer n.scratch.Put(s)
	tokens := 0
	for _, sentence := range batch {
		tokens += len(sentence)
	}
	rows := roundUp(tokens, matmul.Rows)
	n.embed(&s.state, batch, rows)
	for _, l := range n.layers {
		s.input.set(s.state, tokens)
		// Attention reads queries in whole tiles, so the last sentence needs spare rows after it.
		l.query.writeTo(&s.query, rows+matmul.Rows, &s.input)
		l.key.writeTo(&s.key, rows, &s.input)
		l.value.writeTo(&s.value, rows, &s.input)
		reset(&s.mixed, rows, n.Hidden)
		first := 0
		for _, sentence := range batch {
			for head := range n.Heads {
				n.attend(s, first, len(sentence), head)
			}
			first += len(sentence)
		}
		l.merge.addTo(s.state, s.input.set(s.mixed, tokens))
		l.attentionNorm.apply(s.state.Data[:tokens*n.Hidden])

		l.expand.writeTo(&s.wide, rows, s.input.set(s.state, tokens))
		n.gelu(s.wide.Data[:tokens*n.Intermediate])
		l.contract.addTo(s.state, s.input.set(s.wide, tokens))
		l.outputNorm.apply(s.state.Data[:tokens*n.Hidden])
	}
	states := s.state.Data
	for i, sentence := range batch {
		use(i, states[:len(sentence)*n.Hidden])
		states = states[len(sentence)*n.Hidden:]
	}
}

func (n *Network) embed(state *matmul.View, batch [][]int32, rows int) {
	reset(state, rows, n.Hidden)
	row := 0
	for _, sentence := range batch {
		for position, token := range sentence {
			out := state.Row(row, n.Hidden)
			n.words.copyTo(out, int(token))
			add(out, n.types[:n.Hidden])
			add(out, n.positions[position*n.Hidden:][:n.Hidden])
			row++
		}
	}
	n.norm.apply(state.Data)
}

// attend writes one head's softmax(QKᵀ/√size)·V for the sentence whose rows start at first.
func (n *Network) attend(s *scratch, first, length, head int) {
	size := n.Hidden / n.Heads
	rows, cols, column := roundUp(length, matmul.Rows), roundUp(length, matmul.Cols), head*size
	reset(&s.keyPanel, size, cols)
	reset(&s.attention, rows, cols)
	reset(&s.head, rows, size)
	scale := float32(1 / math.Sqrt(float64(size)))
	for token := range length {
		for i, k := range s.key.At(first+token, column).Data[:size] {
			s.keyPanel.Data[i*cols+token] = k * scale
		}
	}
	for col := 0; col < cols; col += matmul.Cols {
		matmul.MulAdd(s.attention.At(0, col), s.query.At(first, column), s.keyPanel.At(0, col), rows, size)
	}
	for token := range length {
		matmul.Softmax(s.attention.Row(token, cols), length)
	}
	for col := 0; col < size; col += matmul.Cols {
		matmul.MulAdd(s.head.At(0, col), s.attention, s.value.At(first, column+col), rows, length)
	}
	for token := range length {
		copy(s.mixed.At(first+token, column).Data, s.head.Row(token, size))
	}
}

func add(sum, x []float32) { blas32.Implementation().Saxpy(len(x), 1, x, 1, sum, 1) }
