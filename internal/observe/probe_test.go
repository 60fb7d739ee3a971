package observe

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestProductsAgreeWithASearch(t *testing.T) {
	random, gists := rand.New(rand.NewPCG(1, 2)), make([]Gist, 100)
	for g := range gists {
		for i := range random.IntN(gistTerms + 1) {
			gists[g].Terms[i], gists[g].Weights[i] = uint16(random.IntN(60)-30), uint8(random.Uint32())
		}
	}
	for _, gist := range gists {
		want := make([]int32, len(gists))
		for g, other := range gists {
			for i, term := range other.Terms {
				if at := slices.Index(gist.Terms[:], term); at >= 0 {
					want[g] += int32(gist.Weights[at]) * int32(other.Weights[i])
				}
			}
		}
		p := newProbe(gist)
		for _, products := range []func([]int32, []Gist){p.products, p.productsPlainly} {
			got := make([]int32, len(gists))
			if products(got, gists); !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
		p.release()
	}
}
