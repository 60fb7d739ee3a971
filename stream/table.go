package stream

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/plumbing/input"
)

func (s *fileReader) splitTable(text io.Reader) error {
	table, err := input.NewTable(text, input.TableOptions{
		EncodingOption: "stream.Options.Encoding",
		File:           s.path, Columns: s.columns, MaxRowBytes: MaxDocumentBytes,
		OnProblem: func(p *Problem) error {
			s.reject(p.Line, &fault{reason: p.Reason, err: p.Err})
			return nil
		},
	})
	if err != nil {
		return s.notATable(errors.Unwrap(err))
	}
	if err := checkColumns(table); err != nil {
		return err
	}
	for {
		cells, err := table.Next()
		if problem, ok := errors.AsType[*Problem](err); ok {
			err = fatalf(problem.Reason, "%w", problem.Err)
		}
		if err != nil {
			if !errors.Is(err, io.EOF) {
				s.reject(table.Line(), err)
			}
			return nil
		}
		d := &draft{}
		for f, cell := range cells {
			d.fields[f] = []byte(cell)
		}
		s.addDraft(table.Line(), d)
	}
}

func (s *fileReader) notATable(err error) error {
	if errors.Is(err, input.ErrNoHeader) && s.format == Auto {
		return faultf(reasonFormat, "not JSON, a feed, WARC or StreamCorpus, and as a table it has %w", err).suggest("Format", "")
	}
	if errors.Is(err, input.ErrNoHeader) || errors.Is(err, input.ErrColumnTwice) {
		return faultf(reasonFormat, "%w", err)
	}
	return err
}

func checkColumns(table *input.Table) error {
	has := func(fields ...field) bool {
		return slices.ContainsFunc(fields, func(f field) bool { return table.Has(int(f)) })
	}
	missing := "text"
	if has(fieldTitle, fieldText, fieldHTML) {
		if has(fieldTime, fieldDate, fieldStreamID) {
			return nil
		}
		missing = "time"
	}
	return faultf(reasonFormat, "none of the columns %.200q is known to hold the %s", strings.Join(table.Header(), ", "), missing).
		suggest("Columns", missing+"=NAME")
}
