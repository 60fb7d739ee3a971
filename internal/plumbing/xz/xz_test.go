package xz

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	library "github.com/mikelolasagasti/xz"
	writer "github.com/ulikunitz/xz"
	settings "github.com/ulikunitz/xz/lzma"

	"github.com/citestream/citestream/internal/testing/testbed"
)

// mostOutput keeps a fuzzed file from filling the memory.
const mostOutput = 64 << 20

func decode(file []byte) ([]byte, error) {
	return io.ReadAll(io.LimitReader(NewReader(bufio.NewReader(bytes.NewReader(file))), mostOutput))
}

func decodeByLibrary(file []byte) ([]byte, error) {
	r, err := library.NewReader(bytes.NewReader(file), maxDictionary)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, mostOutput))
}

func encode(t testing.TB, config writer.WriterConfig, data []byte) []byte {
	t.Helper()
	var file bytes.Buffer
	w, err := config.NewWriter(&file)
	if err != nil {
		t.Fatal(err)
	}
	_, err = w.Write(data)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// mixture makes data of letters, of copies from near and far, and of noise that does not compress.
func mixture(random *rand.Rand, size int) []byte {
	data := []byte{'a'}
	for len(data) < size {
		kind, distance := random.IntN(1000), 1+random.IntN(min(len(data), 1<<random.IntN(18)))
		switch {
		case kind == 0:
			for range random.IntN(size) {
				data = append(data, byte(random.Uint32()))
			}
		case kind < 500:
			data = append(data, 'a'+byte(random.IntN(9)))
		default:
			for range random.IntN(1 << random.IntN(10)) {
				data = append(data, data[len(data)-distance])
			}
		}
	}
	return data[:size]
}

func TestReadsWhatAnotherLibraryWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 40 {
		lc := random.IntN(5)
		config := writer.WriterConfig{
			Properties: &settings.Properties{LC: lc, LP: random.IntN(5 - lc), PB: random.IntN(5)},
			DictCap:    1 << (16 + random.IntN(2)), BlockSize: 1 << (10 + random.IntN(20)),
			CheckSum: []byte{writer.CRC32, writer.CRC64, writer.SHA256}[round%3], NoCheckSum: round%7 == 0,
		}
		data := mixture(random, random.IntN(1<<(round/2)))
		file := encode(t, config, data)
		got, err := decode(slices.Concat(file, make([]byte, alignment*(round%3)), file))
		if err != nil || !bytes.Equal(got, slices.Concat(data, data)) {
			t.Fatalf("round %d: %d of %d bytes, %v", round, len(got), 2*len(data), err)
		}
	}
}

func TestReadsWhatXZWrites(t *testing.T) {
	if _, err := exec.LookPath("xz"); err != nil {
		t.Skip("xz is not installed")
	}
	data := mixture(rand.New(rand.NewPCG(3, 4)), 1<<20)
	data = append(data, bytes.Repeat(data[:3001], 1500)...) // This fills whole chunks, and turns a small window often.
	for _, flags := range []string{"-0", "-T2 -1 --block-size=300000", "--lzma2=preset=1,dict=4096", "--x86 --delta --lzma2=preset=0"} {
		command := exec.Command("xz", strings.Fields(flags)...)
		command.Stdin = bytes.NewReader(data)
		file, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := decode(file); err != nil || !bytes.Equal(got, data) {
			t.Errorf("xz %s: %d of %d bytes, %v", flags, len(got), len(data), err)
		}
	}
}

func TestAgreesWithTheLibraryOnTheCorpus(t *testing.T) {
	for _, name := range []string{"news-15-v0_2_0.sc.xz", "weblog-500-v0_2_0.sc.xz"} {
		file, err := os.ReadFile(testbed.Shared(t, filepath.Join("streamcorpus", name)))
		if err != nil {
			t.Fatal(err)
		}
		got, err := decode(file)
		want, libraryErr := decodeByLibrary(file)
		if err != nil || libraryErr != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: %d bytes, %v; the library has %d, %v", name, len(got), err, len(want), libraryErr)
		}
	}
}

func TestDamageIsNoticed(t *testing.T) {
	data := mixture(rand.New(rand.NewPCG(5, 6)), 3000)
	file := encode(t, writer.WriterConfig{DictCap: 1 << 12, BlockSize: 2000}, data)
	longest := 0
	for at := range file {
		got, err := decode(file[:at])
		if !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(data, got) || len(got) < longest {
			t.Fatalf("cut at %d: %d bytes, %v", at, len(got), err)
		}
		longest = len(got)
		for bit := range 8 {
			altered := bytes.Clone(file)
			altered[at] ^= 1 << bit
			if got, err := decode(altered); err == nil && !bytes.Equal(got, data) {
				t.Fatalf("bit %d of byte %d was changed, and wrong data was read", bit, at)
			}
		}
	}
	if got, _ := decode(file[:len(file)/3]); len(got) == 0 {
		t.Error("a cut chunk gave none of its data")
	}
	for _, tail := range []string{"\x00", "more text after the end"} {
		if _, err := decode(append(bytes.Clone(file), tail...)); err == nil {
			t.Errorf("%q after the end was accepted", tail)
		}
	}
}

// FuzzAgreesWithTheLibrary starts from files without checks, whose data can change and still be valid.
func FuzzAgreesWithTheLibrary(f *testing.F) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, size := range []int{0, 5, 300, 9000} {
		f.Add(encode(f, writer.WriterConfig{DictCap: 1 << 12, NoCheckSum: true}, mixture(random, size)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		got, err := decode(file)
		if err != nil || len(got) == mostOutput {
			return
		}
		if want, err := decodeByLibrary(file); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%d bytes were read, and the library has %d, %v", len(got), len(want), err)
		}
	})
}

func BenchmarkCorpus(b *testing.B) {
	file, err := os.ReadFile(testbed.Shared(b, "streamcorpus/social-500-v0_2_0.sc.xz"))
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		size, err := io.Copy(io.Discard, NewReader(bufio.NewReader(bytes.NewReader(file))))
		if err != nil {
			b.Fatal(err)
		}
		b.SetBytes(size)
	}
}
