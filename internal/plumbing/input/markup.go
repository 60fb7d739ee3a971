package input

import (
	"bytes"
	"regexp"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// declarationBytes is how far into a page its encoding is looked for. Many pages put it past the 1024 bytes of the standard.
const declarationBytes = 16 << 10

// declaration does not capture UTF-16, because a file whose declaration is readable as ASCII cannot be in that encoding.
var declaration = regexp.MustCompile(`(?i)<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?(?:utf-16|([\w:.-]+))`)

// EncodingNamed returns the encoding of a label such as "latin1" under its usual name, or "" if the label is not known.
func EncodingNamed(label string) Encoding {
	_, name := charset.Lookup(label)
	return Encoding(name)
}

// Declared returns the encoding that HTML or XML declares, or "".
func Declared(markup []byte) Encoding {
	if match := declaration.FindSubmatch(markup[:min(len(markup), declarationBytes)]); match != nil {
		return EncodingNamed(string(match[1]))
	}
	return ""
}

// IsUTF8 reports whether data needs no decoding. ISO-2022-JP and UTF-16 do, though their bytes are valid UTF-8.
func IsUTF8(data []byte) bool {
	return utf8.Valid(data) && bytes.IndexByte(data, 0x1b) < 0 && bytes.IndexByte(data, 0) < 0
}

// Decode converts HTML or XML to UTF-8, as a browser does. A byte that the encoding does not have becomes U+FFFD.
func (e Encoding) Decode(markup []byte) (text []byte, err error) {
	if text = markup; !IsUTF8(markup) {
		encoding, _, _ := charset.DetermineEncoding(markup, "text/html; charset="+string(e))
		text, err = encoding.NewDecoder().Bytes(markup)
	}
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}
