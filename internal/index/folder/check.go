package folder

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// checksumOf returns the CRC-32 of all of a file but a trailer of the given length, and the trailer itself.
func checksumOf(path string, trailer int64) (sum uint32, end []byte, err error) {
	const bufferBytes = 256 << 10
	file, err := os.Open(path)
	if err != nil {
		return 0, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0, nil, err
	}
	hash := crc32.NewIEEE()
	if _, err := io.CopyBuffer(hash, io.LimitReader(file, info.Size()-trailer), make([]byte, bufferBytes)); err != nil {
		return 0, nil, err
	}
	end, err = io.ReadAll(file)
	return hash.Sum32(), end, err
}

// Checksums returns the CRC-32 of each file under a folder, by its relative path.
func Checksums(dir string) (map[string]uint32, error) {
	sums := map[string]uint32{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			sums[path], _, err = checksumOf(filepath.Join(dir, path), 0)
		}
		return err
	})
	return sums, err
}

// verify compares every file of an index with its checksum. Bleve checks none, and would return wrong data or
// crash after a changed byte.
func (m *Manifest) verify(dir string) error {
	if m.Version == 1 {
		return verifySegments(dir)
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, path := range slices.Sorted(maps.Keys(m.Files)) {
		group.Go(func() error {
			sum, _, err := checksumOf(filepath.Join(dir, path), 0)
			if err == nil && sum != m.Files[path] {
				err = fmt.Errorf("%s is damaged", path)
			}
			return err
		})
	}
	return group.Wait()
}

// verifySegments checks an index of version 1, whose manifest lists no checksums. It relies on the checksum at the end
// of each bleve segment, which covers the profiles.
func verifySegments(dir string) error {
	store := filepath.Join(dir, BleveName, "store")
	entries, err := os.ReadDir(store)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".zap") {
			continue
		}
		sum, end, err := checksumOf(filepath.Join(store, entry.Name()), crc32.Size)
		if err != nil {
			return err
		}
		if len(end) != crc32.Size || sum != binary.BigEndian.Uint32(end) {
			return fmt.Errorf("%s is damaged", entry.Name())
		}
	}
	return err
}
