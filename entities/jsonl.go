package entities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/input"
)

// maxRecord bounds one entity. Wikipedia's limit for an article is 2 MiB.
const maxRecord = 32 << 20

// WriteJSONLines writes entities in the format that Load reads, one a line.
func WriteJSONLines(w io.Writer, list []Entity) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, entity := range list {
		if err := encoder.Encode(entity); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) readJSONLines(ctx context.Context, file string, r io.Reader) error {
	lines := input.NewLines(r, maxRecord)
	for ctx.Err() == nil {
		line, err := lines.Next()
		var tooLong *input.TooLongError
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.As(err, &tooLong):
			return fmt.Errorf("%s: %w", input.Name(file), err)
		case err == nil:
			err = l.addJSON(line)
		}
		if err != nil {
			if err := l.OnProblem.Report(file, lines.Number(), "bad entity", err); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (l *loader) addJSON(record []byte) error {
	if !utf8.Valid(record) {
		return errors.New("the text is not UTF-8; save the file as UTF-8")
	}
	var entity Entity
	if err := json.Unmarshal(record, &entity); err != nil {
		return err
	}
	if entity.ID == "" && entity.Name == "" {
		return errors.New(`it needs an "id" or a "name"`)
	}
	l.found = append(l.found, entity)
	return nil
}
