package input

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/citestream/citestream/internal/plumbing/xz"
	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestLinesGoOnAfterALongOne(t *testing.T) {
	fits := strings.Repeat("x", bufferSize+10)
	lines := NewLines(strings.NewReader("a\r\n\n"+fits+fits+"\n"+fits+"\n  b"), len(fits)+1)
	for _, want := range []struct {
		text    string
		number  int
		tooLong bool
	}{{"a", 1, false}, {"", 3, true}, {fits, 4, false}, {"b", 5, false}} {
		line, err := lines.Next()
		var tooLong *TooLongError
		if string(line) != want.text || lines.Number() != want.number || errors.As(err, &tooLong) != want.tooLong {
			t.Fatalf("line %d: %d bytes, %v; want line %d, %d bytes", lines.Number(), len(line), err, want.number, len(want.text))
		}
	}
	if _, err := lines.Next(); !errors.Is(err, io.EOF) {
		t.Fatalf("got %v at the end", err)
	}
}

func TestFilesListsFoldersWithoutHiddenEntries(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"b/2", "a/1", ".git/x", "a/.DS_Store"} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	got, err := Files([]string{dir, Stdin})
	if want := []string{filepath.Join(dir, "a/1"), filepath.Join(dir, "b/2"), Stdin}; err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %v, %v; want %v", got, err, want)
	}
	if _, err := Files([]string{filepath.Join(dir, "none")}); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("got %v for a missing file", err)
	}
}

func TestTextEndsEveryLineWithLF(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		text := make([]byte, random.IntN(12))
		for i := range text {
			text[i] = "a\r\n"[random.IntN(3)]
		}
		want := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
		for _, r := range []io.Reader{Text(bytes.NewReader(text)), Newlines(iotest.OneByteReader(bytes.NewReader(text)))} {
			if got, err := io.ReadAll(r); err != nil || string(got) != want {
				t.Fatalf("%q gives %q, %v", text, got, err)
			}
		}
	}
}

func TestXZ(t *testing.T) {
	first, second := strings.Repeat("Ada wrote. ", 9000), "Charles built."
	whole := testbed.XZ(t, []byte(first))
	altered := bytes.Clone(whole)
	altered[len(altered)/2] ^= 1
	read := func(data []byte) (string, error) {
		content, err := Decompress(bytes.NewReader(data))
		if err != nil {
			return "", err
		}
		text, err := io.ReadAll(content)
		return string(text), err
	}
	// Each cut file stands between whole ones, as they share decoders.
	for size := len(xz.Magic); size < len(whole); size++ {
		if got, err := read(whole[:size]); !errors.Is(err, io.ErrUnexpectedEOF) || !strings.HasPrefix(first, got) {
			t.Fatalf("cut at %d: %d bytes, %v", size, len(got), err)
		}
		if got, err := read(append(testbed.XZ(t, []byte(second)), whole...)); err != nil || got != second+first {
			t.Fatalf("two streams: %d bytes, %v", len(got), err)
		}
	}
	if _, err := read(altered); err == nil {
		t.Error("an altered file was read")
	}
}
