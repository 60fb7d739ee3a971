// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
)

const bufferBytes = 64 << 10

// File is an output file that takes its name on Commit. A name that ends in
// .gz is compressed. "-" is standard output; it, a pipe and a device cannot be
// replaced and are written directly.
type File struct {
	*bufio.Writer
	file *os.File
	zip  *gzip.Writer
	path string // empty when file is the destination itself
}

// Create starts a file, and its folder if need be. Defer Discard.
func Create(path string) (*File, error) {
	f := &File{}
	if err := f.open(path); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	var w io.Writer = f.file
	if strings.HasSuffix(path, ".gz") {
		f.zip = gzip.NewWriter(w)
		w = f.zip
	}
	f.Writer = bufio.NewWriterSize(w, bufferBytes)
	return f, nil
}

func (f *File) open(path string) (err error) {
	// Check these names first: when the shell redirects output, they lead to a regular file, which must not be replaced.
	switch path {
	case "-", "/dev/stdout":
		f.file = os.Stdout
		return nil
	case "/dev/stderr":
		f.file = os.Stderr
		return nil
	}
	if path == "" || os.IsPathSeparator(path[len(path)-1]) {
		return errors.New("give the name of a file, not of a folder")
	}
	if ext := filepath.Ext(path); ext == ".xz" || ext == ".zst" || ext == ".bz2" || ext == ".zip" {
		return fmt.Errorf("%s is not written: end the name in .gz to compress it", ext)
	}
	old, statErr := os.Stat(path)
	if statErr == nil && !old.Mode().IsRegular() {
		f.file, err = os.OpenFile(path, os.O_WRONLY, 0)
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	f.path = path
	f.file, err = os.OpenFile(filepath.Join(dir, ".partial-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil && statErr == nil {
		_ = f.file.Chmod(old.Mode().Perm()) // a private file stays private, where the file system has modes
	}
	return err
}

// Direct reports whether what is written goes straight to its reader, as with a pipe, and does not wait for Commit.
func (f *File) Direct() bool { return f.path == "" }

// Deliver passes on all that has been written so far, in a form that the reader of a Direct file can decode.
func (f *File) Deliver() error {
	if err := f.Flush(); err != nil || f.zip == nil {
		return err
	}
	return f.zip.Flush()
}

// Commit completes the file and gives it its name.
func (f *File) Commit() error {
	err := f.Flush()
	if f.zip != nil {
		err = errors.Join(err, f.zip.Close())
	}
	if f.path == "" {
		return err
	}
	err = errors.Join(err, f.file.Sync(), f.file.Close())
	if err == nil {
		err = os.Rename(f.file.Name(), f.path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", f.path, err)
	}
	return nil
}

// Reopen opens what has been written so far, for reading. The file must not be compressed.
func (f *File) Reopen() (*os.File, error) {
	if err := f.Flush(); err != nil {
		return nil, err
	}
	return os.Open(f.file.Name())
}

// Discard removes what was written, unless it was committed.
func (f *File) Discard() {
	if f.file != os.Stdout && f.file != os.Stderr {
		f.file.Close()
	}
	if f.path != "" {
		os.Remove(f.file.Name())
	}
}

// Write makes a file from what fill writes.
func Write(path string, fill func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := fill(f); err != nil {
		return err
	}
	return f.Commit()
}
