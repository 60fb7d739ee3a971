package lexicon

import (
	"math/rand/v2"
	"testing"
)

func TestTopicSumsAreThoseOfPlainGo(t *testing.T) {
	random, l := rand.New(rand.NewPCG(1, 2)), Builtin()
	last := int32(len(l.vectors) / Topics)
	uses := []Use{{1, 3}, {last, 4095}}
	for range 100 {
		uses = append(uses, Use{1 + random.Int32N(last), random.Int32N(4096)})
	}
	for count := range uses {
		var want [Topics]int32
		sumVectorsPlainly(&want, l.vectors, uses[:count])
		if got := l.SumTopics(uses[:count]); got != want {
			t.Fatalf("%d words sum to %v, want %v", count, got, want)
		}
	}
}
