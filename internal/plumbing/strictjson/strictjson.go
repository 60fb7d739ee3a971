// Package strictjson reads JSON that a program wrote, and refuses it if a field
// is missing or unknown. Package json takes a missing field for a zero and
// skips an unknown one, and either would change a score in silence.
package strictjson

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/go-faster/jx"
)

// FieldError reports a field that is missing, or that this program does not know.
type FieldError struct {
	Name    string
	Missing bool
}

func (e *FieldError) Error() string {
	if e.Missing {
		return fmt.Sprintf("the field %q is missing", e.Name)
	}
	return fmt.Sprintf("the field %.60q is not known; it may be from a newer version of citestream", e.Name)
}

// Unmarshal is json.Unmarshal, except that every struct must have exactly its
// own fields. Those tagged omitempty or omitzero may be missing. A type with its
// own way to read itself is left to that.
func Unmarshal(data []byte, value any) error {
	if err := json.Unmarshal(data, value); err != nil {
		return err
	}
	return check(jx.DecodeBytes(data), shapeOf(reflect.TypeOf(value).Elem()))
}

// shape is what is checked of a type: a struct's fields, or the shape of a slice's elements. It is nil for other types.
type shape struct {
	fields  []field
	element *shape
}

type field struct {
	name     string
	optional bool
	shape    *shape
}

var (
	shapes      sync.Map
	readsItself = []reflect.Type{reflect.TypeFor[json.Unmarshaler](), reflect.TypeFor[encoding.TextUnmarshaler]()}
)

func shapeOf(t reflect.Type) *shape {
	known, found := shapes.Load(t)
	if !found {
		known, _ = shapes.LoadOrStore(t, newShape(t, map[reflect.Type]*shape{}))
	}
	return known.(*shape)
}

// newShape keeps the structs that it has begun, since one may hold a pointer to its own type.
func newShape(t reflect.Type, begun map[reflect.Type]*shape) *shape {
	for _, reader := range readsItself {
		if reflect.PointerTo(t).Implements(reader) {
			return nil
		}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return newShape(t.Elem(), begun)
	case reflect.Slice:
		if element := newShape(t.Elem(), begun); element != nil {
			return &shape{element: element}
		}
	case reflect.Struct:
		if begun[t] == nil {
			begun[t] = &shape{}
			begun[t].fields = fieldsOf(t, begun)
		}
		return begun[t]
	}
	return nil
}

func fieldsOf(t reflect.Type, begun map[reflect.Type]*shape) []field {
	var fields []field
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct:
			fields = append(fields, fieldsOf(f.Type, begun)...)
		case f.IsExported() && name != "-":
			if name == "" {
				name = f.Name
			}
			fields = append(fields, field{name, strings.Contains(options, "omit"), newShape(f.Type, begun)})
		}
	}
	return fields
}

func check(d *jx.Decoder, s *shape) error {
	switch {
	case s == nil || d.Next() == jx.Null:
		return d.Skip()
	case s.element != nil:
		elements, err := d.ArrIter()
		for err == nil && elements.Next() {
			err = check(d, s.element)
		}
		return err
	}
	present := make([]bool, len(s.fields))
	members, err := d.ObjIter()
	for err == nil && members.Next() {
		i := 0
		for i < len(s.fields) && s.fields[i].name != string(members.Key()) {
			i++
		}
		if i == len(s.fields) {
			return &FieldError{Name: string(members.Key())}
		}
		present[i] = true
		err = check(d, s.fields[i].shape)
	}
	for i, f := range s.fields {
		if err == nil && !present[i] && !f.optional {
			return &FieldError{Name: f.name, Missing: true}
		}
	}
	return err
}
