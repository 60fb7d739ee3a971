package trec

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/plumbing/input"
)

// ReadEntityList reads a file with one entity id a line, such as the official
// list of 2014's targets. Blank lines and # comments are skipped.
func ReadEntityList(path string) ([]string, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var ids []string
	for lines := input.NewLines(input.Text(file), maxLine); ; {
		line, err := lines.Next()
		if err == nil && !utf8.Valid(line) {
			err = errNotUTF8
		}
		switch {
		case errors.Is(err, io.EOF) && len(ids) == 0:
			return nil, fmt.Errorf("%s lists no entities: write one id a line", input.Name(path))
		case errors.Is(err, io.EOF):
			return ids, nil
		case err != nil:
			return nil, fmt.Errorf("%s:%d: %w", input.Name(path), lines.Number(), err)
		case line[0] != '#':
			ids = append(ids, string(line))
		}
	}
}
