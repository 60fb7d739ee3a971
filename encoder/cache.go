package encoder

// The vectors of one model are kept in the file v1-DIGEST.vectors, where 1 is the
// format's version and DIGEST comes from the weights. It is a series of records:
//
//	16 bytes      the start of the SHA-256 of the text's tokens
//	4 × n bytes   the vector, as little-endian float32
//	4 bytes       the CRC-32 of both
//
// Several programs may append at once. A record that fails its check is computed again.

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/citestream/citestream/internal/bert"
)

// maxVectorFile is the size at which a file stops growing. The next program to open it starts it anew.
const maxVectorFile = 256 << 20

type textKey [16]byte

func keyOf(tokens []int32) textKey {
	data, _ := binary.Append(nil, binary.LittleEndian, tokens) // it cannot fail for numbers
	sum := sha256.Sum256(data)
	return textKey(sum[:])
}

// A vectorFile caches embeddings on disk. Once it is open it ignores errors, since a vector can be computed
// again. A nil one holds nothing.
type vectorFile struct {
	mu         sync.Mutex
	file       *os.File
	recordSize int64
	offsets    map[textKey]int64
	// indexed is how many bytes at the start of the file have their records listed in offsets.
	indexed int64
}

func openVectorFile(dir string, digest []byte, dimensions int) (*vectorFile, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f := &vectorFile{recordSize: int64(len(textKey{}) + bert.FloatBytes*dimensions + crc32.Size), offsets: map[textKey]int64{}}
	path, flags := filepath.Join(dir, fmt.Sprintf("v1-%x.vectors", digest[:8])), os.O_RDWR|os.O_CREATE|os.O_APPEND
	if info, err := os.Stat(path); err == nil && (info.Size() >= maxVectorFile || info.Size()%f.recordSize != 0) {
		flags |= os.O_TRUNC
	}
	var err error
	f.file, err = os.OpenFile(path, flags, 0o666)
	if err != nil {
		return nil, err
	}
	f.indexNewRecords()
	return f, nil
}

func (f *vectorFile) indexNewRecords() {
	for key := (textKey{}); ; f.indexed += f.recordSize {
		if _, err := f.file.ReadAt(key[:], f.indexed); err != nil {
			return
		}
		f.offsets[key] = f.indexed
	}
}

func (f *vectorFile) get(key textKey) []float32 {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	offset, found := f.offsets[key]
	f.mu.Unlock()
	if !found {
		return nil
	}
	record := make([]byte, f.recordSize)
	_, err := f.file.ReadAt(record, offset)
	body, check := record[:len(record)-crc32.Size], record[len(record)-crc32.Size:]
	if err != nil || textKey(body) != key || crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(check) {
		return nil
	}
	body = body[len(key):]
	return bert.AppendFloats(make([]float32, 0, len(body)/bert.FloatBytes), body)
}

func (f *vectorFile) put(key textKey, vector []float32) {
	if f == nil {
		return
	}
	record := append(make([]byte, 0, f.recordSize), key[:]...)
	for _, x := range vector {
		record = binary.LittleEndian.AppendUint32(record, math.Float32bits(x))
	}
	record = binary.LittleEndian.AppendUint32(record, crc32.ChecksumIEEE(record))
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.indexed < maxVectorFile {
		_, _ = f.file.Write(record)
		f.indexNewRecords()
	}
}

func (f *vectorFile) close() error {
	if f == nil {
		return nil
	}
	return f.file.Close()
}
