package stream

import (
	"errors"
	"io"
	"sync"

	"github.com/go-faster/jx"

	"github.com/citestream/citestream/internal/input"
)

func (s *source) splitJSONLines(text io.Reader) {
	lines := input.NewLines(text, MaxDocumentBytes)
	var tooLong *input.TooLongError
	for {
		switch line, err := lines.Next(); {
		case err == nil:
			s.addJSON(lines.Number(), line)
		case errors.As(err, &tooLong):
			s.reject(lines.Number(), errTooLarge)
		case errors.Is(err, io.EOF):
			return
		default:
			s.reject(lines.Number(), err)
			return
		}
	}
}

var defaultDecoders = sync.Pool{New: func() any { return newDecoder(&settings{keys: usualKeys}) }}

// DecodeJSON makes a document from one JSON object, with the checks and the
// usual key names of a line of JSON Lines. The document does not refer to data.
// It is safe for concurrent use.
func DecodeJSON(data []byte) (*Document, error) {
	if len(data) > MaxDocumentBytes {
		return nil, errTooLarge
	}
	d := defaultDecoders.Get().(*decoder)
	defer defaultDecoders.Put(d)
	return d.decode(&record{json: data})
}

// AppendJSON appends the document to buffer as one JSON object, without a line
// end. DecodeJSON reads it back.
func (d *Document) AppendJSON(buffer []byte) []byte {
	w := jx.Writer{Buf: buffer}
	w.RawStr(`{"stream_id":`)
	w.Str(d.StreamID)
	w.RawStr(`,"time":"`)
	w.Buf = d.Time.AppendFormat(w.Buf, "2006-01-02T15:04:05.999999999Z07:00")
	w.RawStr(`"`)
	for _, member := range [...]struct{ name, value string }{
		{"id", d.ID}, {"source", d.Source}, {"url", d.URL}, {"author", d.Author},
		{"publisher", d.Publisher}, {"language", d.Language}, {"title", d.Title}, {"text", d.Text},
	} {
		if member.value != "" {
			w.Comma()
			w.FieldStart(member.name)
			w.Str(member.value)
		}
	}
	w.ObjEnd()
	return w.Buf
}

// A decoder makes documents from records, with buffers that it reuses.
type decoder struct {
	*settings
	json    jx.Decoder
	draft   draft
	ranks   [fieldCount]int
	buffers [fieldCount][]byte
	spare   []byte
}

func newDecoder(s *settings) *decoder { return &decoder{settings: s} }

func (d *decoder) decode(r *record) (*Document, error) {
	if r.draft != nil {
		return d.finish(r.draft)
	}
	d.draft = draft{}
	d.json.ResetBytes(r.json)
	if d.json.Next() != jx.Object {
		return nil, faultf(reasonMalformed, "%.40q is not a JSON object", r.json)
	}
	if err := d.json.ObjBytes(d.member); err != nil {
		return nil, faultf(reasonMalformed, "bad JSON: %w", innermost(err))
	}
	if d.json.Next() != jx.Invalid || !errors.Is(d.json.Skip(), io.EOF) {
		return nil, faultf(reasonMalformed, "bad JSON: more follows the object; put each on a line of its own")
	}
	return d.finish(&d.draft)
}

func (d *decoder) member(json *jx.Decoder, name []byte) (err error) {
	key, ok := d.keys[string(name)]
	if !ok {
		key, ok = d.keys[foldName(string(name))]
	}
	if !ok || len(d.draft.fields[key.field]) > 0 && d.ranks[key.field] < key.rank {
		return json.Skip()
	}
	value := d.spare[:0]
	switch json.Next() {
	case jx.String:
		value, err = json.StrAppend(value)
	case jx.Number:
		value, err = json.RawAppend(value)
	default:
		err = json.Skip()
	}
	if len(value) > 0 {
		d.spare, d.buffers[key.field] = d.buffers[key.field], value
		d.draft.fields[key.field], d.ranks[key.field] = value, key.rank
	}
	return err
}

// innermost drops the trail of calls that jx puts before a cause.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
