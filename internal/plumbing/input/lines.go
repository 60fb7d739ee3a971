package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// Lines reads the lines of a text in bounded memory. Unlike bufio.Scanner it
// can go on after a line that is too long.
type Lines struct {
	reader *bufio.Reader
	limit  int
	number int
	long   []byte
}

// TooLongError reports a line past the limit. The next line can still be read.
type TooLongError struct{ Limit int }

func (e *TooLongError) Error() string {
	return fmt.Sprintf("the line is longer than the limit of %d bytes", e.Limit)
}

// NewLines reads lines of up to limit bytes from r.
func NewLines(r io.Reader, limit int) *Lines {
	return &Lines{reader: bufio.NewReaderSize(r, bufferSize), limit: limit}
}

// Number is the number, from 1, of the line that Next last returned.
func (l *Lines) Number() int { return l.number }

// Next returns the next line that is not blank, without the white space around
// it and valid until the next call. At the end it returns io.EOF.
func (l *Lines) Next() ([]byte, error) {
	for {
		line, err := l.read()
		if err != nil {
			return nil, err
		}
		line = bytes.TrimSpace(line)
		if len(line) > 0 {
			return line, nil
		}
	}
}

func (l *Lines) read() ([]byte, error) {
	l.number++
	line, err := l.reader.ReadSlice('\n')
	size := len(line)
	if errors.Is(err, bufio.ErrBufferFull) {
		l.long = append(l.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = l.reader.ReadSlice('\n')
			size += len(line)
			if size <= l.limit {
				l.long = append(l.long, line...)
			}
		}
		line = l.long
	}
	switch {
	case err != nil && (size == 0 || !errors.Is(err, io.EOF)):
		return nil, err
	case size > l.limit:
		return nil, &TooLongError{l.limit}
	}
	return line, nil
}
