// Command claims measures the package claims, by cross-validation by article.
//
//	go run ./bench/claims               # without and with the encoder, which it downloads
//	go run ./bench/claims -encoder ""   # without
//	go run ./bench/claims -speed        # what --explain costs with long articles
//	go run ./bench/claims -fit claims   # also writes the built-in weights, fitted on all articles
//	go run ./bench/claims -words claims # writes the table of common words
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/citestream/citestream/claims"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/app/cli"
)

func main() {
	data := flag.String("data", "../shared/data", "the folder of data sets")
	model := flag.String("encoder", "sentence-transformers/all-MiniLM-L6-v2", "the encoder's name or folder, or nothing")
	fitInto := flag.String("fit", "", "the folder in which to write weights.json")
	wordsInto := flag.String("words", "", "the folder in which to write english_words.tsv")
	speed := flag.Bool("speed", false, "time scoring with explanations instead")
	flag.Parse()
	ctx := context.Background()
	var err error
	switch {
	case *wordsInto != "":
		err = countWords(ctx, *data, *wordsInto)
	case *speed:
		err = timeExplanations(ctx, *data)
	case *fitInto != "" && *model == "":
		log.Fatal("-fit needs the encoder")
	default:
		err = measure(ctx, *data, *model, *fitInto)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func measure(ctx context.Context, data, model, fitInto string) error {
	d, err := load(ctx, data)
	if err != nil {
		return err
	}
	defer d.corpus.Close()
	encoders := []claims.Encoder{nil}
	if model != "" {
		checker, err := (&cli.EncoderFlags{Encoder: model}).Checker(ctx)
		if err != nil {
			return err
		}
		encoders = append(encoders, checker.Encoder)
	}
	var columns []*results
	fitted := map[string]*claims.Weights{}
	for i, encoder := range encoders {
		examples, err := d.examples(ctx, encoder)
		if err != nil {
			return err
		}
		column, err := d.crossValidate(ctx, encoder, examples)
		if err != nil {
			return err
		}
		columns = append(columns, column)
		if fitted[[]string{"Plain", "WithEncoder"}[i]], err = fitWithout(examples, -1); err != nil {
			return err
		}
	}
	printTable(os.Stdout, columns)
	if fitInto == "" {
		return nil
	}
	text, err := json.MarshalIndent(fitted, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(fitInto, "weights.json"), append(text, '\n'), 0o644)
}

func printTable(w io.Writer, columns []*results) {
	type figure interface{ value() float64 }
	fmt.Fprintln(w, "| Task | Cases | Reference, tf-idf | No encoder | Reference, with an encoder | With the encoder |")
	fmt.Fprintln(w, "|---|---|---|---|---|---|")
	// The references are those published with the data sets.
	row := func(task string, cases int, references [2]string, pick func(*results) figure) {
		fmt.Fprintf(w, "| %s | %d |", task, cases)
		for i, reference := range references {
			ours := ""
			if i < len(columns) {
				ours = fmt.Sprintf("%.3f", pick(columns[i]).value())
			}
			fmt.Fprintf(w, " %s | %s |", reference, ours)
		}
		fmt.Fprintln(w)
	}
	first, none := columns[0], [2]string{}
	row("Find the source", first.source.of, [2]string{"0.693", "0.745"}, func(r *results) figure { return r.source })
	row("Told already, AUC", len(first.told.scores), [2]string{"0.851", "0.843"}, func(r *results) figure { return r.told })
	row("Find the section", first.section.of, [2]string{"0.613", "0.658"}, func(r *results) figure { return r.section })
	row("The same, if no other section has the sentence", first.sectionOnce.of, none, func(r *results) figure { return r.sectionOnce })
	row("A section is suggested", first.sentences.made.of, none, func(r *results) figure { return r.sentences.made })
	row("A suggested section is right", first.sentences.right.of, none, func(r *results) figure { return r.sentences.right })
	row("A section is suggested for a headline", first.headlines.made.of, none, func(r *results) figure { return r.headlines.made })
	row("That section is right", first.headlines.right.of, none, func(r *results) figure { return r.headlines.right })
	row("The first source is the cited page", first.page.of, none, func(r *results) figure { return r.page })
	row("The largest section is right", first.largest.of, none, func(r *results) figure { return r.largest })
	row("A source's sentence is called told", first.toldTruly.of, none, func(r *results) figure { return r.toldTruly })
	row("A removed sentence is called told", first.toldFalsely.of, none, func(r *results) figure { return r.toldFalsely })
	row("The first of `adds` is marked", first.shown.of, none, func(r *results) figure { return r.shown })
	row("The evidence sentence is marked", first.evidence.of, none, func(r *results) figure { return r.evidence })
	row("Confidence, AUC of supported over not supported", len(first.confidence.scores), none, func(r *results) figure { return r.confidence })
	row("The same, with partly supported as supported", len(first.partConfidence.scores), none,
		func(r *results) figure { return r.partConfidence })
}

// countWords writes how many Wikipedia profiles use each word that at least a few do.
func countWords(ctx context.Context, data, dir string) error {
	const least = 12
	list, err := entities.Load(ctx, []string{filepath.Join(data, "wikipedia/profiles.jsonl.gz")}, entities.Options{})
	if err != nil {
		return err
	}
	counts := map[string]int{}
	for _, entity := range list {
		for _, word := range wordSet(entity.Text) {
			counts[word]++
		}
	}
	table := fmt.Appendf(nil, "ARTICLES\t%d\n", len(list))
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		if counts[word] >= least && !strings.ContainsFunc(word, unicode.IsDigit) {
			table = fmt.Appendf(table, "%s\t%d\n", word, counts[word])
		}
	}
	return os.WriteFile(filepath.Join(dir, "english_words.tsv"), table, 0o644)
}
