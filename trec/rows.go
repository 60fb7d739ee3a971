package trec

// Runs and judgments have one row a line, in columns parted by white space.
// Lines that start with # are comments; the first may hold a JSON header.
//
//	2012 run        team system stream-id title confidence
//	2012 early run  team system date-hour stream-id title confidence
//	2012 judgments  team assessor stream-id title (unused) level mention
//	2013 and 2014   team system stream-id entity confidence level mention
//	                date-hour slot-name slot-class byte-range [text-length]
//
// The layouts of trec_eval are described in standard.go. The rows are split by hand, not as CSV, because one file may
// be parted by tabs or by runs of spaces, and the layout is told from each row's columns.

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// Problem is a row that could not be used, with its file and line.
type Problem = input.Problem

// OptionError is an error that another value of an option would avoid.
type OptionError = input.OptionError

// maxLine is a thousand times the longest row of the official files.
const maxLine = 1 << 20

var errNotUTF8 = errors.New("the text is not UTF-8: save the file as UTF-8")

// rowReader reads the rows of one file.
type rowReader struct {
	name, reason string
	bad          func(*Problem) error
	comment      func(text string)
	// row handles one row, and returns an error if it is malformed. It must not keep the slice.
	row func(columns []string) error

	columns []string
}

func (r *rowReader) read(text io.Reader) error {
	lines := input.NewLines(text, maxLine)
	for {
		line, err := lines.Next()
		switch _, tooLong := errors.AsType[*input.TooLongError](err); {
		case errors.Is(err, io.EOF):
			return nil
		case tooLong:
		case err != nil:
			return damaged(r.name, err)
		case line[0] == '#':
			if r.comment != nil {
				r.comment(string(line[1:]))
			}
		case !utf8.Valid(line):
			err = errNotUTF8
		default:
			err = r.row(r.split(string(line)))
		}
		if err != nil {
			if err := input.Handler(r.bad).Report(r.name, lines.Number(), r.reason, err); err != nil {
				return err
			}
		}
	}
}

// split returns a row's columns. A row with enough tabs is split only at those, which
// preserves empty columns and titles that contain spaces.
func (r *rowReader) split(line string) []string {
	r.columns = r.columns[:0]
	for column := range strings.SplitSeq(line, "\t") {
		r.columns = append(r.columns, strings.TrimSpace(column))
	}
	if len(r.columns) < 4 || r.columns[2] == "" || strings.Contains(r.columns[2], " ") {
		return unquote(strings.Fields(line))
	}
	unquote(r.columns)
	if len(r.columns) == 4 && !isQrelsRow(r.columns) {
		return strings.Fields(line)
	}
	return r.columns
}

// unquote undoes the quotes that R and spreadsheets can put around every cell of text.
func unquote(columns []string) []string {
	if len(columns) < 4 || !strings.HasPrefix(columns[2], `"`) {
		return columns
	}
	for i, column := range columns {
		if n := len(column); n > 1 && column[0] == '"' && column[n-1] == '"' {
			columns[i] = strings.ReplaceAll(column[1:n-1], `""`, `"`)
		}
	}
	return columns
}

func damaged(name string, err error) error {
	return fmt.Errorf("%s is damaged or cut short (%w); copy or make it again", input.Name(name), err)
}
