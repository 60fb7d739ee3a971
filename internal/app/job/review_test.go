package job

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/citestream/citestream/filter"
)

// The fixtures are of the built-in sample, with --train-until 2024-05-10.
func TestOpenReviewReadsEveryVersion(t *testing.T) {
	for version := 1; version <= reviewVersion; version++ {
		t.Run(fmt.Sprint(version), func(t *testing.T) { testReviewFixture(t, version) })
	}
}

func testReviewFixture(t *testing.T, version int) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(fmt.Sprint("testdata/review", version))); err != nil {
		t.Fatal(err)
	}
	for _, scenario := range filter.Scenarios() {
		model, err := filter.Builtin(scenario)
		if err == nil {
			err = model.Save(filepath.Join(dir, modelName(scenario)))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	review, err := OpenReview(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer review.Close()
	var got []filter.Observation
	var texts, trainingPairs, runs int
	err = review.Parts(func(part ReviewPart) error {
		got = append(got, part.Observations...)
		trainingPairs += len(part.TrainingPairs)
		if part.Document != nil && part.Document.Text != "" {
			texts++
		}
		if part.Truth != nil && len(part.Truth.Judgments) > 0 {
			runs = len(part.Truth.Runs)
		}
		return nil
	})
	if err != nil || len(review.Entities) != 4 || len(got) == 0 {
		t.Fatalf("got %d entities and %v, %v", len(review.Entities), got, err)
	}
	if version > 1 && (texts == 0 || trainingPairs == 0 || runs != 2 || len(review.Inputs.Flags) == 0) {
		t.Errorf("got %d texts, %d training pairs, %d runs and %+v", texts, trainingPairs, runs, review.Inputs)
	}
	if last := got[len(got)-1]; last.DocumentID != "story-58" || last.Facts.Evidence.Sentence == "" ||
		len(last.Facts.Document.Terms) == 0 || last.Past.Earlier == 0 {
		t.Errorf("got %+v", last)
	}
}
