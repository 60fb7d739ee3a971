package smo

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestShortlistKeepsTheBestAndOfEqualsTheFirst(t *testing.T) {
	var list shortlist
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		all, levels := make([]entry, random.IntN(200)), 1+random.IntN(300)
		list.reset(1 + random.IntN(30))
		for v := range all {
			all[v] = entry{v, float64(random.IntN(levels))}
			list.offer(v, all[v].score)
		}
		list.trim()
		slices.SortStableFunc(all, func(a, b entry) int { return cmp.Compare(b.score, a.score) })
		want := all[:min(list.size, len(all))]
		for _, entries := range [][]entry{want, list.entries} {
			slices.SortFunc(entries, func(a, b entry) int { return a.variable - b.variable })
		}
		if !slices.Equal(list.entries, want) {
			t.Fatalf("seed %d: kept %v, want %v", seed, list.entries, want)
		}
	}
}
