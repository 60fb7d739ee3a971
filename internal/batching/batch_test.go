package batching

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/extract"
)

// fill gives every field of a value random content, and leaves none empty.
func fill(t *testing.T, random *rand.Rand, v reflect.Value) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(random.Int64N(1<<33), random.Int64N(1e9)).UTC()))
	case v.CanInt():
		v.SetInt(int64(random.Uint64() | 1))
	case v.CanUint():
		v.SetUint(random.Uint64() | 1)
	case v.CanFloat():
		v.SetFloat(random.NormFloat64())
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind == reflect.String:
		v.SetString(fmt.Sprint("é", random.Uint32()))
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, random, v.Elem())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(t, random, v.Field(i))
		}
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 3, 3))
		for i := range v.Len() {
			fill(t, random, v.Index(i))
		}
	case kind == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(t, random, key)
		fill(t, random, value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	default:
		t.Fatalf("cannot fill a %v", v.Type())
	}
}

func TestEveryFieldComesBackFromDisk(t *testing.T) {
	random, batch := rand.New(rand.NewPCG(1, 2)), NewBatch(1)
	defer batch.Reset()
	want := map[string]filter.Candidate{}
	add := func(c filter.Candidate) {
		want[c.Entity] = c
		if err := batch.Add(&c); err != nil {
			t.Fatal(err)
		}
	}
	for range 20 {
		var first filter.Candidate
		fill(t, random, reflect.ValueOf(&first).Elem())
		add(first)
		second := first
		second.Entity, second.Facts = first.Entity+"'s neighbour", extract.Facts{Document: first.Facts.Document}
		add(second)
	}
	for got, err := range batch.All() {
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(*got, want[got.Entity]) {
			t.Fatalf("got %+v, want %+v", *got, want[got.Entity])
		}
		delete(want, got.Entity)
	}
	if len(want) > 0 {
		t.Errorf("%d candidates were lost", len(want))
	}
}
