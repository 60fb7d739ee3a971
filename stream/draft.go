package stream

import (
	"bytes"
	"crypto/md5"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A draft is a document as its file gives it, before any check.
type draft struct {
	fields [fieldCount][]byte
}

// finish checks a draft and makes a document that shares no memory with it.
func (s *settings) finish(d *draft) (*Document, error) {
	for f, value := range d.fields {
		var ok bool
		if d.fields[f], ok = tidy(value, field(f) >= fieldTitle); !ok {
			return nil, faultf(reasonEncoding, "the %s is not UTF-8; name the file's encoding, as in --encoding windows-1252", fieldNames[f][0])
		}
	}
	doc := d.document()
	if doc.Title == "" && doc.Text == "" {
		return nil, faultf(reasonNoText, "a document needs a title, text or html")
	}
	seconds, ok := streamIDSeconds(doc.StreamID)
	if !ok && doc.StreamID != "" {
		return nil, faultf(reasonMalformed, "the stream_id %.60q is not <epoch seconds>-<32 hex digits>; give a name of your own as id", doc.StreamID)
	}
	if !ok {
		if seconds, ok = streamIDSeconds(doc.ID); ok {
			doc.StreamID = doc.ID
		}
	}
	when := d.fields[fieldTime]
	if len(when) == 0 {
		when = d.fields[fieldDate]
	}
	switch {
	case len(when) > 0:
		if err := doc.Time.UnmarshalText(when); err != nil {
			return nil, faultf(reasonTime, "%.60q is not a time; write it as 2012-01-31T15:04:05Z", when)
		}
	case ok:
		doc.Time = time.Unix(seconds, 0)
	default:
		return nil, faultf(reasonTime, "the document has no time")
	}
	doc.Time = doc.Time.UTC().Truncate(time.Second)
	if doc.StreamID == "" {
		doc.StreamID = makeStreamID(doc)
	}
	return doc, nil
}

// document copies the short fields in one allocation, and the text in another,
// so that a caller who keeps an id does not keep the text alive.
func (d *draft) document() *Document {
	doc := &Document{Text: string(d.fields[fieldText])}
	short := [...]*string{
		fieldStreamID: &doc.StreamID, fieldID: &doc.ID, fieldSource: &doc.Source, fieldURL: &doc.URL, fieldAuthor: &doc.Author,
		fieldPublisher: &doc.Publisher, fieldLanguage: &doc.Language, fieldTitle: &doc.Title,
	}
	size := 0
	for f := range short {
		size += len(d.fields[f])
	}
	var all strings.Builder
	all.Grow(size)
	for f, target := range short {
		if start := all.Len(); target != nil && len(d.fields[f]) > 0 {
			all.Write(d.fields[f])
			*target = all.String()[start:]
		}
	}
	return doc
}

// tidy trims a value and, in prose, composes accents and unifies line ends.
// It reports whether the value is UTF-8.
func tidy(value []byte, prose bool) ([]byte, bool) {
	if !isASCII(value) {
		if !utf8.Valid(value) {
			return nil, false
		}
		if prose {
			value = norm.NFC.Bytes(value)
		}
	}
	if prose && bytes.IndexByte(value, '\r') >= 0 {
		value = bytes.ReplaceAll(value, []byte("\r\n"), []byte("\n"))
		value = bytes.ReplaceAll(value, []byte("\r"), []byte("\n"))
	}
	return bytes.TrimSpace(value), true
}

func isASCII(text []byte) bool {
	var bits uint64
	for ; len(text) >= 16; text = text[16:] {
		bits |= binary.LittleEndian.Uint64(text) | binary.LittleEndian.Uint64(text[8:])
	}
	for _, c := range text {
		bits |= uint64(c)
	}
	return bits&0x8080808080808080 == 0
}

func streamIDSeconds(id string) (int64, bool) {
	digits, hash, _ := strings.Cut(id, "-")
	if len(hash) != 2*md5.Size || strings.Trim(hash, "0123456789abcdefABCDEF") != "" {
		return 0, false
	}
	seconds, err := strconv.ParseUint(digits, 10, 37)
	return int64(seconds), err == nil
}

func makeStreamID(doc *Document) string {
	identity := doc.URL
	if identity == "" {
		identity = doc.Title + "\n" + doc.Text
	}
	return fmt.Sprintf("%d-%x", doc.Time.Unix(), md5.Sum([]byte(identity)))
}
