package input

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text drops a byte order mark, converts the UTF-16 that one announces, and
// ends every line with LF. Other bytes pass unchanged, so callers check that
// their text is UTF-8.
func Text(r io.Reader) io.Reader {
	return Newlines(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
}

// Newlines turns CRLF, and the lone CR of Excel for Mac, into LF. It is all that
// Text does to a text without a byte order mark, and copies nothing else.
func Newlines(r io.Reader) io.Reader { return &newlines{text: r} }

type newlines struct {
	text    io.Reader
	afterCR bool
}

func (l *newlines) Read(buffer []byte) (n int, err error) {
	read, err := l.text.Read(buffer)
	for rest := buffer[:read]; len(rest) > 0; {
		if l.afterCR && rest[0] == '\n' {
			rest = rest[1:]
		}
		var line []byte
		line, rest, l.afterCR = bytes.Cut(rest, []byte("\r"))
		n += copy(buffer[n:], line)
		if l.afterCR {
			buffer[n] = '\n'
			n++
		}
	}
	return n, err
}
