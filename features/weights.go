package features

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/citestream/citestream/internal/plumbing/hashtable"
)

// weights maps hashes to a fixed-size value, and is stored as base64 of the
// little-endian keys in rising order, then their values.
type weights[V any] struct{ hashtable.Table[uint32, V] }

// of returns a key's value, or the zero value.
func (w *weights[V]) of(key uint32) V {
	value, _ := w.Get(key)
	return value
}

func (w weights[V]) MarshalText() ([]byte, error) {
	keys := slices.Sorted(w.Keys())
	values := make([]V, len(keys))
	for i, key := range keys {
		values[i] = w.of(key)
	}
	data, keysErr := binary.Append(nil, binary.LittleEndian, keys)
	data, valuesErr := binary.Append(data, binary.LittleEndian, values)
	return base64.StdEncoding.AppendEncode(nil, data), errors.Join(keysErr, valuesErr)
}

func (w *weights[V]) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	size := 4 + binary.Size(*new(V))
	if len(data)%size != 0 {
		return errors.New("a table of weights is cut short")
	}
	keys, values := make([]uint32, len(data)/size), make([]V, len(data)/size)
	used, keysErr := binary.Decode(data, binary.LittleEndian, keys)
	_, valuesErr := binary.Decode(data[used:], binary.LittleEndian, values)
	w.Grow(len(keys))
	for i, key := range keys {
		*w.At(key) = values[i]
	}
	return errors.Join(keysErr, valuesErr)
}
