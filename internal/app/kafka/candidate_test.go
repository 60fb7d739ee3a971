package kafka

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/extract"
)

// fill gives every field, however deep, a value that is not zero.
func fill(t *testing.T, value reflect.Value, random *rand.Rand) {
	switch kind := value.Kind(); {
	case !value.CanSet():
		t.Fatalf("a candidate has an unexported field of the type %v, which no topic would carry", value.Type())
	case value.Type() == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(time.Unix(random.Int64N(1<<33), random.Int64N(1e9)).UTC()))
	case kind == reflect.Struct:
		for _, field := range value.Fields() {
			fill(t, field, random)
		}
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(t, value.Elem(), random)
	case kind == reflect.Slice || kind == reflect.Array:
		if kind == reflect.Slice {
			value.Set(reflect.MakeSlice(value.Type(), 2, 2))
		}
		for i := range value.Len() {
			fill(t, value.Index(i), random)
		}
	case kind == reflect.Map:
		key, element := reflect.New(value.Type().Key()).Elem(), reflect.New(value.Type().Elem()).Elem()
		fill(t, key, random)
		fill(t, element, random)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(key, element)
	case kind == reflect.String:
		value.SetString(fmt.Sprint("é", random.Uint32()))
	case kind == reflect.Bool:
		value.SetBool(true)
	case value.CanInt():
		value.SetInt(random.Int64() | 1)
	case value.CanUint():
		value.SetUint(random.Uint64() | 1)
	case value.CanFloat():
		value.SetFloat(random.Float64())
	default:
		t.Fatalf("teach this test to fill a %v", value.Type())
	}
}

func TestCandidateMessageKeepsEveryField(t *testing.T) {
	for seed := range uint64(20) {
		var want filter.Candidate
		fill(t, reflect.ValueOf(&want).Elem(), rand.New(rand.NewPCG(seed, 0)))
		want.Facts.Version = extract.FactsVersion
		m, err := record{Candidate: &want}.message()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := decodeRecord(m, 1); err != nil || !reflect.DeepEqual(got.Candidate, &want) {
			t.Fatalf("got %+v, %v\nwant %+v", got.Candidate, err, want)
		}
	}
}

func TestCandidateWithAnUnknownFieldIsRefused(t *testing.T) {
	value, err := candidateEncoder.Marshal(map[string]any{
		"entity": "a", "stream_id": "1", "facts": map[string]any{"document": map[string]any{}, "mood": 1},
	})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := decodeRecord(envelope{Version: binaryVersion}.wrap("a", value), 1); err == nil {
		t.Error("the field was dropped in silence")
	}
}
