package xz

import (
	"encoding/binary"
	"io"
)

// LZMA2 is a series of chunks. Each starts with a control byte:
//
//	0         the end
//	1, 2      a 16-bit size, then that many bytes as they are; 1 resets the window first
//	1rrsssss  16 more bits of the output's size s, a 16-bit size of the input, then LZMA data. rr says what is reset
//	          first: nothing; the state; also the properties, which follow the sizes; also the window
//
// Sizes are big-endian, and are stored less one.
const (
	endOfChunks      = 0
	storedAfterReset = 1
	stored           = 2
	compressed       = 0x80
	resetsState      = 0xa0
	resetsProperties = 0xc0
	resetsWindow     = 0xe0

	maxChunkOutput = 2 << 20
)

// lzma2 decodes the chunks of one block.
type lzma2 struct {
	lzma   lzma
	window window
	in     packed
	// These are set while a block lacks a reset that must come first.
	needsWindow, needsProperties bool
}

func (d *lzma2) reset(reach int) {
	d.window.reset(reach)
	d.needsWindow = true
}

// next returns the output of the next chunk, which is valid until the next call, or io.EOF after the last. With another
// error, it returns the output that came before the fault.
func (d *lzma2) next(in *source) ([]byte, error) {
	control := in.take(1)[0]
	switch {
	case in.err != nil:
		return nil, in.err
	case control == endOfChunks:
		return nil, io.EOF
	case control == storedAfterReset || control >= resetsWindow:
		d.window.reset(d.window.reach)
		d.needsWindow, d.needsProperties = false, true
	case d.needsWindow || control > stored && control < compressed:
		return nil, errDamaged
	}
	d.window.makeRoom()
	start, size := d.window.end, int(binary.BigEndian.Uint16(in.take(2)))+1
	var err error
	if control < compressed {
		d.window.end += in.fill(d.window.bytes[start : start+size])
		err = in.err
	} else {
		err = d.decompress(in, control, int(control&^resetsWindow)<<16+size)
	}
	return d.window.bytes[start:d.window.end], err
}

func (d *lzma2) decompress(in *source, control byte, size int) error {
	length, properties, ok := int(binary.BigEndian.Uint16(in.take(2)))+1, d.lzma.properties, !d.needsProperties
	if control >= resetsProperties {
		properties, ok = parseProperties(in.take(1)[0])
		d.needsProperties = false
	}
	if ok && control >= resetsState {
		d.lzma.reset(properties)
	}
	// Of a file that is cut short, as much is decoded as is there.
	in.require(ok && d.lzma.decode(&d.window, size, &d.in, in.fill(d.in[:length])))
	return in.err
}
