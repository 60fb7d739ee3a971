package store

// SQLite detects damage to its structure, but not a changed letter or number. So Close writes FILE.checksum, with the line
// "<change counter> <size> <CRC-32>". Any program that writes through SQLite raises the change counter in the file's
// header. If the CRC differs while the counter and the size do not, the file is damaged.

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/citestream/citestream/internal/plumbing/atomicfile"
)

const (
	checksumSuffix = ".checksum"
	// The change counter lies between these byte offsets of a SQLite file.
	counterStart, counterEnd = 24, 28
)

var errDamaged = errors.New("the file is damaged: restore a backup, or save what is left with the .recover command of sqlite3")

// describeFile returns a file's checksum line in two parts: the change counter with the size, and the CRC.
func describeFile(path string) (counterAndSize, sum string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	hash := crc32.NewIEEE()
	size, err := io.Copy(hash, file)
	counter := make([]byte, counterEnd-counterStart)
	_, _ = file.ReadAt(counter, counterStart) // a file that is too short has no counter
	return fmt.Sprintf("%x %d ", counter, size), fmt.Sprintf("%08x\n", hash.Sum32()), err
}

// verifyChecksum reports whether the file is exactly as Close left it, and deletes
// the checksum. Call it before SQLite opens the file.
func verifyChecksum(path string) (intact bool, err error) {
	line, err := os.ReadFile(path + checksumSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	counterAndSize, sum, err := describeFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	stored, unwritten := strings.CutPrefix(string(line), counterAndSize)
	if err == nil && unwritten && stored != sum {
		return false, fmt.Errorf("%w; it differs from when the desk stopped, and to use it all the same, delete %s",
			errDamaged, path+checksumSuffix)
	}
	return stored == sum, os.Remove(path + checksumSuffix)
}

// checkStructure runs SQLite's own check. It is needed if the file was not closed properly, or another program has written to it.
func (s *Store) checkStructure(ctx context.Context) error {
	var finding string
	err := s.writer.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&finding)
	failure, ok := errors.AsType[*sqlite.Error](err)
	if ok && (failure.Code() == sqlite3.SQLITE_CORRUPT || failure.Code() == sqlite3.SQLITE_NOTADB) {
		finding = failure.Error()
	} else if err != nil || finding == "ok" {
		return err
	}
	return fmt.Errorf("%w (%s)", errDamaged, strings.Join(strings.Fields(finding), " "))
}

// closeWriter closes the write connection and writes the checksum file, unless another program has the database open.
func (s *Store) closeWriter() error {
	// The file is taken out of write-ahead mode, in which another program's write might not raise the change counter.
	var mode string
	if s.opened {
		_ = s.writer.QueryRow("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE").Scan(&mode) // on failure the mode stays empty
	}
	if err := s.writer.Close(); err != nil || mode != "delete" {
		return err
	}
	counterAndSize, sum, err := describeFile(s.path)
	if err != nil {
		return err
	}
	return atomicfile.Write(s.path+checksumSuffix, func(w io.Writer) error {
		_, err := io.WriteString(w, counterAndSize+sum)
		return err
	})
}
