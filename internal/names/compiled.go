package names

// An index's names.bin holds what a matcher needs to scan a text without reading any entity.
// Its values are little-endian:
//
//	uint32 × 2       the number of phrases, and the length of the ids in bytes
//	uint64 × 4096    Compiled.firstWords
//	uint64 × phrases Compiled.hashes
//	uint32 × phrases Compiled.owners
//	uint32 × ids     where each entity's id ends
//	bytes            the ids, in order, one after another

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/plumbing/lru"
)

// compile builds the phrase table of a list of entities, on all cores. If keep is not nil, the names of
// entity i are saved in keep[i].
func compile(ctx context.Context, list []entities.Entity, keep []*entityNames) (*Compiled, error) {
	const chunk = 256
	var builder phraseBuilder
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for first := 0; first < len(list); first += chunk {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			for i := first; i < min(first+chunk, len(list)); i++ {
				n := newEntityNames(list[i])
				if keep != nil {
					keep[i] = n
				}
				mu.Lock()
				builder.add(i, n)
				mu.Unlock()
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return builder.table(), nil
}

// Compile prepares the names of a list of entities.
func Compile(ctx context.Context, list []entities.Entity) (*Compiled, error) {
	return compile(ctx, list, nil)
}

// WriteCompiled writes the names.bin of a list of entities.
func WriteCompiled(ctx context.Context, path string, list []entities.Entity) error {
	table, err := compile(ctx, list, nil)
	if err != nil {
		return err
	}
	var ids []byte
	ends := make([]uint32, len(list))
	for i, entity := range list {
		ids = append(ids, entity.ID...)
		ends[i] = uint32(len(ids))
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	sizes := []uint32{uint32(len(table.hashes)), uint32(len(ids))}
	for _, part := range []any{sizes, table.firstWords[:], table.hashes, table.owners, ends, ids} {
		err = errors.Join(err, binary.Write(file, binary.LittleEndian, part))
	}
	return errors.Join(err, file.Close())
}

// ReadCompiled reads a names.bin, and returns the entities' ids too. It does not check the sizes in the file, because its
// checksum has been verified.
func ReadCompiled(path string, count int) (*Compiled, []string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	reader := bufio.NewReader(file)
	var sizes [2]uint32
	if err := binary.Read(reader, binary.LittleEndian, &sizes); err != nil {
		return nil, nil, err
	}
	table := &Compiled{hashes: make([]uint64, sizes[0]), owners: make([]uint32, sizes[0])}
	ends := make([]uint32, count)
	var text strings.Builder
	text.Grow(int(sizes[1]))
	err = errors.Join(readNumbers(reader, table.firstWords[:]), readNumbers(reader, table.hashes),
		readNumbers(reader, table.owners), readNumbers(reader, ends))
	if _, textErr := io.CopyN(&text, reader, int64(sizes[1])); err != nil || textErr != nil {
		return nil, nil, errors.Join(err, textErr)
	}
	table.findStarts()
	ids, start := make([]string, count), uint32(0)
	for i, end := range ends {
		ids[i], start = text.String()[start:end], end
	}
	return table, ids, nil
}

// readNumbers fills a slice in pieces to save memory, since binary.Read makes a copy of all that it reads.
func readNumbers[T uint32 | uint64](r io.Reader, numbers []T) error {
	const pieceLength = 1 << 14
	for piece := range slices.Chunk(numbers, pieceLength) {
		if err := binary.Read(r, binary.LittleEndian, piece); err != nil {
			return err
		}
	}
	return nil
}

// namesCacheBytes limits the memory of the cache of recently used entities' names.
const namesCacheBytes = 96 << 20

// Matcher returns a matcher that calls read for an entity only when a text has one of its names. Languages is the
// result of Languages for all the entities.
func (t *Compiled) Matcher(languages []string, read func(entity int) entities.Entity) *Matcher {
	cache := lru.New[int, *entityNames](namesCacheBytes)
	return &Matcher{table: t, languages: languages, namesOf: func(i int) *entityNames {
		n, cached := cache.Get(i)
		if !cached {
			entity := read(i)
			n = newEntityNames(entity)
			cache.Put(i, n, n.size(entity))
		}
		return n
	}}
}

// size estimates the bytes of memory that an entity's names take. It counts the entity's text too, because spellings
// may be substrings that keep it alive.
func (n *entityNames) size(entity entities.Entity) int {
	const fixed, perSpelling, perWord, perLongerName = 500, 200, 20, 60
	return fixed + len(entity.Text) + perSpelling*len(n.spellings) + perWord*len(n.opening) + perLongerName*len(n.longer)
}
