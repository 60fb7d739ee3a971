package input

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// Rows are split here, not by encoding/csv, which keeps a row of any length in
// memory, loses every row after an unclosed quote, and refuses both a space
// after a closing quote and the lone CR of Excel for Mac.

// maxColumns is as many as a spreadsheet has.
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
		if at += length; err != nil {
			return nil, at, err
		}
		if cell = bytes.TrimSpace(cell); len(cells) < d.width {
			cells = append(cells, string(cell))
		} else if len(cell) > 0 {
			if wide = true; bytes.ContainsAny(cell, "\r\n") {
				return nil, at, errWide
			}
		}
		if at < len(data) && !isLineEnd(data[at]) {
			continue
		}
		if at += lineEndLength(data[at:]); at == len(data) && !atEOF && (at == 0 || data[at-1] != '\n') {
			return nil, at, errMore
		}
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
		if at += quote + 1; at < len(data) && data[at] == '"' {
			continue
		}
		if length = skipSpaces(data, at); length < len(data) && !d.endsCell(data[length]) {
			return nil, length, errStrayQuote
		}
		return unquote(data[start+1 : at-1]), length, nil
	}
}

func (d dialect) endsCell(c byte) bool { return c == d.separator || isLineEnd(c) }

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func unquote(cell []byte) []byte {
	for _, pair := range [...][2]string{{`""`, `"`}, {"\r\n", "\n"}, {"\r", "\n"}} {
		if old := []byte(pair[0]); bytes.Contains(cell, old) {
			cell = bytes.ReplaceAll(cell, old, []byte(pair[1]))
		}
	}
	return cell
}

func skipSpaces(data []byte, at int) int {
	for at < len(data) && data[at] == ' ' {
		at++
	}
	return at
}

func lineEndLength(data []byte) int {
	if bytes.HasPrefix(data, []byte("\r\n")) {
		return 2
	}
	return min(len(data), 1)
}

// lineLength is the length of the first line of data with its end.
func lineLength(data []byte) int {
	end := bytes.IndexAny(data, "\r\n")
	if end < 0 {
		return len(data)
	}
	return end + lineEndLength(data[end:])
}

func countLines(data []byte) int {
	return bytes.Count(data, []byte("\n")) + bytes.Count(data, []byte("\r")) - bytes.Count(data, []byte("\r\n"))
}

// A window is the unread part of a text that is in memory.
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
	w.line += countLines(w.data[:length])
	w.data = w.data[length:]
}

// skipRow passes over a row that is too long to keep.
func (w *window) skipRow(separator byte) {
	quoted, mayOpen := false, true
	for len(w.data) > 0 {
		// The last byte waits for the next one, which may complete a CRLF.
		end := len(w.data)
		if w.err == nil && w.data[end-1] == '\r' {
			end--
		}
		for i, c := range w.data[:end] {
			switch {
			case c == '"' && (quoted || mayOpen):
				quoted, mayOpen = !quoted, true
			case isLineEnd(c) && !quoted:
				w.advance(i + lineEndLength(w.data[i:]))
				return
			case c != ' ':
				mayOpen = c == separator
			}
		}
		w.advance(end)
		w.grow(bufferSize)
	}
}
