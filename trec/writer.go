package trec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/citestream/citestream/internal/plumbing/lru"
)

// Layout is the set of columns that a [RunWriter] writes.
type Layout int

const (
	// Layout2013 has the eleven columns of 2013 and 2014.
	Layout2013 Layout = iota
	// Layout2012 has five columns: team, system, stream id, entity, confidence.
	Layout2012
)

// recentRows is how many of its latest rows a writer checks for duplicates, at least. It bounds the
// writer's memory to about 20 MB however long the run is.
const recentRows = 400_000

// RunWriter writes a run file row by row.
type RunWriter struct {
	w      io.Writer
	layout Layout
	prefix string
	line   []byte
	// hour is the date-hour column of the document whose row was written last.
	document string
	hour     []byte

	keys   keyCache
	recent *lru.Recent[[2]string]
}

// NewRunWriter writes the header line to w. Each row is one call of w.Write,
// so w should be buffered; the caller flushes and closes it.
func NewRunWriter(w io.Writer, header Header, layout Layout) (*RunWriter, error) {
	header = header.withDefaults()
	// A row that starts with # would be a comment.
	header.TeamID = column(strings.TrimLeft(header.TeamID, "#"))
	header.SystemID = column(header.SystemID)
	text, err := json.Marshal(header)
	if err != nil {
		return nil, fmt.Errorf("run header: %w", err)
	}
	if _, err := fmt.Fprintf(w, "#%s\n", text); err != nil {
		return nil, err
	}
	return &RunWriter{
		w: w, layout: layout, prefix: header.TeamID + "\t" + header.SystemID,
		keys: keyCache{}, recent: lru.NewRecent[[2]string](recentRows),
	}, nil
}

// Write adds a row, unless one of the last 400,000 has the same document and
// entity. The entity's id is written as given, but for white space and control
// characters, which become underscores and leave its [Key] as it was. The
// confidence is held within 1 to 1000, because the official scorer stops at 0.
func (w *RunWriter) Write(row Row) error {
	if err := row.check(); err != nil {
		return err
	}
	if !w.recent.Add([2]string{row.StreamID, w.keys.of(row.Entity)}) {
		return nil
	}
	row.Confidence = min(max(row.Confidence, 1), MaxConfidence)
	return w.writeLine(row, "")
}

func (row Row) check() error {
	if _, ok := StreamTime(row.StreamID); !ok {
		return fmt.Errorf("cannot write a run row for %.60q: a stream id is <epoch seconds>-<32 hex digits>", row.StreamID)
	}
	if row.Level < Garbage || row.Level > Central {
		return fmt.Errorf("cannot write a run row with %v: levels are from -1 to 2", row.Level)
	}
	return nil
}

// writeLine writes a row as it is, with more text after its last column.
func (w *RunWriter) writeLine(row Row, more string) error {
	if row.StreamID != w.document || w.hour == nil {
		when, ok := StreamTime(row.StreamID)
		if !ok {
			return notStreamID(row.StreamID)
		}
		w.document, w.hour = row.StreamID, when.AppendFormat(w.hour[:0], dateHour)
	}
	// A run has millions of rows, and one core writes them, so this does without fmt.
	w.line = appendAll(w.line[:0], w.prefix, "\t", row.StreamID, "\t", column(row.Entity), "\t")
	w.line = strconv.AppendInt(w.line, int64(row.Confidence), 10)
	if w.layout != Layout2012 {
		w.line = strconv.AppendInt(append(w.line, '\t'), int64(row.Level), 10)
		w.line = append(append(w.line, "\t1\t"...), w.hour...)
		w.line = appendAll(w.line, "\tNULL\t-1\t0-0", more)
	}
	w.line = append(w.line, '\n')
	if _, err := w.w.Write(w.line); err != nil {
		return err
	}
	return nil
}

func appendAll(line []byte, texts ...string) []byte {
	for _, text := range texts {
		line = append(line, text...)
	}
	return line
}

// column replaces the characters that would split text into several columns or rows.
func column(text string) string {
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return text
	}
	return cmp.Or(strings.Map(func(r rune) rune {
		if separates(r) {
			return '_'
		}
		return r
	}, text), "_")
}
