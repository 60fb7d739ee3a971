//go:build !amd64 || purego

package crc64

func updateBlocks(sum uint64, data []byte) (uint64, []byte) { return sum, data }
