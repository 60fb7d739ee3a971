package hashtable

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestItActsLikeAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var table Table[uint32, int]
	want := map[uint32]int{}
	for step := range 5000 {
		if step == 1500 || step == 1510 {
			table.Clear()
			clear(want)
		}
		key := 1 + random.Uint32N(2000)<<random.IntN(12) // many share their low bits
		wanted, known := want[key]
		if got, found := table.Get(key); got != wanted || found != known {
			t.Fatalf("key %d: got %d, %v; want %d, %v", key, got, found, wanted, known)
		}
		*table.At(key)++
		want[key]++
	}
	if table.Len() != len(want) || !slices.Equal(slices.Sorted(table.Keys()), slices.Sorted(maps.Keys(want))) {
		t.Error("the keys differ")
	}
}
