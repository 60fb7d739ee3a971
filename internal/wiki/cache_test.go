package wiki

import (
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestDamagedCacheEntryIsNotUsed(t *testing.T) {
	config := Config{CacheDir: t.TempDir(), HTTP: &http.Client{Transport: &noNetwork{}}}
	files, _ := filepath.Glob("testdata/cache-v2/*")
	stored, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	read := func(content []byte) (page, bool) {
		s := site{api: "https://en.wikipedia.org/w/api.php", Client: newClient(t, config)}
		if err := os.WriteFile(filepath.Join(config.CacheDir, filepath.Base(files[0])), content, 0o644); err != nil {
			t.Fatal(err)
		}
		p, found, _ := s.cached(annLee.Title)
		return p, found
	}
	want, found := read(stored)
	if !found {
		t.Fatal("the sound entry is not found")
	}
	for change, content := range testbed.Damaged(stored) {
		if got, found := read(content); found && !reflect.DeepEqual(got, want) {
			t.Errorf("%s: read as %+v", change, got)
		}
	}
}
