// Package batching cuts a stream into batches, and puts each batch's candidates in the order that an observer needs.
package batching

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/extract"
	"github.com/citestream/citestream/internal/plumbing/spill"
)

// DefaultBatchMemory is how many bytes of a Batch stay in memory by default.
const DefaultBatchMemory = 256 << 20

// Batch collects candidates in any order and yields them sorted. It spills to disk when they exceed its
// memory budget.
type Batch struct {
	sorter *spill.Sorter[bundle]
	// open is the bundle of the document that was added last. The sorter receives it when another document
	// begins.
	open  *bundle
	count int
	// timelines, if set, observes the candidates in place of an Observer. It outlasts Reset.
	timelines timelines
}

// bundle holds all candidates of one document, so that the document's data is sorted and stored only once.
type bundle struct {
	First  filter.Candidate
	Others []bundled
}

// bundled holds the fields in which a candidate differs from the first of its bundle. Its Facts.Document is
// nil.
type bundled struct {
	Entity string
	Facts  extract.Facts
}

// Pack implements spill.Packer.
func (b *bundle) Pack(p *spill.Packet) {
	c := &b.First
	for _, text := range [...]*string{
		&c.Entity, &c.StreamID, &c.DocumentID, &c.Title, &c.URL, &c.Source, &c.Author, &c.Publisher, &c.Language,
	} {
		spill.Text(p, text)
	}
	p.Time(&c.Time)
	spill.Int(p, &c.Digest)
	c.Facts.Pack(p)
	for i := range spill.List(p, &b.Others) {
		spill.Text(p, &b.Others[i].Entity)
		b.Others[i].Facts.Pack(p)
	}
}

func compareBundles(a, b *bundle) int {
	return cmp.Or(
		a.First.Time.Compare(b.First.Time),
		strings.Compare(a.First.StreamID, b.First.StreamID),
		cmp.Compare(a.First.Digest, b.First.Digest),
	)
}

func (b *bundle) size() int {
	size := Size(&b.First)
	for i := range b.Others {
		size += factsSize(&b.Others[i].Facts)
	}
	return size
}

// holds reports whether c was extracted from the bundle's document.
func (b *bundle) holds(c *filter.Candidate) bool {
	return b.First.Facts.Document == c.Facts.Document && b.First.StreamID == c.StreamID &&
		b.First.Time.Equal(c.Time) && b.First.Digest == c.Digest
}

func (b *bundle) each(yield func(*filter.Candidate, error) bool) bool {
	c := b.First
	for _, other := range b.Others {
		if !yield(&c, nil) {
			return false
		}
		c.Entity, c.Facts = other.Entity, other.Facts
		c.Facts.Document = b.First.Facts.Document
	}
	return yield(&c, nil)
}

// NewBatch returns a batch that keeps about memory bytes in memory, or DefaultBatchMemory if memory is 0.
// Call Reset when done, to remove its temporary files.
func NewBatch(memory int) *Batch {
	return &Batch{sorter: spill.NewSorter(compareBundles, (*bundle).size, cmp.Or(memory, DefaultBatchMemory))}
}

// Add adds a candidate. The caller must not change its facts afterwards.
func (b *Batch) Add(c *filter.Candidate) error {
	b.count++
	if b.open != nil && b.open.holds(c) {
		other := bundled{c.Entity, c.Facts}
		other.Facts.Document = nil
		b.open.Others = append(b.open.Others, other)
		return nil
	}
	err := b.flush()
	b.open = &bundle{First: *c}
	return err
}

func (b *Batch) flush() error {
	open := b.open
	b.open = nil
	if open == nil {
		return nil
	}
	return b.sorter.Add(open)
}

// addAll adds the candidates of one document. It allocates their bundle at its final size, which repeated
// calls of Add cannot.
func (b *Batch) addAll(candidates []filter.Candidate) error {
	for i := range candidates {
		if err := b.Add(&candidates[i]); err != nil {
			return err
		}
		if i == 0 {
			b.open.Others = slices.Grow(b.open.Others, len(candidates)-1)
		}
	}
	return nil
}

// All yields the candidates sorted by time and stream id. Each entity's candidates are therefore in the order
// of filter.Compare.
func (b *Batch) All() iter.Seq2[*filter.Candidate, error] {
	return func(yield func(*filter.Candidate, error) bool) {
		for c, err := range b.borrowAll() {
			if err == nil {
				c = new(*c)
			}
			if !yield(c, err) {
				return
			}
		}
	}
}

// borrowAll is All without the copies: each candidate is valid only until the next one is yielded.
func (b *Batch) borrowAll() iter.Seq2[*filter.Candidate, error] {
	return func(yield func(*filter.Candidate, error) bool) {
		// The sorter gives up its memory now, because the entities' histories grow while the batch is read.
		err := cmp.Or(b.flush(), b.sorter.Release())
		for next, readErr := range b.sorter.All() {
			err = cmp.Or(err, readErr)
			if err != nil || !next.each(yield) {
				break
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// Reset empties the batch and removes its files.
func (b *Batch) Reset() {
	b.sorter.Reset()
	b.open, b.count = nil, 0
}

// chunkLength is how many observations Close emits at a time. That is enough to keep all cores busy scoring them, and for a
// long list's entities to recur.
const chunkLength = 4096

// Close observes the batch's candidates in order, passes the observations to emit
// in chunks that it may keep, and empties the batch. It returns the number of
// duplicates. Emit must not use the observer.
func (b *Batch) Close(ctx context.Context, o *filter.Observer, emit func([]filter.Observation) error) (duplicates int, err error) {
	defer b.Reset()
	if b.count <= chunkLength {
		return b.observeAll(o, emit)
	}
	// Observing is sequential, so it runs in its own goroutine and prepares the next chunk while emit handles
	// this one.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	chunks := make(chan []filter.Observation)
	var observing errgroup.Group
	observing.Go(func() (err error) {
		defer close(chunks)
		duplicates, err = b.observeAll(o, func(chunk []filter.Observation) error {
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

func (b *Batch) observeAll(o *filter.Observer, emit func([]filter.Observation) error) (duplicates int, err error) {
	var chunk []filter.Observation
	observer, left := chunkObserver{Observer: o, timelines: b.timelines}, b.count
	for candidate, err := range b.borrowAll() {
		if err != nil {
			return duplicates, err
		}
		if chunk == nil {
			chunk = make([]filter.Observation, 0, min(left, chunkLength))
		}
		chunk = append(chunk, filter.Observation{Candidate: *candidate})
		if left--; len(chunk) < cap(chunk) {
			continue
		}
		fresh := observer.observe(chunk)
		duplicates, chunk = duplicates+len(chunk)-len(fresh), nil
		if len(fresh) > 0 {
			if err := emit(fresh); err != nil {
				return duplicates, err
			}
		}
	}
	return duplicates, nil
}
