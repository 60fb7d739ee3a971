package bert

import "github.com/citestream/citestream/internal/bert/matmul"

// linear is x·W + bias.
type linear struct {
	weights interface {
		// addProduct adds x·W to dst. It may change the spare rows that follow the tokens, up to a whole tile.
		addProduct(dst matmul.View, x *input)
	}
	bias []float32
}

// addTo adds the layer's output to dst. If dst holds the block's input, that gives the residual connection at no extra cost.
func (l linear) addTo(dst matmul.View, x *input) {
	for row := range x.tokens {
		add(dst.Row(row, len(l.bias)), l.bias)
	}
	l.weights.addProduct(dst, x)
}

// writeTo makes dst the layer's output, with spare rows up to that number.
func (l linear) writeTo(dst *matmul.View, rows int, x *input) {
	resize(dst, rows, len(l.bias))
	for row := range rows {
		copy(dst.Row(row, len(l.bias)), l.bias)
	}
	l.weights.addProduct(*dst, x)
}

// input is a matrix with a row for each token. It is rounded to integers when a layer first needs that, so that the
// query, the key and the value share the work.
type input struct {
	matmul.View
	tokens    int
	integers  matmul.Integers
	isRounded bool
}

func (x *input) set(v matmul.View, tokens int) *input {
	x.View, x.tokens, x.isRounded = v, tokens, false
	return x
}

// floatWeights keeps W as panels of matmul.Cols columns, each of them contiguous.
type floatWeights struct {
	in     int
	panels []float32
}

// newFloatWeights takes a weight of out×in.
func newFloatWeights(weight []float32, in int) floatWeights {
	w := floatWeights{in: in, panels: make([]float32, len(weight))}
	for i, value := range weight {
		row, col := i%in, i/in
		w.panels[(col/matmul.Cols*in+row)*matmul.Cols+col%matmul.Cols] = value
	}
	return w
}

func (w floatWeights) addProduct(dst matmul.View, x *input) {
	for col := 0; col*w.in < len(w.panels); col += matmul.Cols {
		panel := matmul.View{Data: w.panels[col*w.in:], Stride: matmul.Cols}
		matmul.MulAdd(dst.At(0, col), x.View, panel, roundUp(x.tokens, matmul.Rows), w.in)
	}
}

// byteWeights keeps W as 8-bit integers.
type byteWeights struct{ *matmul.Bytes }

func (w byteWeights) addProduct(dst matmul.View, x *input) {
	if !x.isRounded {
		x.integers.Round(x.View, x.tokens)
		x.isRounded = true
	}
	w.MulAdd(dst, &x.integers)
}
