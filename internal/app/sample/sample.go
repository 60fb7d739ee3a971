// Package sample holds a small stream for trying citestream out.
//
// Its people, firms and places are invented. A language model wrote the texts
// and the judgments, so no figure measured on it says anything about quality.
package sample

import (
	"embed"
	"io"
	"path/filepath"
	"time"

	"github.com/citestream/citestream/internal/plumbing/atomicfile"
)

// Note goes with every result from the sample.
const Note = "This is the built-in sample. It is invented and model-labelled, so its figures say nothing about quality."

// TrainUntil ends the sample's training period.
var TrainUntil = time.Date(2024, time.April, 1, 0, 0, 0, 0, time.UTC)

//go:embed documents.jsonl entities.jsonl judgments.csv
var content embed.FS

// Files are the paths of the sample's files.
type Files struct{ Documents, Entities, Judgments string }

// Write writes the sample into a folder.
func Write(dir string) (Files, error) {
	files := Files{filepath.Join(dir, "documents.jsonl"), filepath.Join(dir, "entities.jsonl"), filepath.Join(dir, "judgments.csv")}
	for _, path := range []string{files.Documents, files.Entities, files.Judgments} {
		data, err := content.ReadFile(filepath.Base(path))
		if err != nil {
			return files, err
		}
		err = atomicfile.Write(path, func(w io.Writer) error {
			_, err := w.Write(data)
			return err
		})
		if err != nil {
			return files, err
		}
	}
	return files, nil
}
