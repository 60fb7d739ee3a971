package spill

// Queue is a first-in, first-out queue that holds values in memory up to a budget, and the rest in a temporary file.
type Queue[T any] struct {
	size   func(*T) int
	budget int

	// The oldest values are in head, the next in the sections of the file, and the newest in tail.
	// Head and tail each get half of the budget.
	head, tail []T
	tailBytes  int
	file       tempFile
	sections   []section // oldest first
}

// NewQueue makes a queue for Packers, or for values that gob can encode. Call Reset when done.
func NewQueue[T any](size func(*T) int, budget int) *Queue[T] {
	return &Queue[T]{size: size, budget: budget}
}

// Push adds a value at the end.
func (q *Queue[T]) Push(value T) error {
	q.tail = append(q.tail, value)
	q.tailBytes += q.size(&q.tail[len(q.tail)-1])
	if q.tailBytes <= q.budget/2 {
		return nil
	}
	writer, err := newSectionWriter[T](&q.file)
	if err != nil {
		return err
	}
	written, err := writer.addAll(func(yield func(*T, error) bool) {
		for i := range q.tail {
			if !yield(&q.tail[i], nil) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	q.sections, q.tail, q.tailBytes = append(q.sections, written), nil, 0
	return nil
}

// Peek returns the oldest value, or nil if the queue is empty.
func (q *Queue[T]) Peek() (*T, error) {
	if len(q.head) == 0 {
		if err := q.refill(); err != nil {
			return nil, err
		}
	}
	if len(q.head) == 0 {
		return nil, nil
	}
	return &q.head[0], nil
}

// refill moves the oldest section of the file into the empty head, or the tail if nothing is on disk.
func (q *Queue[T]) refill() error {
	if len(q.sections) == 0 {
		q.head, q.tail, q.tailBytes = q.tail, nil, 0
		return nil
	}
	var values []T
	next := read[T](q.sections[0])
	for {
		value, err := next()
		if err != nil {
			return err
		}
		if value == nil {
			break
		}
		values = append(values, *value)
	}
	q.head, q.sections = values, q.sections[1:]
	if len(q.sections) == 0 {
		q.file.remove()
	}
	return nil
}

// Pop drops the value that Peek returned.
func (q *Queue[T]) Pop() { q.head = q.head[1:] }

// Reset empties the queue and removes its file.
func (q *Queue[T]) Reset() {
	q.file.remove()
	q.head, q.tail, q.tailBytes, q.sections = nil, nil, 0, nil
}
