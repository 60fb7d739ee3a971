package stream

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"time"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// split cuts the file into records. Damage in the file becomes its last
// record; the error is for a file that cannot be opened.
func (s *fileReader) split() error {
	file, err := input.OpenRaw(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	s.saved = time.Now()
	pipe := true
	if file, ok := file.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			s.saved, pipe = info.ModTime(), false
		}
	}
	if err := s.unpack(flushingReader{file, s, pipe}); err != nil {
		s.reject(0, err)
	}
	return nil
}

// unpack decrypts and decompresses a file, and passes it to the reader of its format.
// Its error concerns the file as a whole, not one record.
func (s *fileReader) unpack(file io.Reader) error {
	plain, err := s.decrypt(file)
	if err != nil {
		return err
	}
	decompressed, err := input.DecompressLimited(plain, &s.used)
	if err != nil {
		return err
	}
	defer decompressed.Close()
	content := bufio.NewReaderSize(&stickyReader{Reader: decompressed}, 2*groupBytes) // reads this large bypass the inner buffers
	magic, err := content.Peek(magicBytes)
	if len(magic) == 0 {
		return ignoreEOF(err)
	}
	mayHaveBOM := magic[0] >= utf8.RuneSelf
	format := s.chooseFormat(content, true)
	if format == nil {
		content = s.decodeText(content, mayHaveBOM)
		format = s.chooseFormat(content, false)
	}
	format.split(s, content)
	return nil
}

// chooseFormat returns the format that the options name or, for Auto, the first that recognises the
// content. It looks only at the binary formats or only at the text formats, and returns nil if none fits.
func (s *fileReader) chooseFormat(content *bufio.Reader, binary bool) *fileFormat {
	for i := range formats {
		f := &formats[i]
		if f.binary == binary && (f.name == s.format || s.format == Auto && f.recognise != nil && f.recognise(s, content)) {
			return f
		}
	}
	return nil
}

// decodeText converts a text file to UTF-8 with "\n" line ends. A feed keeps its encoding unless it
// has a byte order mark, because it declares that encoding itself.
func (s *fileReader) decodeText(content *bufio.Reader, mayHaveBOM bool) *bufio.Reader {
	isFeed := s.format == Feed || s.format == Auto && !mayHaveBOM && feedStart.Match(peekStart(content))
	decode := input.Newlines
	if mayHaveBOM || s.encoding != "" && !isFeed {
		decode = s.encoding.Text
	}
	return bufio.NewReaderSize(decode(content), content.Size())
}

// peekStart returns the text up to its second character that is not a space. It
// asks for no more, as a pipe may have no more for a while.
func peekStart(text *bufio.Reader) []byte {
	for size := 2; ; size *= 2 {
		start, err := text.Peek(size)
		if err != nil || len(bytes.TrimSpace(start)) >= 2 {
			return start
		}
	}
}

// buffered returns what has been read ahead already, without waiting for more.
func buffered(text *bufio.Reader) []byte {
	head, _ := text.Peek(text.Buffered()) // it cannot fail
	return head
}

// stickyReader repeats a reader's error, which bufio's Peek would otherwise use up.
type stickyReader struct {
	io.Reader
	err error
}

func (s *stickyReader) Read(buffer []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.Reader.Read(buffer)
	}
	return n, s.err
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// unexpected turns io.EOF into io.ErrUnexpectedEOF, for input that ends inside a record.
func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
