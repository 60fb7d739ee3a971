package features

import (
	"math"

	"github.com/citestream/citestream/internal/text/words"
)

// Fingerprint is a one-permutation MinHash of a document's word bigrams, for finding near-duplicates. It has 64
// bins of two bytes each. A bin that no bigram fell into is 0.
type Fingerprint []byte

const fingerprintBins = 64

func fingerprint(list []words.Word) Fingerprint {
	var least [fingerprintBins]uint64
	var previous uint64
	for i := range list {
		pair := words.Extend(previous, list[i].Hash)
		previous = list[i].Hash
		// Subtracting 1 wraps an empty bin, 0, round to the largest value, so that min needs no test for emptiness.
		bin := &least[pair%fingerprintBins]
		*bin = min(*bin-1, pair-1) + 1
	}
	sketch := make(Fingerprint, 0, 2*fingerprintBins)
	for _, pair := range least {
		if pair != 0 {
			pair = pair>>8%math.MaxUint16 + 1
		}
		sketch = append(sketch, byte(pair), byte(pair>>8))
	}
	return sketch
}

// bins is a Fingerprint with the low and the high byte of each bin stored separately, eight bytes to a uint64.
type bins struct{ low, high [fingerprintBins / 8]uint64 }

// bins unpacks a fingerprint. One of the wrong length gives empty bins.
func (f Fingerprint) bins() (b bins) {
	for i := 0; i < fingerprintBins && len(f) == 2*fingerprintBins; i++ {
		b.low[i/8] |= uint64(f[2*i]) << (i % 8 * 8)
		b.high[i/8] |= uint64(f[2*i+1]) << (i % 8 * 8)
	}
	return b
}

func (b bins) fingerprint() (f Fingerprint) {
	for i := range fingerprintBins {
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
