package stream

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/citestream/citestream/internal/corpus/hours"
	"github.com/citestream/citestream/internal/plumbing/input"
)

const (
	// groupBytes is about how many bytes of records go to a decoding goroutine at once.
	groupBytes       = 256 << 10
	maxWaitingGroups = 1024
	// readAhead is how many bytes of one file's records may wait for their turn.
	// It holds the text of a whole StreamCorpus chunk, so that chunks
	// decompress side by side.
	readAhead = 16 << 20
	// recordOverhead is added to each record's size, so that a flood of tiny records also fills those limits.
	recordOverhead = 256
)

// A record is the part of a file that should become one document. Exactly one of json, draft and err is set at first.
type record struct {
	line  int
	size  int
	json  []byte
	draft *draft
	err   error
	// titleOnly is whether it became a document without a text.
	titleOnly bool
	// markup is whether that text seems to be HTML.
	markup bool
	// misdated is whether its stream id and its time disagree.
	misdated bool
}

// A recordGroup is consecutive records of one file, which one goroutine decodes together.
type recordGroup struct {
	records []record
	folder  time.Time
	used    *atomic.Int64 // the counter of the fileReader that made the group
	size    int64
	buffer  *[]byte // backs the records' json
	results any     // a slice with an element for each record, once done is closed
	done    chan struct{}
}

var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, 2*groupBytes)) }}

func (group *recordGroup) finish(results any) {
	if group.buffer != nil && cap(*group.buffer) <= 2*groupBytes {
		*group.buffer = (*group.buffer)[:0]
		buffers.Put(group.buffer)
	}
	group.buffer, group.results = nil, results
	close(group.done)
}

// A fileReader splits one input file into records, on a goroutine of its own.
type fileReader struct {
	*settings
	ctx     context.Context
	path    string
	saved   time.Time // when the file was last written, or when a pipe was opened
	jobs    chan<- *recordGroup
	groups  chan *recordGroup
	room    *semaphore.Weighted
	pending *recordGroup
	// used counts the decompressed bytes that proved usable, which input.DecompressLimited exempts from its limit. The
	// size of a bad record, and recordOverhead, are subtracted again.
	used atomic.Int64
	err  error // why the whole run must stop; set before groups is closed
}

func startReader(ctx context.Context, path string, settings *settings, jobs chan<- *recordGroup) *fileReader {
	s := &fileReader{
		settings: settings, ctx: ctx, path: path, jobs: jobs,
		groups: make(chan *recordGroup, maxWaitingGroups), room: semaphore.NewWeighted(readAhead),
	}
	go func() {
		defer close(s.groups)
		s.err = s.split()
		s.flush()
	}()
	return s
}

func (s *fileReader) add(r record, size int) {
	group := s.pendingGroup()
	r.size = size
	s.used.Add(int64(size))
	group.records = append(group.records, r)
	group.size += int64(size + recordOverhead)
	if group.size >= groupBytes {
		s.flush()
	}
}

func (s *fileReader) pendingGroup() *recordGroup {
	if s.pending == nil {
		s.pending = &recordGroup{used: &s.used, folder: hours.Of(s.path), done: make(chan struct{})}
	}
	return s.pending
}

// addJSON adds a record that is one JSON object. It copies data.
func (s *fileReader) addJSON(line int, data []byte) {
	group := s.pendingGroup()
	if group.buffer == nil {
		group.buffer = buffers.Get().(*[]byte)
	}
	start := len(*group.buffer)
	*group.buffer = append(*group.buffer, data...)
	s.add(record{line: line, json: (*group.buffer)[start:]}, len(data))
}

// addDraft adds a record whose fields have already been separated.
func (s *fileReader) addDraft(line int, d *draft) {
	size := len(d.page)
	for _, value := range d.fields {
		size += len(value)
	}
	s.add(record{line: line, draft: d}, size)
}

// reject adds a bad record, so that it is reported and counted in its place in the input.
func (s *fileReader) reject(line int, err error) { s.add(record{line: line, err: err}, 0) }

// flush hands the pending records to the decoders. It blocks while the file is more than readAhead ahead of the caller.
func (s *fileReader) flush() {
	group := s.pending
	s.pending = nil
	if group == nil || s.room.Acquire(s.ctx, min(group.size, readAhead)) != nil {
		return
	}
	for _, queue := range []chan<- *recordGroup{s.groups, s.jobs} {
		select {
		case queue <- group:
		case <-s.ctx.Done():
		}
	}
}

// next waits for the next decoded group. After the last it returns nil.
func (s *fileReader) next(ctx context.Context) (*recordGroup, error) {
	select {
	case group := <-s.groups:
		if group == nil {
			return nil, errors.Join(ctx.Err(), s.err)
		}
		select {
		case <-group.done:
			s.room.Release(min(group.size, readAhead))
			return group, nil
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
	return nil, ctx.Err()
}

func (s *fileReader) report(r *record) error {
	f := asFault(r.err)
	if f.fatal {
		return &input.Problem{File: s.path, Line: r.line, Reason: f.reason, Err: f.err}
	}
	return input.Handler(s.onProblem).Report(s.path, r.line, f.reason, f.err)
}

// flushingReader passes the pending records on before each read from a pipe, since that read may block for a long time.
// It also stops the reading once the context has ended.
type flushingReader struct {
	io.Reader
	file *fileReader
	pipe bool
}

func (p flushingReader) Read(buffer []byte) (int, error) {
	if p.pipe {
		p.file.flush()
	}
	if err := p.file.ctx.Err(); err != nil {
		return 0, err
	}
	return p.Reader.Read(buffer)
}
