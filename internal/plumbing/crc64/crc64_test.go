package crc64

import (
	"hash/crc64"
	"math/rand/v2"
	"testing"
)

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for length := range 300 {
		data, sum := make([]byte, length), random.Uint64()
		_, _ = random.Read(data)
		if got, want := Update(sum, data), crc64.Update(sum, table, data); got != want {
			t.Fatalf("%d bytes: %x, want %x", length, got, want)
		}
	}
}
