package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// HeadBytes is how far into a text a table's header is looked for.
const HeadBytes = 64 << 10

const defaultMaxRowBytes = 16 << 20

// The reasons under which a table's bad rows are counted.
const (
	ReasonBadRow   = "malformed row"
	ReasonLongRow  = "row too long"
	ReasonEncoding = "wrong encoding"
)

// ErrNoHeader is the error of a text in which no line names the columns.
var ErrNoHeader = errors.New("no header")

// ErrColumnTwice is the error of a header that has a wanted column twice.
var ErrColumnTwice = errors.New("the header has two columns")

// Column is a column that the caller looks for.
type Column struct {
	// Names are its name and synonyms, best first, compared by FoldName. In each row, the first that is not empty counts.
	Names    []string
	Required bool
}

// TableOptions say how to read a table.
type TableOptions struct {
	// File is the path, for messages.
	File string
	// Columns are those to look for. Without any, the header is the widest line of words
	// above the first line of numbers, and Header tells what the columns are.
	Columns []Column
	// OnProblem is called for each row that cannot be split into cells.
	OnProblem Handler
	// MaxRowBytes is 16 MiB if zero.
	MaxRowBytes int
	// EncodingOption is the Option of the OptionError for text that is not UTF-8.
	EncodingOption string
}

// Table reads CSV or TSV with a header, in bounded memory. It finds the
// separator (comma, semicolon, tab or bar) and the header, and passes over what
// stands above it, blank rows and repeats of the header.
type Table struct {
	options TableOptions
	header  header
	text    window
	line    int
	row     []string
	last    []string
}

// NewTable reads up to the header. The text comes from Text or Encoding.Text.
func NewTable(text io.Reader, options TableOptions) (*Table, error) {
	options.MaxRowBytes = cmp.Or(options.MaxRowBytes, defaultMaxRowBytes)
	t := &Table{options: options, text: window{reader: text, line: 1}}
	t.text.grow(HeadBytes)
	t.header = findHeader(t.text.data, options.Columns)
	if !t.header.complete {
		return nil, fmt.Errorf("%s: %w", Name(options.File), t.explainNoHeader())
	}
	if name := t.header.twice; name != "" {
		return nil, fmt.Errorf("%s: %w", Name(options.File), fmt.Errorf("%w named %q; rename one", ErrColumnTwice, name))
	}
	t.text.advance(t.header.end)
	return t, nil
}

// HasHeader reports whether NewTable would find the columns in a text that
// starts with head, which is its first HeadBytes or all of it.
func HasHeader(head []byte, columns []Column) bool { return findHeader(head, columns).complete }

// Has reports whether the table has the column of that index in the options.
func (t *Table) Has(column int) bool { return t.header.positions[column] >= 0 }

// Header returns the names of all the table's columns.
func (t *Table) Header() []string { return t.header.names }

// Row returns all cells of the last row from Next, in the header's order. It may
// have fewer than the header, and is valid until the next call of Next.
func (t *Table) Row() []string { return t.last }

// Line is the number of the line on which the last row from Next starts.
func (t *Table) Line() int { return t.line }

// Next returns the next row's trimmed cells, one for each column of the options;
// an absent one is empty. At the end it returns io.EOF. Any error ends the
// table. Text that is not UTF-8 is one, as skipping would lose each row with an
// accent.
func (t *Table) Next() ([]string, error) {
	for {
		row, reason, err := t.read()
		if reason != "" {
			err = t.options.OnProblem.Report(t.options.File, t.line, reason, err)
		}
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(row, func(cell string) bool { return cell != "" }) || slices.Equal(row, t.header.names) {
			continue
		}
		t.last = row
		cells := make([]string, len(t.header.positions))
		for i, position := range t.header.positions {
			if position >= 0 && position < len(row) {
				cells[i] = row[position]
			}
			for _, other := range t.header.alternatives[i] {
				if cells[i] == "" && other < len(row) {
					cells[i] = row[other]
				}
			}
			if !utf8.ValidString(cells[i]) {
				return nil, &Problem{File: t.options.File, Line: t.line, Reason: ReasonEncoding, Err: t.notUTF8("windows-1252")}
			}
		}
		return cells, nil
	}
}

// read returns the next row. If the row is bad but reading can continue after it, reason is set as well as err.
func (t *Table) read() (row []string, reason string, err error) {
	text, limit := &t.text, t.options.MaxRowBytes
	// Splitting a flood of empty lines one by one would take seconds.
	text.advance(len(text.data) - len(bytes.TrimLeft(text.data, "\n")))
	t.line = text.line
	for {
		atEOF := errors.Is(text.err, io.EOF)
		if atEOF && len(text.data) == 0 {
			return nil, "", io.EOF
		}
		row, length, err := t.header.split(text.data, atEOF, t.row[:0])
		if errors.Is(err, errStrayQuote) && !atEOF && lineLength(text.data) == len(text.data) {
			length, err = len(text.data), errMore // readLiteral needs the whole line
		}
		switch {
		case length > limit:
			text.skipRow(t.header.separator)
			return nil, ReasonLongRow, fmt.Errorf(
				"the limit is %d bytes; shorten the row or close its quotes (reading goes on at line %d)", limit, text.line)
		case errors.Is(err, errMore) && text.err != nil:
			return nil, "", text.err
		case errors.Is(err, errMore):
			text.grow(min(2*len(text.data), limit) + bufferSize)
			continue
		case errors.Is(err, errStrayQuote) || errors.Is(err, errOpenQuote):
			return t.readLiteral(length, err)
		}
		text.advance(length)
		if err != nil {
			return nil, ReasonBadRow, err
		}
		t.row = row
		return row, "", nil
	}
}

// readLiteral rereads a line that had a quoting error at offset, with quotes as ordinary
// characters, as they are in TSV or in `"Weird Al" Yankovic`. If that fails too, only this
// line is rejected.
func (t *Table) readLiteral(offset int, cause error) ([]string, string, error) {
	line := t.text.data[:lineLength(t.text.data)]
	t.text.advance(len(line))
	literal := t.header.dialect
	literal.literal = true
	row, _, err := literal.split(line, true, nil)
	if err != nil || len(row) != literal.width || offset >= len(line) && literal.separator != '\t' {
		return nil, ReasonBadRow, cause
	}
	return row, "", nil
}

func (t *Table) notUTF8(likely string) error {
	return OptionErrorf(t.options.EncodingOption, likely, "the text is not UTF-8")
}

func (t *Table) explainNoHeader() error {
	head := t.text.data
	switch {
	case t.text.err != nil && !errors.Is(t.text.err, io.EOF):
		return t.text.err
	case bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return fmt.Errorf("%w: it is a workbook or an archive; save the sheet as CSV, or unpack it", ErrNoHeader)
	case bytes.IndexByte(head, 0) >= 0:
		return fmt.Errorf("%w: %w", ErrNoHeader, t.notUTF8("utf-16le"))
	}
	if len(t.options.Columns) == 0 {
		return fmt.Errorf("%w: the table needs a line that names its columns", ErrNoHeader)
	}
	var missing []string
	for i, column := range t.options.Columns {
		if len(column.Names) == 0 {
			continue
		}
		noneFound := t.header.matches == 0
		allOptional := !slices.ContainsFunc(t.options.Columns, isRequired)
		if noneFound && allOptional || column.Required && (noneFound || !t.Has(i)) {
			missing = append(missing, column.Names[0])
		}
	}
	return fmt.Errorf("%w: the table needs a line that names its columns, and lacks: %s", ErrNoHeader, strings.Join(missing, ", "))
}

func isRequired(column Column) bool { return column.Required }
