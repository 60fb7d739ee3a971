package bert

import "github.com/citestream/citestream/internal/bert/matmul"

// linear is x·W + bias.
type linear interface {
	// addTo adds the layer's output to dst. If dst holds the block's input, that gives the residual connection at no
	// extra cost. It may change the spare rows that follow the tokens, up to a whole tile.
	addTo(dst matmul.View, x *input)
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

// floatLinear keeps W as panels of matmul.Cols columns, each of them contiguous.
type floatLinear struct {
	in           int
	panels, bias []float32
}

// newFloatLinear takes a weight of out×in.
func newFloatLinear(weight, bias []float32, in int) floatLinear {
	l := floatLinear{in: in, bias: bias, panels: make([]float32, len(weight))}
	for i, w := range weight {
		row, col := i%in, i/in
		l.panels[(col/matmul.Cols*in+row)*matmul.Cols+col%matmul.Cols] = w
	}
	return l
}

func (l floatLinear) addTo(dst matmul.View, x *input) {
	for row := range x.tokens {
		add(dst.Row(row, len(l.bias)), l.bias)
	}
	for col := 0; col < len(l.bias); col += matmul.Cols {
		panel := matmul.View{Data: l.panels[col*l.in:], Stride: matmul.Cols}
		matmul.MulAdd(dst.At(0, col), x.View, panel, roundUp(x.tokens, matmul.Rows), l.in)
	}
}

// byteLinear keeps W as 8-bit integers.
type byteLinear struct {
	weights *matmul.Bytes
	bias    []float32
}

func (l byteLinear) addTo(dst matmul.View, x *input) {
	if !x.isRounded {
		x.integers.Round(x.View, x.tokens)
		x.isRounded = true
	}
	for row := range x.tokens {
		add(dst.Row(row, len(l.bias)), l.bias)
	}
	l.weights.MulAdd(dst, &x.integers)
}
