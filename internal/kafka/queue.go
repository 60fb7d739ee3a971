package kafka

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"fmt"
	"io"
	"os"
)

// queue holds records in order, on disk past a memory budget.
type queue struct {
	budget int
	// The oldest records are in head, the newest in tail, and the others in file.
	head, tail []record
	tailBytes  int
	file       *os.File
	// The file's chunks lie between these offsets; the first is the next to read.
	bounds []int64
}

func (q *queue) push(r record) error {
	q.tail = append(q.tail, r)
	if q.tailBytes += 128; r.Candidate != nil {
		q.tailBytes += r.Candidate.Size()
	}
	if q.tailBytes <= q.budget/2 {
		return nil
	}
	if err := q.spill(); err != nil {
		return fmt.Errorf("cannot keep an open batch on disk (TMPDIR names the folder): %w", err)
	}
	return nil
}

func (q *queue) spill() (err error) {
	if q.file == nil {
		if q.file, err = os.CreateTemp("", "citestream-batch-"); err != nil {
			return err
		}
		// Where an open file can be removed, even a killed process leaves nothing.
		os.Remove(q.file.Name())
		q.bounds = []int64{0}
	}
	var chunk bytes.Buffer
	if err := gob.NewEncoder(&chunk).Encode(q.tail); err != nil {
		return err
	}
	q.bounds = append(q.bounds, q.bounds[len(q.bounds)-1]+int64(chunk.Len()))
	q.tail, q.tailBytes = nil, 0
	_, err = chunk.WriteTo(q.file)
	return err
}

// peek returns the oldest record, or nil.
func (q *queue) peek() (*record, error) {
	switch {
	case len(q.head) > 0:
	case q.file == nil:
		q.head, q.tail, q.tailBytes = q.tail, nil, 0
	default:
		q.head = nil
		chunk := io.NewSectionReader(q.file, q.bounds[0], q.bounds[1]-q.bounds[0])
		if err := gob.NewDecoder(bufio.NewReader(chunk)).Decode(&q.head); err != nil {
			return nil, fmt.Errorf("cannot read back a temporary file: %w", err)
		}
		if q.bounds = q.bounds[1:]; len(q.bounds) == 1 {
			q.removeFile()
		}
	}
	if len(q.head) == 0 {
		return nil, nil
	}
	return &q.head[0], nil
}

// pop drops the record that peek returned.
func (q *queue) pop() { q.head = q.head[1:] }

func (q *queue) removeFile() {
	if q.file != nil {
		q.file.Close()
		os.Remove(q.file.Name())
		q.file = nil
	}
}
