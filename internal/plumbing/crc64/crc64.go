// Package crc64 computes the ECMA checksum of hash/crc64, several times as fast where the processor has carry-less
// multiplication.
package crc64

import "hash/crc64"

var table = crc64.MakeTable(crc64.ECMA)

// Update returns the checksum of the bytes whose checksum is sum, followed by data.
func Update(sum uint64, data []byte) uint64 {
	sum, data = updateBlocks(sum, data)
	return crc64.Update(sum, table, data)
}
