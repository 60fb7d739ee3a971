// Package corpus keeps the part of a large input that a test selects, in hour folders, and resumes after an interruption.
package corpus

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/citestream/citestream/internal/corpus/hours"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/stream"
)

// partBudget is how many bytes of kept documents wait in memory to be written.
const partBudget = 64 << 20

// Selection says which documents to keep, and where.
type Selection struct {
	// Dir is the folder to write. It is new, empty, or from an earlier Select.
	Dir string
	// Keep is called concurrently.
	Keep func(*stream.Document) bool
	// Criterion identifies what Keep does; a hash of the watched names would serve. A folder that was written with
	// another criterion is refused.
	Criterion string
	// KeepsJudged means that Keep passes every judged document, so that one which the folder lacks was not in the input.
	KeepsJudged bool
	// OnProgress, if not nil, is called with the number of files that have been read.
	OnProgress func(done, total int)
}

// Selected counts the work of a Select.
type Selected struct {
	// Summary and Kept are for the files that this call read.
	stream.Summary
	Kept int `json:"kept"`
	// FilesDoneBefore is the number of files that an earlier call had finished.
	FilesDoneBefore int `json:"files_done_before"`
}

// Select copies the documents that pass a test into hour folders of gzipped JSON
// Lines. A document from an hour folder stays in that hour; any other goes to
// the hour of its time.
//
// After an interruption, or with more input, call it again: it does not open a
// finished hour, or a finished file of other input, unless its files have
// changed in size or date.
func Select(ctx context.Context, paths []string, opts stream.Options, selection Selection) (Selected, error) {
	if err := opts.Validate(); err != nil {
		return Selected{}, err
	}
	if err := checkApart(paths, selection.Dir); err != nil {
		return Selected{}, err
	}
	files, err := hours.Files(paths)
	if err != nil {
		return Selected{}, err
	}
	units, err := unitsOf(files)
	if err != nil {
		return Selected{}, err
	}
	criterion := digest(fmt.Sprintf("%q", []any{selection.Criterion, opts.Format, opts.Columns, opts.DateOrder, opts.Encoding}))
	if selection.KeepsJudged {
		criterion += judgedMark
	}
	journal, err := openJournal(selection.Dir, criterion)
	if err != nil {
		return Selected{}, err
	}
	defer journal.close()
	s := &selector{Selection: selection, ctx: ctx, journal: journal, waiting: map[string]*bytes.Buffer{}, total: len(files)}
	s.units, err = journal.unfinished(units)
	if err != nil {
		return Selected{}, err
	}
	files = filesOf(s.units)
	s.result.FilesDoneBefore = s.total - len(files)
	if s.total == 0 {
		files = paths // so that the error names them
	}
	opts.OnFile = s.fileDone
	s.result.Summary, err = stream.Map(ctx, files, opts, s.encode, s.add)
	if errors.Is(err, stream.ErrNoDocuments) && s.result.FilesDoneBefore > 0 {
		err = nil
	}
	if _, sweepErr := journal.sweep(); err == nil {
		err = sweepErr
	}
	return s.result, err
}

// filesOf returns the units' files. It first puts the units in the order in which stream.Map reads those files, which
// changes if the only files outside hour folders were finished earlier.
func filesOf(units []unit) (files []string) {
	if !slices.ContainsFunc(units, func(u unit) bool { return !hours.All(u.files) }) {
		slices.SortStableFunc(units, func(a, b unit) int { return hours.Compare(a.files[0], b.files[0]) })
	}
	for _, u := range units {
		files = append(files, u.files...)
	}
	return files
}

// checkApart refuses to read the output as input.
func checkApart(paths []string, dir string) error {
	out, err := filepath.Abs(dir)
	for _, path := range paths {
		in, inErr := filepath.Abs(path)
		err = errors.Join(err, inErr)
		if err == nil && path != input.Stdin && (contains(in, out) || contains(out, in)) {
			return fmt.Errorf("the output folder %s and the input %s overlap; choose a folder outside the input", dir, path)
		}
	}
	return err
}

func contains(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// A unit is input that is finished as a whole: an hour folder, or else a file.
type unit struct {
	files []string
	hour  string // empty for a file
	// id is a hash of the files' paths. state also covers their sizes and dates, so it changes when a file does.
	id, state string
}

func unitsOf(files []string) (units []unit, err error) {
	inHours := hours.All(files)
	for len(files) > 0 {
		u := unit{files: files[:1]}
		if inHours {
			end := slices.IndexFunc(files, func(file string) bool { return filepath.Dir(file) != filepath.Dir(files[0]) })
			if end < 0 {
				end = len(files)
			}
			u = unit{files: files[:end], hour: hours.Folder(files[0])}
		}
		if err := u.identify(); err != nil {
			return nil, err
		}
		units, files = append(units, u), files[len(u.files):]
	}
	return units, nil
}

func (u *unit) identify() error {
	var state []byte
	for _, file := range u.files {
		info, err := os.Stat(file)
		if file == input.Stdin || err == nil && !info.Mode().IsRegular() {
			u.id = digest(rand.Text()) // a pipe never gives the same twice
			u.state = u.id
			return nil
		}
		if err != nil {
			return err
		}
		state = fmt.Appendf(state, "%q %d %d\n", info.Name(), info.Size(), info.ModTime().UnixNano())
	}
	folder, err := filepath.Abs(filepath.Dir(u.files[0]))
	if err != nil {
		return err
	}
	// A whole hour keeps its id when it gains a file, and so replaces its output.
	names := []string{folder}
	if u.hour == "" || !u.isWholeFolder() {
		for _, file := range u.files {
			names = append(names, filepath.Base(file))
		}
	}
	u.id = digest(strings.Join(names, "\x00"))
	u.state = digest(u.id + string(state))
	return nil
}

func (u *unit) isWholeFolder() bool {
	all, err := input.Files([]string{filepath.Dir(u.files[0])})
	return err == nil && len(all) == len(u.files)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:digestBytes])
}

// A selector writes the kept documents of one unit after another.
type selector struct {
	Selection
	ctx     context.Context
	journal *journal
	total   int
	result  Selected

	units   []unit         // the first is being read
	before  stream.Summary // at its start
	flushes int
	parts   int
	waiting map[string]*bytes.Buffer
	size    int
}

type keptLine struct {
	hour string
	json []byte
}

func (s *selector) encode(doc *stream.Document) keptLine {
	if !s.Keep(doc) {
		return keptLine{}
	}
	return keptLine{doc.Time.Format(hours.Layout), append(doc.AppendJSON(nil), '\n')}
}

func (s *selector) add(line keptLine) error {
	if line.json == nil {
		return nil
	}
	hour := cmp.Or(s.units[0].hour, line.hour)
	if s.waiting[hour] == nil {
		s.waiting[hour] = &bytes.Buffer{}
	}
	s.waiting[hour].Write(line.json)
	s.result.Kept++
	s.size += len(line.json)
	if s.size > partBudget {
		return s.flush()
	}
	return nil
}

func (s *selector) flush() error {
	for hour, lines := range s.waiting {
		err := atomicfile.Write(filepath.Join(s.Dir, hour, partName(s.units[0].state, s.flushes)), func(w io.Writer) error {
			_, err := lines.WriteTo(w)
			return err
		})
		err = cmp.Or(err, s.ctx.Err())
		if err != nil {
			return err
		}
	}
	s.flushes, s.parts, s.size = s.flushes+1, s.parts+len(s.waiting), 0
	clear(s.waiting)
	return nil
}

func (s *selector) fileDone(summary stream.Summary) error {
	if s.OnProgress != nil {
		s.OnProgress(s.result.FilesDoneBefore+summary.Files, s.total)
	}
	u := s.units[0]
	if summary.Files-s.before.Files < len(u.files) {
		return nil
	}
	if err := s.flush(); err != nil {
		return err
	}
	// A unit that yielded no document is left unfinished, so its earlier output stays and its errors are reported again next time.
	var err error
	if summary.Documents > s.before.Documents {
		err = s.journal.finish(u, s.parts)
	}
	s.units, s.before, s.flushes, s.parts = s.units[1:], summary, 0, 0
	return err
}
