package bert

// A safetensors file is the length of a JSON header in 8 bytes, the header, and the tensors' bytes. The header gives
// each tensor's type, shape and offsets. It is read here, a piece at a time, so that the weights are hashed and converted
// in one pass.
//
// A matrix may be of signed bytes. The tensor of its name with ".scale" added then has a factor for each row.

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/citestream/citestream/internal/bert/matmul"
)

// FloatBytes is the size of a float32.
const FloatBytes = 4

// Mismatch is the error for a file that is whole, but does not have the tensors of the network.
type Mismatch string

func (m Mismatch) Error() string { return string(m) }

// Tensors reads a safetensors file. It keeps its first error, and returns no tensor from then on.
type Tensors struct {
	data    *io.SectionReader
	tensors map[string]struct {
		Dtype   string
		Shape   []int
		Offsets [2]int64 `json:"data_offsets"`
	}
	digest io.Writer
	err    error
}

// OpenTensors reads a file's header. Each tensor that is read later is also written to digest. An error other than a
// Mismatch, here or later, reads as a sentence after the file's name.
func OpenTensors(file *io.SectionReader, digest io.Writer) (*Tensors, error) {
	r := &Tensors{digest: digest}
	var headerSize int64
	if binary.Read(file, binary.LittleEndian, &headerSize) != nil || headerSize < 0 || headerSize > file.Size() ||
		json.NewDecoder(io.LimitReader(file, headerSize)).Decode(&r.tensors) != nil {
		return nil, errors.New("is damaged, or is a Git LFS pointer")
	}
	start := int64(binary.Size(headerSize)) + headerSize
	r.data = io.NewSectionReader(file, start, file.Size()-start)
	return r, nil
}

// Network reads the encoder's weights. It returns the first error of any reading so far.
func (r *Tensors) Network(c Config) (*Network, error) {
	const tokenTypes, words = 2, "embeddings.word_embeddings.weight"
	n := &Network{Config: c, gelu: exactGELU}
	if r.isBytes(words) {
		n.words.bytes, n.words.scales = r.bytes(words, c.Vocabulary, c.Hidden)
		n.gelu = matmul.GELU
	} else {
		n.words.floats = r.Floats(words, c.Vocabulary, c.Hidden)
	}
	n.positions = r.Floats("embeddings.position_embeddings.weight", c.Positions, c.Hidden)
	n.types = r.Floats("embeddings.token_type_embeddings.weight", tokenTypes, c.Hidden)
	n.norm = r.layerNorm("embeddings.LayerNorm", c)
	for i := 0; i < c.Layers && r.err == nil; i++ {
		prefix := fmt.Sprintf("encoder.layer.%d.", i)
		n.layers = append(n.layers, layer{
			query:         r.linear(prefix+"attention.self.query", c.Hidden, c.Hidden),
			key:           r.linear(prefix+"attention.self.key", c.Hidden, c.Hidden),
			value:         r.linear(prefix+"attention.self.value", c.Hidden, c.Hidden),
			merge:         r.linear(prefix+"attention.output.dense", c.Hidden, c.Hidden),
			attentionNorm: r.layerNorm(prefix+"attention.output.LayerNorm", c),
			expand:        r.linear(prefix+"intermediate.dense", c.Hidden, c.Intermediate),
			contract:      r.linear(prefix+"output.dense", c.Intermediate, c.Hidden),
			outputNorm:    r.layerNorm(prefix+"output.LayerNorm", c),
		})
	}
	return n, r.err
}

func (r *Tensors) layerNorm(name string, c Config) layerNorm {
	return layerNorm{scale: r.Floats(name+".weight", c.Hidden), shift: r.Floats(name+".bias", c.Hidden), epsilon: c.Epsilon}
}

func (r *Tensors) linear(name string, in, out int) linear {
	if r.isBytes(name+".weight") && in <= matmul.MaxDepth && in%matmul.DepthStep == 0 {
		weight, scales := r.bytes(name+".weight", out, in)
		return linear{byteWeights{matmul.NewBytes(weight, scales, in)}, r.Floats(name+".bias", out)}
	}
	return linear{newFloatWeights(r.Floats(name+".weight", out, in), in), r.Floats(name+".bias", out)}
}

func (r *Tensors) isBytes(name string) bool { return r.tensors[name].Dtype == "I8" }

// bytes reads a matrix of signed bytes, and the scale of each row.
func (r *Tensors) bytes(name string, rows, cols int) (values []byte, scales []float32) {
	if r.check(name, "I8", 1, rows, cols) {
		values = make([]byte, 0, rows*cols)
		r.read(name, func(piece []byte) { values = append(values, piece...) })
	}
	if scales = r.Floats(name+".scale", rows); r.err != nil {
		return nil, nil
	}
	return values, scales
}

// Floats reads a tensor of that shape.
func (r *Tensors) Floats(name string, shape ...int) (values []float32) {
	if r.check(name, "F32", FloatBytes, shape...) {
		offsets := r.tensors[name].Offsets
		values = make([]float32, 0, (offsets[1]-offsets[0])/FloatBytes)
		r.read(name, func(piece []byte) { values = AppendFloats(values, piece) })
	}
	return values
}

// check reports whether the file has the whole of a tensor, with that type and shape.
func (r *Tensors) check(name, dtype string, valueBytes int, shape ...int) bool {
	tensor, found := r.tensors[name]
	want := float64(valueBytes)
	for _, n := range shape {
		want *= float64(n)
	}
	switch {
	case r.err != nil:
	case !found || !slices.Equal(tensor.Shape, shape):
		r.err = Mismatch(fmt.Sprintf("it has no tensor %s of the shape %v", name, shape))
	case tensor.Dtype != dtype:
		r.err = Mismatch(fmt.Sprintf("its weights are %s, not %s", tensor.Dtype, dtype))
	case float64(tensor.Offsets[1]-tensor.Offsets[0]) != want || tensor.Offsets[0] < 0 || tensor.Offsets[1] > r.data.Size():
		r.err = fmt.Errorf("is damaged or cut short at %s", name)
	}
	return r.err == nil
}

func (r *Tensors) read(name string, use func(piece []byte)) {
	const bufferBytes = 64 << 10
	offsets := r.tensors[name].Offsets
	buffer := make([]byte, min(offsets[1]-offsets[0], bufferBytes))
	for at := offsets[0]; at < offsets[1] && r.err == nil; at += int64(len(buffer)) {
		buffer = buffer[:min(int64(len(buffer)), offsets[1]-at)]
		if _, err := r.data.ReadAt(buffer, at); err != nil {
			r.err = fmt.Errorf("cannot be read (%w)", err)
		}
		_, _ = r.digest.Write(buffer) // a hash does not fail
		use(buffer)
	}
}

// AppendFloats appends the little-endian floats in data.
func AppendFloats(values []float32, data []byte) []float32 {
	for ; len(data) >= FloatBytes; data = data[FloatBytes:] {
		values = append(values, math.Float32frombits(binary.LittleEndian.Uint32(data)))
	}
	return values
}
