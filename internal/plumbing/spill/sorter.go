package spill

import (
	"iter"
	"slices"
)

// maxRuns is how many files are merged at once.
const maxRuns = 32

// Sorter holds values in memory up to a budget, and past it in sorted
// temporary files. Equal values keep the order in which they were added.
type Sorter[T any] struct {
	compare func(a, b *T) int
	size    func(*T) int
	budget  int

	held  []*T
	bytes int
	runs  []run // oldest first
	// newest writes the newest run. A value that belongs at that run's end goes straight there, so input that is nearly in
	// order makes one run, and needs the budget only once.
	newest *sectionWriter[T]
}

// run is a sorted temporary file, as in an external merge sort. Its level is the number of merge passes behind it.
type run struct {
	file   *tempFile
	values section
	level  int
}

// NewSorter makes a sorter for Packers, or for values that gob can encode. Call Reset when done.
func NewSorter[T any](compare func(a, b *T) int, size func(*T) int, budget int) *Sorter[T] {
	return &Sorter[T]{compare: compare, size: size, budget: budget}
}

// Add takes a value, which the caller must not change afterwards.
func (s *Sorter[T]) Add(value *T) error {
	if s.newest != nil && s.compare(value, s.newest.last) >= 0 {
		return s.newest.add(value)
	}
	s.held = append(s.held, value)
	s.bytes += s.size(value)
	if s.bytes <= s.budget {
		return nil
	}
	return s.spill()
}

// Release frees the memory of a sorter that has outgrown its budget, by writing the held values too.
// Call it after the last Add, if reading the values needs that memory.
func (s *Sorter[T]) Release() error {
	if len(s.runs) == 0 || len(s.held) == 0 {
		return nil
	}
	return s.spill()
}

// spill writes the values in memory to a new run.
func (s *Sorter[T]) spill() error {
	if err := s.flush(); err != nil {
		return err
	}
	// If that would make maxRuns runs of one level, they are merged into one of the next level, and so on upwards.
	first, level := len(s.runs), 0
	for first >= maxRuns-1 && s.runs[first-maxRuns+1].level == level {
		first, level = first-maxRuns+1, level+1
	}
	file := &tempFile{}
	writer, err := newSectionWriter[T](file)
	if err != nil {
		return err
	}
	values, err := writer.addAll(s.merge(s.runs[first:]))
	if err != nil {
		file.remove()
		return err
	}
	s.drop(first)
	s.runs, s.newest = append(s.runs, run{file, values, level}), writer
	return nil
}

// flush makes all that was added to the newest run readable.
func (s *Sorter[T]) flush() (err error) {
	if s.newest != nil {
		s.runs[len(s.runs)-1].values, err = s.newest.flush()
	}
	return err
}

// All yields the values in order. It can be used again, until Reset.
func (s *Sorter[T]) All() iter.Seq2[*T, error] {
	if err := s.flush(); err != nil {
		return func(yield func(*T, error) bool) { yield(nil, err) }
	}
	return s.merge(s.runs)
}

// Reset empties the sorter and removes its files.
func (s *Sorter[T]) Reset() { s.drop(0) }

// drop discards the values in memory, and removes the runs from index first on.
func (s *Sorter[T]) drop(first int) {
	for _, r := range s.runs[first:] {
		r.file.remove()
	}
	clear(s.held)
	s.runs, s.held, s.bytes, s.newest = s.runs[:first], s.held[:0], 0, nil
}

// merge yields, in order, the values of the given runs and those in memory.
func (s *Sorter[T]) merge(runs []run) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		slices.SortStableFunc(s.held, s.compare)
		held := s.held
		inputs := make([]func() (*T, error), 0, len(runs)+1)
		for _, r := range runs {
			inputs = append(inputs, read[T](r.values))
		}
		inputs = append(inputs, func() (value *T, _ error) {
			if len(held) > 0 {
				value, held = held[0], held[1:]
			}
			return value, nil
		})

		heads := make([]*T, len(inputs))
		advance := func(i int) (ok bool) {
			var err error
			heads[i], err = inputs[i]()
			if err != nil {
				yield(nil, err)
			}
			return err == nil
		}
		for i := range inputs {
			if !advance(i) {
				return
			}
		}
		for {
			least := -1
			for i, head := range heads {
				if head != nil && (least < 0 || s.compare(head, heads[least]) < 0) {
					least = i
				}
			}
			if least < 0 || !yield(heads[least], nil) || !advance(least) {
				return
			}
		}
	}
}
