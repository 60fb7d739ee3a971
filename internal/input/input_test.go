package input

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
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
