package filter

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/internal/observe"
)

// Observation is a candidate with its burst and novelty statistics, which come from the entity's earlier
// documents.
type Observation struct {
	Candidate
	Past observe.Past `json:"past"`
}

// Observer keeps a history of capped length for each entity. The zero value has
// seen nothing. It is not safe for concurrent use.
type Observer struct {
	histories map[string]*observe.History
}

// History returns an entity's history. The caller may save it, or assign a saved history through the pointer.
func (o *Observer) History(entity string) *observe.History {
	history := o.histories[entity]
	if history == nil {
		if o.histories == nil {
			o.histories = map[string]*observe.History{}
		}
		history = &observe.History{}
		o.histories[entity] = history
	}
	return history
}

// Observe adds a candidate to its entity's history. It reports false for a
// duplicate of a stream id that the history holds. Pass each batch's candidates
// in the order of Compare.
func (o *Observer) Observe(c *Candidate) (Observation, bool) {
	past, fresh := o.History(c.Entity).Add(c.StreamID, c.Time, &c.Facts)
	return Observation{*c, past}, fresh
}

// chunkLength is how many observations Close emits at a time: enough to keep all cores busy scoring them.
const chunkLength = 1024

// Close observes a batch's candidates in order, passes the observations to emit
// in chunks that it may keep, and empties the batch. It returns the number of
// duplicates. Emit must not use the observer.
func (o *Observer) Close(ctx context.Context, batch *Batch, emit func([]Observation) error) (duplicates int, err error) {
	defer batch.Reset()
	if batch.count <= chunkLength {
		return o.observeAll(batch, emit)
	}
	// Observing is sequential, so it runs in its own goroutine and prepares the next chunk while emit handles
	// this one.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	chunks := make(chan []Observation)
	var observing errgroup.Group
	observing.Go(func() (err error) {
		defer close(chunks)
		duplicates, err = o.observeAll(batch, func(chunk []Observation) error {
			chunks <- chunk
			return ctx.Err()
		})
		return err
	})
	for chunk := range chunks {
		if err != nil {
			continue // Drain the channel, so that the goroutine can end.
		}
		err = emit(chunk)
		if err != nil {
			cancel()
		}
	}
	err = cmp.Or(err, observing.Wait())
	return duplicates, err
}

func (o *Observer) observeAll(batch *Batch, emit func([]Observation) error) (duplicates int, err error) {
	var chunk []Observation
	left := batch.count
	for candidate, err := range batch.borrowAll() {
		if err != nil {
			return duplicates, err
		}
		if chunk == nil {
			chunk = make([]Observation, 0, min(left, chunkLength))
		}
		left--
		if observation, fresh := o.Observe(candidate); fresh {
			chunk = append(chunk, observation)
		} else {
			duplicates++
		}
		if len(chunk) == chunkLength || left == 0 && len(chunk) > 0 {
			if err := emit(chunk); err != nil {
				return duplicates, err
			}
			chunk = nil
		}
	}
	return duplicates, nil
}
