package stream

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/citestream/citestream/internal/dates"
	"github.com/citestream/citestream/internal/plumbing/input"
)

// MaxDocumentBytes limits a document as its file holds it: a line of JSON, a
// row of a table, a web page. A larger one is refused without being kept in
// memory. So is a document whose JSON form would be larger.
const MaxDocumentBytes = 16 << 20

// MaxFieldBytes limits a document's id, URL, source, publisher and language, of
// which each entity that it names gets a copy. A document with a longer one is refused.
const MaxFieldBytes = 8 << 10

// The reasons under which records are counted.
const (
	reasonMalformed = "malformed record"
	reasonTooLarge  = "document too large"
	reasonLongField = "field too long"
	reasonTime      = "bad time"
	reasonNoText    = "no text"
	reasonEncoding  = input.ReasonEncoding
	reasonFormat    = "unknown format"
	reasonKey       = "encrypted file"
	reasonCutShort  = "file cut short"
	reasonDamaged   = "damaged file"
)

var (
	errNotText  = errors.New("the record holds no text")
	errTooLarge = faultf(reasonTooLarge, "the limit is %d MiB; split or shorten it", MaxDocumentBytes>>20)
)

// A fault is why a record cannot be used.
type fault struct {
	reason string
	err    error
	// fatal stops the reading. It marks a wrong setting, not a bad record: skipping
	// would drop an arbitrary part of a valid file.
	fatal bool
}

func faultf(reason, format string, args ...any) *fault {
	return &fault{reason: reason, err: fmt.Errorf(format, args...)}
}

func fatalf(reason, format string, args ...any) *fault {
	return &fault{reason: reason, err: fmt.Errorf(format, args...), fatal: true}
}

// OptionError is an error that another value of one of the Options would avoid.
type OptionError = input.OptionError

func optionErrorf(field, value, format string, args ...any) error {
	return input.OptionErrorf("stream.Options."+field, value, format, args...)
}

// suggest names the field of Options that would avoid the fault, and a value to try.
func (f *fault) suggest(field, value string) *fault {
	f.err = optionErrorf(field, value, "%w", f.err)
	return f
}

func (f *fault) Error() string { return f.reason + ": " + f.err.Error() }
func (f *fault) Unwrap() error { return f.err }

// asFault returns err as a fault. An error of another type is treated as one that ended the reading of the file.
func asFault(err error) *fault {
	var f *fault
	var disk *fs.PathError
	switch {
	case errors.As(err, &f):
		return f
	case errors.As(err, &disk):
		return fatalf("read error", "%w", disk.Err)
	case errors.Is(err, input.ErrExpansion):
		return fatalf("file too large", "%w", err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return faultf(reasonCutShort, "the whole records before this point were read; fetch the file again")
	}
	return faultf(reasonDamaged, "the rest of the file cannot be read: %w", err)
}

// timeFault classifies an error of dates.Parse.
func timeFault(err error) *fault {
	switch {
	case errors.Is(err, dates.ErrAmbiguous):
		return fatalf(reasonTime, "%w", err).suggest("DateOrder", "dmy, mdy or ymd")
	case errors.Is(err, dates.ErrOrder):
		return faultf(reasonTime, "%w", err).suggest("DateOrder", "")
	}
	return faultf(reasonTime, "%w", err)
}
