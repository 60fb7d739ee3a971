package xz

import "math/bits"

// LZMA codes data as literal bytes and as matches, which copy earlier bytes. A match gives a length, and either a new
// distance or one of the last four.

const (
	// The state sums up the kinds of the last few symbols. Below firstMatchState, the last one was a literal.
	states, firstMatchState = 12, 7
	// At most contextBits of the position and of the previous byte choose among the probabilities.
	contextBits = 4
	contexts    = 1 << contextBits

	shortestMatch = 2
	// A distance is a slot, which gives its two highest bits and its size, and then its other bits. From firstDirectSlot
	// on, only the lowest alignBits of those have probabilities.
	slots, firstSplitSlot, firstDirectSlot = 64, 4, 14
	alignBits                              = 4
	slotContexts                           = 4
)

var (
	afterLiteral     = [states]uint8{0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 4, 5}
	afterMatch       = [states]uint8{7, 7, 7, 7, 7, 7, 7, 10, 10, 10, 10, 10}
	afterRepeat      = [states]uint8{8, 8, 8, 8, 8, 8, 8, 11, 11, 11, 11, 11}
	afterShortRepeat = [states]uint8{9, 9, 9, 9, 9, 9, 9, 11, 11, 11, 11, 11}
)

// lengthModel codes the length of a match, in one of three ranges.
type lengthModel struct {
	beyondShort, beyondMiddle probability
	short, middle             [contexts][8]probability
	long                      [256]probability
}

// lzma is the part of the decoder that lasts from one chunk to the next.
type lzma struct {
	properties
	state uint8
	// distances are those of the last four matches, each less one.
	distances [4]uint32

	isMatch, isLongRepeat                       [states][contexts]probability
	isRepeat, notFirst, notSecond, isFourthLast [states]probability
	literals                                    [contexts]literalNodes
	matchLength, repeatLength                   lengthModel
	slot                                        [slotContexts][slots]probability
	lowBits                                     [firstDirectSlot][1 << (firstDirectSlot/2 - 2)]probability
	align                                       [1 << alignBits]probability
}

// properties say which bits choose the probabilities. LZMA calls them lc, lp and pb.
type properties struct {
	previousBits                      uint
	literalPositionMask, positionMask int
}

func parseProperties(code byte) (p properties, ok bool) {
	lc, lp, pb := code%9, code/9%5, code/45
	return properties{uint(lc), 1<<lp - 1, 1<<pb - 1}, lc+lp <= contextBits && pb <= contextBits
}

// freshModel is the decoder's state after a reset: every bit is as likely to be 0 as 1.
var freshModel = func() (d lzma) {
	even := func(lists ...[]probability) {
		for _, list := range lists {
			for i := range list {
				list[i] = certain / 2
			}
		}
	}
	even(d.isRepeat[:], d.notFirst[:], d.notSecond[:], d.isFourthLast[:], d.align[:], d.matchLength.long[:])
	for i := range states {
		even(d.isMatch[i][:], d.isLongRepeat[i][:])
	}
	for i := range contexts {
		even(d.literals[i][:], d.matchLength.short[i][:], d.matchLength.middle[i][:])
	}
	for i := range slotContexts {
		even(d.slot[i][:])
	}
	for i := range firstDirectSlot {
		even(d.lowBits[i][:])
	}
	d.matchLength.beyondShort, d.matchLength.beyondMiddle = certain/2, certain/2
	d.repeatLength = d.matchLength
	return d
}()

func (d *lzma) reset(p properties) {
	*d = freshModel
	d.properties = p
}

// decode adds size bytes to the window, from the first length bytes of in. It reports whether those were exactly that
// much data. If not, the window keeps the symbols that came before the fault.
func (d *lzma) decode(w *window, size int, in *packed, length int) bool {
	const startBytes = 5
	if in[0] != 0 {
		return false
	}
	r := rangeDecoder{width: 1<<32 - 1, code: uint32(in[1])<<24 | uint32(in[2])<<16 | uint32(in[3])<<8 | uint32(in[4]), at: startBytes}
	for end := w.end + size; w.end < end; {
		context := w.position() & d.positionMask % contexts
		var isMatch bool
		r, isMatch = r.refill(in).flag(&d.isMatch[d.state][context])
		if !isMatch {
			var literal uint32
			r, literal = d.literal(r, in, w)
			if r.at > length {
				return false
			}
			w.add(byte(literal))
			continue
		}
		var count int
		r, count = d.match(r, in, context)
		if r.at > length || count > end-w.end || !w.repeat(int64(d.distances[0])+1, count) {
			return false
		}
	}
	r = r.refill(in)
	return r.at == length && r.code == 0
}

func (d *lzma) literal(r rangeDecoder, in *packed, w *window) (rangeDecoder, uint32) {
	context := w.position()&d.literalPositionMask<<d.previousBits + int(w.last())>>(8-d.previousBits)
	nodes, state := &d.literals[context&(contexts-1)], d.state
	d.state = afterLiteral[state]
	if state < firstMatchState {
		return r.tree(in, nodes[:1<<8])
	}
	return r.expectedLiteral(in, nodes, uint32(w.back(int(d.distances[0])+1)))
}

// match returns the length of a match, and makes its distance the first of the last four.
func (d *lzma) match(r rangeDecoder, in *packed, context int) (_ rangeDecoder, length int) {
	state, last := d.state, &d.distances
	var is bool
	if r, is = r.refill(in).flag(&d.isRepeat[state]); !is {
		d.state = afterMatch[state]
		last[1], last[2], last[3] = last[0], last[1], last[2]
		r, length = d.matchLength.decode(r, in, context)
		r, last[0] = d.distance(r, in, length)
		return r, length
	}
	if r, is = r.refill(in).flag(&d.notFirst[state]); !is {
		if r, is = r.refill(in).flag(&d.isLongRepeat[state][context]); !is {
			d.state = afterShortRepeat[state]
			return r, 1
		}
	} else if r, is = r.refill(in).flag(&d.notSecond[state]); !is {
		last[0], last[1] = last[1], last[0]
	} else if r, is = r.refill(in).flag(&d.isFourthLast[state]); !is {
		last[0], last[1], last[2] = last[2], last[0], last[1]
	} else {
		last[0], last[1], last[2], last[3] = last[3], last[0], last[1], last[2]
	}
	d.state = afterRepeat[state]
	return d.repeatLength.decode(r, in, context)
}

func (m *lengthModel) decode(r rangeDecoder, in *packed, context int) (rangeDecoder, int) {
	nodes, least := m.short[context][:], shortestMatch
	var beyond bool
	if r, beyond = r.refill(in).flag(&m.beyondShort); beyond {
		nodes, least = m.middle[context][:], least+len(nodes)
		if r, beyond = r.refill(in).flag(&m.beyondMiddle); beyond {
			nodes, least = m.long[:], least+len(nodes)
		}
	}
	r, number := r.tree(in, nodes)
	return r, least + int(number)
}

// distance returns the distance, less one, of a new match with that length.
func (d *lzma) distance(r rangeDecoder, in *packed, length int) (rangeDecoder, uint32) {
	r, slot := r.tree(in, d.slot[min(length-shortestMatch, slotContexts-1)][:])
	if slot < firstSplitSlot {
		return r, slot
	}
	lowBits := slot/2 - 1
	distance := (2 | slot&1) << lowBits
	var nodes []probability
	if slot < firstDirectSlot {
		nodes = d.lowBits[slot][:1<<lowBits]
	} else {
		var middle uint32
		r, middle = r.direct(in, lowBits-alignBits)
		distance, nodes, lowBits = distance+middle<<alignBits, d.align[:], alignBits
	}
	// The lowest bits come in reverse order.
	r, low := r.tree(in, nodes)
	return r, distance + uint32(bits.Reverse8(uint8(low)))>>(8-lowBits)
}
