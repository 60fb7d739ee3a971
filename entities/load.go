package entities

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/citestream/citestream/internal/index/folder"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/internal/text/language"
	"github.com/citestream/citestream/internal/wiki"
)

// Options say how Load reads. The zero value recognises each file's format,
// stops at the first bad record and does not use the network.
type Options struct {
	// Format, if set, is used for every file instead of detecting it.
	Format Format
	// Encoding is that of files without a byte order mark, if it is not UTF-8.
	Encoding input.Encoding
	// Columns maps a field, such as "name", to the table column or JSON key that holds it.
	Columns map[string]string
	// Language, if set, is the default for entities whose language neither a file nor a wiki gives.
	Language string
	// OnProblem is called for each record that cannot be used.
	OnProblem input.Handler
	// OnProgress, if set, is called during long steps. The total is 0 if it is unknown.
	OnProgress func(step string, done, total int)

	// AsOf, if set, takes each page of a dump as it was at that time.
	AsOf time.Time
	// FetchAll, if set, is asked for the profiles that no file gives. It is usually the Articles method of a wiki.Client.
	FetchAll func(context.Context, []wiki.Ref) []wiki.Result
}

// Validate reports a format, an encoding or a field that is not known.
func (o Options) Validate() error {
	_, err := tableColumns(o.Columns)
	if o.Language != "" && language.Code(o.Language) == "" {
		return fmt.Errorf("%q is not the code of a language, such as de or fr", o.Language)
	}
	return errors.Join(o.Format.validate(), o.Encoding.Validate(), err)
}

// Load reads entities from files, folders, index folders and "-", which is
// standard input. Entries with one id are merged, and the result is sorted by
// id. It is an error if there is no entity at all.
//
// A MediaWiki dump gives the profiles of the entities that other files name. If
// there are none, each of its articles is an entity.
//
// Warnings, such as that of a missing article, go to the context's zerolog logger.
func Load(ctx context.Context, paths []string, opts Options) ([]Entity, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	if opts.OnProgress == nil {
		opts.OnProgress = func(string, int, int) {}
	}
	columns, _ := tableColumns(opts.Columns) // Validate has checked them
	l := &loader{Options: opts, columns: columns}
	defer l.closeDumps()
	if err := l.readPaths(ctx, paths); err != nil {
		return nil, err
	}
	if len(l.found) == 0 && (l.hasList || len(l.dumps) == 0) {
		return nil, noEntities(paths)
	}
	normaliseTypes(ctx, l.found)
	normaliseLanguages(ctx, l.found)
	list, err := l.addProfiles(ctx, Merge(l.found))
	if err != nil {
		return nil, err
	}
	if len(list) == 0 {
		return nil, noEntities(paths)
	}
	for i := range list {
		if opts.Language != "" && list[i].OwnLanguage() == "" {
			list[i].Language = language.Code(opts.Language)
		}
	}
	if l.ambiguousAlias != "" {
		zerolog.Ctx(ctx).Warn().Str("alias", l.ambiguousAlias).Msg("a text with commas is read as one alias; separate several with ; or |")
	}
	warnOfHandles(ctx, list)
	warnOfMisreadNames(ctx, list)
	return list, nil
}

func noEntities(paths []string) error {
	if len(paths) == 0 {
		return errors.New("no entities: name a file or folder that holds them")
	}
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = input.Name(path)
	}
	return fmt.Errorf(`no entities in %s: give one a line, as a title or as JSON such as {"name": "OPEC"}`, strings.Join(names, ", "))
}

type loader struct {
	Options
	columns []input.Column
	found   []Entity
	// hasList is whether any input was not a dump.
	hasList bool
	// ambiguousAlias is the first alias with commas that may be a list.
	ambiguousAlias string
	// dumps are read last, once the other files have shown which pages are wanted.
	dumps []*entityFile
}

func (l *loader) readPaths(ctx context.Context, paths []string) error {
	files, err := input.Files(paths)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, file := range files {
		dir := folder.Enclosing(file)
		switch {
		case dir == "" && !seen[file]:
			seen[file] = true
			err = l.readFile(ctx, file)
		case dir != "" && !seen[dir]:
			var list []Entity
			list, err = folder.Read[Entity](dir)
			seen[dir], l.hasList, l.found = true, true, append(l.found, list...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// An entityFile is an open input file, decompressed and decoded to UTF-8.
type entityFile struct {
	path string
	*bufio.Reader
	io.Closer
}

func (l *loader) open(path string) (*entityFile, error) {
	content, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	return &entityFile{path, bufio.NewReaderSize(l.Encoding.Text(content), input.HeadBytes), content}, nil
}

func (f *entityFile) wrap(err error) error { return fmt.Errorf("%s: %w", input.Name(f.path), err) }

func (l *loader) readFile(ctx context.Context, path string) error {
	file, err := l.open(path)
	if err != nil {
		return err
	}
	format, err := l.formatOf(file)
	if err == nil && format == MediaWiki {
		l.dumps = append(l.dumps, file)
		return nil
	}
	defer file.Close()
	if err != nil {
		return file.wrap(err)
	}
	l.hasList = true
	switch format {
	case Topics:
		return l.readTopics(ctx, file)
	case CSV:
		return l.readTable(ctx, file)
	case JSON:
		return l.readJSON(ctx, file)
	case List:
		return l.readList(ctx, file)
	default:
		return l.readLines(ctx, file, l.parseJSON)
	}
}

func (l *loader) closeDumps() {
	for _, file := range l.dumps {
		file.Close()
	}
}

// maxRecord bounds one entity. Wikipedia's limit for an article is 2 MiB.
const maxRecord = 32 << 20

// errComment is returned by a line's parser for a comment or a blank line, which is skipped without a warning.
var errComment = errors.New("a comment")

func (l *loader) readLines(ctx context.Context, file *entityFile, parse func([]byte) (Entity, error)) error {
	lines := input.NewLines(file, maxRecord)
	for ctx.Err() == nil {
		var (
			entity  Entity
			tooLong *input.TooLongError
		)
		line, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil:
			entity, err = parse(line)
		case !errors.As(err, &tooLong):
			return file.wrap(err)
		}
		if err := l.add(file, lines.Number(), entity, err); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// add keeps an entity, or reports why a record gave none.
func (l *loader) add(file *entityFile, line int, entity Entity, err error) error {
	switch {
	case err == nil:
		l.found = append(l.found, entity)
	case errors.Is(err, errEncoding):
		// A wrong encoding stops the load, because skipping such records would lose all the names with accents.
		return &input.Problem{File: file.path, Line: line, Reason: input.ReasonEncoding, Err: err}
	case !errors.Is(err, errComment):
		return l.OnProblem.Report(file.path, line, "bad entity", err)
	}
	return nil
}
