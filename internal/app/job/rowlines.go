package job

import (
	"bytes"
	"encoding/json"
	"iter"
	"math"
	"os/signal"
	"syscall"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/internal/plumbing/lru"
	"github.com/citestream/citestream/internal/plumbing/spill"
)

const (
	// lineMemory is how many bytes of a rowLines wait in memory. The rest waits on disk.
	lineMemory = 1 << 20
	// recentLines is how many of its latest lines a pipe's next one is checked against, at least.
	recentLines = 400_000
)

// rowLines is a JSON Lines file with a line for each row of a run. The lines are held back until the run is
// finished, because only then is it known which of them repeat an earlier entity-document pair. A pipe gets them at once
// instead, without those that repeat a recent one.
// A nil *rowLines stands for a file that was not asked for, and ignores all calls.
type rowLines struct {
	out     *atomicfile.File
	waiting *spill.Queue[[]byte]
	// taken counts the lines that have left the queue, whether they were written or dropped.
	taken int
	// sent has the stream id and the entity of a pipe's lines.
	sent *lru.Recent[[2]string]
}

// createRowLines returns nil if there is no path. Call close when done.
func (o *outputs) createRowLines(path string) (*rowLines, error) {
	if path == "" {
		return nil, nil
	}
	out, err := o.create(path)
	if err != nil {
		return nil, err
	}
	if out.Direct() {
		// If the reader goes away, the job must fail and remove its unfinished files, not be killed.
		signal.Ignore(syscall.SIGPIPE)
	}
	return &rowLines{
		out: out, waiting: spill.NewQueue(func(line *[]byte) int { return len(*line) }, lineMemory), sent: lru.NewRecent[[2]string](recentLines),
	}, nil
}

// writeLines adds a line for each observation, which holds the value in the same place.
func writeLines[T any](l *rowLines, observations []filter.Observation, values []T) error {
	if l == nil {
		return nil
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	for i := range values {
		line.Reset()
		err := encoder.Encode(&values[i])
		switch {
		case err != nil:
		case !l.out.Direct():
			err = l.waiting.Push(bytes.Clone(line.Bytes()))
		case l.sent.Add([2]string{observations[i].StreamID, observations[i].Entity}):
			_, err = line.WriteTo(l.out)
		}
		if err != nil {
			return err
		}
	}
	if l.out.Direct() {
		return l.out.Deliver()
	}
	return nil
}

// finish writes the queued lines to the file, except those whose numbers repeats yields. Lines are
// numbered from 0, and the numbers must ascend.
func (l *rowLines) finish(repeats iter.Seq2[*int, error]) error {
	if l == nil {
		return nil
	}
	for repeat, err := range repeats {
		if err != nil {
			return err
		}
		if err := l.writeAndSkip(*repeat); err != nil {
			return err
		}
	}
	return l.writeAndSkip(math.MaxInt)
}

// writeAndSkip writes the queued lines before the one with the given number, and drops that one.
func (l *rowLines) writeAndSkip(skipped int) error {
	for ; l.taken <= skipped; l.taken++ {
		line, err := l.waiting.Peek()
		if line == nil {
			return err
		}
		if l.taken < skipped {
			if _, err := l.out.Write(*line); err != nil {
				return err
			}
		}
		l.waiting.Pop()
	}
	return nil
}

func (l *rowLines) close() {
	if l != nil {
		l.waiting.Reset()
	}
}
