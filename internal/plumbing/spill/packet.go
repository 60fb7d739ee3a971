package spill

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/citestream/citestream/internal/plumbing/arith"
)

// Packer is a value that stores itself in a temporary file, which is several times as fast as leaving that to gob.
type Packer interface {
	// Pack passes each of the value's fields to the packet, which writes it or, into a zero value, reads it.
	Pack(*Packet)
}

// Packet is the bytes of one value, while they are written or read. Empty slices and maps are read as nil.
type Packet struct {
	data             []byte
	reading, damaged bool
}

type integer interface {
	~int | ~int8 | ~int32 | ~int64 | ~uint8 | ~uint32 | ~uint64
}

// Int packs an integer.
func Int[T integer](p *Packet, value *T) {
	if !p.reading {
		p.data = binary.AppendVarint(p.data, int64(*value))
		return
	}
	number, size := binary.Varint(p.data)
	*value, p.data, p.damaged = T(number), p.data[max(size, 0):], p.damaged || size <= 0
}

// length packs the length of a list, each of whose items takes a byte or more.
func (p *Packet) length(n int) int {
	Int(p, &n)
	if p.reading && (n < 0 || n > len(p.data)) {
		p.damaged = true
		return 0
	}
	return n
}

// Bool packs a flag, and returns it.
func (p *Packet) Bool(value *bool) bool {
	number := arith.Count(*value)
	if Int(p, &number); p.reading {
		*value = number != 0
	}
	return *value
}

// Text packs a string or a slice of bytes.
func Text[T ~string | ~[]byte](p *Packet, value *T) {
	switch n := p.length(len(*value)); {
	case !p.reading:
		p.data = append(p.data, *value...)
	case n > 0:
		*value, p.data = T(string(p.data[:n])), p.data[n:]
	}
}

// List packs the length of a slice, and returns the slice, whose items the caller then packs.
func List[T any](p *Packet, list *[]T) []T {
	if n := p.length(len(*list)); p.reading && n > 0 {
		*list = make([]T, n)
	}
	return *list
}

// Hashes packs a slice of integers that use most of their bits.
func Hashes[T ~uint32 | ~uint64](p *Packet, list *[]T) {
	hashes, size := List(p, list), 8
	if uint64(^T(0)) == math.MaxUint32 {
		size = 4
	}
	// Each is written and read as eight bytes, and the next overlaps the four that a small one does not need.
	const overlap = 4
	length := size*len(hashes) + overlap
	switch {
	case !p.reading:
		start := len(p.data)
		p.data = append(p.data, make([]byte, length)...)
		for i, hash := range hashes {
			binary.LittleEndian.PutUint64(p.data[start+size*i:], uint64(hash))
		}
	case length > len(p.data):
		p.damaged = true
	default:
		for i := range hashes {
			hashes[i] = T(binary.LittleEndian.Uint64(p.data[size*i:]))
		}
		p.data = p.data[length:]
	}
}

// Optional packs whether a pointer is set, and reports it. If so, the caller then packs what it points to.
func Optional[T any](p *Packet, pointer **T) bool {
	if p.Bool(new(*pointer != nil)) && p.reading {
		*pointer = new(T)
	}
	return *pointer != nil
}

// Time packs a time, which is read in UTC.
func (p *Packet) Time(value *time.Time) {
	seconds, nanoseconds := value.Unix(), value.Nanosecond()
	Int(p, &seconds)
	if Int(p, &nanoseconds); p.reading {
		*value = time.Unix(seconds, int64(nanoseconds)).UTC()
	}
}

// Numbers packs a map from names to numbers.
func (p *Packet) Numbers(numbers *map[string]float64) {
	var names []string
	if len(*numbers) > 0 {
		names = slices.Collect(maps.Keys(*numbers))
	}
	if len(List(p, &names)) > 0 && p.reading {
		*numbers = make(map[string]float64, len(names))
	}
	for _, name := range names {
		Text(p, &name)
		bits := math.Float64bits((*numbers)[name])
		if Int(p, &bits); p.reading {
			(*numbers)[name] = math.Float64frombits(bits)
		}
	}
}

// packetWriter writes Packers, each after its length.
type packetWriter struct {
	out    io.Writer
	buffer []byte
}

const lengthBytes = 4

func (w *packetWriter) Encode(value any) error {
	w.buffer = Marshal(append(w.buffer[:0], make([]byte, lengthBytes)...), value.(Packer))
	binary.LittleEndian.PutUint32(w.buffer, uint32(len(w.buffer)-lengthBytes))
	_, err := w.out.Write(w.buffer)
	return err
}

// packetReader reads what a packetWriter wrote.
type packetReader struct {
	in     *bufio.Reader
	buffer []byte
}

var errDamaged = errors.New("a record is damaged")

func (r *packetReader) Decode(value any) error {
	if err := r.fill(lengthBytes); err != nil {
		return err
	}
	if err := r.fill(int(binary.LittleEndian.Uint32(r.buffer))); errors.Is(err, io.EOF) {
		return errDamaged
	} else if err != nil {
		return err
	}
	return Unmarshal(r.buffer, value.(Packer))
}

func (r *packetReader) fill(n int) error {
	r.buffer = slices.Grow(r.buffer[:0], n)[:n]
	_, err := io.ReadFull(r.in, r.buffer)
	return err
}
