package words

// This file splits runs of plain ASCII text, which is most of the work on English news.

import (
	"encoding/binary"
	"math/bits"
)

const (
	// windowBytes is how much text one mask of 64 bits describes.
	windowBytes = 64
	// longestPlain is the longest word that two reads of eight bytes hold with a byte to spare, as its hash needs.
	longestPlain = 15
)

// window is a piece of text, and enough of what follows to read any word that starts in it. Past the text's end it has zeros.
type window [windowBytes + longestPlain + 1]byte

// wordMask has a bit for each letter and digit. It covers the bytes before the first that is not ASCII or may start a footnote,
// and length is their number.
func (w *window) wordMask() (mask uint64, length int) {
	const gatherTopBits = 0x02040810204081
	for ; length < windowBytes; length += 8 {
		chunk := binary.LittleEndian.Uint64(w[length:])
		ascii := chunk &^ topBits
		mask |= (between(ascii|0x20*eachByte, 'a', 'z') | between(ascii, '0', '9')) * gatherTopBits >> 56 << (length & 63)
		if unusual := chunk&topBits | between(ascii, '[', '['); unusual != 0 {
			return mask, length + bits.TrailingZeros64(unusual)/8
		}
	}
	return mask, length
}

// appendPlain appends the words from a byte offset on, up to the first that needs any of the rules in appendWords, and
// returns where it stopped. It finds a window's word boundaries at once, so that no word waits for the one before.
func appendPlain(list []Word, s string, at int) ([]Word, int) {
	for at < len(s) {
		var w window
		copy(w[:], s[at:])
		mask, length := w.wordMask()
		covered := uint64(1)<<length - 1
		starts, ends := mask&^(mask<<1)&covered, mask<<1&^mask&covered
		for ; ends != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
			start := bits.TrailingZeros64(starts) % windowBytes
			text, size := (*[longestPlain + 1]byte)(w[start:]), bits.TrailingZeros64(ends)-start
			// A single letter may be an initial, or the "s" of a possessive.
			if size > longestPlain || size == 1 && (text[0] == 's' || isUpper(text[0])) {
				return list, at + start
			}
			list = append(list, Word{})
			list[len(list)-1].readPlain(text, at+start, size)
		}
		done := min(bits.TrailingZeros64(starts), length)
		if length < windowBytes || done == 0 {
			return list, at + done
		}
		at += done
	}
	return list, len(s)
}

// readPlain fills in a word of ASCII letters and digits, with which text starts. It does not branch on the word's length,
// which the processor cannot predict.
func (w *Word) readPlain(text *[longestPlain + 1]byte, start, size int) {
	const caseBits = 0x20 * eachByte
	masks := &firstBytes[size&longestPlain]
	first, second := binary.LittleEndian.Uint64(text[:8])&masks[0], binary.LittleEndian.Uint64(text[8:])&masks[1]
	hash := mix(0, first|caseBits&masks[0])
	long := mix(hash, second|caseBits&masks[1])
	if size >= 8 {
		hash = long
	}
	// Only a capital lacks the bit 0x20, and only a small letter has that and 0x40.
	capitals := masks[0]&caseBits&^first | (masks[1]&caseBits&^second)>>1
	anyLower := (first&(first>>1)|second&(second>>1))&caseBits != 0
	w.Hash, w.Start, w.End, w.Case = hash, int32(start), int32(start+size), caseOf(text[0], bits.OnesCount64(capitals), anyLower)
}

// firstBytes has, for each length, masks that keep that many of 16 bytes.
var firstBytes = func() (masks [longestPlain + 1][2]uint64) {
	for length := range masks {
		masks[length] = [2]uint64{1<<(8*length) - 1, 1<<(8*max(length-8, 0)) - 1}
	}
	return masks
}()
