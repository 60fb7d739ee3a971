package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/citestream/citestream/bench/internal/recipe"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/vital"
	"github.com/citestream/citestream/stream"
)

// label is the kind of one story for one name, as the story spells it.
type label struct {
	entity entities.Entity
	kind   vital.Kind
}

// readLabels reads lines of a stream id, a name, its type, a level and a kind, and groups them by stream id.
func readLabels(paths ...string) (map[string][]label, error) {
	labels := map[string][]label{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(content)) {
			fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
			switch {
			case strings.HasPrefix(line, "#"):
			case len(fields) != 5:
				return nil, fmt.Errorf("%s: the line %q does not have five fields", path, line)
			default:
				entity := entities.Entity{ID: fields[1], Name: fields[1], Type: entities.Type(fields[2])}
				labels[fields[0]] = append(labels[fields[0]], label{entity, vital.Kind(fields[4])})
			}
		}
	}
	return labels, nil
}

// example is a labelled excerpt.
type example struct {
	streamID string
	excerpt  vital.Excerpt
	kind     vital.Kind
}

// loadExamples cuts the excerpt of each label in the files as the product does, so that training sees what scoring will.
func loadExamples(ctx context.Context, folder string, labelFiles ...string) ([]example, error) {
	labels, err := readLabels(labelFiles...)
	if err != nil {
		return nil, err
	}
	// The Central model learns how far to trust these models, so its stories must be new to them.
	reserved, err := recipe.PoolLabels()
	if err != nil {
		return nil, err
	}
	for _, label := range reserved {
		delete(labels, label.StreamID)
	}
	var examples []example
	paths := []string{filepath.Join(folder, "pool.documents.jsonl.gz"), filepath.Join(folder, "wire.documents.jsonl.gz")}
	_, err = stream.Read(ctx, paths, stream.Options{}, func(doc *stream.Document) error {
		doc.Language = "en"
		for _, l := range labels[doc.StreamID] {
			for _, c := range filter.NewWatchlist([]entities.Entity{l.entity}).WithoutQuotes().Extract(doc) {
				if c.Facts.Excerpt.Named() {
					examples = append(examples, example{doc.StreamID, c.Facts.Excerpt, l.kind})
				}
			}
		}
		return nil
	})
	return examples, err
}
