package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/citestream/citestream/bench/internal/timing"
	"github.com/citestream/citestream/entities"
	"github.com/citestream/citestream/internal/index/folder"
	"github.com/citestream/citestream/internal/plumbing/atomicfile"
)

// start returns the part that times a run on one document, from a file of so many entities and from their index.
func (b *bench) start(count int) func(context.Context) error {
	return func(context.Context) error {
		file, index, err := b.prepareList(count)
		if err != nil {
			return err
		}
		scorer := func(docs, list string) contender {
			return b.streaming("scorer", "run", "--docs", docs, "--entities", list, "--out", b.path("scorer.run"))
		}
		m, err := race(b.slowRepeats, scorer(b.path(oneDocument), index), scorer(b.path(oneDocument), file), scorer(b.documents(1), index))
		if err != nil {
			return err
		}
		t, work, fromIndex, fromFile, reuters := table{b.slowRepeats}, fmt.Sprintf("an index of %d entities", count), m[0], m[1], m[2]
		t.row("Start from "+work, fromIndex.Found, fromIndex.time(""), fromFile.time("from the file"), 0.1)
		t.row("Start from "+work+", peak memory", fromIndex.Found, fromIndex.peak(""), fromFile.peak("from the file"), 0)
		t.peakRow("Start from "+work, fromIndex, scoringCap)
		t.peakRow("One copy of Reuters with "+work, reuters, scoringCap)
		return nil
	}
}

const oneDocument = "one-document.jsonl"

// prepareList writes a list of entities and its index, unless they are there.
func (b *bench) prepareList(count int) (file, index string, err error) {
	file, index = b.path(fmt.Sprintf("entities-%d.jsonl", count)), b.path(fmt.Sprintf("entities-%d.index", count))
	stream, err := os.ReadFile(b.documents(1))
	if err != nil {
		return "", "", err
	}
	if err := os.WriteFile(b.path(oneDocument), stream[:bytes.IndexByte(stream, '\n')+1], 0o644); err != nil {
		return "", "", err
	}
	if _, err := os.Stat(file); err != nil {
		if err := atomicfile.Write(file, func(w io.Writer) error { return writeRenamed(w, b.many.list, count) }); err != nil {
			return "", "", err
		}
	}
	if !b.isCurrent(index) {
		_, err = timing.Output(b.path("bin/ingest"), "entities", file, "--index", index)
	}
	return file, index, err
}

// isCurrent reports whether this build opens an index without reading it whole.
func (b *bench) isCurrent(index string) bool {
	if !folder.IsIndex(index) {
		return false
	}
	_, log, err := b.process(b.path("bin/scorer"), "run", "--docs", b.path(oneDocument), "--entities", index, "--out", b.path("scorer.run"))
	return err == nil && !bytes.Contains(log, []byte("another version"))
}

// writeRenamed writes the real entities, and then copies under other names. Each has its article's first paragraph.
func writeRenamed(w io.Writer, list []entities.Entity, count int) error {
	for k := 0; k*len(list) < count; k++ {
		var copies []entities.Entity
		for _, entity := range list[:min(len(list), count-k*len(list))] {
			copies = append(copies, renamed(entity, nameEnding(k)))
		}
		if err := entities.WriteJSONLines(w, copies); err != nil {
			return err
		}
	}
	return nil
}

// renamed adds an ending to each word of the name, also where the text has that word.
func renamed(entity entities.Entity, ending string) entities.Entity {
	name, _ := entities.SplitName(entity.Name)
	var pairs []string
	for word := range strings.FieldsSeq(name) {
		pairs = append(pairs, word, word+ending)
	}
	rename := strings.NewReplacer(pairs...).Replace
	paragraph, _, _ := strings.Cut(entity.Text, "\n")
	return entities.Entity{ID: entity.ID + ending, Name: rename(entity.Name), Text: rename(paragraph)}
}

// nameEnding spells a number in syllables, and 0 as nothing.
func nameEnding(k int) (ending string) {
	syllables := strings.Fields("zo kva rup miv dax lok fep gur vix nub tav wok")
	for ; k > 0; k /= len(syllables) {
		ending += syllables[k%len(syllables)]
	}
	return ending
}
