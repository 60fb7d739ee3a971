package kafka

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/batching"
	"github.com/citestream/citestream/internal/plumbing/spill"
)

// progress says which candidates an entity's history already includes. Those from ingest are included up to batch
// number Batch. Those from other programs, which have no batch, are included below Offset in the candidates topic.
type progress struct {
	Batch  int64 `json:"batch"`
	Offset int64 `json:"offset"`
}

func (p progress) max(other progress) progress {
	return progress{Batch: max(p.Batch, other.Batch), Offset: max(p.Offset, other.Offset)}
}

// assembler puts candidates back into their batches, drops those that were sent twice, and observes each batch once it
// is complete.
//
// The candidates come from several upstreams, one for each partition of the documents topic, and are interleaved in any
// way. An upstream may repeat records after a crash, but it must not skip any. A batch is complete when every upstream
// has sent its marker.
type assembler struct {
	// emit gets the observations of a complete batch, which it may keep, and the record whose arrival completed the
	// batch.
	emit     func([]filter.Observation, *record) error
	observer filter.Observer
	// restored says, for each entity, which candidates its stored history already includes.
	restored map[string]progress
	// closed is the number of the last batch that was observed.
	closed    int64
	upstreams []upstream
	batch     *batching.Batch

	// counts has the Named, Candidates and Duplicates of the input. Records that were sent again after a crash count
	// only in repeats.
	counts  batching.Counts
	repeats int
}

// upstream is what has arrived from one partition of the documents topic.
type upstream struct {
	waiting *spill.Queue[record]
	// markedBatch is the batch of the latest marker. The latest candidate is for document number seq, and for entity.
	markedBatch, seq int64
	entity           string
}

// newAssembler returns an assembler that keeps about memory bytes of candidates in memory, and the rest on disk. Call
// release when done.
func newAssembler(upstreams, memory int, emit func([]filter.Observation, *record) error) *assembler {
	a := &assembler{emit: emit, upstreams: make([]upstream, upstreams), batch: batching.NewBatch(max(memory/2, 1))}
	for i := range a.upstreams {
		a.upstreams[i].waiting = spill.NewQueue((*record).size, memory/2/upstreams)
	}
	return a
}

func (a *assembler) release() {
	a.batch.Reset()
	for i := range a.upstreams {
		a.upstreams[i].waiting.Reset()
	}
}

// add takes the next record. A candidate without a batch, which comes from another program's document, is observed at
// once. Any other waits for its batch to be complete.
func (a *assembler) add(ctx context.Context, r record) error {
	e, from := &r.Envelope, &a.upstreams[r.Envelope.Upstream]
	fresh := e.Batch > max(a.closed, from.markedBatch)
	switch {
	case e.Marker && !fresh:
		return nil
	case e.Marker:
		// The marker is queued too, so that its offset is not committed while a successor would still need it.
		if err := from.waiting.Push(r); err != nil {
			return err
		}
		from.markedBatch = e.Batch
		return a.closeMarked(ctx, &r)
	case e.Batch == 0 && r.Offset >= a.restored[r.Candidate.Entity].Offset:
		a.count(e)
		observation, fresh := a.observer.Observe(r.Candidate)
		if fresh {
			return a.emit([]filter.Observation{observation}, &r)
		}
		a.counts.Duplicates++
		return nil
	case !fresh || e.Batch <= a.restored[r.Candidate.Entity].Batch,
		cmp.Or(cmp.Compare(e.Seq, from.seq), cmp.Compare(r.Candidate.Entity, from.entity)) <= 0:
		a.repeats++
		return nil
	}
	a.count(e)
	from.seq, from.entity = e.Seq, r.Candidate.Entity
	return from.waiting.Push(r)
}

func (a *assembler) count(e *envelope) {
	a.counts.Candidates++
	if e.First {
		a.counts.Named++
	}
}

// closeMarked observes, in order, each batch for which every upstream has sent a marker.
func (a *assembler) closeMarked(ctx context.Context, marker *record) error {
	markedBatch := int64(math.MaxInt64)
	for i := range a.upstreams {
		markedBatch = min(markedBatch, a.upstreams[i].markedBatch)
	}
	for a.closed < markedBatch {
		next := markedBatch
		if err := a.eachOldest(func(r *record) { next = min(next, r.Envelope.Batch) }); err != nil {
			return err
		}
		if err := a.gather(next); err != nil {
			return err
		}
		duplicates, err := a.batch.Close(ctx, &a.observer, func(observations []filter.Observation) error { return a.emit(observations, marker) })
		if err != nil {
			return err
		}
		a.closed, a.counts.Duplicates = next, a.counts.Duplicates+duplicates
	}
	return nil
}

// closeAll observes the incomplete batches too. Call it only when no more records will be added.
func (a *assembler) closeAll(ctx context.Context) error {
	for i := range a.upstreams {
		a.upstreams[i].markedBatch = math.MaxInt64
	}
	return a.closeMarked(ctx, &record{})
}

// gather moves the queued candidates of this batch and earlier ones into a.batch, which sorts them.
func (a *assembler) gather(batch int64) error {
	for i := range a.upstreams {
		for waiting := a.upstreams[i].waiting; ; waiting.Pop() {
			r, err := waiting.Peek()
			if err != nil {
				return err
			}
			if r == nil || r.Envelope.Batch > batch {
				break
			}
			if r.Candidate != nil {
				if err := a.batch.Add(r.Candidate); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// eachOldest visits the first record in each upstream's queue.
func (a *assembler) eachOldest(visit func(*record)) error {
	for i := range a.upstreams {
		r, err := a.upstreams[i].waiting.Peek()
		if err != nil {
			return err
		}
		if r != nil {
			visit(r)
		}
	}
	return nil
}

// oldestWaiting returns the lowest offset of any queued record, which is the furthest that may be committed, and the
// age of the oldest record. If nothing is queued, the offset is next.
func (a *assembler) oldestWaiting(next int64) (offset int64, age time.Duration, err error) {
	err = a.eachOldest(func(r *record) {
		next, age = min(next, r.Offset), max(age, time.Since(time.UnixMilli(r.Envelope.Published)))
	})
	return next, age, err
}
