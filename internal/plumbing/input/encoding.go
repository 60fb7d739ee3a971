package input

import (
	"fmt"
	"io"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is the name of a character encoding, as browsers know it, and can be
// a flag. The zero value is UTF-8 that the reader checks; "utf-8" by name
// replaces the bytes that are not.
type Encoding string

// Validate reports a name that is not known.
func (e Encoding) Validate() error {
	if _, err := htmlindex.Get(string(e)); err != nil && e != "" {
		return fmt.Errorf("%q is not a known encoding: use a name such as windows-1252, iso-8859-2, shift_jis or utf-16le", string(e))
	}
	return nil
}

// Text converts r to UTF-8 with LF line ends. A byte order mark overrides the encoding.
func (e Encoding) Text(r io.Reader) io.Reader {
	named, err := htmlindex.Get(string(e))
	if err != nil {
		return Text(r)
	}
	return Newlines(transform.NewReader(r, unicode.BOMOverride(named.NewDecoder())))
}
