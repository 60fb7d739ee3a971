package stream

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/citestream/citestream/internal/input"
)

// declarationBytes is how far into a page its charset is looked for. Many pages
// put it past the 1024 bytes of the standard.
const declarationBytes = 16 << 10

var declaration = regexp.MustCompile(`(?i)<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w:.-]+)`)

// toUTF8 decodes a page or feed by the charset that came with it, else by the
// one that it declares. Bytes that are sound UTF-8 are that, whatever is declared.
func (s *settings) toUTF8(data []byte, charset string) ([]byte, error) {
	// ISO-2022-JP and UTF-16 would pass for UTF-8.
	if utf8.Valid(data) && bytes.IndexByte(data, 0x1b) < 0 && bytes.IndexByte(data, 0) < 0 {
		return bytes.TrimPrefix(data, []byte("\ufeff")), nil
	}
	name := encodingName(charset)
	if name == "" {
		if match := declaration.FindSubmatch(data[:min(len(data), declarationBytes)]); match != nil {
			// A declaration that reads as ASCII is not in UTF-16.
			name = strings.NewReplacer("utf-16le", "utf-8", "utf-16be", "utf-8").Replace(encodingName(string(match[1])))
		}
	}
	hasBOM := bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
	switch {
	case hasBOM, name != "" && name != "utf-8":
	case mostlyUTF8(data):
		name = "utf-8"
	case name == "utf-8" && s.encoding == "":
		return nil, notUTF8("the text, against its declaration,")
	default:
		name = cmp.Or(string(s.encoding), "windows-1252") // as browsers do
	}
	return io.ReadAll(input.Encoding(name).Text(bytes.NewReader(data)))
}

func encodingName(label string) string {
	encoding, err := htmlindex.Get(label)
	if err != nil {
		return ""
	}
	name, _ := htmlindex.Name(encoding) // it has one, as it came from there
	return name
}

// mostlyUTF8 tells a stray byte, such as that of a teaser cut inside a
// character, from another encoding.
func mostlyUTF8(data []byte) bool {
	balance := 0
	for i, r := range string(data) {
		if r == utf8.RuneError && !bytes.HasPrefix(data[i:], []byte("\ufffd")) {
			balance--
		} else if r >= utf8.RuneSelf {
			balance++
		}
	}
	return balance >= 0
}

// escapeInvalid percent-encodes a URL's bytes beyond ASCII, unless they are UTF-8.
func escapeInvalid(url []byte) []byte {
	if utf8.Valid(url) {
		return url
	}
	var escaped []byte
	for _, c := range url {
		if c < utf8.RuneSelf {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		}
	}
	return escaped
}
