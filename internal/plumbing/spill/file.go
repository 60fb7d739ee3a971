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

	"github.com/klauspost/compress/s2"
)

// Records are compressed in blocks, which halves the files and costs no more time than it saves in writing them.
const (
	blockBytes      = 64 << 10
	readBufferBytes = 4 << 10
)

// tempFile is a temporary file of encoded values, which is created by the first write.
type tempFile struct {
	file *os.File
	size int64
}

// section is the part of a tempFile that one sectionWriter filled.
type section struct {
	file          *os.File
	start, length int64
}

// sectionWriter appends a section of values to a temporary file.
type sectionWriter[T any] struct {
	file     *tempFile
	start    int64
	buffered *s2.Writer
	encoder  interface{ Encode(any) error }
	last     *T // the value that was written last
}

func newSectionWriter[T any](f *tempFile) (*sectionWriter[T], error) {
	if err := f.create(); err != nil {
		return nil, cannotKeep(err)
	}
	w := &sectionWriter[T]{file: f, start: f.size, buffered: s2.NewWriter(f.file, s2.WriterConcurrency(1), s2.WriterBlockSize(blockBytes))}
	w.encoder = &packetWriter{out: w.buffered}
	if !isPacker[T]() {
		w.encoder = gob.NewEncoder(w.buffered)
	}
	return w, nil
}

func (w *sectionWriter[T]) add(value *T) error {
	w.last = value
	return cannotKeep(w.encoder.Encode(value))
}

// flush returns the section as it is so far. More values may be added afterwards.
func (w *sectionWriter[T]) flush() (_ section, err error) {
	if err = w.buffered.Flush(); err == nil {
		w.file.size, err = w.file.file.Seek(0, io.SeekCurrent)
	}
	return section{w.file.file, w.start, w.file.size - w.start}, cannotKeep(err)
}

// addAll adds values, and flushes.
func (w *sectionWriter[T]) addAll(values iter.Seq2[*T, error]) (section, error) {
	for value, err := range values {
		if err == nil {
			err = w.add(value)
		}
		if err != nil {
			return section{}, err
		}
	}
	return w.flush()
}

func cannotKeep(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep records on disk (TMPDIR names the folder): %w", err)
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

// read returns a function that gives a section's next value, and nil at its end.
func read[T any](s section) func() (*T, error) {
	buffered := bufio.NewReaderSize(s2.NewReader(io.NewSectionReader(s.file, s.start, s.length), s2.ReaderMaxBlockSize(blockBytes)), readBufferBytes)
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
