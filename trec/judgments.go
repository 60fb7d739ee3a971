package trec

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/citestream/citestream/internal/input"
)

// Judgment is one assessor's level for a document and an entity. A pair may
// have several.
type Judgment struct {
	// StreamID may instead hold the user's own id for the document.
	StreamID string
	// Entity is the id as it was given; compare ids by their [Key].
	Entity string
	Level  Level
	// TextLength is the length of the document's clean text, if HasTextLength.
	TextLength    int
	HasTextLength bool
}

// ReadJudgments reads files of judgments in any layout, and the files in
// folders. They may be compressed; "-" is standard input. A file without any
// judgment is an error.
func ReadJudgments(paths []string, bad Handler) ([]Judgment, error) {
	files, err := input.Files(paths)
	if err != nil {
		return nil, err
	}
	var all []Judgment
	for _, path := range files {
		file, err := input.Open(path)
		if err != nil {
			return nil, err
		}
		judgments, err := DecodeJudgments(file, path, bad)
		file.Close()
		if err != nil {
			return nil, err
		}
		all = append(all, judgments...)
	}
	return all, nil
}

// DecodeJudgments reads the text of a file of judgments. Messages refer to it
// by name.
func DecodeJudgments(r io.Reader, name string, bad Handler) ([]Judgment, error) {
	var judgments []Judgment
	reader := rowReader{name: name, reason: malformedJudgment, bad: bad, row: func(columns []string) error {
		judgment, err := parseJudgment(columns)
		if err == nil {
			judgments = append(judgments, judgment)
		}
		return err
	}}
	if err := reader.read(input.Text(r)); err != nil {
		return nil, err
	}
	if len(judgments) == 0 {
		return nil, fmt.Errorf("%s has no judgments: a row needs %s", input.Name(name), judgmentColumns)
	}
	return judgments, nil
}

const (
	malformedJudgment = "malformed judgment"
	judgmentColumns   = "team, assessor, stream id, entity, confidence and level"
)

func parseJudgment(columns []string) (Judgment, error) {
	if len(columns) < 6 {
		return Judgment{}, fmt.Errorf("it has %d columns, and needs %s", len(columns), judgmentColumns)
	}
	j, err := newJudgment(columns[2], columns[3], columns[5])
	if err == nil && len(columns) == 12 {
		j.HasTextLength = true
		if j.TextLength, err = strconv.Atoi(columns[11]); err != nil {
			err = fmt.Errorf("%.40q in column 12 is not the length of a text", columns[11])
		}
	}
	return j, err
}

func newJudgment(document, entity, level string) (j Judgment, err error) {
	switch {
	case document == "":
		return j, errors.New("it names no document")
	case entity == "":
		return j, errors.New("it names no entity")
	}
	j.StreamID, _ = cleanStreamID(document)
	j.Entity = entity
	j.Level, err = ParseLevel(level)
	return j, err
}
