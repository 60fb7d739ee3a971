// Package spill holds any number of values in bounded memory, by writing those past a budget to
// temporary files. A Sorter returns them sorted, and a Queue in the order in which they came.
package spill

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
)

const (
	writeBufferBytes = 256 << 10
	readBufferBytes  = 64 << 10
)

// tempFile is a temporary file of encoded values, which is created by the first write.
type tempFile struct {
	file *os.File
	size int64
}

// section is the part of a tempFile that one call of write filled.
type section struct {
	file          *os.File
	start, length int64
}

// write appends values to a temporary file.
func write[T any](f *tempFile, values iter.Seq2[*T, error]) (section, error) {
	start := f.size
	err := f.create()
	if err == nil {
		err = encode(f.file, values)
	}
	if err == nil {
		f.size, err = f.file.Seek(0, io.SeekCurrent)
	}
	if err != nil {
		return section{}, fmt.Errorf("cannot keep records on disk (TMPDIR names the folder): %w", err)
	}
	return section{f.file, start, f.size - start}, nil
}

func (f *tempFile) create() error {
	if f.file != nil {
		return nil
	}
	file, err := os.CreateTemp("", "citestream-spill-")
	if err != nil {
		return err
	}
	// Unlink the file while it is open, so that even a killed process leaves nothing behind.
	// Where the system refuses that, remove deletes it later.
	os.Remove(file.Name())
	f.file = file
	return nil
}

func isPacker[T any]() bool {
	_, is := any((*T)(nil)).(Packer)
	return is
}

func encode[T any](w io.Writer, values iter.Seq2[*T, error]) error {
	buffered := bufio.NewWriterSize(w, writeBufferBytes)
	var encoder interface{ Encode(any) error } = &packetWriter{out: buffered}
	if !isPacker[T]() {
		encoder = gob.NewEncoder(buffered)
	}
	for value, err := range values {
		if err != nil {
			return err
		}
		if err := encoder.Encode(value); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// read returns a function that gives a section's next value, and nil at its end.
func read[T any](s section) func() (*T, error) {
	buffered := bufio.NewReaderSize(io.NewSectionReader(s.file, s.start, s.length), readBufferBytes)
	var decoder interface{ Decode(any) error } = &packetReader{in: buffered}
	if !isPacker[T]() {
		decoder = gob.NewDecoder(buffered)
	}
	return func() (*T, error) {
		value := new(T)
		err := decoder.Decode(value)
		if errors.Is(err, io.EOF) {
			return nil, nil
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read back a temporary file: %w", err)
		}
		return value, nil
	}
}

// remove deletes the file, if there is one. A later write creates another.
func (f *tempFile) remove() {
	if f.file != nil {
		f.file.Close()
		os.Remove(f.file.Name())
	}
	*f = tempFile{}
}
