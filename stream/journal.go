package stream

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// The folder that Select writes holds
//
//	YYYY-MM-DD-HH/<state>-<n>.jsonl.gz  a part of what was kept of a unit in that state
//	.selection                          "citestream selection <version> <criterion>", and
//	                                    a line "<id> <state> <parts>" for each finished unit
//	.lock                               held while Select runs
//
// The last line for a unit counts. A line without its end was cut short by a crash.

const (
	journalName    = ".selection"
	journalMagic   = "citestream selection"
	journalVersion = 1
	digestBytes    = 12
)

var partPattern = regexp.MustCompile(fmt.Sprintf(`^([0-9a-f]{%d})-\d+\.jsonl\.gz$`, 2*digestBytes))

func partName(state string, n int) string { return fmt.Sprintf("%s-%04d.jsonl.gz", state, n) }

type journal struct {
	dir      string
	lock     *flock.Flock
	file     *os.File
	finished map[string]entry // by unit id
}

type entry struct {
	state string
	parts int
}

func openJournal(dir, criterion string) (*journal, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") }) &&
		!slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == journalName }) {
		return nil, fmt.Errorf("%s holds other files; choose a new or empty folder", dir)
	}
	j := &journal{dir: dir, lock: flock.New(filepath.Join(dir, ".lock")), finished: map[string]entry{}}
	// A file system without locks, as on some clusters, gives an error. Go on.
	if locked, err := j.lock.TryLock(); err == nil && !locked {
		return nil, fmt.Errorf("another program is writing to %s; wait for it, or choose another folder", dir)
	}
	if err := j.load(criterion); err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

func (j *journal) load(criterion string) (err error) {
	path := filepath.Join(j.dir, journalName)
	if j.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return err
	}
	data, err := io.ReadAll(j.file)
	if err != nil {
		return err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	header, rest, _ := strings.Cut(string(data), "\n")
	for line := range strings.Lines(rest) {
		var id string
		var e entry
		if n, _ := fmt.Sscan(line, &id, &e.state, &e.parts); n == 3 {
			j.finished[id] = e
		}
	}
	var version int
	var earlier string
	switch _, err := fmt.Sscanf(header, journalMagic+" %d %s", &version, &earlier); {
	case version > journalVersion:
		return fmt.Errorf("%s was written by a newer citestream (format %d); upgrade, or choose another folder", j.dir, version)
	case len(data) > 0 && err != nil:
		return fmt.Errorf("%s is damaged; choose another folder", path)
	case len(j.finished) == 0:
		// Nothing was finished, so any criterion may start afresh.
		if err := j.cut(0); err != nil {
			return err
		}
		return j.append(fmt.Sprintf("%s %d %s", journalMagic, journalVersion, criterion))
	case earlier != criterion:
		return fmt.Errorf("%s was written for other entities or with other flags for reading; use the same, or choose another folder", j.dir)
	}
	return j.cut(int64(len(data)))
}

func (j *journal) cut(size int64) error {
	_, err := j.file.Seek(size, io.SeekStart)
	return errors.Join(err, j.file.Truncate(size))
}

func (j *journal) append(line string) error {
	_, err := j.file.WriteString(line + "\n")
	return errors.Join(err, j.file.Sync())
}

func (j *journal) finish(u unit, parts int) error {
	err := j.append(fmt.Sprint(u.id, " ", u.state, " ", parts))
	if err == nil {
		j.finished[u.id] = entry{u.state, parts}
	}
	return err
}

// unfinished returns the units that are new or changed, or whose output has
// been deleted.
func (j *journal) unfinished(units []unit) (todo []unit, err error) {
	parts, err := j.sweep()
	seen := map[string]bool{}
	for _, u := range units {
		if !seen[u.id] && j.finished[u.id] != (entry{u.state, parts[u.state]}) {
			todo = append(todo, u)
		}
		seen[u.id] = true
	}
	return todo, err
}

// sweep removes the parts of units that were never finished or have been
// replaced, and counts the others by state.
func (j *journal) sweep() (map[string]int, error) {
	parts := map[string]int{}
	for _, e := range j.finished {
		parts[e.state] = 0
	}
	return parts, fs.WalkDir(os.DirFS(j.dir), ".", func(name string, file fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		stale := strings.HasPrefix(file.Name(), ".partial-")
		if part := partPattern.FindStringSubmatch(file.Name()); part != nil {
			if _, ok := parts[part[1]]; ok {
				parts[part[1]]++
			} else {
				stale = true
			}
		}
		if stale {
			return os.Remove(filepath.Join(j.dir, name))
		}
		return nil
	})
}

func (j *journal) close() {
	j.file.Close()
	j.lock.Close()
}
