package input

import (
	"errors"
	"io"
	"sync"

	"github.com/mikelolasagasti/xz"
)

const (
	xzMagic = "\xfd7zXZ\x00"
	// maxXZDictionary is four times what xz -9 uses.
	maxXZDictionary = 256 << 20
)

// xzDecoders reuses decoders, so that each of a corpus's many small files does not allocate a dictionary of 8 MiB.
var xzDecoders = sync.Pool{New: func() any {
	decoder, _ := xz.NewReader(nil, maxXZDictionary) // without input it cannot fail
	return decoder
}}

type xzReader struct {
	decoder *xz.Reader // nil once it is back in the pool
}

func newXZReader(r io.Reader) io.Reader {
	decoder := xzDecoders.Get().(*xz.Reader)
	_ = decoder.Reset(r) // Read repeats the error
	return &xzReader{decoder}
}

func (r *xzReader) Read(buffer []byte) (int, error) {
	if r.decoder == nil {
		return 0, io.EOF
	}
	n, err := r.decoder.Read(buffer)
	switch {
	case errors.Is(err, io.EOF):
		xzDecoders.Put(r.decoder)
		r.decoder = nil
	case errors.Is(err, xz.ErrBuf):
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
