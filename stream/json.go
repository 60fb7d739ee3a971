package stream

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"slices"
	"sync"

	"github.com/go-faster/jx"

	"github.com/citestream/citestream/internal/plumbing/input"
)

var defaultDecoders = sync.Pool{New: func() any { return newDecoder(defaultSettings) }}

// DecodeJSON makes a document from one JSON object, with the checks and the
// key names of a line of JSON Lines. The document does not refer to data.
// It is safe for concurrent use.
func (o Options) DecodeJSON(data []byte) (*Document, error) {
	if len(data) > MaxDocumentBytes {
		return nil, errTooLarge
	}
	if !reflect.ValueOf(o).IsZero() {
		s, err := o.settings()
		if err != nil {
			return nil, err
		}
		return (&decoder{settings: s}).decode(&record{json: data})
	}
	d := defaultDecoders.Get().(*decoder)
	defer defaultDecoders.Put(d)
	return d.decode(&record{json: data})
}

// AppendJSON appends the document to buffer as one JSON object, without a line
// end. DecodeJSON reads it back.
func (d *Document) AppendJSON(buffer []byte) []byte {
	// Leave room for about one escape in 16 bytes of text, and for the keys and the short fields.
	const bytesPerEscape, otherBytes = 16, 256
	w := jx.Writer{Buf: slices.Grow(buffer, len(d.Text)+len(d.Text)/bytesPerEscape+len(d.Title)+len(d.URL)+otherBytes)}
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
	// nested is a key that should hold the text but holds an object. It is kept for the error message.
	nested string
	// list is an unknown key that holds an array, perhaps of the documents. It is kept for the error message.
	list []byte
}

func newDecoder(s *settings) *decoder { return &decoder{settings: s} }

func (d *decoder) decode(r *record) (*Document, error) {
	if r.draft != nil {
		return d.finish(r.draft)
	}
	d.draft, d.nested, d.list = draft{}, "", d.list[:0]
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
	if d.nested != "" && len(d.draft.fields[fieldText])+len(d.draft.fields[fieldHTML]) == 0 {
		return nil, faultf(reasonMalformed, "%.40q does not hold a string; flatten the object", d.nested)
	}
	if len(d.list) > 0 && !slices.ContainsFunc(d.draft.fields[:], func(value []byte) bool { return len(value) > 0 }) {
		return nil, faultf(reasonMalformed, "the object is not a document; if %.40q holds the documents, give that array alone", d.list)
	}
	return d.finish(&d.draft)
}

func (d *decoder) member(json *jx.Decoder, name []byte) (err error) {
	key, ok := d.keys[string(name)]
	if !ok {
		key, ok = d.keys[input.FoldName(string(name))]
	}
	if !ok && json.Next() == jx.Array {
		d.list = append(d.list[:0], name...)
	}
	if !ok || len(d.draft.fields[key.field]) > 0 && d.ranks[key.field] < key.rank {
		return json.Skip()
	}
	value := d.spare[:0]
	appendScalar := func(json *jx.Decoder) (err error) {
		switch kind := json.Next(); {
		case kind == jx.String:
			value, err = json.StrAppend(value)
		case kind == jx.Number:
			value, err = json.RawAppend(value)
		case kind != jx.Null && key.field >= fieldText:
			d.nested, err = string(name), json.Skip()
		default:
			err = json.Skip()
		}
		return err
	}
	if json.Next() != jx.Array {
		err = appendScalar(json)
	} else {
		// An array is joined: as paragraphs for the text, and with commas for other fields, such as the authors.
		err = json.Arr(func(json *jx.Decoder) error {
			switch {
			case len(value) == 0:
			case key.field >= fieldText:
				value = append(value, "\n\n"...)
			default:
				value = append(value, ", "...)
			}
			return appendScalar(json)
		})
	}
	if len(bytes.TrimSpace(value)) > 0 {
		d.spare, d.buffers[key.field] = d.buffers[key.field], value
		d.draft.fields[key.field], d.ranks[key.field] = value, key.rank
	}
	return err
}

// innermost returns the root cause of an error, without the call names that jx wraps around it.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
