package entities

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/citestream/citestream/internal/input"
)

// Options say how Load reads. The zero value stops at the first bad record.
type Options struct {
	// OnProblem hears of each record that cannot be used.
	OnProblem input.Handler
}

// Load reads entities from files, folders, index folders and "-", which is
// standard input. Entries with one id are merged, and the result is sorted by
// id. It is an error if there is no entity at all.
func Load(ctx context.Context, paths []string, opts Options) ([]Entity, error) {
	l := &loader{Options: opts}
	for _, path := range paths {
		if err := l.readPath(ctx, path); err != nil {
			return nil, err
		}
	}
	if len(l.found) == 0 {
		return nil, noEntities(paths)
	}
	return Merge(l.found), nil
}

func noEntities(paths []string) error {
	if len(paths) == 0 {
		return errors.New("no entities: name a file or folder that holds them")
	}
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = input.Name(path)
	}
	return fmt.Errorf(`no entities in %s: give one a line, such as {"name": "OPEC"}`, strings.Join(names, ", "))
}

type loader struct {
	Options
	found []Entity
}

func (l *loader) readPath(ctx context.Context, path string) error {
	if isIndex(path) {
		list, err := readIndex(path)
		l.found = append(l.found, list...)
		return err
	}
	files, err := input.Files([]string{path})
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := l.readFile(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) readFile(ctx context.Context, file string) error {
	content, err := input.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	return l.readJSONLines(ctx, file, input.Text(content))
}
