package xz

import "encoding/binary"

// LZMA codes a text as literals and matches, bit by bit, through a range coder.
// Each bit has its own adaptive probability of being 0, in 2048ths, chosen by
// the bits before it, the position, and a state that recalls the last few kinds
// of symbol.

const (
	states = 12
	// From this state up, the last symbol was a match.
	afterMatch = 7
	minLength  = 2
	// Distances in slots from this one up have raw bits in their middle.
	firstRawSlot = 14
	alignBits    = 4
)

var stateAfterLiteral = [states]int{0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 4, 5}

type lengthModel struct {
	choice    [2]uint16
	low, high [16][8]uint16
	long      [256]uint16
}

type probabilities struct {
	isMatch, isLongRepeat [states][16]uint16
	// isRepeat[s][0] is for any recent distance, and [1] to [3] choose which.
	isRepeat        [states][4]uint16
	slot            [4][64]uint16
	low             [115]uint16
	align           [1 << alignBits]uint16
	match, repeated lengthModel
	literal         [16][0x300]uint16
}

type model struct {
	probabilities
	state                    int
	recent                   [4]uint32 // distances, less one
	contextBits              uint
	literalMask, symbolsMask int // of the position
}

func (m *model) setProperties(code byte) bool {
	lc, lp, pb := code%9, code/9%5, code/45
	m.contextBits, m.literalMask, m.symbolsMask = uint(lc), 1<<lp-1, 1<<pb-1
	return lc+lp <= 4 && pb <= 4
}

func (m *model) reset() { m.probabilities, m.state, m.recent = even, 0, [4]uint32{} }

// even has each probability at one half.
var even = func() (p probabilities) {
	halve := func(tables ...[]uint16) {
		for _, table := range tables {
			for i := range table {
				table[i] = 1024
			}
		}
	}
	halve(p.low[:], p.align[:], p.match.choice[:], p.match.long[:], p.repeated.choice[:], p.repeated.long[:])
	for i := range 16 {
		halve(p.isMatch[i%states][:], p.isLongRepeat[i%states][:], p.isRepeat[i%states][:], p.slot[i%4][:], p.literal[i][:],
			p.match.low[i][:], p.match.high[i][:], p.repeated.low[i][:], p.repeated.high[i][:])
	}
	return p
}()

// A coder is passed by value, which keeps it in registers.
type coder struct {
	width, code uint32
	read        int
	in          *[1 << 16]byte
}

// fill comes before each bit. Past the input it reads old bytes, and decode
// then drops the symbol.
func (c coder) fill() coder {
	if c.width < 1<<24 {
		c.width <<= 8
		c.code = c.code<<8 | uint32(c.in[uint16(c.read)])
		c.read++
	}
	return c
}

func (c coder) flag(p *uint16) (coder, bool) {
	bound := c.width >> 11 * uint32(*p)
	if c.code < bound {
		c.width = bound
		*p += (2048 - *p) >> 5
		return c, false
	}
	c.width -= bound
	c.code -= bound
	*p -= *p >> 5
	return c, true
}

// bit is flag without a branch, for bits that are hard to predict. It returns
// all ones for a 0.
func (c coder) bit(p *uint16) (_ coder, zero uint32) {
	bound := c.width >> 11 * uint32(*p)
	zero = uint32((uint64(c.code) - uint64(bound)) >> 32)
	c.code -= bound &^ zero
	c.width = bound&zero | (c.width-bound)&^zero
	*p -= uint16(int16(*p-2017&uint16(zero)) >> 5)
	return c, zero
}

// tree decodes a number below len(table), highest bit first.
func (c coder) tree(table []uint16) (coder, int) {
	var zero uint32
	node := uint32(1)
	for uint(node) < uint(len(table)) {
		c, zero = c.fill().bit(&table[node])
		node = 2*node + 1 + zero
	}
	return c, int(node) - len(table)
}

// reversed decodes a number lowest bit first.
func (c coder) reversed(table []uint16, bits uint32) (_ coder, value uint32) {
	var zero uint32
	for node, i := uint32(1), uint32(0); i < bits; i++ {
		c, zero = c.fill().bit(&table[node])
		node, value = 2*node+1+zero, value|(1+zero)<<(i&31)
	}
	return c, value
}

// literalAfterMatch uses other probabilities for as long as the literal agrees
// with the byte at which the match ended.
func (c coder) literalAfterMatch(table *[0x300]uint16, unmatched byte) (coder, int) {
	var zero uint32
	node, agrees, expected := uint32(1), uint32(0x100), uint32(unmatched)
	for node < 0x100 {
		expected <<= 1
		c, zero = c.fill().bit(&table[agrees+expected&agrees+node])
		node, agrees = 2*node+1+zero, agrees&(expected^zero)
	}
	return c, int(node)
}

func (c coder) length(m *lengthModel, position int) (coder, int) {
	table, base := m.low[position&15][:], minLength
	c, longer := c.fill().flag(&m.choice[0])
	if longer {
		table, base = m.high[position&15][:], minLength+8
		if c, longer = c.fill().flag(&m.choice[1]); longer {
			table, base = m.long[:], minLength+16
		}
	}
	c, length := c.tree(table)
	return c, base + length
}

// distance returns a distance less one. Its slot gives its top two bits and how
// many follow.
func (c coder) distance(p *probabilities, length int) (coder, uint32) {
	c, slot := c.tree(p.slot[min(length-minLength, 3)][:])
	if slot < 4 {
		return c, uint32(slot)
	}
	top, bits := uint32(2|slot&1), uint32(slot/2-1)
	if slot < firstRawSlot {
		c, low := c.reversed(p.low[int(top<<bits)-slot:], bits)
		return c, top<<bits | low
	}
	for range bits - alignBits {
		c = c.fill()
		c.width >>= 1
		zero := uint32(int32(c.code-c.width) >> 31)
		c.code -= c.width &^ zero
		top = 2*top + 1 + zero
	}
	c, low := c.reversed(p.align[:], alignBits)
	return c, top<<alignBits | low
}

// recentDistance moves the chosen one of the last four distances to the front.
// It reports whether the match is of a single byte.
func (c coder) recentDistance(m *model, position int) (_ coder, single bool) {
	which := 0
	for older := true; older && which < 3; {
		if c, older = c.fill().flag(&m.isRepeat[m.state][which+1]); older {
			which++
		}
	}
	if which == 0 {
		c, long := c.fill().flag(&m.isLongRepeat[m.state][position&15])
		return c, !long
	}
	for ; which > 0; which-- {
		m.recent[which], m.recent[which-1] = m.recent[which-1], m.recent[which]
	}
	return c, false
}

// decode fills the window up to end from n bytes of input. It returns how far
// it came, and whether the chunk was sound.
func (d *decoder) decode(n, end int) (at int, sound bool) {
	c := coder{width: 1<<32 - 1, code: binary.BigEndian.Uint32(d.in[1:]), read: 5, in: &d.in}
	// at+offset is the position in the text, as far as masks and distances can tell.
	at = d.at
	offset := int(min(d.total, maxDictionary+d.total%16)) - at
	for at < end {
		var isMatch bool
		position := (at + offset) & d.symbolsMask
		if c, isMatch = c.fill().flag(&d.isMatch[d.state][position&15]); !isMatch {
			var previous byte
			if at+offset > 0 {
				previous = d.back(at, 1)
			}
			table := &d.literal[((at+offset)&d.literalMask<<(d.contextBits&7)|int(previous)>>((8-d.contextBits)&15))&15]
			var literal int
			if d.state < afterMatch {
				c, literal = c.tree(table[:0x100])
			} else {
				c, literal = c.literalAfterMatch(table, d.back(at, int(d.recent[0])+1))
			}
			if c.read > n {
				return at, false
			}
			d.bytes[at], d.state = byte(literal), stateAfterLiteral[d.state]
			at++
			continue
		}

		var isRepeat, single bool
		length, next := 1, [2]int{9, 11} // the state after a literal, and after a match
		if c, isRepeat = c.fill().flag(&d.isRepeat[d.state][0]); !isRepeat {
			c, length = c.length(&d.match, position)
			d.recent[3], d.recent[2], d.recent[1] = d.recent[2], d.recent[1], d.recent[0]
			c, d.recent[0] = c.distance(&d.probabilities, length)
			next = [2]int{7, 10}
		} else if c, single = c.recentDistance(&d.model, position); !single {
			c, length = c.length(&d.repeated, position)
			next = [2]int{8, 11}
		}
		if c.read > n || length > end-at || uint(d.recent[0]) >= uint(min(at+offset, d.dictionary)) {
			return at, false
		}
		d.repeat(at, int(d.recent[0])+1, length)
		at, d.state = at+length, next[d.state/afterMatch]
	}
	c = c.fill()
	return at, d.in[0] == 0 && c.read == n && c.code == 0
}
