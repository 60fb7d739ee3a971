package xz

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	peer "github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"github.com/citestream/citestream/internal/testbed"
)

func decompress(data []byte) ([]byte, error) {
	r := NewReader(bytes.NewReader(data))
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, 100<<20))
}

func compress(t testing.TB, config peer.WriterConfig, data []byte) []byte {
	t.Helper()
	var compressed bytes.Buffer
	w, err := config.NewWriter(&compressed)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatal("the peer cannot compress:", err)
	}
	return compressed.Bytes()
}

// sample mixes letters, noise that ends up stored, and matches near and far.
func sample(random *rand.Rand, size int) []byte {
	text := []byte("a")
	for len(text) < size {
		switch distance := 1 + random.IntN(min(len(text), 1<<random.IntN(18))); {
		case random.IntN(5000) == 0:
			for range 140_000 {
				text = append(text, byte(random.Uint32()))
			}
		case random.IntN(2) == 0:
			text = append(text, byte('a'+random.IntN(9)))
		default:
			for range random.IntN(1 << random.IntN(10)) {
				text = append(text, text[len(text)-distance])
			}
		}
	}
	return text
}

func TestReadsWhatThePeerWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var files, texts []byte
	for i := range 16 {
		lc := random.IntN(5)
		config := peer.WriterConfig{
			Properties: &lzma.Properties{LC: lc, LP: random.IntN(5 - lc), PB: random.IntN(5)}, DictCap: 1 << (16 + i%3),
			BlockSize: int64(i%2) * 200_000, CheckSum: []byte{peer.CRC32, peer.CRC64, peer.SHA256}[i%3], NoCheckSum: i%5 == 0,
		}
		text := sample(random, 500_000)[:i*30_000]
		files, texts = slices.Concat(files, compress(t, config, text), make([]byte, i%3*4)), append(texts, text...)
	}
	if got, err := decompress(files); err != nil || !bytes.Equal(got, texts) {
		t.Errorf("got %d of %d bytes, %v", len(got), len(texts), err)
	}
}

func TestRealChunksAgreeWithThePeer(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testbed.Shared(t, "streamcorpus"), "*.xz"))
	if len(paths) == 0 {
		t.Fatal("no chunks")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		r, err := peer.NewReader(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		want, _ := io.ReadAll(r)
		if got, err := decompress(data); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: got %d of %d bytes, %v", path, len(got), len(want), err)
		}
	}
}

func TestEveryCutAndEveryFlippedBitIsNoticed(t *testing.T) {
	text := sample(rand.New(rand.NewPCG(3, 4)), 5000)
	file := compress(t, peer.WriterConfig{DictCap: 1 << 12}, text)
	for size := range file {
		got, err := decompress(file[:size])
		if !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(text, got) || size > len(file)/2 && len(got) < len(text)/4 {
			t.Fatalf("cut at %d of %d: %d bytes, %v", size, len(file), len(got), err)
		}
	}
	for bit := range 8 * len(file) {
		altered := slices.Clone(file)
		altered[bit/8] ^= 1 << (bit % 8)
		if got, err := decompress(altered); err == nil && !bytes.Equal(got, text) {
			t.Fatalf("bit %d changed the text unnoticed", bit)
		}
	}
}

// FuzzChunks keeps the headers sound, as their checksums would stop the fuzzer.
func FuzzChunks(f *testing.F) {
	const headers = 24
	file := compress(f, peer.WriterConfig{DictCap: 1 << 12, NoCheckSum: true}, sample(rand.New(rand.NewPCG(5, 6)), 6000))
	f.Add(file[headers:])
	f.Add(slices.Concat([]byte{storedFresh, 0x10, 0x20}, make([]byte, 0x1021), []byte{newProperties}, file[headers+1:]))
	f.Fuzz(func(t *testing.T, chunks []byte) {
		data := slices.Concat(file[:headers], chunks)
		if got, err := decompress(data); err == nil {
			r, _ := peer.NewReader(bytes.NewReader(data))
			if want, err := io.ReadAll(r); err == nil && !bytes.Equal(got, want) {
				t.Errorf("got %d bytes, and the peer %d others", len(got), len(want))
			}
		}
	})
}

func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte("abcabcabd abd abc"), uint8(200))
	f.Add(compress(f, peer.WriterConfig{DictCap: 1 << 12}, []byte("a")), uint8(1))
	f.Fuzz(func(t *testing.T, data []byte, copies uint8) {
		_, _ = decompress(data)
		text := bytes.Repeat(data[:min(len(data), 200)], int(copies))
		if got, err := decompress(compress(t, peer.WriterConfig{DictCap: 1 << 16}, text)); err != nil || !bytes.Equal(got, text) {
			t.Errorf("got %d of %d bytes, %v", len(got), len(text), err)
		}
	})
}
