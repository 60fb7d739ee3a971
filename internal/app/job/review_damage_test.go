package job

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/testing/testbed"
)

// readReviewFile returns all that a review file says. It fails the test if an error comes after a part.
func readReviewFile(t *testing.T, path string, content []byte) ([]any, error) {
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	review := &Review{file: file}
	defer review.Close()
	if err := review.readStart(); err != nil {
		return nil, err
	}
	all := []any{review.Notes, review.Entities}
	err = review.Parts(func(part ReviewPart) error {
		all = append(all, part)
		return nil
	})
	if err != nil {
		t.Fatalf("only after parts were used: %v", err)
	}
	return all, nil
}

func TestDamagedReviewFileIsRefusedBeforeItIsUsed(t *testing.T) {
	var stored bytes.Buffer
	pipeline := &Pipeline{Training: &Training{Watch: filter.NewWatchlist(nil)}, Notes: []string{"The sample is invented."}}
	writer, err := pipeline.startReview(&stored)
	if err != nil {
		t.Fatal(err)
	}
	// More than one block of zstd.
	part := ReviewPart{Observations: []filter.Observation{{Candidate: filter.Candidate{Title: strings.Repeat("Acme buys ships. ", 20000)}}}}
	if writer.values.Encode(part) != nil || writer.finish(&Truth{}) != nil {
		t.Fatal("cannot write the file")
	}
	path := filepath.Join(t.TempDir(), reviewName)
	want, err := readReviewFile(t, path, stored.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	for change, content := range testbed.Damaged(stored.Bytes()) {
		if got, err := readReviewFile(t, path, content); err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%s: read as other content", change)
		}
	}
}
