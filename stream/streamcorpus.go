package stream

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"time"

	"github.com/citestream/citestream/internal/article"
)

// A StreamCorpus chunk is StreamItem structs one after another, with no framing.
// The first field of an item tells its version: a string in v0_1_0, a number in
// v0_2_0 and v0_3_0, which agree on all that is read here.

// An itemLayout has the field ids of a version. Zero is a field that it lacks.
type itemLayout struct {
	url, source, title, body, streamID, time, otherContent int
	// These are fields of a ContentItem, whose fields 1 (raw) and 2 (encoding) are the same in every version.
	cleanHTML, cleanText int
}

var (
	layout2012 = itemLayout{url: 2, source: 5, title: 6, body: 7, streamID: 10, time: 11, cleanText: 3}
	layout2013 = itemLayout{url: 3, source: 6, body: 7, streamID: 9, time: 10, otherContent: 11, cleanHTML: 4, cleanText: 5}
)

func isChunk(head []byte) bool {
	return bytes.HasPrefix(head, []byte{thriftString, 0, 1}) || bytes.HasPrefix(head, []byte{thriftI32, 0, 1})
}

// content is a ContentItem, in buffers that the next one reuses.
type content struct {
	raw, encoding, cleanHTML, cleanText []byte
	tooLarge                            bool
}

type chunkReader struct {
	thriftReader
	layout      *itemLayout
	title, body content
}

func (s *fileReader) splitChunk(chunk *bufio.Reader) {
	r := &chunkReader{thriftReader: thriftReader{reader: chunk, buffer: make([]byte, 0, groupBytes)}}
	for number := 1; ; number++ {
		if r.at == len(r.buffer) && !r.fill(1) && errors.Is(r.err, io.EOF) {
			return
		}
		switch d, err := r.item(); {
		case r.err != nil:
			s.reject(number, unexpected(r.err))
			return
		case err != nil:
			s.reject(number, err)
		default:
			s.addDraft(number, d)
		}
	}
}

func (r *chunkReader) item() (*draft, error) {
	kind, id := r.field()
	switch {
	case id == 1 && kind == thriftString:
		r.layout = &layout2012
	case id == 1 && kind == thriftI32:
		r.layout = &layout2013
	default:
		r.fail(errors.New("no StreamItem of v0_1_0, v0_2_0 or v0_3_0 starts here"))
		return nil, r.err
	}
	d := &draft{archived: true, padded: true}
	r.title.reset()
	r.body.reset()
	for ; kind != thriftStop; kind, id = r.field() {
		switch layout := r.layout; {
		case id == 0:
			r.skip(kind, 1)
		case kind == thriftString && id == layout.url:
			url, _ := r.string(nil)
			d.fields[fieldURL] = escapeInvalid(url)
		case kind == thriftString && id == layout.source:
			d.fields[fieldSource], _ = r.string(nil)
		case kind == thriftString && id == layout.streamID:
			d.fields[fieldStreamID], _ = r.string(nil)
		case kind == thriftStruct && id == layout.time:
			d.fields[fieldTime] = r.streamTime()
		case kind == thriftStruct && id == layout.body:
			r.content(&r.body)
		case kind == thriftStruct && id == layout.title:
			r.content(&r.title)
		case kind == thriftMap && id == layout.otherContent:
			r.otherContent()
		default:
			r.skip(kind, 1)
		}
	}
	d.fields[fieldTitle] = r.title.asTitle()
	return d, r.body.fill(d)
}

func (r *chunkReader) streamTime() (text []byte) {
	for kind, id := r.field(); kind != thriftStop; kind, id = r.field() {
		switch {
		case kind == thriftDouble && id == 1:
			if seconds := math.Float64frombits(binary.BigEndian.Uint64(r.take(8))); seconds > 0 && seconds < 1<<secondsBits {
				text = time.Unix(int64(seconds), 0).UTC().AppendFormat(nil, time.RFC3339)
			}
		case kind == thriftString && id == 2 && text == nil:
			text, _ = r.string(nil)
		default:
			r.skip(kind, 2)
		}
	}
	return text
}

func (r *chunkReader) otherContent() {
	kinds := [2]byte(r.take(2))
	for n := r.length(); n > 0 && r.err == nil; n-- {
		if kinds != [2]byte{thriftString, thriftStruct} {
			r.fail(errors.New("other_content is not a map from names to content"))
		}
		if name, _ := r.string(nil); string(name) == "title" {
			r.content(&r.title)
		} else {
			r.skip(thriftStruct, 2)
		}
	}
}

func (r *chunkReader) content(c *content) {
	for kind, id := r.field(); kind != thriftStop; kind, id = r.field() {
		var target *[]byte
		switch {
		case kind != thriftString || id == 0:
		case id == 1:
			target = &c.raw
		case id == 2:
			target = &c.encoding
		case id == r.layout.cleanHTML:
			target = &c.cleanHTML
		case id == r.layout.cleanText:
			target = &c.cleanText
		}
		if target == nil {
			r.skip(kind, 2)
			continue
		}
		var fits bool
		*target, fits = r.string(*target)
		if !fits {
			c.tooLarge = true
		}
	}
}

func (c *content) reset() {
	*c = content{raw: c.raw[:0], encoding: c.encoding[:0], cleanHTML: c.cleanHTML[:0], cleanText: c.cleanText[:0]}
}

// fill gives the draft a copy of the best form of the body.
func (c *content) fill(d *draft) error {
	switch {
	case len(bytes.TrimSpace(c.cleanText)) > 0:
		d.fields[fieldText] = slices.Clone(c.cleanText)
	case c.tooLarge:
		return errTooLarge
	case len(c.raw) > 0:
		d.page, d.charset = slices.Clone(c.raw), string(c.encoding)
	default:
		d.page, d.charset = slices.Clone(c.cleanHTML), "utf-8"
	}
	return nil
}

func (c *content) asTitle() []byte {
	if len(bytes.TrimSpace(c.cleanText)) > 0 {
		return slices.Clone(c.cleanText)
	}
	// A title that cannot be decoded must not cost the body.
	title, err := defaultSettings.encodingOf(c.raw, string(c.encoding), pageCharset).Decode(c.raw)
	if err != nil {
		title = c.raw
	}
	return []byte(article.FragmentText(string(title)))
}
