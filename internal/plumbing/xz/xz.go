// Package xz decompresses xz files.
//
// Decompression is most of the work on the TREC corpus, and the libraries in pure Go have half the speed of liblzma. This
// decoder handles what xz writes by default, and leaves the filters for programs and sound to such a library.
//
// A file is streams, with zeros between them. A stream is a header, blocks, an index of the blocks' sizes, and a footer.
// A block is a header, chunks of LZMA2, and a check of its output.
package xz

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	library "github.com/mikelolasagasti/xz"

	"github.com/citestream/citestream/internal/plumbing/crc64"
)

// Magic is how an xz file starts.
const Magic = "\xfd7zXZ\x00"

const (
	footerMagic       = "YZ"
	streamHeaderBytes = 12
	alignment         = 4
	filterLZMA2       = 0x21
	// These are the flags of a block's header.
	moreFilters, hasPackedSize, hasSize = 0x03, 0x40, 0x80
	// maxDictionary is four times what xz -9 uses.
	maxDictionary = 256 << 20
)

var (
	errDamaged     = errors.New("xz: the data is damaged")
	errUnsupported = errors.New("xz: the file uses options that are not supported; decompress it first")
	errDictionary  = errors.New("xz: the dictionary is larger than the limit of 256 MiB; decompress the file first")
)

// decoders are reused, so that each of a corpus's many small files does not allocate a window of 10 MiB.
var decoders = sync.Pool{New: func() any { return new(lzma2) }}

type reader struct {
	in      source
	decoder *lzma2
	// step reads the next part of the file, and sets the step after it.
	step func()
	// output is what has been decoded and not yet read.
	output []byte
	// rest, once it is set, decodes the remaining input.
	rest io.Reader

	checkKind byte
	blocks    blockList
	block     block
}

// block is what is known of the block that is being read. The declared sizes are -1 where its header has none.
type block struct {
	headerBytes, size            int64
	declaredPacked, declaredSize int64
	check                        check
}

// blockList sums up the sizes of a stream's blocks in constant memory, for comparison with the index.
type blockList struct {
	count int64
	sum   uint64
}

func (l *blockList) add(packedSize, size int64) {
	l.count++
	l.sum = crc64.Update(l.sum, binary.AppendVarint(binary.AppendVarint(nil, packedSize), size))
}

// NewReader returns the content of an xz file. If the file is cut short, reading yields as much as can be decoded, and
// then io.ErrUnexpectedEOF.
func NewReader(file *bufio.Reader) io.Reader {
	r := &reader{in: source{reader: file}, decoder: decoders.Get().(*lzma2)}
	r.step = r.streamHeader
	return r
}

func (r *reader) Read(buffer []byte) (int, error) {
	for len(r.output) == 0 && r.in.err == nil && r.rest == nil {
		r.step()
	}
	if len(r.output) > 0 {
		n := copy(buffer, r.output)
		r.output = r.output[n:]
		return n, nil
	}
	if r.decoder != nil {
		decoders.Put(r.decoder)
		r.decoder = nil
	}
	if r.rest == nil {
		return 0, r.in.err
	}
	n, err := r.rest.Read(buffer)
	if errors.Is(err, library.ErrBuf) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (r *reader) streamHeader() {
	in := &r.in
	// The flags of the first block are its second byte. An error here comes back on the next read.
	if head, err := in.reader.Peek(streamHeaderBytes + 2); err == nil && head[streamHeaderBytes] != 0 && head[len(head)-1]&moreFilters != 0 {
		decoder, _ := library.NewReader(nil, maxDictionary) // without input it cannot fail
		_ = decoder.Reset(in.reader)                        // Read repeats the error
		r.rest = decoder
		return
	}
	in.require(string(in.take(len(Magic))) == Magic)
	in.startPart()
	flags := [2]byte(in.take(2))
	in.checkPart()
	if flags[0] != 0 || !slices.Contains([]byte{checkNone, checkCRC32, checkCRC64, checkSHA256}, flags[1]) {
		in.fail(errUnsupported)
	}
	r.checkKind, r.blocks, r.step = flags[1], blockList{}, r.blockHeader
}

func (r *reader) blockHeader() {
	in := &r.in
	in.startPart()
	length := alignment * int64(in.take(1)[0])
	if length == 0 {
		r.step = r.index
		return
	}
	r.block = block{headerBytes: length + crc32.Size, declaredPacked: -1, declaredSize: -1, check: newCheck(r.checkKind)}
	flags := in.take(1)[0]
	if flags&hasPackedSize != 0 {
		r.block.declaredPacked = in.number()
	}
	if flags&hasSize != 0 {
		r.block.declaredSize = in.number()
	}
	filter := [3]byte(in.take(3)) // its id, the length of its settings, and the dictionary's size
	if flags&^(hasPackedSize|hasSize) != 0 || filter[0] != filterLZMA2 || filter[1] != 1 {
		in.fail(errUnsupported)
	}
	in.skipPadding(length)
	in.require(in.partLength() == length)
	in.checkPart()
	const mostCode, leastShift = 40, 11
	dictionary := int64(2|filter[2]&1) << (min(filter[2], mostCode)/2 + leastShift)
	if dictionary > maxDictionary {
		in.fail(errDictionary)
	}
	if in.err == nil {
		r.decoder.reset(int(dictionary))
		in.startPart()
		r.step = r.chunk
	}
}

func (r *reader) chunk() {
	var err error
	r.output, err = r.decoder.next(&r.in)
	r.block.size += int64(len(r.output))
	r.block.check.add(r.output)
	if errors.Is(err, io.EOF) {
		r.step = r.blockEnd
	} else {
		r.in.fail(err)
	}
}

func (r *reader) blockEnd() {
	in, b := &r.in, &r.block
	packedSize, sum := in.partLength(), b.check.sum()
	in.require((b.declaredPacked < 0 || b.declaredPacked == packedSize) && (b.declaredSize < 0 || b.declaredSize == b.size))
	in.skipPadding(0)
	in.require(bytes.Equal(in.take(len(sum)), sum))
	r.blocks.add(b.headerBytes+packedSize+int64(len(sum)), b.size)
	r.step = r.blockHeader
}

// index reads the index, after its first byte, and the stream's footer.
func (r *reader) index() {
	in := &r.in
	var listed blockList
	in.require(in.number() == r.blocks.count)
	for in.err == nil && listed.count < r.blocks.count {
		listed.add(in.number(), in.number())
	}
	in.require(listed == r.blocks)
	in.skipPadding(0)
	fields := append(binary.LittleEndian.AppendUint32(nil, uint32(in.partLength()/alignment)), 0, r.checkKind)
	in.checkPart()
	footer := slices.Concat(binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(fields)), fields, []byte(footerMagic))
	in.require(bytes.Equal(in.take(len(footer)), footer))
	r.step = r.betweenStreams
}

func (r *reader) betweenStreams() {
	switch next, err := r.in.reader.Peek(1); {
	case err != nil:
		r.in.fail(err)
	case next[0] == 0:
		r.in.require([alignment]byte(r.in.take(alignment)) == [alignment]byte{})
	default:
		r.step = r.streamHeader
	}
}
