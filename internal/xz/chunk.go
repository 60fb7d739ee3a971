package xz

import "encoding/binary"

// A chunk's first byte says what it is. Each value from keepState up is
// compressed, resets all that the one before does, and has the top five bits of
// the size.
const (
	storedFresh   = 0x01 // stored, with an empty dictionary
	stored        = 0x02
	keepState     = 0x80
	newState      = 0xa0
	newProperties = 0xc0
	newDictionary = 0xe0
)

const (
	maxUnpacked = 2 << 20
	// overrun is how far a match may be copied past its end.
	overrun = 16
)

type chunk struct {
	packed, unpacked int
	stored           bool
}

// A decoder holds what lasts from one chunk of a block to the next.
type decoder struct {
	in [1 << 16]byte
	model
	window
	needsDictionary, needsProperties bool
}

// A window holds the output that a match may copy. A chunk's output is one
// piece of it: where that would not fit, a new lap starts at the beginning.
type window struct {
	bytes      []byte
	dictionary int
	at         int
	lap        int   // where the last lap ended
	total      int64 // since the dictionary was empty
}

func (d *decoder) startBlock(dictionary int) {
	d.dictionary, d.needsDictionary = dictionary, true
}

func chunkHeaderSize(control byte) int {
	switch {
	case control < keepState:
		return 2
	case control < newProperties:
		return 4
	}
	return 5
}

func (d *decoder) startChunk(control byte, header []byte) (chunk, error) {
	if control == storedFresh || control >= newDictionary {
		d.at, d.lap, d.total = 0, 0, 0
		d.needsDictionary, d.needsProperties = false, true
	}
	if control >= newProperties {
		d.needsProperties = !d.setProperties(header[4])
	}
	size := int(binary.BigEndian.Uint16(header)) + 1
	switch {
	case d.needsDictionary:
	case control <= stored:
		return chunk{packed: size, unpacked: size, stored: true}, nil
	case control >= keepState && !d.needsProperties:
		if control >= newState {
			d.reset()
		}
		return chunk{packed: int(binary.BigEndian.Uint16(header[2:])) + 1, unpacked: int(control&0x1f)<<16 + size}, nil
	}
	return chunk{}, ErrCorrupt
}

// decodeChunk returns what the first n bytes of in give, valid until the next call.
func (d *decoder) decodeChunk(c chunk, n int) ([]byte, error) {
	d.makeRoom(c.unpacked)
	start, sound := d.at, true
	if c.stored {
		d.at += copy(d.bytes[start:], d.in[:n])
	} else {
		d.at, sound = d.decode(n, start+c.unpacked)
	}
	if !sound && n == c.packed {
		return nil, ErrCorrupt
	}
	d.total += int64(d.at - start)
	return d.bytes[start:d.at], nil
}

// makeRoom grows the window with the output, as a small file may declare a
// large dictionary.
func (w *window) makeRoom(size int) {
	if w.at > w.dictionary+overrun {
		w.lap, w.at = w.at, 0
	}
	if need := w.at + size + overrun; need > len(w.bytes) {
		grown := make([]byte, min(4*need, w.dictionary+maxUnpacked+2*overrun))
		copy(grown, w.bytes)
		w.bytes = grown
	}
}

// back returns the byte at a distance before at, which may be in the last lap.
func (w *window) back(at, distance int) byte {
	if distance > at {
		at += w.lap
	}
	return w.bytes[at-distance]
}

// repeat copies a match to at.
func (w *window) repeat(at, distance, length int) {
	bytes, from, end := w.bytes, at-distance, at+length
	if from < 0 {
		at += copy(bytes[at:end], bytes[w.lap+from:w.lap])
		from = 0
	}
	if distance >= overrun {
		for ; at < end; at, from = at+overrun, from+overrun {
			*(*[overrun]byte)(bytes[at:]) = [overrun]byte(bytes[from:])
		}
	}
	// A match that overlaps itself doubles with each copy.
	for at < end {
		at += copy(bytes[at:end], bytes[from:at])
	}
}
