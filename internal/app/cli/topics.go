package cli

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/trec"
)

// readEntityList reads a file with one entity id a line, such as the official
// list of 2014's targets. Blank lines and # comments are skipped.
func readEntityList(path string) ([]string, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	const maxLine = 1 << 20
	var ids []string
	for lines := input.NewLines(input.Text(file), maxLine); ; {
		line, err := lines.Next()
		if err == nil && !utf8.Valid(line) {
			err = errors.New("the text is not UTF-8: save the file as UTF-8")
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

// readTopics reads a topics file, which may be compressed; "-" is standard input.
func readTopics(path string) (*trec.Topics, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	topics, err := trec.DecodeTopics(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name(path), err)
	}
	return topics, nil
}
