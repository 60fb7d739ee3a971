package stream

import (
	"bufio"
	"errors"
	"io"

	"github.com/citestream/citestream/internal/plumbing/input"
)

func (s *fileReader) splitJSONLines(text *bufio.Reader) {
	lines := input.NewLines(text, MaxDocumentBytes+len("\n"))
	var tooLong *input.TooLongError
	for {
		switch line, err := lines.Next(); {
		case err == nil:
			s.addJSON(lines.Number(), line)
		case errors.As(err, &tooLong):
			s.reject(lines.Number(), errTooLarge)
		case errors.Is(err, io.EOF):
			return
		default:
			s.reject(lines.Number(), err)
			return
		}
	}
}

// splitJSON cuts out the elements of arrays, and objects that follow each other. It only counts brackets, and leaves
// the other checks to the decoder. A JSON parser would stop at a bad element and hold a huge one in memory; here either
// costs only that element.
func (s *fileReader) splitJSON(text *bufio.Reader) {
	values := valueScanner{text: text, line: 1}
	inArray := false
	for {
		c, err := text.ReadByte()
		if errors.Is(err, io.EOF) && !inArray {
			return
		}
		switch {
		case err != nil:
			s.reject(values.line, unexpected(err))
			return
		case c == '\n':
			values.line++
		case c == ' ' || c == '\t' || c == ',':
		case c == '[' && !inArray, c == ']' && inArray:
			inArray = !inArray
		default:
			line := values.line
			if err := values.scan(c); err != nil {
				s.reject(line, unexpected(err))
				return
			}
			if len(values.value) > MaxDocumentBytes {
				s.reject(line, errTooLarge)
			} else {
				s.addJSON(line, values.value)
			}
		}
	}
}

type valueScanner struct {
	text  *bufio.Reader
	line  int
	value []byte // stops growing one byte past the limit
}

// scan reads the rest of the value that starts with c.
func (v *valueScanner) scan(c byte) (err error) {
	v.value = v.value[:0]
	depth, quoted, escaped := 0, false, false
	for ; err == nil; c, err = v.text.ReadByte() {
		if len(v.value) > 0 && depth <= 0 && !quoted && (c == ',' || c == ']' || c == '\n' || c == '{') {
			return v.text.UnreadByte()
		}
		if len(v.value) <= MaxDocumentBytes {
			v.value = append(v.value, c)
		}
		switch {
		case c == '\n':
			// A JSON string cannot hold a raw line end, so a missing quote affects only its own line.
			v.line, quoted, escaped = v.line+1, false, false
		case escaped:
			escaped = false
		case c == '"':
			quoted = !quoted
		case quoted:
			escaped = c == '\\'
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
			if depth <= 0 {
				return nil
			}
		}
	}
	return err
}
