package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func TestAReplacedFileKeepsItsMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "private")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Write(path, writeNew); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestAFolderNameIsRefusedAtOnce(t *testing.T) {
	if _, err := Create(t.TempDir() + "/runs/"); err == nil || !strings.Contains(err.Error(), "name of a file") {
		t.Errorf("got %v", err)
	}
}

func TestRedirectedOutputIsNotReplaced(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	if _, err := log.WriteString("old "); err != nil {
		t.Fatal(err)
	}
	saved := os.Stdout
	os.Stdout = log
	err = Write("/dev/stdout", writeNew)
	os.Stdout = saved
	if got, _ := os.ReadFile(log.Name()); err != nil || string(got) != "old new" {
		t.Errorf("got %q, %v", got, err)
	}
}
