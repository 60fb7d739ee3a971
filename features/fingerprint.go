package features

import (
	"math"

	"github.com/citestream/citestream/words"
)

// Fingerprint is a min-hash of a document's word pairs, two bytes to a bin. A
// bin that no pair fell into is 0.
type Fingerprint []byte

const fingerprintBins = 64

func fingerprint(list []words.Word) Fingerprint {
	var least [fingerprintBins]uint64
	var previous uint64
	for _, word := range list {
		pair := words.Extend(previous, word.Hash)
		previous = word.Hash
		if bin := &least[pair%fingerprintBins]; *bin == 0 || pair < *bin {
			*bin = pair
		}
	}
	print := make(Fingerprint, 0, 2*fingerprintBins)
	for _, pair := range least {
		if pair != 0 {
			pair = pair>>8%math.MaxUint16 + 1
		}
		print = append(print, byte(pair), byte(pair>>8))
	}
	return print
}

// bins are a Fingerprint's low bytes and its high ones, so that they compare eight at a time.
type bins struct{ low, high [fingerprintBins / 8]uint64 }

// bins leaves a fingerprint of another length empty.
func (f Fingerprint) bins() (b bins) {
	for i := 0; i < fingerprintBins && len(f) == 2*fingerprintBins; i++ {
		b.low[i/8] |= uint64(f[2*i]) << (i % 8 * 8)
		b.high[i/8] |= uint64(f[2*i+1]) << (i % 8 * 8)
	}
	return b
}

func (b *bins) fingerprint() (f Fingerprint) {
	for i := range fingerprintBins {
		f = append(f, byte(b.low[i/8]>>(i%8*8)), byte(b.high[i/8]>>(i%8*8)))
	}
	return f
}

const eachByte = 0x0101010101010101

// nonzero puts a 1 in each byte that is not 0.
func nonzero(eight uint64) uint64 {
	const low = 0x7f * eachByte
	return (eight&low + low | eight) >> 7 & eachByte
}

func sumBytes(eight uint64) int { return int(eight * eachByte >> 56) }

// marked fills the empty bins, which then do not equal another's empty ones.
func (b *bins) marked() (marked bins, used int) {
	for i, low := range b.low {
		filled := nonzero(low | b.high[i])
		marked.low[i] = low | (filled ^ eachByte)
		used += sumBytes(filled)
	}
	return marked, used
}

// mayEqual counts the bins whose low bytes are equal.
func (b *bins) mayEqual(other *bins) int {
	x, y := &b.low, &other.low
	return fingerprintBins - sumBytes(nonzero(x[0]^y[0])+nonzero(x[1]^y[1])+nonzero(x[2]^y[2])+nonzero(x[3]^y[3])+
		nonzero(x[4]^y[4])+nonzero(x[5]^y[5])+nonzero(x[6]^y[6])+nonzero(x[7]^y[7]))
}

// likeness estimates the Jaccard similarity of two documents' word pairs.
func (b *bins) likeness(other *bins) float64 {
	var used, different uint64
	for i := range b.low {
		used += nonzero(b.low[i] | b.high[i] | other.low[i] | other.high[i])
		different += nonzero((b.low[i] ^ other.low[i]) | (b.high[i] ^ other.high[i]))
	}
	return float64(sumBytes(used)-sumBytes(different)) / float64(max(sumBytes(used), 1))
}
