package table

import (
	"bytes"
	"os"
	"testing"

	"github.com/citestream/citestream/internal/testing/testbed"
)

func TestDamagedModelIsRefused(t *testing.T) {
	stored, err := os.ReadFile("testdata/model-v2.json")
	if err != nil {
		t.Fatal(err)
	}
	for change, content := range testbed.Damaged(stored) {
		var again bytes.Buffer
		if m, err := decodeModel(bytes.NewReader(content)); err == nil && (m.Write(&again) != nil || !bytes.Equal(again.Bytes(), stored)) {
			t.Errorf("%s: read as %s", change, &again)
		}
	}
	if _, err := decodeModel(bytes.NewReader(bytes.ReplaceAll(stored, []byte("\n "), []byte("\r\n\t")))); err != nil {
		t.Errorf("with other white space: %v", err)
	}
}
