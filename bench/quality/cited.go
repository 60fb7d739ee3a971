package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/filter"
	"github.com/citestream/citestream/internal/plumbing/input"
	"github.com/citestream/citestream/stream"
)

// citedHeadline is the headline of a story that an article cites.
type citedHeadline struct {
	Article  string
	Headline string `json:"title"`
}

func readCitedHeadlines(path string) (all []citedHeadline, err error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for lines := json.NewDecoder(file); ; {
		var cited citedHeadline
		if err := lines.Decode(&cited); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		all = append(all, cited)
	}
}

type citedCommand struct{ dataFlag }

// Run compares the headlines that editors cited with other headlines about the same subjects. Each is scored alone,
// without its text or a history, and counts only if the name in it probably means the subject.
func (c *citedCommand) Run(ctx context.Context) error {
	all, err := readCitedHeadlines(filepath.Join(c.Data, "cited", "headlines.jsonl.gz"))
	if err != nil {
		return err
	}
	subjects := make([]entities.Entity, len(all))
	for i, cited := range all {
		subjects[i] = entities.Entity{ID: cited.Article, Name: cited.Article}
	}
	watch := filter.NewWatchlist(entities.Merge(subjects))
	var cited, others []filter.Observation
	for _, story := range all {
		for _, candidate := range watch.Extract(&stream.Document{Title: story.Headline, Language: "en"}) {
			if candidate.Entity == story.Article {
				cited = append(cited, filter.Observation{Candidate: candidate})
			}
		}
	}
	_, err = stream.Read(ctx, []string{filepath.Join(c.Data, "vital", "pool.documents.jsonl.gz")}, stream.Options{},
		func(doc *stream.Document) error {
			for _, candidate := range watch.Extract(&stream.Document{Title: doc.Title, Language: "en"}) {
				others = append(others, filter.Observation{Candidate: candidate})
			}
			return nil
		})
	if err != nil {
		return err
	}
	model, err := filter.Builtin(filter.Central)
	if err != nil {
		return err
	}
	heading("Headlines that name the subject", "Count", "Recommended")
	for i, observations := range [][]filter.Observation{cited, others} {
		scores := slices.DeleteFunc(model.ScoreAll(watch, observations), func(s filter.Score) bool { return s.Doubt != "" })
		count := len(scores)
		recommended := len(slices.DeleteFunc(scores, func(s filter.Score) bool { return !s.Recommended }))
		row([]string{"Cited in its article", "Others, from the pool"}[i], fmt.Sprint(count), fmt.Sprintf("%.3f", float64(recommended)/float64(count)))
	}
	return nil
}
