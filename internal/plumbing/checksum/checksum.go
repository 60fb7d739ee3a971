// Package checksum lets a stored JSON object show that it has not been changed.
//
// The object gets a last member, "crc32", with the checksum of the text before it. White
// space between the tokens does not count, so indenting and line ends may change.
package checksum

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
)

const member = `,"crc32":"`

func ending(start []byte) string { return fmt.Sprintf(`%s%08x"}`, member, crc32.ChecksumIEEE(start)) }

// Marshal returns the JSON of a struct that has at least one member, with its checksum.
func Marshal(value any) ([]byte, error) {
	object, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	start := bytes.TrimSuffix(object, []byte("}"))
	return append(start, ending(start)...), nil
}

// Valid reports whether object is JSON that matches its checksum. One without a
// checksum is valid unless that is required.
func Valid(object []byte, required bool) bool {
	var compact bytes.Buffer
	if json.Compact(&compact, object) != nil {
		return false
	}
	text := compact.Bytes()
	end := bytes.LastIndex(text, []byte(member))
	if end < 0 {
		return !required
	}
	return string(text[end:]) == ending(text[:end])
}
