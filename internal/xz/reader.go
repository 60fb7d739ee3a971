// Package xz decompresses .xz files whose only filter is LZMA2, which is what
// the xz program writes unless it is told otherwise.
//
// It exists for speed. The TREC corpus is xz, and on its chunks the two pure Go
// libraries reach less than half the speed of the xz program; bench/streamcorpus
// measures this one.
//
// A file is streams, with zeros between them. A stream is a header, blocks, an
// index of the blocks' sizes, and a footer. A block is a header, LZMA2 chunks,
// padding to four bytes, and a checksum. A chunk is up to 64 KiB, stored or
// compressed, and gives up to 2 MiB.
package xz

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"io"
	"slices"
	"sync"
)

// Magic starts a file.
const Magic = "\xfd7zXZ\x00"

// maxDictionary is four times that of xz -9.
const maxDictionary = 256 << 20

// ErrCorrupt is the error of data that breaks the format or fails a checksum.
// A file that is cut short gives all that can be decoded, and io.ErrUnexpectedEOF.
var ErrCorrupt = errors.New("the xz data is corrupt")

var decoders = sync.Pool{New: func() any { return new(decoder) }}

type reader struct {
	source *bufio.Reader
	lzma   *decoder
	out    []byte // decoded and not yet read
	err    error
	// step decodes the next part of the file, and sets the step after it.
	step func() error

	flags            [2]byte
	check            hash.Hash // nil if the stream has none
	packed, unpacked uint64    // the sizes of the block so far
	blocks           uint64
	index            []byte // what the stream's index has to say of them
}

// NewReader decompresses r. Closing the result leaves r open.
func NewReader(r io.Reader) io.ReadCloser {
	z := &reader{source: bufio.NewReader(r), lzma: decoders.Get().(*decoder)}
	z.step = z.streamHeader
	return z
}

func (z *reader) Read(buffer []byte) (int, error) {
	for len(z.out) == 0 {
		if z.err != nil {
			return 0, z.err
		}
		z.err = z.step()
	}
	n := copy(buffer, z.out)
	z.out = z.out[n:]
	return n, nil
}

func (z *reader) Close() error {
	if z.lzma != nil {
		decoders.Put(z.lzma)
	}
	z.lzma, z.out, z.err = nil, nil, io.ErrClosedPipe
	return nil
}

func (z *reader) fill(buffer []byte) (int, error) {
	n, err := io.ReadFull(z.source, buffer)
	if z.packed += uint64(n); errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (z *reader) take(n int) ([]byte, error) {
	buffer := make([]byte, n)
	_, err := z.fill(buffer)
	return buffer, err
}

func (z *reader) expect(want []byte) error {
	got, err := z.take(len(want))
	if err == nil && !bytes.Equal(got, want) {
		return ErrCorrupt
	}
	return err
}

func checksum(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(data))
}

func padding(size uint64) []byte { return make([]byte, -size%4) }

func (z *reader) streamHeader() error {
	if err := z.expect([]byte(Magic)); err != nil {
		return err
	}
	if _, err := z.fill(z.flags[:]); err != nil {
		return err
	}
	switch z.flags {
	case [2]byte{0, 0}:
		z.check = nil
	case [2]byte{0, 1}:
		z.check = crc32.NewIEEE()
	case [2]byte{0, 4}:
		z.check = crc64.New(crc64.MakeTable(crc64.ECMA))
	case [2]byte{0, 10}:
		z.check = sha256.New()
	default:
		return ErrCorrupt
	}
	z.blocks, z.index, z.step = 0, nil, z.blockHeader
	return z.expect(checksum(z.flags[:]))
}

func (z *reader) blockHeader() error {
	z.packed, z.unpacked = 0, 0
	size, err := z.take(1)
	if err != nil {
		return err
	}
	if size[0] == 0 {
		return z.streamEnd()
	}
	header, err := z.take(4*int(size[0]) - 1)
	if err != nil {
		return err
	}
	if err := z.expect(checksum(append(size, header...))); err != nil {
		return err
	}
	// The top two flags announce sizes, which the index gives again.
	flags, filter := header[0], header[1:]
	for _, flag := range []byte{0x40, 0x80} {
		if _, n := binary.Uvarint(filter); flags&flag != 0 {
			filter = filter[max(n, 0):]
		}
	}
	const lzma2 = 0x21
	if flags&0x3f != 0 || len(filter) < 3 || filter[0] != lzma2 || filter[1] != 1 {
		return errors.New("the xz data has a filter other than LZMA2; unpack it with xz -d first")
	}
	dictionary := uint64(2|filter[2]&1) << (min(filter[2], 40)/2 + 11)
	if dictionary > maxDictionary {
		return fmt.Errorf("the xz dictionary is larger than the limit of %d MiB; unpack it with xz -d first", maxDictionary>>20)
	}
	z.lzma.startBlock(int(dictionary))
	z.step = z.chunk
	return nil
}

func (z *reader) chunk() error {
	control, err := z.take(1)
	if err != nil {
		return err
	}
	if control[0] == 0 {
		return z.blockEnd()
	}
	header, err := z.take(chunkHeaderSize(control[0]))
	if err != nil {
		return err
	}
	c, err := z.lzma.startChunk(control[0], header)
	if err != nil {
		return err
	}
	n, readErr := z.fill(z.lzma.in[:c.packed])
	z.out, err = z.lzma.decodeChunk(c, n)
	if z.unpacked += uint64(len(z.out)); z.check != nil {
		z.check.Write(z.out)
	}
	if readErr != nil {
		return readErr
	}
	return err
}

func (z *reader) blockEnd() error {
	var sum []byte
	if z.check != nil {
		if sum = z.check.Sum(nil); len(sum) < sha256.Size {
			slices.Reverse(sum) // a CRC is stored little-endian
		}
		z.check.Reset()
	}
	z.index = binary.AppendUvarint(z.index, z.packed+uint64(len(sum)))
	z.index = binary.AppendUvarint(z.index, z.unpacked)
	z.blocks, z.step = z.blocks+1, z.blockHeader
	return z.expect(append(padding(z.packed), sum...))
}

// streamEnd requires the index and footer that the blocks call for. The index's
// first byte has been read.
func (z *reader) streamEnd() error {
	index := append(binary.AppendUvarint([]byte{0}, z.blocks), z.index...)
	index = append(index, padding(uint64(len(index)))...)
	footer := append(binary.LittleEndian.AppendUint32(nil, uint32(len(index)/4)), z.flags[:]...)
	if err := z.expect(slices.Concat(index[1:], checksum(index), checksum(footer), footer, []byte("YZ"))); err != nil {
		return err
	}
	for {
		if next, err := z.source.ReadByte(); err != nil {
			return err
		} else if next != 0 {
			z.step = z.streamHeader
			return z.source.UnreadByte()
		}
	}
}
