package filter

import (
	"context"
	"iter"

	"github.com/citestream/citestream/features"
	"github.com/citestream/citestream/internal/spill"
)

// Observation is a candidate with what the entity's earlier documents say of it.
type Observation struct {
	Candidate
	Past features.Past `json:"past"`
}

// Observer keeps a history of capped length for each entity. The zero value has
// seen nothing. It is not safe for concurrent use.
type Observer struct {
	histories map[string]*features.History
}

// History returns an entity's history, for saving it or, by assignment,
// restoring it.
func (o *Observer) History(entity string) *features.History {
	history := o.histories[entity]
	if history == nil {
		if o.histories == nil {
			o.histories = map[string]*features.History{}
		}
		history = &features.History{}
		o.histories[entity] = history
	}
	return history
}

// Observe adds a candidate to its entity's history. It reports false for a
// duplicate of a stream id that the history holds. Pass each batch's candidates
// in the order of Compare.
func (o *Observer) Observe(c *Candidate) (Observation, bool) {
	past, fresh := o.History(c.Entity).Add(c.StreamID, c.Time, c.Facts.Document)
	return Observation{*c, past}, fresh
}

// DefaultBatchMemory is how many bytes of a Batch stay in memory by default.
const DefaultBatchMemory = 256 << 20

// Batch gathers candidates in any order, on disk once they pass a budget.
type Batch struct{ sorter *spill.Sorter[Candidate] }

// NewBatch makes a batch that holds about that many bytes in memory, or
// DefaultBatchMemory if it is 0. Call Reset when done.
func NewBatch(memory int) *Batch {
	if memory == 0 {
		memory = DefaultBatchMemory
	}
	return &Batch{spill.NewSorter(Compare, (*Candidate).Size, memory)}
}

// Add takes a candidate, which the caller must not change afterwards.
func (b *Batch) Add(c *Candidate) error { return b.sorter.Add(c) }

// All yields the candidates in the order of Compare.
func (b *Batch) All() iter.Seq2[*Candidate, error] { return b.sorter.All() }

// Reset empties the batch and removes its files.
func (b *Batch) Reset() { b.sorter.Reset() }

// chunkLength is enough observations to keep all cores busy scoring them.
const chunkLength = 1024

// Close observes a batch's candidates in order, passes the observations to emit
// in chunks that it may keep, and empties the batch. It returns the number of
// duplicates.
func (o *Observer) Close(ctx context.Context, batch *Batch, emit func([]Observation) error) (duplicates int, err error) {
	defer batch.Reset()
	var chunk []Observation
	for candidate, err := range batch.All() {
		if err != nil {
			return duplicates, err
		}
		observation, fresh := o.Observe(candidate)
		if !fresh {
			duplicates++
			continue
		}
		if chunk = append(chunk, observation); len(chunk) == chunkLength {
			if err := emit(chunk); err != nil {
				return duplicates, err
			}
			if chunk = nil; ctx.Err() != nil {
				return duplicates, ctx.Err()
			}
		}
	}
	if len(chunk) == 0 {
		return duplicates, nil
	}
	return duplicates, emit(chunk)
}
