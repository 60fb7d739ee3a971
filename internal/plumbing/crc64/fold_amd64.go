//go:build !purego

package crc64

import (
	"encoding/binary"
	"hash/crc64"

	"golang.org/x/sys/cpu"
)

const blockBytes = 16

// multipliers move the two halves of a block 128 bits on. A product of reflected polynomials has one factor x too many,
// so each exponent is one less.
var multipliers = [2]uint64{powerOfX(128 + 64 - 1), powerOfX(128 - 1)}

// powerOfX returns xⁿ modulo the checksum's polynomial, with its bits reflected.
func powerOfX(n int) uint64 {
	power := uint64(1) << 63
	for range n {
		power = power>>1 ^ power&1*crc64.ECMA
	}
	return power
}

// fold reduces the data, a positive number of whole blocks, to one block that leaves the same remainder. The
// register is added to the data's first bytes.
//
//go:noescape
func fold(register uint64, data []byte, multipliers *[2]uint64) (low, high uint64)

// updateBlocks takes as much of the data as it can, and returns the rest.
func updateBlocks(sum uint64, data []byte) (uint64, []byte) {
	whole := len(data) - len(data)%blockBytes
	if !cpu.X86.HasPCLMULQDQ || whole <= blockBytes {
		return sum, data
	}
	low, high := fold(^sum, data[:whole], &multipliers)
	var block [blockBytes]byte
	binary.LittleEndian.PutUint64(block[:], low)
	binary.LittleEndian.PutUint64(block[8:], high)
	return crc64.Update(^uint64(0), table, block[:]), data[whole:]
}
