package input

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// The CSV reader is hand-written because encoding/csv holds a row of any length in memory, loses every row after
// an unclosed quote, and refuses a space after a closing quote.

// maxColumns is the number of columns in an Excel sheet.
const maxColumns = 16384

var (
	errMore       = errors.New("the row goes on past the data")
	errStrayQuote = errors.New(`text follows a closing quote; write a quote inside a quoted cell as ""`)
	errOpenQuote  = errors.New("a quote is never closed; close it, or fetch the file again if it is cut short")
	errWide       = errors.New("the row has more cells than the header; put quotes around a cell that holds the separator")
)

// A dialect splits rows as in RFC 4180.
type dialect struct {
	// separator is '\n' in a table of one column.
	separator byte
	width     int
	// literal makes quotes ordinary characters.
	literal bool
}

// split returns the cells of the first row of data and its length, line end
// included. With an error, the length is how far it read.
func (d dialect) split(data []byte, atEOF bool, cells []string) ([]string, int, error) {
	for at, wide := 0, false; ; at++ {
		cell, length, err := d.cell(data[at:], atEOF)
		at += length
		if err != nil {
			return nil, at, err
		}
		cell = bytes.TrimSpace(cell)
		if len(cells) < d.width {
			cells = append(cells, string(cell))
		} else if len(cell) > 0 {
			wide = true
			if bytes.IndexByte(cell, '\n') >= 0 {
				return nil, at, errWide
			}
		}
		if at < len(data) && data[at] != '\n' {
			continue
		}
		if at == len(data) && !atEOF {
			return nil, at, errMore
		}
		at = min(at+1, len(data))
		if wide {
			return nil, at, errWide
		}
		return cells, at, nil
	}
}

// cell returns the first cell of data, and its length up to the separator.
func (d dialect) cell(data []byte, atEOF bool) (cell []byte, length int, err error) {
	start := skipSpaces(data, 0)
	if d.literal || start == len(data) || data[start] != '"' {
		for length < len(data) && !d.endsCell(data[length]) {
			length++
		}
		return data[:length], length, nil
	}
	for at := start + 1; ; at++ {
		quote := bytes.IndexByte(data[at:], '"')
		switch {
		case quote < 0 && atEOF:
			return nil, len(data), errOpenQuote
		case quote < 0:
			return nil, len(data), errMore
		}
		at += quote + 1
		if at < len(data) && data[at] == '"' {
			continue
		}
		length = skipSpaces(data, at)
		if length < len(data) && !d.endsCell(data[length]) {
			return nil, length, errStrayQuote
		}
		return bytes.ReplaceAll(data[start+1:at-1], []byte(`""`), []byte(`"`)), length, nil
	}
}

func (d dialect) endsCell(c byte) bool { return c == d.separator || c == '\n' }

func skipSpaces(data []byte, at int) int {
	for at < len(data) && data[at] == ' ' {
		at++
	}
	return at
}

// lineLength is the length of the first line of data with its end.
func lineLength(data []byte) int {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return end + 1
	}
	return len(data)
}

// A window buffers the part of a text that has been read but not yet parsed.
type window struct {
	reader io.Reader
	data   []byte
	line   int   // of the start of data
	err    error // what ended the reader
}

// grow reads until the window holds size bytes or the text ends.
func (w *window) grow(size int) {
	w.data = slices.Grow(w.data, max(size-len(w.data), 0))
	for len(w.data) < size && w.err == nil {
		var n int
		n, w.err = w.reader.Read(w.data[len(w.data):size])
		w.data = w.data[:len(w.data)+n]
	}
}

func (w *window) advance(length int) {
	w.line += bytes.Count(w.data[:length], []byte("\n"))
	w.data = w.data[length:]
}

// skipRow passes over a row that is too long to keep.
func (w *window) skipRow(separator byte) {
	quoted, mayOpen := false, true
	for len(w.data) > 0 {
		for i, c := range w.data {
			switch {
			case c == '"' && (quoted || mayOpen):
				quoted, mayOpen = !quoted, true
			case c == '\n' && !quoted:
				w.advance(i + 1)
				return
			case c != ' ':
				mayOpen = c == separator
			}
		}
		w.advance(len(w.data))
		w.grow(bufferSize)
	}
}
