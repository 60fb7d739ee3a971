package kafka

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/extract"
)

// randomUpstreams returns what each upstream sends, and what one process observes.
// The stream has late documents, true duplicates, and more than a history holds.
func randomUpstreams(t *testing.T, random *rand.Rand) (sent [][]record, want []filter.Observation, duplicates int) {
	sent = make([][]record, 1+random.IntN(4))
	var observer filter.Observer
	batch, number := batching.NewBatch(0), int64(1)
	const documents = 600
	for seq := 1; seq <= documents; seq++ {
		id := seq - random.IntN(3)
		if random.IntN(10) == 0 {
			id = random.IntN(seq)
		}
		upstream := (id + 3) % len(sent)
		for _, entity := range []string{"a", "b"}[:1+random.IntN(2)] {
			c := &filter.Candidate{Entity: entity, StreamID: fmt.Sprint(id), Time: time.Unix(int64(id)*600, 0).UTC(), Author: fmt.Sprint(seq),
				Facts: extract.Facts{Document: &extract.Document{Words: 1}}}
			sent[upstream] = append(sent[upstream], record{Envelope: envelope{Batch: number, Seq: int64(seq), Upstream: upstream}, Candidate: c})
			if err := batch.Add(c); err != nil {
				t.Fatal(err)
			}
		}
		if seq < documents && random.IntN(20) > 0 {
			continue
		}
		dropped, err := batch.Close(t.Context(), &observer, func(o []filter.Observation) error {
			want = append(want, o...)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		for upstream := range sent {
			if seq == documents || random.IntN(2) == 0 { // a later marker may stand for this one
				sent[upstream] = append(sent[upstream], record{Envelope: envelope{Batch: number, Marker: true, Upstream: upstream}})
			}
		}
		duplicates, number = duplicates+dropped, number+1
	}
	return sent, want, duplicates
}

// interleave merges the upstreams at random, and now and then one starts again from further back.
func interleave(random *rand.Rand, sent [][]record) (log []record) {
	next := make([]int, len(sent))
	for !slices.EqualFunc(next, sent, func(n int, records []record) bool { return n == len(records) }) {
		upstream := random.IntN(len(sent))
		if random.IntN(8) == 0 {
			next[upstream] = max(next[upstream]-random.IntN(60), 0)
		}
		for end := min(next[upstream]+random.IntN(40), len(sent[upstream])); next[upstream] < end; next[upstream]++ {
			log = append(log, sent[upstream][next[upstream]])
			log[len(log)-1].Offset = int64(len(log) - 1)
		}
	}
	return log
}

func TestAssemblerObservesAsOneProcessDoes(t *testing.T) {
	t.Parallel()
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		sent, want, duplicates := randomUpstreams(t, random)
		log, memory := interleave(random, sent), []int{32 << 10, 1 << 30}[seed%2]
		var got []filter.Observation
		emit := func(o []filter.Observation, _ *record) error {
			got = append(got, o...)
			return nil
		}
		a, dropped := newAssembler(len(sent), memory, emit), 0
		for next := int64(0); next < int64(len(log)); {
			if err := a.add(t.Context(), log[next]); err != nil {
				t.Fatal(err)
			}
			next++
			if random.IntN(200) == 0 {
				// A successor has the histories, the closed batch and the offset, and no more.
				offset, _, err := a.oldestWaiting(next)
				if err != nil {
					t.Fatal(err)
				}
				successor := newAssembler(len(sent), memory, emit)
				successor.observer, successor.closed = a.observer, a.closed
				a.release()
				a, next, dropped = successor, offset, dropped+a.counts.Duplicates
			}
		}
		if !reflect.DeepEqual(got, want) || dropped+a.counts.Duplicates != duplicates {
			t.Fatalf("seed %d: %d observations and %d duplicates, want %d and %d, and the same ones",
				seed, len(got), dropped+a.counts.Duplicates, len(want), duplicates)
		}
		if offset, _, _ := a.oldestWaiting(int64(len(log))); offset != int64(len(log)) {
			t.Fatalf("seed %d: offset %d of %d can never be committed", seed, offset, len(log))
		}
		a.release()
	}
}
