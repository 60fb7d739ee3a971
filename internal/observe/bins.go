package observe

import (
	"encoding/binary"

	"github.com/citestream/citestream/internal/extract"
)

// bins is a Fingerprint with the low and the high byte of each bin stored separately, eight bytes to a uint64.
type bins struct {
	low, high [extract.FingerprintBins / 8]uint64
}

// binsOf unpacks a fingerprint. One of the wrong length gives empty bins.
func binsOf(f extract.Fingerprint) (b bins) {
	if len(f) != 2*extract.FingerprintBins {
		return b
	}
	for i := range b.low {
		first, second := binary.LittleEndian.Uint64(f[16*i:]), binary.LittleEndian.Uint64(f[16*i+8:])
		b.low[i], b.high[i] = evenBytes(first)|evenBytes(second)<<32, evenBytes(first>>8)|evenBytes(second>>8)<<32
	}
	return b
}

// evenBytes moves bytes 0, 2, 4 and 6 of a word together, into its low half.
func evenBytes(word uint64) uint64 {
	word &= 0x00ff00ff00ff00ff
	word = (word | word>>8) & 0x0000ffff0000ffff
	return uint64(uint32(word | word>>16))
}

func (b bins) fingerprint() (f extract.Fingerprint) {
	for i := range extract.FingerprintBins {
		f = append(f, byte(b.low[i/8]>>(i%8*8)), byte(b.high[i/8]>>(i%8*8)))
	}
	return f
}

// planes holds one byte of each of a fingerprint's 64 bins as bit planes: element k has bit k of every bin. Eight
// XORs then compare all the bins of two fingerprints.
type planes [8]uint64

// transposed converts 64 packed bytes to bit planes, or back. It is a bit
// matrix transpose, done by swapping ever smaller blocks.
func transposed(p [8]uint64) [8]uint64 {
	const eachByte = 0x0101010101010101
	for level, mask := range [...]uint64{0x0f * eachByte, 0x33 * eachByte, 0x55 * eachByte} {
		step := 4 >> level
		for i := range p {
			if i&step == 0 {
				swapped := (p[i]>>step ^ p[i+step]) & mask
				p[i], p[i+step] = p[i]^swapped<<step, p[i+step]^swapped
			}
		}
	}
	return p
}

// differing returns a mask with one bit set for each bin in which two fingerprints have different bytes.
func (p *planes) differing(q *planes) uint64 {
	return (p[0] ^ q[0]) | (p[1] ^ q[1]) | (p[2] ^ q[2]) | (p[3] ^ q[3]) | (p[4] ^ q[4]) | (p[5] ^ q[5]) | (p[6] ^ q[6]) | (p[7] ^ q[7])
}

// filled returns a mask with one bit set for each bin whose byte is not 0.
func (p *planes) filled() uint64 { return p[0] | p[1] | p[2] | p[3] | p[4] | p[5] | p[6] | p[7] }
