package xz

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"hash/crc32"

	"github.com/citestream/citestream/internal/plumbing/crc64"
)

// These are the kinds of check that may follow a block.
const (
	checkNone   = 0
	checkCRC32  = 1
	checkCRC64  = 4
	checkSHA256 = 10

	largestCheck = sha256.Size
)

// check sums up a block's output.
type check struct {
	kind byte
	crc  uint64
	sha  hash.Hash
}

func newCheck(kind byte) check {
	if kind == checkSHA256 {
		return check{kind: kind, sha: sha256.New()}
	}
	return check{kind: kind}
}

func (c *check) add(data []byte) {
	switch c.kind {
	case checkCRC32:
		c.crc = uint64(crc32.Update(uint32(c.crc), crc32.IEEETable, data))
	case checkCRC64:
		c.crc = crc64.Update(c.crc, data)
	case checkSHA256:
		c.sha.Write(data)
	}
}

// sum returns the bytes that the file must have.
func (c *check) sum() []byte {
	switch c.kind {
	case checkCRC32:
		return binary.LittleEndian.AppendUint32(nil, uint32(c.crc))
	case checkCRC64:
		return binary.LittleEndian.AppendUint64(nil, c.crc)
	case checkSHA256:
		return c.sha.Sum(nil)
	}
	return nil
}
