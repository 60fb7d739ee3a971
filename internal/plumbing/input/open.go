// Package input opens the files that users give: it finds them, decompresses
// them and reads their text.
package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/citestream/citestream/internal/plumbing/xz"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

const bufferSize = 256 << 10

// Files replaces each folder by the files below it, in name order, without
// hidden ones. A path that does not exist is an error.
func Files(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if path == Stdin {
			files = append(files, path)
			continue
		}
		var err error
		files, err = appendFiles(files, path, nil)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// appendFiles appends the files at or below path. It follows symbolic links, except those that lead back to a folder in above.
func appendFiles(files []string, path string, above []fs.FileInfo) ([]string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, pathError(path, err)
	case !info.IsDir():
		return append(files, path), nil
	case slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }):
		return files, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		switch name := filepath.Join(path, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.Type().IsRegular():
			files = append(files, name)
		default:
			files, err = appendFiles(files, name, append(above, info))
			if err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// Name is how messages refer to path.
func Name(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

// OpenRaw opens a file, or standard input, as it is.
func OpenRaw(path string) (io.ReadCloser, error) {
	if path == Stdin {
		return io.NopCloser(os.Stdin), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, pathError(path, err)
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		file.Close()
		return nil, fmt.Errorf("%s is a folder: name a file in it", path)
	}
	return file, nil
}

// Open opens a file, or standard input, and decompresses it.
func Open(path string) (io.ReadCloser, error) {
	file, err := OpenRaw(path)
	if err != nil {
		return nil, err
	}
	content, err := DecompressLimited(file, nil)
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", Name(path), err)
	}
	return readCloser{content, func() error { return errors.Join(content.Close(), file.Close()) }}, nil
}

// Decompress undoes gzip, xz, zstd or bzip2, recognised by the first bytes, and
// passes anything else through. Closing the result leaves r open.
func Decompress(r io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReaderSize(r, bufferSize)
	const magicBytes = 6
	// A bzip2 header is followed by the magic number of a block, or by that of the end of the stream.
	const bzip2Block, bzip2End = 0x31, 0x17
	magic, _ := buffered.Peek(magicBytes) // a read error comes back on the next read
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		return gzip.NewReader(buffered)
	case bytes.HasPrefix(magic, []byte(xz.Magic)):
		return io.NopCloser(xz.NewReader(buffered)), nil
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		content, err := zstd.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		return content.IOReadCloser(), nil
	case len(magic) == magicBytes && bytes.HasPrefix(magic, []byte("BZh")) && (magic[4] == bzip2Block || magic[4] == bzip2End):
		return io.NopCloser(bzip2.NewReader(buffered)), nil
	}
	return io.NopCloser(buffered), nil
}

type readCloser struct {
	io.Reader
	close func() error
}

func (r readCloser) Close() error { return r.close() }

func pathError(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w; check the path", path, fs.ErrNotExist)
	}
	return err
}
