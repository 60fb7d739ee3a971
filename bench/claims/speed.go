package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/citestream/citestream/bench/internal/timing"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
)

const articleWords = 10_000

// lengthen gives each entity an article of articleWords: its own text, and then sections of real articles.
func lengthen(list []entities.Entity, articles []sectionedArticle) {
	next := 0
	for i := range list {
		e := &list[i]
		e.Sections = []entities.Section{{Text: e.Text}}
		for ; len(strings.Fields(e.Text)) < articleWords; next++ {
			for _, section := range articles[next%len(articles)].without(-1, -1).Sections[1:] {
				if len(strings.Fields(e.Text)) < articleWords {
					e.Sections, e.Text = append(e.Sections, section), e.Text+"\n\n"+section.Text
				}
			}
		}
	}
}

// timeExplanations times scorer run over the BBC stream: plain, with --explain, and with --explain but no comparison with the article.
func timeExplanations(ctx context.Context, data string) error {
	const repeats = 7
	dir, err := os.MkdirTemp("", "claims")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	scorer, watched, explained := filepath.Join(dir, "scorer"), filepath.Join(dir, "entities.jsonl"), filepath.Join(dir, "why.jsonl")
	list, listErr := entities.Load(ctx, []string{filepath.Join(data, "bbc/entities.jsonl")}, entities.Options{})
	articles, articlesErr := readLines[sectionedArticle](filepath.Join(data, "articles/articles.jsonl.gz"))
	_, buildErr := timing.Output("go", "build", "-o", scorer, "./cmd/scorer")
	if err := errors.Join(listErr, articlesErr, buildErr); err != nil {
		return err
	}
	lengthen(list, articles)
	if err := atomicfile.Write(watched, func(w io.Writer) error { return entities.WriteJSONLines(w, list) }); err != nil {
		return err
	}
	run := func(flags ...string) func() (float64, error) {
		docs := filepath.Join(data, "bbc/documents.jsonl.gz")
		args := []string{"run", "--docs", docs, "--entities", watched, "--out", filepath.Join(dir, "run")}
		return func() (seconds float64, err error) {
			seconds = timing.Seconds(func() { _, err = timing.Output(scorer, slices.Concat(args, flags)...) })
			return seconds, err
		}
	}
	results, err := timing.Turns(repeats, run(), run("--explain", explained, "--no-adds"), run("--explain", explained))
	if err != nil {
		return err
	}
	lines, err := os.ReadFile(explained)
	if err != nil {
		return err
	}
	median := func(k int) float64 {
		return timing.Median(results[k], func(seconds float64) float64 { return seconds })
	}
	fmt.Printf("%d rows, %d of them compared with an article of %d words\n",
		bytes.Count(lines, []byte("\n")), bytes.Count(lines, []byte(`"adds":`)), articleWords)
	fmt.Printf("seconds: plain %.3f, --explain --no-adds %.3f, --explain %.3f\n", median(0), median(1), median(2))
	fmt.Printf("--explain takes %.2f times as long as without adds, and %.2f times as long as plain scoring\n",
		median(2)/median(1), median(2)/median(0))
	return nil
}
