package xz

// stride is how many bytes of a match are copied at once. A copy may write up to that many beyond its end.
const stride = 32

// window holds the latest output, from which matches copy. It is a ring that turns only between chunks, so a chunk's
// output is in one piece.
type window struct {
	bytes []byte
	// reach is the greatest distance that a match may have, which xz calls the dictionary's size.
	reach int
	// The output so far ends at end. What came before the ring last turned ends at turn.
	end, turn int
	// earlier counts the bytes from the last reset to that turn.
	earlier int64
}

// reset forgets the output, and sets the reach.
func (w *window) reset(reach int) {
	if size := reach + maxChunkOutput + 2*stride; len(w.bytes) < size {
		w.bytes = make([]byte, size)
	}
	*w = window{bytes: w.bytes, reach: reach}
}

// makeRoom must precede each chunk.
func (w *window) makeRoom() {
	if w.end >= w.reach+stride {
		w.earlier, w.turn, w.end = w.earlier+int64(w.end), w.end, 0
	}
}

// position counts the bytes since the last reset. Only its lowest bits are sure to be right.
func (w *window) position() int { return int(w.earlier) + w.end }

// back returns the byte at a distance that repeat has accepted.
func (w *window) back(distance int) byte {
	at := w.end - distance
	if at < 0 {
		at += w.turn
	}
	return w.bytes[at]
}

// last returns the last byte, or 0 after a reset.
func (w *window) last() byte {
	if w.end == 0 && w.turn == 0 {
		return 0
	}
	return w.back(1)
}

func (w *window) add(c byte) {
	w.bytes[w.end] = c
	w.end++
}

// repeat adds count bytes, each a copy of the one at that distance before it. It reports whether there is such a byte.
func (w *window) repeat(distance int64, count int) bool {
	if distance > min(int64(w.reach), w.earlier+int64(w.end)) {
		return false
	}
	from, to := w.end-int(distance), w.end
	if from < 0 {
		from += w.turn
	}
	if distance < int64(min(count, stride)) || from > to && from+count > w.turn {
		// The source overlaps the copy, or goes round the ring's end.
		for range count {
			w.add(w.back(int(distance)))
		}
		return true
	}
	w.end += count
	for bytes := w.bytes; to < w.end; from, to = from+stride, to+stride {
		piece := [stride]byte(bytes[from:])
		*(*[stride]byte)(bytes[to:]) = piece
	}
	return true
}
