package xz

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// source is the compressed input. It keeps its first error, and yields zeros from then on.
type source struct {
	reader *bufio.Reader
	err    error
	// count is the number of bytes read. crc covers those that take has read since startPart.
	count, partStart int64
	crc              uint32
	buffer           [largestCheck]byte
}

// require marks the file as damaged unless the condition holds.
func (s *source) require(condition bool) {
	if !condition {
		s.fail(errDamaged)
	}
}

func (s *source) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// fill reads as much of buffer as there is, and returns how much that was.
func (s *source) fill(buffer []byte) int {
	if s.err != nil {
		return 0
	}
	n, err := io.ReadFull(s.reader, buffer)
	s.count += int64(n)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	s.err = err
	return n
}

// take returns the next few bytes, which are valid until the next call.
func (s *source) take(n int) []byte {
	taken := s.buffer[:n]
	clear(taken[s.fill(taken):])
	s.crc = crc32.Update(s.crc, crc32.IEEETable, taken)
	return taken
}

// number reads an integer of seven bits to a byte, lowest first.
func (s *source) number() (value int64) {
	for shift := 0; shift < 63; shift += 7 {
		c := s.take(1)[0]
		value |= int64(c&0x7f) << shift
		if c < 0x80 {
			s.require(c != 0 || shift == 0)
			return value
		}
	}
	s.fail(errDamaged)
	return 0
}

// startPart begins a part of the file that is padded, or has a CRC-32, or both.
func (s *source) startPart() { s.partStart, s.crc = s.count, 0 }

func (s *source) partLength() int64 { return s.count - s.partStart }

// skipPadding reads the zeros that bring the part to at least that length, and to a multiple of four.
func (s *source) skipPadding(length int64) {
	for s.err == nil && (s.partLength() < length || s.partLength()%alignment != 0) {
		s.require(s.take(1)[0] == 0)
	}
}

// checkPart reads the part's CRC-32.
func (s *source) checkPart() {
	want := s.crc
	s.require(binary.LittleEndian.Uint32(s.take(crc32.Size)) == want)
}
