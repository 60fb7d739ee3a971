package vital

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
)

// storedPrefix starts a stored reading, so that it is used only with the same weights and for the same excerpt.
func storedPrefix(key [sha256.Size]byte) []byte { return append([]byte(ID+":"), key[:8]...) }

// Recall returns the transformer's reading of an excerpt in a form to store, or nil if it has not read the excerpt of late.
func Recall(e Excerpt) []byte {
	key := sha256.Sum256([]byte(e))
	reading, read := recent.Get(key)
	if !read {
		return nil
	}
	stored, _ := binary.Append(storedPrefix(key), binary.LittleEndian, &reading) // a Reading has a fixed size
	return stored
}

// Remember takes back what Recall gave for an excerpt, so that Closely need not read it again. It ignores anything else.
func Remember(e Excerpt, stored []byte) {
	var reading Reading
	key := sha256.Sum256([]byte(e))
	numbers, fits := bytes.CutPrefix(stored, storedPrefix(key))
	if size, err := binary.Decode(numbers, binary.LittleEndian, &reading); fits && err == nil && size == len(numbers) {
		recent.Put(key, reading, 1)
	}
}
