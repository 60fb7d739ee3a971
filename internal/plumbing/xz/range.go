package xz

import "math"

// A probability is the chance that the next bit is 0, in parts of certain. It adapts to each bit that it decodes.
type probability uint16

const (
	probabilityBits = 11
	certain         = 1 << probabilityBits
	adaptationShift = 5
	leastWidth      = 1 << 24
)

// packed holds a chunk's compressed bytes. Any uint16 indexes it, so the decoder needs no bounds checks.
type packed [math.MaxUint16 + 1]byte

// rangeDecoder is LZMA's arithmetic decoder. Its methods take and return it by value, and are small enough to be inlined,
// so that it stays in registers.
type rangeDecoder struct {
	width, code uint32
	// at counts the bytes that have been read. Damaged data can take it past the chunk's end.
	at int
}

// refill must precede each bit.
func (r rangeDecoder) refill(in *packed) rangeDecoder {
	if r.width < leastWidth {
		return rangeDecoder{r.width << 8, r.code<<8 | uint32(in[uint16(r.at)]), r.at + 1}
	}
	return r
}

// flag decodes a bit on which the caller branches.
func (r rangeDecoder) flag(p *probability) (rangeDecoder, bool) {
	bound := r.width >> probabilityBits * uint32(*p)
	if r.code < bound {
		*p += (certain - *p) >> adaptationShift
		return rangeDecoder{bound, r.code, r.at}, false
	}
	*p -= *p >> adaptationShift
	return rangeDecoder{r.width - bound, r.code - bound, r.at}, true
}

// bit is flag without a branch, for the bits of a number, which the processor cannot predict. It returns
// all ones for a 1.
func (r rangeDecoder) bit(p *probability) (rangeDecoder, uint32) {
	// Moving towards this target, rounded down, is the same as moving towards certain, rounded up.
	const target = certain - 1<<adaptationShift + 1
	bound := r.width >> probabilityBits * uint32(*p)
	one := uint32((int64(bound) - 1 - int64(r.code)) >> 32)
	*p -= probability((int32(*p) - int32(target&^one)) >> adaptationShift)
	return rangeDecoder{bound + (r.width-2*bound)&one, r.code - bound&one, r.at}, one
}

// tree decodes a number below len(nodes), which is a power of two, from its highest bit down.
func (r rangeDecoder) tree(in *packed, nodes []probability) (rangeDecoder, uint32) {
	node := uint32(1)
	for uint(node) < uint(len(nodes)) {
		var one uint32
		r, one = r.refill(in).bit(&nodes[node])
		node = 2*node - one
	}
	return r, node - uint32(len(nodes))
}

// direct decodes a number whose bits are each as likely to be 0 as 1.
func (r rangeDecoder) direct(in *packed, bits uint32) (_ rangeDecoder, number uint32) {
	for range bits {
		r = r.refill(in)
		r.width >>= 1
		zero := uint32(int32(r.code-r.width) >> 31)
		r.code -= r.width &^ zero
		number = 2*number + 1 + zero
	}
	return r, number
}

// literalNodes are three trees of a byte. The second and third serve while its bits agree with an expected byte's.
type literalNodes [3 << 8]probability

// expectedLiteral decodes the byte after a match. It is often similar to the byte that would have continued the match.
func (r rangeDecoder) expectedLiteral(in *packed, nodes *literalNodes, expected uint32) (rangeDecoder, uint32) {
	node, agrees := uint32(1), uint32(1<<8)
	for node < 1<<8 {
		expected <<= 1
		var one uint32
		r, one = r.refill(in).bit(&nodes[agrees+expected&agrees+node])
		node = 2*node - one
		agrees &^= expected ^ one
	}
	return r, node - 1<<8
}
