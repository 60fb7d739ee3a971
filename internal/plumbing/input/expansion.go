package input

import (
	"errors"
	"io"
	"sync/atomic"
)

// ErrExpansion reports a likely decompression bomb: a small file that expands to a huge amount of unusable data.
var ErrExpansion = errors.New("the file expands to hundreds of times its size, and little of that is usable; " +
	"if it really is sound, decompress it first")

const (
	// freeExpansion is the decompressed size that any file may reach. It holds several records of the largest size.
	freeExpansion = 64 << 20
	// maxExpansion limits the compression ratio when the caller does not count usable bytes.
	// Text has a ratio of about 5, and gzip can reach 1,030.
	maxExpansion = 500
	// maxUnusedExpansion limits the ratio of unusable bytes to compressed bytes when the caller does count.
	maxUnusedExpansion = 100
)

// expansionLimit fails once a file has expanded too far.
type expansionLimit struct {
	io.ReadCloser
	compressed *countingReader
	expanded   int64
	used       *atomic.Int64
}

// DecompressLimited is like Decompress, but reading fails with ErrExpansion once the data has expanded too far.
// If used is not nil, the caller counts in it the decompressed bytes that proved usable. Those are exempt from the limit.
func DecompressLimited(r io.Reader, used *atomic.Int64) (io.ReadCloser, error) {
	compressed := &countingReader{Reader: r}
	content, err := Decompress(compressed)
	if err != nil {
		return nil, err
	}
	return &expansionLimit{ReadCloser: content, compressed: compressed, used: used}, nil
}

func (l *expansionLimit) Read(buffer []byte) (int, error) {
	unused, limit := l.expanded, int64(maxExpansion)
	if l.used != nil {
		unused, limit = l.expanded-l.used.Load(), maxUnusedExpansion
	}
	// Decompress reads up to one buffer ahead, which is not counted. An uncompressed file never
	// yields more bytes than were read from it, so it cannot fail here.
	read := l.compressed.count.Load()
	if l.expanded > read && unused > max(freeExpansion, limit*(read-bufferSize)) {
		return 0, ErrExpansion
	}
	n, err := l.ReadCloser.Read(buffer)
	l.expanded += int64(n)
	return n, err
}

// countingReader counts the bytes read. The count is atomic because a decompressor may read on its own goroutine.
type countingReader struct {
	io.Reader
	count atomic.Int64
}

func (c *countingReader) Read(buffer []byte) (int, error) {
	n, err := c.Reader.Read(buffer)
	c.count.Add(int64(n))
	return n, err
}
