package stream

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/dates"
)

// A draft is a document as its file gives it, before any check.
type draft struct {
	fields [fieldCount][]byte
	// page is a web page as it was served, in the declared charset if any. It
	// stands in for a missing text.
	page    []byte
	charset string
	// plain is whether that page is text without markup.
	plain bool
	// padded is whether the text has runs of spaces where tags were.
	padded bool
	// archived marks a record of a corpus or a crawl, where one without text
	// is no mistake.
	archived bool
	// fromFeed marks a feed's item, whose markup has been read already.
	fromFeed bool
	// metadata, if set, is filled in from the page.
	metadata *Metadata
}

// shortFields are those that MaxFieldBytes limits.
var shortFields = []field{fieldID, fieldSource, fieldURL, fieldPublisher, fieldLanguage}

// finish checks a draft and makes a document that shares no memory with it.
func (s *settings) finish(d *draft) (*Document, error) {
	if err := s.extract(d); err != nil {
		return nil, err
	}
	size := 0
	for f, value := range d.fields[:fieldHTML] {
		var ok bool
		d.fields[f], ok = normalise(value, field(f) >= fieldTitle)
		if !ok {
			return nil, notUTF8("the " + fieldNames[f][0])
		}
		if length := len(d.fields[f]); length > MaxFieldBytes && slices.Contains(shortFields, field(f)) {
			return nil, faultf(reasonLongField, "the %s has %d bytes, and the limit is %d; shorten it or leave it out",
				fieldNames[f][0], length, MaxFieldBytes)
		}
		size += len(d.fields[f])
	}
	doc := d.document()
	switch {
	case doc.Title != "" || doc.Text != "":
	case d.archived:
		return nil, errNotText
	default:
		return nil, faultf(reasonNoText, "a document needs a title, text or html").suggest("Columns", "text=NAME")
	}
	if err := s.identify(doc, d.when()); err != nil {
		return nil, err
	}
	// Escaping turns one byte into at most six, so only a large document needs to be encoded for this check.
	if size > MaxDocumentBytes/7 && len(doc.AppendJSON(nil)) > MaxDocumentBytes {
		return nil, errTooLarge
	}
	return doc, nil
}

func notUTF8(what string) error {
	return faultf(reasonEncoding, "%s is not UTF-8", what).suggest("Encoding", "windows-1252")
}

var clockOnly = regexp.MustCompile(`^\d\d?:\d\d`)

// when returns the text of the draft's time. It joins the date and the time of day if they are in separate columns.
func (d *draft) when() []byte {
	date, clock := d.fields[fieldDate], d.fields[fieldTime]
	switch {
	case len(clock) == 0:
		return date
	case len(date) > 0 && clockOnly.Match(clock) && bytes.IndexByte(date, ':') >= 0:
		return date
	case len(date) > 0 && clockOnly.Match(clock):
		return slices.Concat(date, []byte(" "), clock)
	}
	return clock
}

// identify gives a document its time and stream id, each from the other if need be.
func (s *settings) identify(doc *Document, when []byte) (err error) {
	seconds, ok := streamIDSeconds(doc.StreamID)
	if !ok && doc.StreamID != "" {
		return faultf(reasonMalformed, "the stream_id %.60q is not <epoch seconds>-<32 hex digits>, and may be an id of your own", doc.StreamID).
			suggest("Columns", "id=stream_id")
	}
	if !ok {
		seconds, ok = streamIDSeconds(doc.ID)
		if ok {
			doc.StreamID = doc.ID
		}
	}
	switch {
	case len(when) > 0:
		doc.Time, err = dates.Parse(when, s.dateOrder)
		if err != nil {
			return timeFault(err)
		}
		if !s.keepZone {
			doc.Time = doc.Time.UTC()
		}
	case ok:
		doc.Time = time.Unix(seconds, 0).UTC()
	default:
		return faultf(reasonTime, "the document has no time").suggest("Columns", "time=NAME")
	}
	if doc.StreamID == "" {
		doc.StreamID = doc.MakeStreamID()
	}
	return nil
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

// normalise trims a value. In a title or text, which prose indicates, it also composes accents (NFC) and unifies line
// ends. It reports whether the value is UTF-8.
func normalise(value []byte, prose bool) ([]byte, bool) {
	ok := true
	switch {
	case isASCII(value):
	case prose:
		value, ok = compose(value)
	default:
		ok = utf8.Valid(value)
	}
	if !ok {
		return nil, false
	}
	if prose && bytes.IndexByte(value, '\r') >= 0 {
		value = bytes.ReplaceAll(value, []byte("\r\n"), []byte("\n"))
		value = bytes.ReplaceAll(value, []byte("\r"), []byte("\n"))
	}
	return bytes.TrimSpace(value), true
}

// isASCII tests the high bits of 16 bytes at a time.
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
