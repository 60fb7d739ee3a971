package corpus

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/citestream/citestream/internal/plumbing/atomicfile"
)

// The folder that Select writes holds
//
//	YYYY-MM-DD-HH/<state>-<n>.jsonl.gz  part n of the documents that were kept from one unit
//	.selection                          "citestream selection <version> <criterion>", and
//	                                    a line "<id> <state> <parts>" for each finished unit
//	.lock                               held while Select runs
//
// A unit is an hour folder or a file of the input. Its id is a hash of its paths, and its state also covers the files'
// sizes and dates. The last line for a unit counts.
// A line without its end was cut short by a crash.
// Since version 2, each line ends with a space and the CRC-32 of what comes before that.
// Since version 3, the criterion ends in "+judged" if no judged document was left out.

const (
	journalName    = ".selection"
	journalMagic   = "citestream selection"
	journalVersion = 3
	judgedMark     = "+judged"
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

// load reads the journal, and writes it anew in the current version.
func (j *journal) load(criterion string) error {
	path := filepath.Join(j.dir, journalName)
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	earlier, err := j.parse(string(data))
	if err != nil {
		return err
	}
	// If nothing was finished, any criterion may start afresh.
	if len(j.finished) > 0 && strings.TrimSuffix(earlier, judgedMark) != strings.TrimSuffix(criterion, judgedMark) {
		return fmt.Errorf("%s was written for other entities or judgments, or with other flags for reading; "+
			"use the same, or choose another folder", j.dir)
	}
	err = atomicfile.Write(path, func(w io.Writer) error {
		lines := []string{withChecksum(fmt.Sprintf("%s %d %s", journalMagic, journalVersion, criterion))}
		for _, id := range slices.Sorted(maps.Keys(j.finished)) {
			lines = append(lines, j.finished[id].line(id))
		}
		_, err := io.WriteString(w, strings.Join(lines, ""))
		return err
	})
	if err == nil {
		j.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	return err
}

var (
	journalHeader = regexp.MustCompile(`^(` + journalMagic + ` (\d+) (\S+))( \S+)?\n$`)
	journalLine   = regexp.MustCompile(fmt.Sprintf(`^(([0-9a-f]{%[1]d}) ([0-9a-f]{%[1]d}) (\d{1,9}))( [0-9a-f]{8})?\n$`, 2*digestBytes))
)

// parse refuses a damaged journal, since sweep would delete the parts of a line that was misread.
func (j *journal) parse(text string) (criterion string, err error) {
	damaged := fmt.Errorf("%s is damaged, though the hour folders beside it can still be read; "+
		"restore it from a backup, or choose another folder", filepath.Join(j.dir, journalName))
	version := 0
	for line := range strings.Lines(text) {
		if !strings.HasSuffix(line, "\n") {
			// A complete line whose line end has become another byte is damage, since a crash can only cut a line short.
			if match := journalLine.FindStringSubmatch(line[:len(line)-1] + "\n"); match != nil && match[0] == withChecksum(match[1]) {
				return "", damaged
			}
			break
		}
		var match []string
		if version == 0 {
			if _, err := fmt.Sscanf(line, journalMagic+" %d", &version); err == nil && version > journalVersion {
				return "", fmt.Errorf("%s was written by a newer citestream (format %d); upgrade, or choose another folder", j.dir, version)
			}
			match = journalHeader.FindStringSubmatch(line)
			if match != nil {
				criterion = match[3]
			}
		} else {
			match = journalLine.FindStringSubmatch(line)
			if match != nil {
				parts, _ := strconv.Atoi(match[4]) // the pattern has checked it
				j.finished[match[2]] = entry{match[3], parts}
			}
		}
		if match == nil || line != withChecksum(match[1]) && (version != 1 || line != match[1]+"\n") {
			return "", damaged
		}
	}
	return criterion, nil
}

// MayLackJudged reports whether a path is a folder from Select that was written without regard to any judgments.
func MayLackJudged(path string) bool {
	data, err := os.ReadFile(filepath.Join(path, journalName))
	if err != nil {
		return false
	}
	criterion, err := (&journal{finished: map[string]entry{}}).parse(string(data))
	return err == nil && !strings.HasSuffix(criterion, judgedMark)
}

func withChecksum(line string) string {
	return fmt.Sprintf("%s %08x\n", line, crc32.ChecksumIEEE([]byte(line)))
}

func (e entry) line(id string) string {
	return withChecksum(fmt.Sprint(id, " ", e.state, " ", e.parts))
}

func (j *journal) finish(u unit, parts int) error {
	finished := entry{u.state, parts}
	_, err := j.file.WriteString(finished.line(u.id))
	err = errors.Join(err, j.file.Sync())
	if err == nil {
		j.finished[u.id] = finished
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
